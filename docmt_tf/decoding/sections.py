"""Cuts documents of any length into sections that give the same text as the whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf.config import ModelConfig
from docmt_tf.decoding import limits
from docmt_tf.decoding.backend import Backend
from docmt_tf.documents.document import Mark, Translated
from docmt_tf.errors import UserError

# What the graph takes for a blank line. It counts blocks without those, so we must too.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\xad\ufeff\u200b]*")
_TYPICAL_SENTENCE_BYTES = 200
_LONGEST_TARGET = 5000
# Blocks count from the start of what is sent, so the lines before a section are filled up to whole
# blocks. A line without words is not translated, and so costs next to nothing.
_FILLER = "."


class Section(NamedTuple):
    lines: Sequence[str]
    kept: slice  # The lines around it are only context.
    # Of a document in several sections, if it was asked for: its first 10,000 sentences.
    opening: Sequence[str] = ()

    @property
    def load(self) -> float:
        return sum(map(_load, self.lines))


def has_text(item: str | Mark) -> bool:
    return isinstance(item, str) and not _BLANK.fullmatch(item)


def cut_sections(
    items: Iterable[str | Mark], backend: Backend, with_openings: bool = False
) -> Iterator[Section | None]:
    """Each section as soon as its last neighbour is there, and None for each pause."""
    config, number, position = backend.config, 1, 0
    if config is None or config.search.reads_memory(config.context):
        document: _WholeDocument | _LongDocument = _WholeDocument()
    else:
        document = _LongDocument(config, backend.sentences_per_call, with_openings)
    for item in items:
        if item is Mark.PAUSE:
            yield None
        elif isinstance(item, Mark):
            yield from document.end()
            number, position = number + 1, 0
        else:
            position += 1
            if has_text(item):
                yield from document.add(_checked_line(item, position, number))


class _WholeDocument:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._size = 0

    def add(self, line: str) -> list[Section]:
        self._lines.append(line)
        self._size += len(line.encode()) + 1
        if (
            len(self._lines) > limits.MAX_DOCUMENT_LINES
            or self._size > limits.MAX_DOCUMENT_BYTES + 1
        ):
            raise limits.too_large()
        return []

    def end(self) -> list[Section]:
        lines, self._lines, self._size = self._lines, [], 0
        return [Section(lines, slice(None))] if lines else []


class _LongDocument:
    """Holds no more of it than one call takes, and its opening."""

    def __init__(self, config: ModelConfig, budget: int, with_opening: bool) -> None:
        context, search = config.search.window(config.context), config.search
        # Sections start at its multiples.
        self._unit = search.block_size if search.forces(config.context) else 1
        self._before = context.sentences_before if search.use_context else 0
        self._after = context.source_next if search.use_context else 0
        self._budget = budget
        self._earlier: list[str] = []
        self._lines: list[str] = []
        self._load = 0.0
        self._opening_size = limits.MAX_DOCUMENT_LINES if with_opening else 0
        self._opening: list[str] = []
        self._held: list[Section] = []  # Until the opening is whole.

    def add(self, line: str) -> list[Section]:
        if len(self._opening) < self._opening_size:
            self._opening.append(line)
        self._lines.append(line)
        self._load += _load(line)
        count = (len(self._lines) - max(self._after, 1)) // self._unit * self._unit
        if self._load > self._budget and count > 0:
            self._held.append(self._take(count))
        return self._release() if len(self._opening) == self._opening_size else []

    def end(self) -> list[Section]:
        if len(self._lines) == len(self._opening) < self._opening_size:
            self._opening = []  # It is one section.
        self._held += [self._take(len(self._lines))] if self._lines else []
        self._earlier, self._opening = [], []
        return self._release()

    def _release(self) -> list[Section]:
        sections, self._held = self._held, []
        return sections

    def _take(self, count: int) -> Section:
        lead = [_FILLER] * (-len(self._earlier) % self._unit) + self._earlier
        section = Section(
            lead + self._lines[: count + self._after],
            slice(len(lead), len(lead) + count),
            self._opening,
        )
        done = self._earlier + self._lines[:count]
        self._earlier, self._lines = done[max(len(done) - self._before, 0) :], self._lines[count:]
        self._load = sum(map(_load, self._lines))
        return section


def sendable(sentence: str) -> str:
    """One line of valid Unicode."""
    line = sentence.replace("\n", " ").encode(errors="replace").decode()
    if isinstance(sentence, Translated):  # A longer translation would be no context.
        target = sendable(sentence.target)
        return Translated(line, target if len(target) <= _LONGEST_TARGET else "")
    return line


def _checked_line(sentence: str, position: int, document: int) -> str:
    line = sendable(sentence)
    if (size := len(line.encode())) > limits.MAX_LINE_BYTES:
        raise UserError(
            f"Sentence {position} of document {document} has {size:,} bytes, "
            f"and the limit is {limits.MAX_LINE_BYTES:,}."
        )
    return line


def _load(line: str) -> float:
    """In sentences; a very long line counts as several."""
    target = line.target if isinstance(line, Translated) else ""
    return max(len((line + target).encode()) / _TYPICAL_SENTENCE_BYTES, 1)
