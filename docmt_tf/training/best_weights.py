"""Which of a run's weights are the best on the dev set, and whether they beat its start."""

import dataclasses
import logging
import math
from collections.abc import Callable
from typing import Any, Self

from docmt_tf.evaluation.comparison import SIGNIFICANCE_LEVEL
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import Weights, read_weights, write_weights
from docmt_tf.options.training import TrainingConfig
from docmt_tf.storage.disk_cache import Kept
from docmt_tf.storage.integrity import DamagedFileError
from docmt_tf.training.checkpoints import Checkpoint, Progress
from docmt_tf.training.dev_set import DevResult, DevSet
from docmt_tf.training.inference_copy import InferenceCopy
from docmt_tf.training.summaries import Summaries

_START = "start"  # The stage of the weights at step 0.

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class _Best:
    """It is stored with its weights, so the two agree wherever a run is killed."""

    step: int
    stage: str
    result: DevResult
    record: DevResult  # The highest so far. Were ties judged by `result`, they could go downhill.
    floor: float | None = None  # The record when the stage began, which is to be beaten outright.

    def notes(self) -> dict[str, Any]:
        return self.result.metrics | {
            "step": self.step,
            "stage": self.stage,
            "settings": self.result.settings,
            "record": {"metrics": self.record.metrics, "losses": self.record.losses},
            "floor": self.floor,
        }

    @classmethod
    def of(cls, notes: dict[str, Any]) -> Self:
        metrics: dict[str, float] = {
            name: notes[name] for name in ("loss", "bleu") if name in notes
        }
        result = DevResult(metrics, settings=notes["settings"])
        record = DevResult(**notes["record"])
        return cls(notes["step"], notes["stage"], result, record, notes["floor"])


