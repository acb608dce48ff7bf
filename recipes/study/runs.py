"""One training run of the study, and what its folder holds afterwards."""

import dataclasses
import json
import statistics
from pathlib import Path
from typing import Any

from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.util.tensor_util import make_ndarray

from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_weights
from recipes.study.rows import Network, Row


@dataclasses.dataclass(frozen=True)
class Run:
    """A row, or, without one, the sentence model that the network's rows start from."""

    study: Path
    network: Network
    row: Row | None
    seed: int = 1

    @property
    def name(self) -> str:
        name = self.row.name if self.row else f"start_{self.network.name}"
        return f"seed{self.seed}/{name}"

    @property
    def start(self) -> "Run":
        return dataclasses.replace(self, row=None)

    @property
    def flagfile(self) -> Path:
        return self.network.flagfile(self.row or self.network.rows[0])

    @property
    def folder(self) -> Path:
        return self.study / self.name

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @property
    def hypotheses(self) -> Path:
        return self.folder / "test.txt"

    @property
    def metrics_file(self) -> Path:
        return self.folder / "test.json"

    def contrastive_file(self, contrastive_set: Path) -> Path:
        return self.folder / f"contrastive-{contrastive_set.stem}.json"

    def scores_file(self, contrastive_set: Path) -> Path:
        return self.contrastive_file(contrastive_set).with_suffix(".tsv")

    def metrics(self) -> dict[str, Any]:
        return json.loads(self.metrics_file.read_bytes())

    def dev_bleu(self) -> float:
        return read_weights(RunFolder(self.folder).best)[1]["bleu"]

    def costs(self) -> dict[str, float]:
        """From the TensorBoard summaries, which have a file for each sitting."""
        seconds, speeds = 0.0, []
        for path in (self.folder / "tensorboard").iterdir():
            events = list(EventFileLoader(str(path)).Load())
            logged = [
                (event.wall_time, float(make_ndarray(value.tensor)))
                for event in events
                for value in event.summary.value
                if value.tag == "train/tokens_per_second"
            ]
            seconds += logged[-1][0] - events[0].wall_time if logged else 0
            speeds += [speed for _, speed in logged]
        return {"minutes": seconds / 60, "tokens_per_second": statistics.median(speeds)}
