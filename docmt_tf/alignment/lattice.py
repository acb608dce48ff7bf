"""The probability of each bead, summed over all paths through a band (forward-backward).

A path is either in step, where it takes beads and lone sentences, or in a long gap, which is dear
to open and cheap to go on with.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docmt_tf.alignment.band import Band
from docmt_tf.alignment.beads import SHAPES, Bead, Evidence

_GAP_EDGE = -5.0  # The log-probability of opening a long gap, and of closing it.
_GAP_STEP = np.log(0.5)  # It takes the next sentence of either side.
_GAP_AT_END = -1.0  # A preface or an appendix is no surprise.
_DOWNWARD_STEPS = (*SHAPES, (1, 0))


class Priors(NamedTuple):
    """Log-probabilities of the steps."""

    shapes: np.ndarray
    lone_source: float
    lone_target: float


def likely_beads(band: Band, evidence: Sequence[Evidence], priors: Priors) -> list[Bead]:
    """Those that are likelier than not, in order. No two of them can conflict."""
    scores = _scores(band, evidence, priors)
    ahead, total = _sweep(band, scores, priors.lone_target)
    behind = _sweep(band.reversed(), _reversed(band, scores), priors.lone_target)[0][-2::-1]
    beads = []
    for (down, right), score in zip(SHAPES, scores, strict=False):
        probabilities = np.exp(ahead[band.origins(down, right)] + score + behind - total)
        for cell in np.flatnonzero(probabilities > 0.501):  # Rounding must not let a tie through.
            row, column = int(band.rows[cell]), int(band.columns[cell])
            spans = range(row - down, row), range(column - right, column)
            beads.append(Bead(*spans, float(probabilities[cell])))
    return sorted(beads, key=lambda bead: bead.source.start)


def _scores(band: Band, evidence: Sequence[Evidence], priors: Priors) -> np.ndarray:
    """[downward step, the cell that it leads to]"""
    scores = np.full((len(_DOWNWARD_STEPS), band.size), priors.lone_source, np.float32)
    for rows, columns, cells in band.tiles():
        tile = priors.shapes[:, None, None] + sum(x.log_odds(rows, columns) for x in evidence)
        scores[:-1, cells] = tile[:, band.rows[cells] - rows[0], band.columns[cells] - columns[0]]
    return scores


def _reversed(band: Band, scores: np.ndarray) -> np.ndarray:
    """Read backwards, a step leads to the cell that it came from."""
    flipped = np.zeros((len(scores), band.size + 1), np.float32)  # The last takes origin -1.
    for index, step in enumerate(_DOWNWARD_STEPS):
        flipped[index, band.origins(*step)] = scores[index]
    return flipped[:, -2::-1]


def _sweep(band: Band, scores: np.ndarray, lone_target: float) -> tuple[np.ndarray, float]:
    """The log-weight of the paths that are in step at each cell, and that of all whole paths."""
    origins = np.stack([band.origins(*step) for step in _DOWNWARD_STEPS])
    in_step, in_gap = np.full((2, band.size + 1), -np.inf)  # The last stands for origin -1.
    for start, stop in itertools.pairwise(band.row_starts.tolist()):
        row = slice(start, stop)
        arrived = np.logaddexp.reduce(in_step[origins[:, row]] + scores[:, row])
        skipped = in_gap[origins[-1, row]] + _GAP_STEP
        if not start:
            arrived[0], skipped[0] = 0, _GAP_AT_END
        in_gap[row] = _along_row(np.logaddexp(skipped, arrived + _GAP_EDGE), _GAP_STEP)
        in_step[row] = np.logaddexp(_along_row(arrived, lone_target), in_gap[row] + _GAP_EDGE)
    return in_step, np.logaddexp(in_step[-2], in_gap[-2] + _GAP_AT_END)


def _along_row(weights: np.ndarray, step: float) -> np.ndarray:
    """Adds the paths that go on to the right, at `step` for each target sentence."""
    ramp = step * np.arange(len(weights))
    return np.logaddexp.accumulate(weights - ramp) + ramp
