"""Evidence from size: a long sentence has a long translation, in characters as in seconds."""

from collections.abc import Sequence

import numpy as np

from docmt_tf.alignment.beads import Bead, as_columns, as_rows, log_density, span_starts, spread_of

# Spreads are in square roots of an average sentence's size.
_USUAL_SPREAD = 0.08
_LEAST_SPREAD = 0.04
_MOST_SPREAD = 0.11  # Or wrong beads would teach that length says nothing.
_USUAL_CHANCE_SPREAD = 0.3


class Lengths:
    """Compares square roots, whose difference varies as much for short beads as for long ones."""

    def __init__(self, source: Sequence[int], target: Sequence[int], known: list[Bead]) -> None:
        sizes = [np.maximum(side, 1) / np.maximum(side, 1).mean() for side in (source, target)]
        found = np.array(
            [[sizes[0][bead.source].sum(), sizes[1][bead.target].sum()] for bead in known]
        ).reshape(-1, 2)
        ratio = np.divide(*(found.sum(0) + 1))
        self._source, self._target = _root_spans(sizes[0]), _root_spans(sizes[1] * ratio)
        self._source_chance, self._target_chance = map(_chance, (self._source, self._target))
        deviations = np.sqrt(found[:, 0]) - np.sqrt(found[:, 1] * ratio)
        self._spread = np.clip(spread_of(deviations, _USUAL_SPREAD), _LEAST_SPREAD, _MOST_SPREAD)

    def log_odds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        deviations = as_rows(self._source[:, rows]) - as_columns(self._target[:, columns])
        chance = as_rows(self._source_chance[:, rows]) + as_columns(self._target_chance[:, columns])
        return log_density(deviations, self._spread) - chance / 2


def _root_spans(sizes: np.ndarray) -> np.ndarray:
    """[size - 1, stop]"""
    ends = np.concatenate([[0], np.cumsum(sizes)])
    return np.sqrt(ends - ends[span_starts(np.arange(len(ends)))])


def _chance(root_spans: np.ndarray) -> np.ndarray:
    """The log-density of each span's length among the spans of as many sentences."""
    deviations = root_spans - np.median(root_spans[:, 1:], axis=1, keepdims=True)
    spreads = [[spread_of(row[1:], _USUAL_CHANCE_SPREAD)] for row in deviations]
    return log_density(deviations, np.maximum(spreads, _LEAST_SPREAD))
