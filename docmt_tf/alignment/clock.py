"""Evidence from subtitles' times: a translation starts and ends with its source."""

from collections.abc import Sequence

import numpy as np

from docmt_tf.alignment.beads import Bead, as_columns, as_rows, log_density, span_starts, spread_of

_NEIGHBOURS = 6  # The beads on each side that say how far the clocks are apart.
_USUAL_SPREAD_MS = 1000
_LEAST_SPREAD_MS = 200
_CHANCE_SPREAD_MS = 4000
_OUT_OF_STEP = 0.05  # The share of right beads whose times say nothing.


class Clock:
    """Learns from the `known` beads how the two clocks run, be they offset, slow or drifting."""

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
