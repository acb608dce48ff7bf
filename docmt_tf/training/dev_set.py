"""How a model does on the dev set, and how much of a difference there is noise."""

import dataclasses
import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from docmt_tf.config import ModelConfig, SearchConfig
from docmt_tf.documents import Document
from docmt_tf.evaluation.comparison import SIGNIFICANCE_LEVEL, bleu_p_value
from docmt_tf.evaluation.contrastive import margin
from docmt_tf.evaluation.metrics import bleu
from docmt_tf.evaluation.provenance import decoding_settings, format_settings
from docmt_tf.evaluation.segments import Paragraphs, References, warn_of_missing
from docmt_tf.options.request import RequestOptions
from docmt_tf.storage.integrity import checksum
from docmt_tf.training.inference_copy import InferenceCopy

_SAMPLE_SENTENCES = 8
# As shares of a score. A paired test overlooks that a document's sentences go together, and on a
# small dev set it would excuse even a large difference.
_LEAST_NOISE, _MOST_NOISE = 0.005, 0.03


class DevResult(NamedTuple):
    metrics: dict[str, float]
    losses: Sequence[float] = ()  # Of each sentence that has a reference, in nats.
    hypotheses: Sequence[Sequence[str]] = ()  # Without BLEU, only the first few.
    settings: Mapping[str, Any] = {}

    def score(self, metric: str) -> float:
        """Higher is better. Early on, or on very short sentences, BLEU ties; the loss decides."""
        loss = self.metrics["loss"]
        return self.metrics["bleu"] - loss * 1e-6 if metric == "bleu" else -loss

    def __str__(self) -> str:
        scores = ", ".join(f"{name} {value:.3f}" for name, value in self.metrics.items())
        return f"{scores} ({format_settings(self.settings)})"


class DevSet:
    def __init__(self, documents: Sequence[Document], config: ModelConfig, splits: bool) -> None:
        self._documents, self._language = documents, config.target_language
        self._targets = [document.target for document in documents]
        self._references = References([self._targets])
        warn_of_missing(self._targets)
        sources, language = [document.source for document in documents], config.source_language
        self._all = Paragraphs(sources, language, splits)
        self._opening = Paragraphs([sources[0][:_SAMPLE_SENTENCES]], language, splits)

    def fingerprint(self, search: SearchConfig) -> str:
        """Of all that decides a score, but for the model."""
        texts = [(document.source, document.target) for document in self._documents]
        settings = dataclasses.asdict(search) | {"decode_batch_size": None}
        return checksum(json.dumps([texts, self._all.split_lines, settings]).encode())

    def result(self, copy: InferenceCopy, with_bleu: bool) -> DevResult:
        scored = self._references.scored
        losses = [-score for score in scored(itertools.chain(*copy.score(self._documents)))]
        metrics = {"loss": sum(losses) / copy.count_tokens(scored(itertools.chain(*self._targets)))}
        hypotheses = (self._all if with_bleu else self._opening).translated(copy.translate)
        if with_bleu:
            metrics["bleu"] = bleu(hypotheses, [self._targets], self._language)
        config = dataclasses.replace(copy.config, search=copy.search)
        settings = {"precision": "float32", **decoding_settings(config, RequestOptions())}
        settings["split_lines"] = self._all.split_lines
        return DevResult(metrics, losses, hypotheses, settings)

    def samples(self, result: DevResult) -> str:
        """The first sentences' translations, to look at."""
        document, first = self._documents[0], result.hypotheses[0][:_SAMPLE_SENTENCES]
        shown = zip(document.source, first, document.target, strict=False)
        return "\n\n".join(
            f"{number} source:    {source}\n{number} model:     {model}\n"
            f"{number} reference: {target}"
            for number, (source, model, target) in enumerate(shown, 1)
        )

    def p_value(self, one: DevResult, other: DevResult) -> float:
        """Of their difference in BLEU."""
        return bleu_p_value(one.hypotheses, other.hypotheses, [self._targets], self._language)

    def rivals(self, result: DevResult, other: DevResult, metric: str) -> bool:
        """Whether `result` is better, or behind by no more than the noise."""
        behind = other.score(metric) - result.score(metric)
        least, most = (share * other.metrics[metric] for share in (_LEAST_NOISE, _MOST_NOISE))
        if not least < behind <= most:
            return behind <= least
        if metric == "bleu":
            return self.p_value(other, result) >= SIGNIFICANCE_LEVEL
        extra = np.subtract(result.losses, other.losses)
        return len(extra) > 1 and bool(extra.mean() <= margin(extra))
