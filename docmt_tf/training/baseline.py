"""The model that a run starts from, on the dev set: what the run has to beat."""

import dataclasses
import logging
from collections.abc import Sequence

from docmt_tf.documents.document import Document
from docmt_tf.evaluation.comparison import SIGNIFICANCE_LEVEL, bleu_p_value
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.weights import read_weights
from docmt_tf.training.inference_copy import DevResult, InferenceCopy
from docmt_tf.training.kept import Kept
from docmt_tf.training.summaries import Summaries

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class Baseline:
    """It is evaluated as its users run it. The run's own first weights cannot read a window yet."""

    folder: RunFolder
    dev: Sequence[Document]
    _result: DevResult | None = None

    def measure(self, start: StoredModel | None, summaries: Summaries) -> None:
        kept = self._kept("base")
        if stored := kept.read():
            self._result = DevResult(*stored)
        elif start:
            self._result = InferenceCopy.of(start).result(self.dev, with_bleu=True)
            kept.write(self._result)
            summaries.dev(self._result.metrics, self._result.samples(self.dev), step=0)

    def report(self, copy: InferenceCopy) -> None:
        """Says whether the best weights beat it."""
        if not (self._result and self.folder.best.exists()):
            return
        weights, notes = read_weights(self.folder.best)
        kept = self._kept("best", notes)
        if stored := kept.read():
            best = DevResult(*stored)
        else:
            copy.reflect(weights)
            best = copy.result(self.dev, with_bleu=True)
            kept.write(best)
        references, language = [d.target for d in self.dev], copy.config.target_language
        p_value = bleu_p_value(self._result.hypotheses, best.hypotheses, [references], language)
        level, verdict = _verdict(best.metrics["bleu"] - self._result.metrics["bleu"], p_value)
        _log.log(
            level,
            "%s: at step %d, dev BLEU is %.2f against %.2f (p=%.3f), and loss %.3f against %.3f.",
            *(verdict, notes["step"]),
            *(best.metrics["bleu"], self._result.metrics["bleu"], p_value),
            *(best.metrics["loss"], self._result.metrics["loss"]),
        )

    def _kept(self, name: str, *key: object) -> Kept:
        texts = [(document.source, document.target) for document in self.dev]
        return Kept(self.folder.path / f"dev-{name}", texts, *key)


def _verdict(gain: float, p_value: float) -> tuple[int, str]:
    if gain <= 0:
        return logging.WARNING, "The run did not beat its base"
    if p_value < SIGNIFICANCE_LEVEL:
        return logging.INFO, "The run beat its base"
    return logging.INFO, "The run beat its base, though by no more than chance might"
