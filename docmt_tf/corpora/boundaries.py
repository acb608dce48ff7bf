"""Where documents end in a corpus whose format doesn't say, or is overruled."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmt_tf.corpora.corpus_file import BLANK_PAIR, Boundary, Item, Pair, one_line
from docmt_tf.errors import UserError
from docmt_tf.storage.text_file import read_lines

logger = logging.getLogger(__name__)


def split_at_blank_lines(lines: Iterable[Item], corpus_name: str) -> Iterator[Item]:
    """A line that is blank on both sides ends a document."""
    blanks = _OneSidedBlanks()
    for number, line in enumerate(lines, start=1):
        if isinstance(line, Pair):
            blanks.note(line, number)
        yield Boundary() if line == BLANK_PAIR else line
    if blanks.slip and blanks.are_boundaries:
        raise UserError(
            f"{corpus_name}: the sides are out of step from line {blanks.slip[0]}, which is blank "
            f"on one side, to line {blanks.slip[1]}, which is blank on the other. Mend that; or if "
            "they only lack a sentence each, give the documents' ids with the docids flag."
        )
    if blanks.count:
        logger.warning(
            "%s: %d lines are blank on one side only, the first being line %d. They end no "
            "document, and count as missing sentences.",
            corpus_name,
            blanks.count,
            blanks.first,
        )


class _OneSidedBlanks:
    """Tells a boundary that stands on different lines of the two files from missing sentences."""

    def __init__(self) -> None:
        self.count = self.first = self._on_both_sides = self._surplus = 0
        self.slip: tuple[int, int] | None = None  # The first two lines that may be one boundary.
        self._opening: tuple[int, bool] | None = (
            None  # The last one's line, and if it has a source.
        )
        self._previous = BLANK_PAIR
        self._gain = 0  # How much better the lengths since then agree once a side is shifted.

    @property
    def are_boundaries(self) -> bool:
        """Whether blank lines mark documents here: most are on both sides, or each has as many."""
        return self._on_both_sides >= self.count or not self._surplus

    def note(self, pair: Pair, number: int) -> None:
        if self._opening and pair.source and pair.target:
            has_source, last = self._opening[1], self._previous
            shifted = (
                Pair(last.source, pair.target) if has_source else Pair(pair.source, last.target)
            )
            self._gain += _misfit(pair) - _misfit(shifted)
        elif pair == BLANK_PAIR:
            self._on_both_sides, self._opening = self._on_both_sides + 1, None
        elif not (pair.source and pair.target):
            has_source = bool(pair.source)
            self.count, self.first = self.count + 1, self.first or number
            self._surplus += 1 if has_source else -1
            if self._opening and self._opening[1] != has_source and self._gain >= 0:
                self.slip = self.slip or (self._opening[0], number)
            self._opening, self._gain = (number, has_source), 0
        self._previous = pair


def _misfit(pair: Pair) -> int:
    return abs(len(pair.source) - len(pair.target))


def split_by_ids(
    items: Iterable[Item], docids: Path, encoding: str | None, corpus_name: str
) -> Iterator[Item]:
    """A change of id starts a document. `docids` has one line for every pair."""
    ids = map(one_line, read_lines(docids, encoding, repetitive=True))
    previous_id = ""
    for number, (pair, document_id) in enumerate(itertools.zip_longest(_pairs(items), ids), 1):
        if document_id and pair is None:
            raise UserError(f"{docids} is longer than {corpus_name}: line {number} has no pair.")
        if not document_id and pair not in (None, BLANK_PAIR):
            raise UserError(
                f"{docids} has no id on line {number}, but needs one for every pair of "
                f"{corpus_name}."
            )
        if document_id:
            if document_id != previous_id:
                yield Boundary(document_id)
            yield pair
        previous_id = document_id


def split_into_sentences(items: Iterable[Item]) -> Iterator[Item]:
    """Every pair is a document of its own."""
    for pair in _pairs(items):
        if pair != BLANK_PAIR:
            yield Boundary()
            yield pair


def _pairs(items: Iterable[Item]) -> Iterator[Pair]:
    return (item for item in items if isinstance(item, Pair))
