"""The one training loop: a list of stages, each a run of steps."""

import dataclasses
import functools
import logging
import math
import signal
import time
from collections.abc import Callable, Sequence

import numpy as np

from docmt_tf.devices import advising_on_memory
from docmt_tf.errors import UserError
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.translation_model import Stage, TranslationModel
from docmt_tf.models.weights import trainable_arrays
from docmt_tf.options.training import TrainingConfig
from docmt_tf.progress import progress_bar
from docmt_tf.runtime import Stopped
from docmt_tf.training.best_weights import BestWeights
from docmt_tf.training.checkpoints import Checkpoint, Progress, StopRequests, write_checkpoint
from docmt_tf.training.cluster import Cluster
from docmt_tf.training.divergence import DivergenceWatch
from docmt_tf.training.examples.batches import Batches
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.inference_copy import InferenceCopy
from docmt_tf.training.optimizer import learning_rate
from docmt_tf.training.summaries import Summaries
from docmt_tf.training.teacher import Teacher
from docmt_tf.training.updater import StepResult, Updater

_MEMORY_ADVICE = "Lower --batch_size; --effective_batch_size keeps the size of an update."

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Run:
    """What the stages share."""

    model: TranslationModel
    copy: InferenceCopy
    sentences: TrainingSet
    config: TrainingConfig
    folder: RunFolder
    cluster: Cluster
    summaries: Summaries
    best: BestWeights | None  # None without a dev set.
    teacher: Teacher | None
    start: StoredModel | None


def run_stages(run: Run, stages: Sequence[Stage], resumed: Checkpoint | None) -> None:
    progress = resumed.progress if resumed else Progress(stages[0].name)
    first = [stage.name for stage in stages].index(progress.stage)
    for stage in stages[first:]:
        if stage.name != progress.stage:
            progress = Progress(stage.name, progress.step)
        progress.yardstick = run.best.yardstick if run.best else ""
        loop = StageLoop(run, stage, progress)
        if resumed and progress is resumed.progress:
            loop.updater.optimizer.restore(resumed.optimizer)
        with advising_on_memory(_MEMORY_ADVICE + " Or lower --memory_span." * stage.reads_memory):
            loop.train()


