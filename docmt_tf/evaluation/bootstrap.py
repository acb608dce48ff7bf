"""sacrebleu's paired bootstrap, with the same draws, one resample at a time.

Its own holds all resamples at once, which takes 70 KB a sentence.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import estimate_ci

RESAMPLES = 1000
SEED = 12345


class Tested(NamedTuple):
    score: float
    margin: float  # Half of the 95% interval.
    p_value: float | None  # None for the baseline.


def paired_bootstrap(
    score_of: Callable[[np.ndarray], float], statistics: Sequence[np.ndarray]
) -> list[Tested]:
    """`statistics` has [sentences, counts] for each system, the baseline first.

    `score_of` takes the counts' totals.
    """
    generator, count = np.random.default_rng(SEED), len(statistics[0])
    resampled = np.empty((len(statistics), RESAMPLES))
    for column in resampled.T:
        times_drawn = np.bincount(generator.choice(count, count), minlength=count)
        column[:] = [score_of(times_drawn @ rows) for rows in statistics]
    scores = [score_of(rows.sum(0)) for rows in statistics]

    def p_value(system: int) -> float:
        if scores[system] == scores[0]:  # The formula would give its smallest p.
            return 1.0
        differences = np.abs(resampled[system] - resampled[0])
        by_chance = differences - differences.mean() > abs(scores[system] - scores[0])
        return (int(by_chance.sum()) + 1) / (RESAMPLES + 1)

    return [
        Tested(score, float(estimate_ci(resampled[system])[1]), p_value(system) if system else None)
        for system, score in enumerate(scores)
    ]


def signature_of(metric: Metric) -> str:
    signature = metric.get_signature()
    signature.update("bs", RESAMPLES)
    signature.update("seed", SEED)
    return str(signature)
