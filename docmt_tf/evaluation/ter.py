"""sacrebleu's TER, with each sentence's slow search for edits done once."""

from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import TER

from docmt_tf.evaluation import languages


class Ter(TER):
    """Shares the search between systems that agree, the significance test and sentence scores."""

    def __init__(self, target_language: str | None) -> None:
        asian = languages.needs_asian_ter(target_language)
        super().__init__(normalized=asian, asian_support=asian)
        self._statistics: dict[tuple[str, ...], list[float]] = {}

    def sentence_edits(
        self, hypotheses: Sequence[str], references: Sequence[Sequence[str]]
    ) -> list[int]:
        """The edits that turn each sentence into its closest reference."""
        rows = zip(hypotheses, *references, strict=True)
        return [self.sentence_score(hypothesis, others).num_edits for hypothesis, *others in rows]

    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, Any]
    ) -> list[float]:
        key = (hypothesis, *map(" ".join, ref_kwargs["ref_words"]))
        if key not in self._statistics:
            self._statistics[key] = super()._compute_segment_statistics(hypothesis, ref_kwargs)
        return self._statistics[key]
