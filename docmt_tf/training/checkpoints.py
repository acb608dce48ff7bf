"""Everything that an interrupted run needs to go on exactly."""

import dataclasses
import logging
import signal
import threading
from typing import Any, Self

from docmt_tf.models.run_folder import OPTIMIZER_PREFIX, RunFolder
from docmt_tf.models.weights import Weights, write_weights
from docmt_tf.training.updater import UpdateState

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class Progress:
    """Data order and dropout follow from these numbers, so nothing else has state."""

    stage: str
    step: int = 0  # Over all stages.
    stage_step: int = 0
    best_score: float | None = None  # Of this stage.
    evaluations_since_best: int = 0
    updates: UpdateState = dataclasses.field(default_factory=UpdateState)
    yardstick: str | None = None  # Of `best_score`; empty without a dev set, None if unknown.


@dataclasses.dataclass(frozen=True)
class Checkpoint:
    weights: Weights
    optimizer: Weights
    progress: Progress


def read_latest(folder: RunFolder) -> Checkpoint | None:
    arrays, notes = next(folder.sound_checkpoints(), (None, {}))
    if arrays is None:
        return None
    slots = [name for name in arrays if name.startswith(OPTIMIZER_PREFIX)]
    optimizer = {name.removeprefix(OPTIMIZER_PREFIX): arrays.pop(name) for name in slots}
    progress = Progress(**{**notes, "updates": UpdateState(**notes["updates"])})
    _log.info("Resuming %s from step %d.", folder.path, progress.step)
    return Checkpoint(arrays, optimizer, progress)


def write_checkpoint(folder: RunFolder, checkpoint: Checkpoint, keep: int) -> None:
    """Older checkpoints go only once the new one is whole."""
    slots = {OPTIMIZER_PREFIX + name: values for name, values in checkpoint.optimizer.items()}
    path = folder.checkpoint(checkpoint.progress.step)
    write_weights(path, checkpoint.weights | slots, dataclasses.asdict(checkpoint.progress))
    for old in [other for other in folder.checkpoints() if other <= path][keep:]:
        old.unlink()


class StopRequests:
    """Lets SIGTERM and Ctrl-C wait for a checkpoint. A second signal acts as it usually does."""

    def __init__(self) -> None:
        self.received = 0
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        self.received = number
        signal.signal(number, self._previous[number])
