"""The counts from which sacrebleu computes a score, for each sentence."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.base import Metric

_SENTENCES_AT_ONCE = 200  # sacrebleu holds the n-grams of all references that it is given.


def sentence_statistics(
    metric: Metric, hypotheses: Sequence[str], references: Sequence[Sequence[str]]
) -> np.ndarray:
    """[sentences, counts]."""
    starts = range(0, len(hypotheses), _SENTENCES_AT_ONCE)
    parts = (
        metric._extract_corpus_statistics(hypotheses[part], [lines[part] for lines in references])
        for part in (slice(start, start + _SENTENCES_AT_ONCE) for start in starts)
    )
    return np.concatenate([np.array(part, float) for part in parts])


def score_of(metric: Metric, totals: np.ndarray) -> float:
    return float(metric._compute_score_from_stats(totals.tolist()).score)


def corpus_score(
    metric: Metric, hypotheses: Sequence[str], references: Sequence[Sequence[str]]
) -> float:
    return score_of(metric, sentence_statistics(metric, hypotheses, references).sum(0))
