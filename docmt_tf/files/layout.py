"""The one mechanism behind every format: sentences come out, translations go back in."""

import dataclasses
import enum
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf.files.markup.inline import Inline, flattened
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.splice import Edit, splice
from docmt_tf.languages.words import as_one_line


class Slot(NamedTuple):
    """A stretch of a file that translated text replaces. Lines and columns count from zero."""

    first_line: int
    start_column: int
    last_line: int
    end_column: int


class FileProblem(enum.StrEnum):
    """What only the file shows of a translation, unlike a `Problem`."""

    SYNTAX = (
        "syntax"  # It would have been read as markup, and lost signs or gave way to its source.
    )
    TOO_LONG = "too_long"  # It has more characters than the file allows.


@dataclasses.dataclass(frozen=True)
class Writing:
    placer: Placer
    reread: "Callable[[str | bytes], Layout] | None"  # The file's own reader.
    report: Callable[[int, FileProblem], None]  # Of the sentence with that number.


# Makes the whole file from the translations of all sentences. It is bytes if it is not UTF-8.
Write = Callable[[list[str], Writing], str | bytes]


@dataclasses.dataclass(frozen=True)
class Layout:
    """A file's sentences, and how their translations go back in.

    A format of plain lines gives `lines`, `slots` and `fill`: what lies outside the slots is copied
    as it is. One whose sentences have tags to put back gives `write`; see `flows.py`.
    """

    documents: list[list[str]]
    lines: Sequence[str] = ()
    slots: Sequence[Slot] = ()
    # Turns the translations of all sentences, in order, into one text for each slot.
    fill: Callable[[Iterator[str]], list[str]] = list
    times: Sequence[tuple[int, int]] = ()  # Of subtitles: each sentence's start and end, in ms.
    locations: Sequence[str] = ()  # Of each sentence, for warnings.
    read_tags: Callable[[str], Sequence[Inline]] | None = None  # If its sentences may hold any.
    write: Write | None = None
    precedents: Sequence[str] = ()  # Translated already, and in none of the documents.
    reread: "Callable[[str | bytes], Layout] | None" = None  # Reads what `render` has made.
    paragraphs: Sequence[Sequence[Inline]] = ()  # To compare that with what was meant.

    def without_tags(self) -> "Layout":
        """The same file, whose sentences are clean, and get their tags back in `render`."""
        if not (read := self.read_tags):
            return self
        marked = [[MarkedText(read(text), None, whole=True) for text in d] for d in self.documents]

        def write(translations: list[str], writing: Writing) -> str:
            contents = writing.placer([*itertools.chain(*marked)], translations)
            return self._in_slots(["".join(flattened(content)) for content in contents])

        documents = [[text.sentences[0] for text in texts] for texts in marked]
        return dataclasses.replace(self, documents=documents, read_tags=None, write=write)

    def render(
        self,
        translations: list[list[str]],
        placer: Placer,
        report: Callable[[int, FileProblem], None] = lambda *_: None,
    ) -> str | bytes:
        """The whole file, with `translations`, shaped like `documents`, in their places."""
        if list(map(len, translations)) != list(map(len, self.documents)):
            raise ValueError("Expected one translation for each sentence of each document.")
        texts = [
            as_one_line(translation) or source  # A blank would end a document or a cue.
            for sources, targets in zip(self.documents, translations, strict=True)
            for source, translation in zip(sources, targets, strict=True)
        ]
        writing = Writing(placer, self.reread, report)
        return self.write(texts, writing) if self.write else self._in_slots(texts)

    def _in_slots(self, translations: list[str]) -> str:
        lines = [f"{line}\n" for line in self.lines]
        starts = [0, *itertools.accumulate(map(len, lines))]
        texts = self.fill(iter(translations))
        edits = [
            Edit(range(starts[first] + start, starts[last] + end), text)
            for (first, start, last, end), text in zip(self.slots, texts, strict=True)
        ]
        return splice("".join(lines), edits)


def line_number(index: int) -> str:
    return f"line {index + 1}"


def lines_layout(lines: list[str], **_: object) -> Layout:
    """One sentence a line, each in a slot of its own. A blank line ends a document."""
    documents = [
        list(sentences)
        for is_text, sentences in itertools.groupby(map(as_one_line, lines), key=bool)
        if is_text
    ]
    slots = [
        Slot(index, len(line) - len(line.lstrip()), index, len(line.rstrip()))
        for index, line in enumerate(lines)
        if line.strip()
    ]
    return Layout(documents, lines, slots)