class StageLoop:
    def __init__(self, run: Run, stage: Stage, progress: Progress) -> None:
        self._run, self._stage, self._progress = run, stage, progress
        self._config = run.config.for_stage(stage.name)
        if not stage.translates:
            self._config = self._config.updated({"focus_share": 0.0})
        if run.best and run.cluster.is_chief and not progress.stage_step:
            run.best.begin_stage()
        records = self._memory_inputs() if stage.reads_memory else None
        self._batches = Batches(
            run.sentences, self._config, run.model.vocabulary.unknown_id, records
        )
        self._steps_per_epoch = (
            self._batches.order.batches_per_epoch / self._config.batches_per_step
        )
        epochs = self._config.max_epochs or math.inf
        self._total_steps = math.ceil(min(self._config.max_steps, epochs * self._steps_per_epoch))
        self._meter = _Meter()
        self._watch = DivergenceWatch(self._config, stage.name, len(run.model.vocabulary))
        self.updater = Updater(run.model, stage, self._config, run.cluster, run.teacher)

    def train(self) -> None:
        progress = self._progress
        if self._is_over():
            _log.info(
                "The %s stage already ended at its step %d.", progress.stage, progress.stage_step
            )
            return
        position = progress.stage_step * self._config.batches_per_step
        batches = self._run.cluster.distribute(functools.partial(self._batches.dataset, position))
        description = f"Training ({progress.stage})"
        with (
            StopRequests() as stop,
            progress_bar(self._total_steps, description, "step", progress.stage_step) as bar,
        ):
            while not self._is_over():
                rate = self._rate(progress.stage_step + 1)
                result = self._meter.time(self.updater.step, batches, rate, progress.updates)
                progress.step += 1
                progress.stage_step += 1
                bar.set_postfix(loss=f"{result.loss:.3f}", refresh=False)
                bar.update()
                self._report(result, rate)
                self._evaluate_and_save(stop)

    def _rate(self, step: int) -> float:
        return learning_rate(
            self._config,
            step,
            total_steps=self._total_steps,
            steps_per_epoch=self._steps_per_epoch,
            width=self._run.model.config.network.width,
        )

    def _is_over(self) -> bool:
        progress, patience = self._progress, self._config.patience or math.inf
        return (
            progress.stage_step >= self._total_steps or progress.evaluations_since_best >= patience
        )

    def _is_due(self, period: int) -> bool:
        return self._progress.stage_step % period == 0 or self._is_over()

    def _report(self, result: StepResult, rate: float) -> None:
        step, skipped = self._progress.step, self._progress.updates.skipped_in_a_row
        self._watch.note(step, result.loss, bool(skipped), bool(self._progress.updates.applied))
        if skipped:
            _log.warning("Step %d is skipped: its gradient is not finite.", step)
        elif self._is_due(self._config.log_every):
            values = {"learning_rate": rate, "gradient_norm": result.gradient_norm}
            values |= self._meter.flush()
            tagged = {f"train/{name}": value for name, value in values.items()}
            self._run.summaries.scalars(tagged | self.updater.measures(), step)

    def _evaluate_and_save(self, stop: StopRequests) -> None:
        run, config, progress = self._run, self._config, self._progress
        period = config.evaluate_every or config.checkpoint_every
        evaluates = run.best and self._stage.translates and self._is_due(period)
        stopping = run.cluster.anyone(bool(stop.received))
        if not (evaluates or stopping or self._is_due(config.checkpoint_every)):
            return
        if not self._has_sound_weights(is_last=stopping or self._is_over()):
            return
        if evaluates and run.best:
            # The chief decides, so that workers cannot disagree about when to stop.
            improved = run.cluster.anyone(
                run.cluster.is_chief and run.best.offer(trainable_arrays(run.model), progress)
            )
            progress.evaluations_since_best = 0 if improved else progress.evaluations_since_best + 1
            if progress.evaluations_since_best == config.patience:
                _log.info("Stopping early: no new best in %d evaluations.", config.patience)
            stopping = run.cluster.anyone(bool(stop.received))
        if run.cluster.is_chief and (stopping or self._is_due(config.checkpoint_every)):
            self._save(is_last=stopping or self._is_over())
        if stopping:
            _log.info("Stopped and saved at step %d. The same command resumes.", progress.step)
            raise Stopped(stop.received or signal.SIGTERM)

    def _has_sound_weights(self, is_last: bool) -> bool:
        """A step's own loss is from before its update, so the weights are tried once more."""
        step = self._progress.step
        if not self._progress.updates.applied:
            _log.warning("No step of this stage has changed the weights yet.")
            return True
        loss = self.updater.present_loss()
        if self._watch.is_sound(loss):
            return True
        if is_last:
            raise self._watch.error(step, loss)
        _log.warning("Step %d is not evaluated or saved: its loss is %.3g.", step, loss)
        return False

    def _save(self, is_last: bool) -> None:
        weights, slots = trainable_arrays(self._run.model), self.updater.optimizer.arrays()
        if not all(np.isfinite(values).all() for values in weights.values()):
            raise self._watch.error(self._progress.step, math.nan)
        try:
            checkpoint = Checkpoint(weights, slots, self._progress)
            write_checkpoint(self._run.folder, checkpoint, self._config.keep_checkpoints)
        except OSError as error:
            if is_last:
                raise
            _log.warning("No checkpoint was written (%s). The one before it stands.", error)

    def _memory_inputs(self) -> np.ndarray:
        """Made once, before the stage, and kept for resuming."""
        run, path = self._run, self._run.folder.path / "memory-inputs.npy"
        if run.cluster.is_chief and not (self._progress.stage_step and path.exists()):
            run.copy.reflect(trainable_arrays(run.model))
            run.copy.write_memory_inputs(run.sentences, path, run.start)
        run.cluster.anyone(False)  # Waits for the chief.
        try:
            records = np.load(path, mmap_mode="r")
        except (ValueError, EOFError) as error:
            raise UserError(f"{path} is damaged ({error}). Delete it to draft again.") from error
        if len(records) != len(run.sentences):
            raise UserError(f"{path} was made from another corpus. Delete it to draft this one.")
        return records


class _Meter:
    """Averages over the steps since the last summary."""

    def __init__(self) -> None:
        self._results: list[StepResult] = []
        self._seconds = 0.0

    def time(self, step: Callable[..., StepResult], *arguments: object) -> StepResult:
        started = time.perf_counter()
        result = step(*arguments)
        if math.isfinite(result.loss):
            self._seconds += time.perf_counter() - started
            self._results.append(result)
        return result

    def flush(self) -> dict[str, float]:
        tokens = sum(result.tokens for result in self._results)
        loss = sum(result.loss * result.tokens for result in self._results) / tokens
        values = {"loss": loss, "tokens_per_second": tokens / self._seconds}
        self._results, self._seconds = [], 0.0
        return values
