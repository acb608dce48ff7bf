"""The one mechanism behind every format: sentences come out, translations go back in."""

import dataclasses
import enum
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from docmt_tf.files.markup.inline import Inline, flattened
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.splice import Edit, splice
from docmt_tf.languages.words import as_one_line, visible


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
class Piece:
    """A paragraph, a cue or a string."""

    text: str  # Without its tags.
    sentences: Sequence[
        int
    ]  # Those that it shows some of, ascending and counted over all documents.
    place: Callable[[], tuple[str, range]]  # The text that it stands in, and where.
    key: str = ""  # What names it in its file, whatever it says.

    @property
    def raw(self) -> str:
        text, span = self.place()
        return text[span.start : span.stop]


class Kept(NamedTuple):
    """The text of an earlier output, which takes the place of some pieces as it is."""

    first: int
    last: int
    raw: str
    pieces: int  # How many it holds.


class Reread(Protocol):
    """Reads what `render` has made. Some readers pass over what is in another language."""

    def __call__(
        self, output: str | bytes, as_source: bool = False, name: str = ""
    ) -> "Layout": ...


@dataclasses.dataclass(frozen=True)
class Writing:
    placer: Placer
    reread: Reread | None
    report: Callable[[int, FileProblem], None]  # Of the sentence with that number.
    kept: Sequence[Kept]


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
    reread: Reread | None = None
    pieces: Sequence[Piece] = ()  # Unless they are its slots.
    # The sentences that each slot shows. Without this, one each or else all.
    slot_sentences: Sequence[Sequence[int]] = ()

    def all_pieces(self) -> Sequence[Piece]:
        if not self.slots:
            return self.pieces
        text, spans = self._text_and_spans()
        count = sum(map(len, self.documents))
        owners = self.slot_sentences or [
            [at] if count == len(spans) else range(count) for at in range(len(spans))
        ]
        return [
            Piece(visible(text[span.start : span.stop]), own, lambda span=span: (text, span))  # type: ignore[misc]
            for span, own in zip(spans, owners, strict=True)
        ]

    def without_tags(self) -> "Layout":
        """The same file, whose sentences are clean, and get their tags back in `render`."""
        if not (read := self.read_tags):
            return self
        marked = [[MarkedText(read(text), None, whole=True) for text in d] for d in self.documents]

        def write(translations: list[str], writing: Writing) -> str:
            contents = writing.placer([*itertools.chain(*marked)], translations)
            return self._in_slots(
                ["".join(flattened(content)) for content in contents], writing.kept
            )

        documents = [[text.sentences[0] for text in texts] for texts in marked]
        return dataclasses.replace(self, documents=documents, read_tags=None, write=write)

    def render(
        self,
        translations: list[list[str]],
        placer: Placer,
        report: Callable[[int, FileProblem], None] = lambda *_: None,
        kept: Sequence[Kept] = (),
    ) -> str | bytes:
        """The whole file, with `translations`, shaped like `documents`, in their places."""
        if list(map(len, translations)) != list(map(len, self.documents)):
            raise ValueError("Expected one translation for each sentence of each document.")
        texts = [
            as_one_line(translation) or source  # A blank would end a document or a cue.
            for sources, targets in zip(self.documents, translations, strict=True)
            for source, translation in zip(sources, targets, strict=True)
        ]
        writing = Writing(placer, self.reread, report, kept)
        return self.write(texts, writing) if self.write else self._in_slots(texts, kept)

    def _in_slots(self, translations: list[str], kept: Sequence[Kept]) -> str:
        text, spans = self._text_and_spans()
        texts = zip(spans, self.fill(iter(translations)), strict=True)
        edits = dict(enumerate(itertools.starmap(Edit, texts)))
        for first, last, raw, _ in kept:  # `splice` passes over the edits inside another.
            edits[first] = Edit(range(spans[first].start, spans[last].stop), raw)
        return splice(text, edits.values())

    def _text_and_spans(self) -> tuple[str, list[range]]:
        lines = [f"{line}\n" for line in self.lines]
        starts = [0, *itertools.accumulate(map(len, lines))]
        spans = [range(starts[first] + a, starts[last] + b) for first, a, last, b in self.slots]
        return "".join(lines), spans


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
    return Layout(documents, lines, slots, locations=[line_number(x.first_line) for x in slots])
