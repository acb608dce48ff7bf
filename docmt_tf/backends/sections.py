"""Cuts documents into sections that give the text of the whole, and shares those out."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf import limits
from docmt_tf.backends.backend import Backend
from docmt_tf.config import ModelConfig
from docmt_tf.documents import Mark, Translated
from docmt_tf.errors import UserError

_TYPICAL_SENTENCE_BYTES = 200
_LEAST_SHARE = 12  # Of a worker, in sentences. A cut costs about three.

# What the graph takes for a blank line. It counts blocks without those, so we must too.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\xad\ufeff\u200b]*")
_LONGEST_TARGET = 5000
# Blocks count from the start of what is sent, so the lines before a section are filled up to whole
# blocks. A line without words is not translated, and so costs next to nothing.
_FILLER = "."


def load_of(line: str) -> float:
    """In sentences; a very long line counts as several."""
    return max(size_of(line) / _TYPICAL_SENTENCE_BYTES, 1)


def shares(documents: Sequence[str], workers: int) -> list[list[int]]:
    """The places of each worker's documents."""
    owners = worker_of_each([document.split("\n") for document in documents], workers)
    return [list(x) for _, x in itertools.groupby(range(len(documents)), owners.__getitem__)]


def worker_of_each(groups: Sequence[Sequence[str]], workers: int) -> list[int]:
    """Divides groups of lines into runs of about as many bytes, which the time follows."""
    count = min(workers, max(sum(map(load_of, itertools.chain(*groups))) // _LEAST_SHARE, 1))
    sizes = [sum(size_of(line) + 1 for line in lines) for lines in groups]
    ends, total = itertools.accumulate(sizes), sum(sizes)
    return [int((end - size / 2) / total * count) for size, end in zip(sizes, ends, strict=True)]


def size_of(line: str) -> int:
    return len((line + (line.target if isinstance(line, Translated) else "")).encode())


class Section(NamedTuple):
    lines: Sequence[str]
    kept: slice  # The lines around it are only context.
    # Of a document in several sections, if it was asked for: its first 10,000 sentences.
    opening: Sequence[str] = ()

    @property
    def load(self) -> float:
        return sum(map(load_of, self.lines))


class _Reach(NamedTuple):
    unit: int  # Sections start at its multiples.
    before: int
    after: int

    @classmethod
    def of(cls, config: ModelConfig) -> "_Reach | None":
        """None if documents must go whole."""
        if config.search.reads_memory(config.context):
            return None
        context, search = config.search.window(config.context), config.search
        unit = search.block_size if search.goes_in_blocks(config.context) else 1
        sides = (context.sentences_before, context.source_next) if search.use_context else (0, 0)
        return cls(unit, *sides)

    def section(
        self, lines: Sequence[str], start: int, stop: int, opening: Sequence[str]
    ) -> Section:
        earlier = lines[max(start - self.before, 0) : start]
        lead = [*[_FILLER] * (-len(earlier) % self.unit), *earlier]
        kept = slice(len(lead), len(lead) + stop - start)
        return Section([*lead, *lines[start : stop + self.after]], kept, opening)


def has_text(item: str | Mark) -> bool:
    return isinstance(item, str) and not _BLANK.fullmatch(item)


def cut_sections(
    items: Iterable[str | Mark], backend: Backend, with_openings: bool = False
) -> Iterator[Section | None]:
    """Each section as soon as its last neighbour is there, and None for each pause."""
    reach, number, position = _Reach.of(backend.config), 1, 0
    if reach is None:
        document: _WholeDocument | _LongDocument = _WholeDocument()
    else:
        document = _LongDocument(reach, backend.sentences_per_call, with_openings)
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


def cut_for_workers(call: Sequence[Section], backend: Backend) -> Iterator[Section]:
    """The same lines, with a cut wherever one worker's share ends and the next one's begins."""
    reach = _Reach.of(backend.config)
    if reach is None:
        yield from call
        return
    lines = [[line] for section in call for line in section.lines]
    workers = iter(worker_of_each(lines, backend.workers))
    for section in call:
        own = list(itertools.islice(workers, len(section.lines)))
        start, stop, _ = section.kept.indices(len(own))
        # A block goes where its middle does.
        middles = {
            at: own[min(at + reach.unit // 2, stop - 1)] for at in range(start, stop, reach.unit)
        }
        cuts = [b for a, b in itertools.pairwise(middles) if middles[a] != middles[b]]
        opening = section.opening or section.lines
        for first, last in itertools.pairwise([start, *cuts, stop]):
            yield reach.section(section.lines, first, last, opening) if cuts else section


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

    def __init__(self, reach: _Reach, budget: int, with_opening: bool) -> None:
        self._reach = reach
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
        self._load += load_of(line)
        unit, _, after = self._reach
        count = (len(self._lines) - max(after, 1)) // unit * unit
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
        lines, stop = self._earlier + self._lines, len(self._earlier) + count
        section = self._reach.section(lines, len(self._earlier), stop, self._opening)
        self._earlier, self._lines = lines[max(stop - self._reach.before, 0) : stop], lines[stop:]
        self._load = sum(map(load_of, self._lines))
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
