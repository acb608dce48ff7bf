"""A bead is a few sentences in a row, with those that translate them (Gale and Church 1993)."""

import itertools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

# Source and target sentences, and how many of 100 steps through a usual text have that shape.
USUAL_SHAPES = {
    (1, 1): 78.0,
    (1, 2): 6.0,
    (2, 1): 6.0,
    (2, 2): 1.0,
    (1, 3): 0.7,
    (3, 1): 0.7,
    (2, 3): 0.2,
    (3, 2): 0.2,
    (1, 4): 0.1,
    (4, 1): 0.1,
}
SHAPES = tuple(USUAL_SHAPES)
LONGEST = max(map(max, SHAPES))
SOURCE_SIZES, TARGET_SIZES = np.array(SHAPES).T


class Text:
    def __init__(self, documents: list[list[str]], times: Sequence[tuple[int, int]] = ()) -> None:
        """`documents` and `times` are those of a `Layout`."""
        self.documents, self.times = documents, times
        self.sentences = list(itertools.chain.from_iterable(documents))
        self.lengths = [len(unicodedata.normalize("NFC", text)) for text in self.sentences]
        self.document_starts = frozenset(itertools.accumulate(map(len, documents[:-1])))


class Bead(NamedTuple):
    source: range
    target: range
    probability: float = 1.0

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.source), len(self.target)


class Evidence(Protocol):
    def log_odds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """How much likelier each bead is as a translation than by chance: [shape, row, column].

        A bead stops before source sentence `row` and target sentence `column`; both count up in
        ones. What would start before the text does may get any finite value.
        """


def log_odds_of(bead: Bead, evidence: Evidence) -> float:
    odds = evidence.log_odds(np.array([bead.source.stop]), np.array([bead.target.stop]))
    return float(odds[SHAPES.index(bead.shape), 0, 0])


def span_starts(stops: np.ndarray) -> np.ndarray:
    """The first sentence of the spans that stop there: [size - 1, stop]."""
    return np.maximum(stops - np.arange(1, LONGEST + 1)[:, None], 0)


def as_rows(spans: np.ndarray) -> np.ndarray:
    """From [size - 1, row] to [shape, row, 1]."""
    return spans[SOURCE_SIZES - 1, :, None]


def as_columns(spans: np.ndarray) -> np.ndarray:
    """From [size - 1, column] to [shape, 1, column]."""
    return spans[TARGET_SIZES - 1, None, :]


def log_density(deviations: np.ndarray, spread: float | np.ndarray) -> np.ndarray:
    """Student's t with four degrees of freedom: an outlier must not outweigh all else."""
    return np.log(0.375 / spread) - 2.5 * np.log1p((deviations / spread) ** 2 / 4)


def spread_of(deviations: np.ndarray, usual: float) -> float:
    """The scale for `log_density`. With few deviations it stays near `usual`."""
    if not len(deviations):
        return usual
    trust = len(deviations) / (len(deviations) + 10)
    return float(trust * 1.35 * np.median(np.abs(deviations)) + (1 - trust) * usual)
