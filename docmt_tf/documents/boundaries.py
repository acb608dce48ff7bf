"""Where documents end in a corpus whose format doesn't say, or is overruled."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmt_tf.documents.formats.items import BLANK_PAIR, Boundary, Item, Pair, one_line
from docmt_tf.documents.text_file import read_lines
from docmt_tf.errors import UserError

logger = logging.getLogger(__name__)


def split_at_blank_lines(lines: Iterable[Item], corpus_name: str) -> Iterator[Item]:
    """A line that is blank on both sides ends a document."""
    one_sided = first_one_sided = 0
    for number, line in enumerate(lines, start=1):
        if isinstance(line, Pair) and bool(line.source) != bool(line.target):
            one_sided += 1
            first_one_sided = first_one_sided or number
        yield Boundary() if line == BLANK_PAIR else line
    if one_sided:
        logger.warning(
            "%s: %d lines are blank on one side only, the first being line %d. They end no "
            "document; if they were meant to, the files are out of step there.",
            corpus_name,
            one_sided,
            first_one_sided,
        )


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
