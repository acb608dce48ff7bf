"""Gathers a finished study's figures."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from docmt_tf.cli.command import Command
from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.evaluation.comparison import compare
from docmt_tf.evaluation.contrastive import margin, outcomes_in, read_contrastive_set
from docmt_tf.evaluation.hypotheses import System, read_hypotheses
from recipes.study.plan import Plan
from recipes.study.runs import Run

Entry = dict[str, Any]


def gather_results(plan: Plan) -> dict[str, Any]:
    judge = _Judge(plan.base_flags(), plan.contrastive_sets)
    starts = [plan.rows(network)[0].start for network in plan.networks]
    return {
        "starts": [_own_figures(run) for run in starts],
        "tables": {network.title: judge.compare(plan.rows(network)) for network in plan.networks},
        "seeds": [judge.compare(pair) for pair in plan.repeats()],
    }


class _Judge:
    def __init__(self, flags: Mapping[str, Any], contrastive_sets: Sequence[Path]) -> None:
        self._contrastive_sets = contrastive_sets
        self._command = Command.of(flags)
        self._references = [
            [document.target for document in read_corpus(files, **self._command.reader_options)]
            for files in self._command.test_corpora()
        ]

    def compare(self, runs: Sequence[Run]) -> list[Entry]:
        """Each run's figures, tested against the first run's."""
        like = self._references[0]
        comparison = compare(
            [System(run.name, read_hypotheses(run.hypotheses, like, "utf-8")) for run in runs],
            self._references,
            target_language=self._command.target_language,
            meteor=True,
        )
        kept = ("meteor", "p_values", "ter_no_worse")
        return [
            _own_figures(run)
            | {key: compared[key] for key in kept}
            | self._contrastive(run, runs[0])
            for run, compared in zip(runs, comparison["systems"], strict=True)
        ]

    def _contrastive(self, run: Run, baseline: Run) -> Entry:
        files = {path.stem: run.contrastive_file(path) for path in self._contrastive_sets}
        results = {name: json.loads(file.read_bytes()) for name, file in files.items()}
        if not results:
            return {}
        first = self._contrastive_sets[0]
        entry = {"contrastive": results, "accuracy": results[first.stem]["accuracy"]}
        return entry if run == baseline else entry | paired_gain(first, run, baseline)


def paired_gain(contrastive_set: Path, run: Run, baseline: Run) -> Entry:
    """In points. Both runs answer the same items, so this is sharper than their two intervals."""
    items = read_contrastive_set(contrastive_set)
    texts = (x.scores_file(contrastive_set).read_text("utf-8") for x in (run, baseline))
    own, other = (100 * np.array(outcomes_in(text, items)) for text in texts)
    return {"gain": float(np.mean(own - other)), "gain_margin": margin(own - other)}


def _own_figures(run: Run) -> Entry:
    row = vars(run.row) if run.row else {"name": run.network.name}
    return {**row, "seed": run.seed, **run.metrics(), "dev_bleu": run.dev_bleu(), **run.costs()}