@dataclasses.dataclass
class BestWeights:
    """Keeps best.safetensors and the export. All its scores are those of the run's own model.

    With another context or vocabulary, that model is not `--model` even at step 0. This *base* is
    then measured apart, as its users run it, and stays exported while the run is worse.
    """

    folder: RunFolder
    dev: DevSet
    copy: InferenceCopy
    config: TrainingConfig
    summaries: Summaries
    export: Callable[[TranslationModel], object] | None = None
    _best: _Best | None = None
    _base: DevResult | None = None
    _teaches_controls: bool = False

    @property
    def yardstick(self) -> str:
        """Scores can be compared only if this is equal."""
        config = self.config
        return f"{config.dev_metric}:{config.beat_start}:{self.dev.fingerprint(self.copy.search)}"

    def begin(self, start: StoredModel | None, first: Weights, resumed: Checkpoint | None) -> None:
        """`first` are the run's weights at step 0, which count only if they come from `start`."""
        self._teaches_controls = bool(start and self.copy.has_controls_beyond(start))
        self._measure_base(start, first)
        old = self._read()
        if old and old[1].get("yardstick") == self.yardstick:
            self._best = _Best.of(old[1])
        else:
            candidates = self._candidates(first if start else None, old, resumed)
            self._choose_among(candidates, start, old[1]["step"] if old else None)
        if resumed and resumed.progress.yardstick != self.yardstick:
            self._restate(resumed.progress)

    def begin_stage(self) -> None:
        if not self.config.beat_start:
            self._best = None
            self.folder.best.unlink(missing_ok=True)

    def offer(self, weights: Weights, progress: Progress) -> bool:
        """Keeps them if they are the best. Returns whether they are the best of their stage."""
        result = self._measured(weights, progress.step)
        if best := self._successor(progress.step, progress.stage, result):
            self._store(best, weights, self.copy.model if self._rivals_base(result) else None)
        # Patience goes by the stage's own scores: a run may dip below its start, and then pass it.
        score, to_beat = self._score(result), progress.best_score
        if improved := score > (-math.inf if to_beat is None else to_beat):
            progress.best_score = score
        return improved

    def report(self, last_stage: str) -> None:
        """Says whether the best weights beat the start of the last stage, and the base."""
        best = self._best
        if best and best.stage != last_stage:
            _log.warning(
                "%s in dev %s, so the best weights are still those of step %d. --weights=last "
                "uses the trained ones.",
                f"The {last_stage} stage did not beat its start"
                if best.step
                else "The run did not beat its base",
                *(self.config.dev_metric, best.step),
            )
        if not (best and best.step and self._base):
            return
        kept = self._kept("best", best.notes())
        if stored := kept.read():
            result = DevResult(*stored)
        else:
            self.copy.reflect(read_weights(self.folder.best)[0])
            result = self.dev.result(self.copy, with_bleu=True)
            kept.write(result)
        own, base = result.metrics, self._base.metrics
        p_value = self.dev.p_value(self._base, result)
        level, verdict = _verdict(own["bleu"] - base["bleu"], p_value)
        _log.log(
            level,
            "%s: at step %d, dev BLEU is %.2f against %.2f (p=%.3f), and loss %.3f against %.3f.",
            *(verdict, best.step, own["bleu"], base["bleu"], p_value, own["loss"], base["loss"]),
        )

    def _measure_base(self, start: StoredModel | None, first: Weights) -> None:
        kept = self._kept("base")
        if stored := kept.read():
            self._base = DevResult(*stored)
        elif start:
            self.copy.reflect(first)
            copy = self.copy if self.copy.begins_as(start) else InferenceCopy.of(start)
            self._base = self.dev.result(copy, with_bleu=True)
            kept.write(self._base)
            self.summaries.dev(self._base, self.dev.samples(self._base), step=0)

    def _read(self) -> tuple[Weights, dict[str, Any]] | None:
        try:
            return read_weights(self.folder.best) if self.folder.best.exists() else None
        except DamagedFileError as error:
            _log.warning("%s The best weights are chosen anew.", error)
            return None

    def _candidates(
        self,
        first: Weights | None,
        old: tuple[Weights, dict[str, Any]] | None,
        resumed: Checkpoint | None,
    ) -> dict[int, tuple[str, Weights]]:
        """By step, with their stages, when no best has been scored by this yardstick."""
        found = {0: (_START, first)} if first else {}
        if old:
            _log.info("The best weights are scored again, as this run now judges them.")
            stage = resumed.progress.stage if resumed else _START  # The first release noted none.
            found[old[1]["step"]] = old[1].get("stage", stage), old[0]
        if resumed:
            progress = resumed.progress
            # Or else the run was only stopped before its first evaluation.
            if old or progress.yardstick != self.yardstick or progress.best_score is not None:
                found[progress.step] = progress.stage, resumed.weights
        return {step: x for step, x in found.items() if step or self.config.beat_start}

    def _choose_among(
        self, candidates: dict[int, tuple[str, Weights]], start: StoredModel | None, old: int | None
    ) -> None:
        """Only the winner is written, so a kill cannot lose the best of step `old`."""
        is_base = bool(start and self.copy.begins_as(start))
        for step, (stage, weights) in sorted(candidates.items()):
            result = self._base if is_base and not step else None
            result = result or self._measured(weights, step, is_on_curve=False)
            self._best = self._successor(step, stage, result) or self._best
        if not (candidates and (best := self._best)):
            return
        weights, model = candidates[best.step][1], None
        if self.export and best.step != old:
            self.copy.reflect(weights)
            if best.step and self._rivals_base(best.result):
                model = self.copy.model
            elif start:
                model = self.copy.model if is_base else start.build()
        self._store(best, weights, model)

    def _restate(self, progress: Progress) -> None:
        """Patience starts anew, unless the stage's record has kept its score."""
        best, old = self._best, progress.best_score
        new = self._score(best.record) if best and best.stage == progress.stage else None
        if new is None or old is None or not math.isclose(new, old, rel_tol=1e-4):
            progress.evaluations_since_best = 0
        progress.best_score = new

    def _measured(self, weights: Weights, step: int, is_on_curve: bool = True) -> DevResult:
        self.copy.reflect(weights)
        result = self.dev.result(self.copy, with_bleu=self.config.dev_metric == "bleu")
        if is_on_curve:
            self.summaries.dev(result, self.dev.samples(result), step)
        else:
            _log.info("The run's weights of step %d: dev %s.", step, result)
        return result

    def _successor(self, step: int, stage: str, result: DevResult) -> _Best | None:
        """What these weights would be stored as, if they displace the best."""
        best, score = self._best, self._score(result)
        if not math.isfinite(score):
            return None
        # The dev set asks for no control, so it cannot tell that step 0 has yet to learn them.
        if best is None or (self._teaches_controls and not best.step and self._rivals_base(result)):
            return _Best(step, stage, result, result)
        floor = best.floor if stage == best.stage else self._score(best.record)
        if score > self._score(best.record):
            return _Best(step, stage, result, result, floor)
        # A flat loss hides that the few words which need their context are still being learnt.
        may_tie = self.config.dev_metric == "loss" and step > best.step
        is_above_floor = floor is None or score > floor
        if may_tie and is_above_floor and self.dev.rivals(result, best.record, "loss"):
            return _Best(step, stage, result, best.record, floor)
        return None

    def _rivals_base(self, result: DevResult) -> bool:
        base = self._base if self.config.beat_start else None
        return base is None or self.dev.rivals(result, base, self.config.dev_metric)

    def _store(self, best: _Best, weights: Weights, to_export: TranslationModel | None) -> None:
        notes = best.notes() | {"yardstick": self.yardstick}
        if self._base and not self._rivals_base(best.result):
            name = self.config.dev_metric
            scores = f"{best.result.metrics[name]:.3f} against {self._base.metrics[name]:.3f}"
            notes["warning"] = (
                f"are worse than the model that the run began with: dev {name} {scores}"
            )
            if self.export and best.step:
                _log.warning(
                    "Step %d is not exported: its weights %s.", best.step, notes["warning"]
                )
        elif not best.step:
            notes["warning"] = "are those of step 0, which no step beat; try --weights=last"
        try:
            if self.export and to_export:  # First, as a resumed run does not store them again.
                self.export(to_export)
        except OSError as error:
            _log.warning("The new best model was not exported (%s). Training goes on.", error)
        try:
            write_weights(self.folder.best, weights, notes)
            self._best = best
        except OSError as error:
            _log.warning("The new best weights were not stored (%s). Training goes on.", error)

    def _score(self, result: DevResult) -> float:
        return result.score(self.config.dev_metric)

    def _kept(self, name: str, *key: object) -> Kept:
        return Kept(self.folder.path / f"dev-{name}", self.dev.fingerprint(self.copy.search), *key)


def forget_start(folder: RunFolder) -> None:
    """A run that failed before it had saved a step may begin again with another model."""
    for path in (folder.best, folder.path / "dev-base"):
        path.unlink(missing_ok=True)


def _verdict(gain: float, p_value: float) -> tuple[int, str]:
    if gain <= 0:
        return logging.WARNING, "The run did not beat its base"
    if p_value < SIGNIFICANCE_LEVEL:
        return logging.INFO, "The run beat its base"
    return logging.INFO, "The run beat its base, though by no more than chance might"
