"""A file of one sentence a line, which is read, translated and written a stretch at a time."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

from docmt_tf.documents import Mark, Translation
from docmt_tf.files.layout import lines_layout
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.warnings_file import warning_lines
from docmt_tf.languages.words import as_one_line
from docmt_tf.storage.text_file import decode_stream, lines_by_chunk

Items = Iterable[str | Mark]
# Takes the items, and the same again to check and count beforehand if they can be read twice.
TranslateStream = Callable[[Items, Items | None], Iterator[Translation | Mark]]


@dataclasses.dataclass(frozen=True)
class LineStream:
    stream: BinaryIO
    name: str
    encoding: str | None

    def translated(
        self, translate: TranslateStream, file: str
    ) -> Iterator[tuple[str | bytes, str]]:
        """Each line of the output as soon as it is done, with its warning about `file`."""
        unanswered: collections.deque[str] = collections.deque()
        preview = self._items(str, is_preview=True) if self.stream.seekable() else None
        sentences = 0
        for result in translate(self._items(unanswered.append), preview):
            if isinstance(result, Translation):
                layout, sentences = lines_layout([unanswered.popleft()]), sentences + 1
                warnings = warning_lines(file, layout.documents[0], [result], sentences, ())
                yield layout.render([[result.text]], Placer()), "".join(warnings)
            elif unanswered:  # The last document ends without a line.
                yield unanswered.popleft() + "\n", ""

    def _items(self, note: Callable[[str], object], is_preview: bool = False) -> Items:
        is_pipe = not self.stream.seekable()
        start = 0 if is_pipe else self.stream.tell()
        chunks = decode_stream(
            self.stream, self.name, self.encoding, live=is_pipe, quiet=is_preview
        )
        for lines in lines_by_chunk(chunks, self.name):
            for line in lines:
                note(line)
                yield as_one_line(line) or Mark.END
            yield Mark.PAUSE
        yield Mark.END
        if is_preview:
            self.stream.seek(start)
