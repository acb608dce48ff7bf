"""The one mechanism behind every format: sentences come out, translations go back in."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf.files.markup.inline import Inline, flattened
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.placer import Placer, in_order
from docmt_tf.languages.words import as_one_line


class Slot(NamedTuple):
    """A stretch of a file that translated text replaces. Lines and columns count from zero."""

    first_line: int
    start_column: int
    last_line: int
    end_column: int


@dataclasses.dataclass(frozen=True)
class Layout:
    """A file's sentences and their places. What lies outside the slots is copied as it is."""

    documents: list[list[str]]
    lines: Sequence[str]
    slots: Sequence[Slot]
    # Turns the translations of all sentences, in order, into one text for each slot.
    fill: Callable[[Iterator[str]], list[str]]
    times: Sequence[tuple[int, int]] = ()  # Of subtitles: each sentence's start and end, in ms.
    locations: Sequence[str] = ()  # Of each sentence, for warnings.
    read_tags: Callable[[str], Sequence[Inline]] | None = None  # If its sentences may hold any.
    marked: Sequence[MarkedText] = ()  # `fill` gets the translations with these sentences' tags.
    precedents: Sequence[str] = ()  # Translated already, and in none of the documents.

    def without_tags(self) -> "Layout":
        """The same file, whose sentences are clean, and get their tags back in `render`."""
        if not (read := self.read_tags):
            return self
        marked = [[MarkedText(read(text), None, whole=True) for text in d] for d in self.documents]
        documents = [[text.sentences[0] for text in texts] for texts in marked]
        return dataclasses.replace(
            self, documents=documents, read_tags=None, marked=[*itertools.chain(*marked)]
        )

    def render(self, translations: list[list[str]], placer: Placer | None = None) -> str:
        """The whole file, with `translations`, shaped like `documents`, in their places."""
        sentences = in_order(self.documents, translations)
        if self.marked:
            contents = (placer or Placer())(self.marked, sentences)
            sentences = ["".join(flattened(content)) for content in contents]
        return self._splice(self.fill(iter(sentences)))

    def _splice(self, texts: list[str]) -> str:
        original = "".join(f"{line}\n" for line in self.lines)
        line_starts = [0]
        for line in self.lines:
            line_starts.append(line_starts[-1] + len(line) + 1)
        pieces, copied = [], 0
        for slot, text in zip(self.slots, texts, strict=True):
            pieces += [original[copied : line_starts[slot.first_line] + slot.start_column], text]
            copied = line_starts[slot.last_line] + slot.end_column
        return "".join(pieces) + original[copied:]


def line_number(index: int) -> str:
    return f"line {index + 1}"


def lines_layout(lines: list[str]) -> Layout:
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
    return Layout(documents, lines, slots, fill=list)
