"""The counts from which sacrebleu computes a score, for each sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sacrebleu.metrics.base import Metric

from docmt_tf.evaluation.segments import ReferenceLines

_SENTENCES_AT_ONCE = 200  # sacrebleu holds the n-grams of all references that it is given.


def sentence_statistics(
    metric: Metric, hypotheses: Sequence[str], references: ReferenceLines
) -> np.ndarray:
    """[sentences, counts]."""
    starts = range(0, len(hypotheses), _SENTENCES_AT_ONCE)
    with_gaps: Any = references  # sacrebleu's annotation omits the None that it takes.
    parts = (
        metric._extract_corpus_statistics(hypotheses[part], [lines[part] for lines in with_gaps])
        for part in (slice(start, start + _SENTENCES_AT_ONCE) for start in starts)
    )
    statistics = np.concatenate([np.array(part, float) for part in parts])
    metric.num_refs = reference_count(references)  # Its signature would tell of the last part only.
    return statistics


def reference_count(references: ReferenceLines) -> int:
    """Of each sentence; as in sacrebleu, -1 if that varies."""
    counts = {len(texts) - texts.count(None) for texts in zip(*references, strict=True)}
    return counts.pop() if len(counts) == 1 else -1


def score_of(metric: Metric, totals: np.ndarray) -> float:
    return float(metric._compute_score_from_stats(totals.tolist()).score)


def corpus_score(metric: Metric, hypotheses: Sequence[str], references: ReferenceLines) -> float:
    return score_of(metric, sentence_statistics(metric, hypotheses, references).sum(0))
