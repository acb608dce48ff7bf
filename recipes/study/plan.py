"""Which runs a study has, and the flags of each."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docmt_tf.cli.checks import check_call
from docmt_tf.cli.flags import parse_flags
from docmt_tf.evaluation.contrastive import read_contrastive_set
from docmt_tf.options import require
from docmt_tf.storage import atomic
from docmt_tf.storage.locations import RUN_CHECKPOINTS
from recipes.study.rows import TRANSFORMER, Network
from recipes.study.runs import Run

_NEVER = 10**9


@dataclasses.dataclass(frozen=True)
class Plan:
    folder: Path
    base: Path  # A flagfile with the corpora, and whatever overrides the papers' settings.
    row_steps: int
    seeds: int
    networks: Sequence[Network]
    contrastive_sets: Sequence[Path] = ()  # The first also has its items translated.
    headline: str | None = None  # The window that is repeated; else the best on the dev set.

    def rows(self, network: Network) -> list[Run]:
        return [Run(self.folder, network, row) for row in network.rows]

    def repeats(self) -> list[list[Run]]:
        """For each seed, the sentence Transformer and the headline window."""
        transformer = {network.name: network for network in self.networks}.get(TRANSFORMER.name)
        if transformer is None or len(transformer.rows) < 2:
            return []
        sentence, *windows = self.rows(transformer)
        named = [run for run in windows if run.row and run.row.name == self.headline]
        pair = sentence, named[0] if named else max(windows, key=Run.dev_bleu)
        seeds = range(1, self.seeds + 1)
        return [[dataclasses.replace(run, seed=seed) for run in pair] for seed in seeds]

    def commands(self, run: Run) -> dict[Path, list[str]]:
        """In order, each by the file that it writes last."""
        commands = {run.metrics_file: self.flags(run)}
        for number, path in enumerate(self.contrastive_sets if run.row else ()):
            commands[run.contrastive_file(path)] = [
                "--mode=contrastive",
                f"--model={run.folder}",
                f"--contrastive_set={path}",
                f"--output={run.scores_file(path)}",
                f"--metrics_file={run.contrastive_file(path)}",
                *["--written"] * (number == 0),
            ]
        return commands

    def flags(self, run: Run) -> list[str]:
        flags = [
            "--mode=train,evaluate",
            f"--flagfile={run.flagfile}",
            *self._overrides(run.network),
            f"--seed={run.seed}",
            "--dev_metric=bleu",
            "--nobeat_start",  # Or a row could report the sentence model that it began with.
            f"--model_dir={run.folder}",
            f"--output={run.hypotheses}",
            f"--metrics_file={run.metrics_file}",
        ]
        if run.row is None:
            return flags
        flags += self._beside_base("rows")
        flags += [f"--model={run.start.folder}", f"--max_steps={self.row_steps}"]
        # Nothing ends a row sooner than another.
        flags += [f"--{limit}={_NEVER}" for limit in ("max_epochs", "memory_epochs", "patience")]
        return flags + ["--cxmi"] * (run.row != run.network.rows[0])

    def base_flags(self) -> dict[str, Any]:
        return parse_flags([f"--flagfile={self.base}"])

    def check(self) -> None:
        """Refuses what would fail hours from now, or would mix two studies in one table."""
        require(
            "dev_source" in self.base_flags(),
            f"{self.base} needs a --dev_source, to pick the best window.",
        )
        for path in self.contrastive_sets:
            read_contrastive_set(path)
        for network in self.networks:
            check_call(parse_flags(self.flags(self.rows(network)[0].start)))
            self._check_unchanged(network)

    def _check_unchanged(self, network: Network) -> None:
        rows = self.rows(network)
        settings = parse_flags(self._overrides(network)) | {"row_steps": self.row_steps}
        self._check_record(network.name, settings, [rows[0].start])
        if flags := self._beside_base("rows"):
            self._check_record(f"{network.name}.rows", parse_flags(flags), rows)

    def _check_record(self, name: str, settings: dict[str, Any], runs: Sequence[Run]) -> None:
        record, text = self.folder / f"{name}.json", json.dumps(settings, indent=2) + "\n"
        has_begun = any((run.folder / RUN_CHECKPOINTS).exists() for run in runs)
        if not (has_begun and record.exists()):
            atomic.write_text(record, text)
        now, began = json.loads(text), json.loads(record.read_bytes())
        changed = [f"--{name}" for name in began | now if began.get(name) != now.get(name)]
        require(
            not changed,
            f"{self.folder} began with another {', '.join(changed)}: see {record}, or use "
            "another folder.",
        )

    def _overrides(self, network: Network) -> list[str]:
        """The base flagfile, then any that stands beside it for this network alone."""
        return [f"--flagfile={self.base}", *self._beside_base(network.name)]

    def _beside_base(self, name: str) -> list[str]:
        path = self.base.with_suffix(f".{name}{self.base.suffix}")
        return [f"--flagfile={path}"] if path.exists() else []
