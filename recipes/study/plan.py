"""Which runs a study has, and the flags of each."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docmt_tf import atomic
from docmt_tf.cli.checks import check_call
from docmt_tf.cli.flags import parse_flags
from docmt_tf.locations import RUN_CHECKPOINTS
from docmt_tf.options import require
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

    def rows(self, network: Network) -> list[Run]:
        return [Run(self.folder, network, row) for row in network.rows]

    def repeats(self) -> list[list[Run]]:
        """For each seed, the sentence Transformer and the window that is best on the dev set."""
        transformer = {network.name: network for network in self.networks}.get(TRANSFORMER.name)
        if transformer is None:
            return []
        sentence, *windows = self.rows(transformer)
        pair = sentence, max(windows, key=Run.dev_bleu)
        seeds = range(1, self.seeds + 1)
        return [[dataclasses.replace(run, seed=seed) for run in pair] for seed in seeds]

    def flags(self, run: Run) -> list[str]:
        flags = [
            "--mode=train,evaluate",
            f"--flagfile={run.flagfile}",
            *self._overrides(run.network),
            f"--seed={run.seed}",
            "--dev_metric=bleu",
            f"--model_dir={run.folder}",
            f"--output={run.hypotheses}",
            f"--metrics_file={run.metrics_file}",
        ]
        if run.row is None:
            return flags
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
        for network in self.networks:
            check_call(parse_flags(self.flags(self.rows(network)[0].start)))
            self._check_unchanged(network)

    def _check_unchanged(self, network: Network) -> None:
        record = self.folder / f"{network.name}.json"
        settings = parse_flags(self._overrides(network)) | {"row_steps": self.row_steps}
        text = json.dumps(settings, indent=2) + "\n"
        has_begun = (self.rows(network)[0].start.folder / RUN_CHECKPOINTS).exists()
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
        own = self.base.with_suffix(f".{network.name}{self.base.suffix}")
        return [f"--flagfile={path}" for path in [self.base, *filter(Path.exists, [own])]]
