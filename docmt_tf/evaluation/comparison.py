"""Several systems on one test set, each tested against the first."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from sacrebleu.significance import PairedTest, Result

from docmt_tf.errors import UserError
from docmt_tf.evaluation.hypotheses import System
from docmt_tf.evaluation.meteor import Meteor
from docmt_tf.evaluation.metrics import LABELS, Ter, document_bleu, sacrebleu_metrics
from docmt_tf.evaluation.segments import Documents, check_aligned, sentences
from docmt_tf.evaluation.table import format_table

SIGNIFICANCE_LEVEL = 0.05
LEGEND = (
    "± is half a 95% confidence interval; p is from sacrebleu's paired bootstrap against the "
    f"first system, and * marks p < {SIGNIFICANCE_LEVEL}.\n"
    "TER no worse: the share of sentences that need no more edits than the first system's."
)

_Lines = Sequence[Sequence[str]]
"""The sentences of each system or reference, without document boundaries."""


def compare(
    systems: Sequence[System],
    references: Sequence[Documents],
    *,
    target_language: str | None = None,
    meteor: bool = False,
) -> dict[str, Any]:
    """An entry in `systems` for each system, in order, with sizes and signatures; JSON-ready."""
    _check_systems(systems, references)
    outputs = [sentences(system.hypotheses) for system in systems]
    reference_lines = [sentences(each) for each in references]
    ter = Ter(target_language)
    metrics = {**sacrebleu_metrics(target_language), "ter": ter}
    tested, signatures = _paired_bootstrap(outputs, reference_lines, metrics)
    edits = [ter.sentence_edits(lines, reference_lines) for lines in outputs]
    signatures["document_bleu"] = str(metrics["bleu"].get_signature())
    entries = [
        {
            "name": system.name,
            **scores,
            "document_bleu": document_bleu(system.hypotheses, references, target_language),
            **_against_baseline(own_edits, edits[0]),
        }
        for system, scores, own_edits in zip(systems, tested, edits, strict=True)
    ]
    if meteor:
        signatures["meteor"] = _add_meteor(entries, outputs, reference_lines, target_language)
    sizes = {"documents": len(references[0]), "sentences": len(outputs[0])}
    return {"systems": entries, **sizes, "signatures": signatures}


def format_comparison(result: Mapping[str, Any]) -> str:
    """A row for each system, then the legend and the signatures."""
    rows = comparison_rows(result)
    signatures = [(LABELS[key], signature) for key, signature in result["signatures"].items()]
    table = format_table(rows, "<" * len(rows[0]))
    return f"{table}\n\n{LEGEND}\n\n{format_table(signatures, '<<')}"


def comparison_rows(result: Mapping[str, Any]) -> list[list[str]]:
    """The cells of the table, header first."""
    keys = [key for key in LABELS if key in result["systems"][0]]
    rows = [["System", *(LABELS[key] for key in keys), "TER no worse"]]
    for index, entry in enumerate(result["systems"]):
        share = f"{entry['ter_no_worse']:.1f}%" if index else "baseline"
        rows.append([entry["name"], *(_cell(entry, key) for key in keys), share])
    return rows


def _check_systems(systems: Sequence[System], references: Sequence[Documents]) -> None:
    if len(systems) < 2:
        raise UserError("--systems needs two or more systems; the first is the baseline.")
    for system in systems:
        check_aligned(system.hypotheses, references, system.name)


def _paired_bootstrap(
    outputs: _Lines, references: _Lines, metrics: Mapping[str, Any]
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """Each system's scores with `margins` and `p_values`, and each metric's signature."""
    named = [(f"system {number}", lines) for number, lines in enumerate(outputs, start=1)]
    signatures, columns = PairedTest(named, metrics, references, test_type="bs")()
    # sacrebleu answers in our order, but under its own names, such as chrF2.
    names = dict(zip(metrics, signatures, strict=True))
    rows: list[dict[str, Any]] = [
        {key: columns[name][index] for key, name in names.items()} for index in range(len(outputs))
    ]
    entries = [_tested_scores(row, baseline=rows[0]) for row in rows]
    return entries, {key: str(signatures[name]) for key, name in names.items()}


def _tested_scores(row: Mapping[str, Result], baseline: Mapping[str, Result]) -> dict[str, Any]:
    return {
        **{key: float(result.score) for key, result in row.items()},
        "margins": {key: float(result.ci or 0) for key, result in row.items()},
        "p_values": {key: _p_value(result, baseline[key]) for key, result in row.items()},
    }


def _p_value(result: Result, baseline: Result) -> float | None:
    if result is baseline:
        return None
    # sacrebleu gives a copy of the baseline its smallest p, as if the two surely differed.
    return 1.0 if result.score == baseline.score else result.p_value


def _against_baseline(edits: list[int], baseline_edits: list[int]) -> dict[str, Any]:
    pairs = list(zip(edits, baseline_edits, strict=True))
    return {
        "ter_no_worse": 100 * statistics.fmean(own <= baseline for own, baseline in pairs),
        "sentences_better": sum(own < baseline for own, baseline in pairs),
        "sentences_worse": sum(own > baseline for own, baseline in pairs),
        "sentence_edits": edits,
    }


def _add_meteor(
    entries: list[dict[str, Any]], outputs: _Lines, references: _Lines, language: str | None
) -> str:
    """Adds each system's score to its entry and returns the signature."""
    scorer = Meteor(references, language)
    for entry, lines in zip(entries, outputs, strict=True):
        entry["meteor"] = scorer.score(lines)
    return scorer.signature()


def _cell(entry: Mapping[str, Any], key: str) -> str:
    text = f"{entry[key]:.2f}"
    if key in entry["margins"]:
        text += f" ±{entry['margins'][key]:.2f}"
    if (p_value := entry["p_values"].get(key)) is not None:
        text += f" (p={p_value:.3f}{'*' if p_value < SIGNIFICANCE_LEVEL else ''})"
    return text
