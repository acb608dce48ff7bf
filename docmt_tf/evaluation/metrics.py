"""Corpus metrics of one system's translations."""

from collections.abc import Mapping, Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from docmt_tf.evaluation import languages
from docmt_tf.evaluation.meteor import Meteor
from docmt_tf.evaluation.segments import Documents, check_aligned, sentences, whole_documents
from docmt_tf.evaluation.statistics import corpus_score
from docmt_tf.evaluation.table import format_table
from docmt_tf.evaluation.ter import Ter

LABELS = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "ter": "TER",
    "document_bleu": "Document BLEU",
    "meteor": "METEOR",
}
_CXMI_LABELS = {
    "cxmi": "CXMI",
    "cxmi_margin": "CXMI, 95% margin",
    "cxmi_wrong_context": "CXMI, wrong context",
    "cxmi_lead_margin": "Their difference, 95% margin",
}


def evaluate(
    hypotheses: Documents,
    references: Sequence[Documents],
    *,
    target_language: str | None = None,
    meteor: bool = False,
) -> dict[str, Any]:
    """Scores from 0 to 100, the test set's size and each metric's signature, ready for JSON."""
    check_aligned(hypotheses, references)
    lines, reference_lines = sentences(hypotheses), [sentences(each) for each in references]
    target_language = languages.settled(target_language, reference_lines[0])
    scores, signatures = {}, {}
    for key, metric in sacrebleu_metrics(target_language).items():
        scores[key] = corpus_score(metric, lines, reference_lines)
        signatures[key] = str(metric.get_signature())
    scores["document_bleu"] = document_bleu(hypotheses, references, target_language)
    signatures["document_bleu"] = signatures["bleu"]
    if meteor:
        scorer = Meteor(reference_lines, target_language)
        scores["meteor"], signatures["meteor"] = scorer.score(lines), scorer.signature()
    sizes = {"documents": len(hypotheses), "sentences": len(lines)}
    return {**scores, **sizes, "signatures": signatures}


def bleu(
    hypotheses: Documents, references: Sequence[Documents], target_language: str | None = None
) -> float:
    """The `bleu` of `evaluate`, without the cost of the other metrics."""
    check_aligned(hypotheses, references)
    reference_lines = [sentences(each) for each in references]
    metric = _bleu_metric(languages.as_written(target_language, reference_lines[0]))
    return corpus_score(metric, sentences(hypotheses), reference_lines)


def document_bleu(
    hypotheses: Documents, references: Sequence[Documents], target_language: str | None = None
) -> float:
    """BLEU with each document as one segment, so words may match across sentences."""
    check_aligned(hypotheses, references)
    joined_references = [[whole_documents(each)] for each in references]
    return bleu([whole_documents(hypotheses)], joined_references, target_language)


def sacrebleu_metrics(target_language: str | None) -> dict[str, Metric]:
    return {"bleu": _bleu_metric(target_language), "chrf": CHRF(), "ter": Ter(target_language)}


def format_metrics(metrics: Mapping[str, Any]) -> str:
    """One metric a line, with its signature or unit."""
    rows = [
        (label, f"{metrics[key]:.2f}", metrics["signatures"][key])
        for key, label in LABELS.items()
        if key in metrics
    ]
    rows += [
        (label, f"{metrics[key]:.4f}", "nats per sentence")
        for key, label in _CXMI_LABELS.items()
        if key in metrics
    ]
    rows += [(key.capitalize(), str(metrics[key]), "") for key in ("documents", "sentences")]
    return format_table(rows, "<><")


def _bleu_metric(target_language: str | None) -> BLEU:
    return BLEU(tokenize=languages.bleu_tokenizer(target_language))
