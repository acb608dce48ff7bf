"""Evidence that needs no words: how long sentences are, and when subtitles show them."""

from collections.abc import Sequence

import numpy as np

from docmt_tf.alignment.beads import Bead, as_columns, as_rows, log_density, span_starts, spread_of

# The spreads of lengths are in square roots of an average sentence's size.
_USUAL_SPREAD = 0.08
_LEAST_SPREAD = 0.04
_MOST_SPREAD = 0.11  # Or wrong beads would teach that length says nothing.
_USUAL_CHANCE_SPREAD = 0.3

_NEIGHBOURS = 6  # The beads on each side that say how far the clocks are apart.
_USUAL_SPREAD_MS = 1000
_LEAST_SPREAD_MS = 200
_CHANCE_SPREAD_MS = 4000
_OUT_OF_STEP = 0.05  # The share of right beads whose times say nothing.


class Lengths:
    """A long sentence has a long translation, in characters as in seconds.

    Compares square roots, whose difference varies as much for short beads as for long ones.
    """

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


class Clock:
    """A translation starts and ends with its source.

    Learns from the `known` beads how the two clocks run, be they offset, slow or drifting.
    """

    def __init__(
        self,
        source: Sequence[tuple[int, int]],
        target: Sequence[tuple[int, int]],
        known: list[Bead],
    ) -> None:
        source_times, target_times = np.array(source, float), np.array(target, float)
        firsts = np.array([(bead.source.start, bead.target.start) for bead in known])
        here, there = source_times[firsts[:, 0], 0], target_times[firsts[:, 1], 0]
        rate = _rate(here, there)
        offsets = there - rate * here
        local = _neighbours_median(offsets)
        self._spread = max(spread_of(offsets - local, _USUAL_SPREAD_MS), _LEAST_SPREAD_MS)
        shifts = np.interp(np.arange(len(source_times)), firsts[:, 0], local)
        self._source, self._target = rate * source_times + shifts[:, None], target_times

    def log_odds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        starts = as_rows(self._source[span_starts(rows), 0]) - as_columns(
            self._target[span_starts(columns), 0]
        )
        ends = self._source[rows - 1, 1, None] - self._target[columns - 1, 1]
        # Halved, as one bead's end mostly says the same as the next one's start.
        return (self._agreement(starts) + self._agreement(ends)) / 2

    def _agreement(self, deviations: np.ndarray) -> np.ndarray:
        chance = log_density(deviations, max(_CHANCE_SPREAD_MS, 2 * self._spread))
        odds = np.exp(log_density(deviations, self._spread) - chance)
        return np.log(_OUT_OF_STEP + (1 - _OUT_OF_STEP) * odds)


def _rate(here: np.ndarray, there: np.ndarray) -> float:
    """The median over short stretches, which a cut scene does not tilt."""
    step = min(2 * _NEIGHBOURS, len(here) - 1)
    passed_here, passed_there = here[step:] - here[:-step], there[step:] - there[:-step]
    moves = passed_here > 0
    return float(np.median(passed_there[moves] / passed_here[moves])) if moves.any() else 1.0


def _neighbours_median(offsets: np.ndarray) -> np.ndarray:
    """Leaves out each bead's own offset, or a wrong bead would confirm itself."""
    padded = np.pad(offsets, _NEIGHBOURS, constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1)
    return np.nanmedian(np.delete(windows, _NEIGHBOURS, axis=1), axis=1)
