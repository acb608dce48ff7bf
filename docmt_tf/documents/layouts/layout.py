"""The one mechanism behind every format: sentences come out, translations go back in."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple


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

    def render(self, translations: list[list[str]]) -> str:
        """The whole file, with `translations`, shaped like `documents`, in their places."""
        if list(map(len, translations)) != list(map(len, self.documents)):
            raise ValueError("Expected one translation for each sentence of each document.")
        sentences = (
            as_one_line(translation) or source  # A blank would end a document or a cue.
            for sources, targets in zip(self.documents, translations, strict=True)
            for source, translation in zip(sources, targets, strict=True)
        )
        return self._splice(self.fill(sentences))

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


def as_one_line(text: str) -> str:
    """Strips `text` and turns stray line breaks, such as a CR or a form feed, into spaces."""
    return " ".join(text.splitlines()).strip()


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
