"""What counts as the best weights. Here a "weight" is the loss that it gives each dev sentence."""

import dataclasses
import shutil
from unittest import mock

import numpy as np
import pytest

from docmt_tf.config import ModelConfig
from docmt_tf.documents import Document
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_notes
from docmt_tf.options.training import TrainingConfig
from docmt_tf.serving import export
from docmt_tf.training.best_weights import BestWeights
from docmt_tf.training.checkpoints import Checkpoint, Progress
from docmt_tf.training.dev_set import DevSet
from docmt_tf.training.inference_copy import InferenceCopy
from docmt_tf.training.summaries import Summaries
from tests import tasks

LINES = tuple(f"this is line {number}" for number in range(40))
RELEASED = tasks.ROOT / "tests/fixtures/runs/format-1"


def weights(loss, right=40, noise=0.0):
    """They translate the first `right` sentences rightly."""
    losses = loss + noise * np.resize([1, -1], len(LINES))
    return {"losses": losses.astype(np.float32), "right": np.float32([right])}


class Copy:
    config = ModelConfig()

    def __init__(self, model=None, is_start=True, adds_controls=False, **search):
        self.model, self.search = model, self.config.search.updated(search)
        self.begins_as = lambda _: is_start
        self.has_controls_beyond = lambda _: adds_controls

    def reflect(self, trained):
        self.model = trained

    def translate(self, documents):
        right = self.model["right"][0]
        return [[x if at < right else "no" for at, x in enumerate(documents[0])]]

    def score(self, _):
        return [(-self.model["losses"]).tolist()]

    def count_tokens(self, targets):
        return len(targets)


class Run:
    """`start` has the weights of --model, and `first` those of step 0 if that is another model."""

    def __init__(self, path, start=None, first=None, resumed=None, targets=LINES, copy=(), **flags):
        self.folder, self.exports = RunFolder(path), []
        self.progress = (
            dataclasses.replace(resumed.progress) if resumed else Progress("translation")
        )
        self.best = BestWeights(
            self.folder,
            DevSet([Document("1", LINES, targets)], Copy.config, splits=True),
            Copy(is_start=first is None, **dict(copy)),
            TrainingConfig(**{"dev_metric": "loss", **flags}),
            Summaries(None),
            lambda model: self.exports.append(round(float(model["losses"].mean()), 3)),
        )
        with mock.patch.object(InferenceCopy, "of", lambda _: Copy(start)):
            self.best.begin(
                start and mock.Mock(build=lambda: start),
                first or start,
                resumed and Checkpoint(resumed.last, {}, self.progress),
            )
        self.progress.yardstick = self.best.yardstick

    def train(self, *steps):
        """Returns for each step whether it renews the patience."""
        verdicts = []
        for self.last in steps:
            self.progress.step += 1
            verdicts.append(self.best.offer(self.last, self.progress))
        return verdicts

    def begin_stage(self, name):
        self.progress = Progress(name, self.progress.step)
        self.best.begin_stage()

    @property
    def notes(self):
        return read_notes(self.folder.best)


@pytest.mark.parametrize("metric", ["loss", "bleu"])
def test_step_0_stays_until_it_is_beaten_and_a_recovering_run_keeps_its_patience(
    metric, tmp_path, caplog
):
    run = Run(tmp_path, weights(2, 30), dev_metric=metric)
    assert run.train(weights(3, 10), weights(2.01, 29, noise=0.5)) == [True, True]
    run.best.report("translation")
    assert (run.notes["step"], run.exports) == (0, [2])
    assert "still those of step 0" in caplog.text
    run.train(weights(1.5, 35))
    assert (run.notes["step"], run.exports, "warning" in run.notes) == (3, [2, 1.5], False)


@pytest.mark.parametrize(("beat_start", "step"), [(True, 1), (False, 3)])
def test_a_stage_must_beat_the_one_before(beat_start, step, tmp_path, caplog):
    run = Run(tmp_path, beat_start=beat_start)
    run.train(weights(2), weights(2.5))
    run.begin_stage("memory")
    run.train(weights(2.01, noise=0.5))
    run.best.report("memory")
    assert run.notes["step"] == step
    assert ("memory stage did not beat its start" in caplog.text) == beat_start


def test_a_new_window_keeps_its_own_score_and_is_exported_once_it_rivals_its_base(tmp_path, caplog):
    run = Run(tmp_path, weights(2), first=weights(9))
    assert (run.notes["loss"], run.exports) == (9, [2])
    run.train(weights(3))
    assert (run.notes["loss"], run.exports) == (3, [2])
    assert "3.000 against 2.000" in run.notes["warning"]
    assert "Step 1 is not exported" in caplog.text
    run.train(weights(2.01, noise=0.5))
    assert (run.exports, "warning" in run.notes) == ([2, 2.01], False)
    run.best.report("translation")
    assert "at step 2, dev BLEU is 100.00 against 100.00" in caplog.text


def test_new_controls_need_only_rival_the_start(tmp_path):
    run = Run(tmp_path, weights(2), first=weights(2), copy={"adds_controls": True})
    run.train(weights(3))
    assert run.notes["step"] == 0
    run.train(weights(2.01, noise=0.5))
    assert run.notes["step"] == 2


def test_a_later_step_wins_within_the_noise_but_neither_drifts_nor_renews_the_patience(tmp_path):
    run = Run(tmp_path)
    creeping = (weights(2 + 0.012 * n, noise=0.1 * bool(n)) for n in range(6))
    assert run.train(*creeping) == [True, *[False] * 5]
    assert (run.notes["step"], run.notes["loss"]) == (3, pytest.approx(2.024))


@pytest.mark.parametrize("worse", [weights(2.02), weights(2.2, noise=2), weights(np.nan)])
def test_a_steady_or_a_large_rise_is_no_noise(worse, tmp_path):
    run = Run(tmp_path)
    run.train(weights(2), worse)
    assert run.notes["step"] == 1


def test_a_steady_rise_that_is_slight_is_a_tie(tmp_path):
    run = Run(tmp_path)
    run.train(weights(2), weights(2.005))
    assert run.notes["step"] == 2


def test_steps_that_are_replayed_after_a_kill_change_nothing(tmp_path):
    steps = [weights(2.5), weights(2.01, noise=0.2), weights(2), weights(2.01, noise=0.3)]
    whole = Run(tmp_path, weights(3))
    whole.train(steps[0])
    saved = mock.Mock(progress=dataclasses.replace(whole.progress), last=steps[0])
    verdicts, notes = whole.train(*steps[1:]), whole.notes
    again = Run(tmp_path, weights(3), resumed=saved)
    assert (again.train(*steps[1:]), again.notes, again.exports) == (verdicts, notes, [])


def test_another_metric_scores_the_old_best_again(tmp_path):
    first = Run(tmp_path, dev_metric="bleu")
    first.train(weights(2, 30), weights(3, 20))
    first.progress.evaluations_since_best = 1
    run = Run(tmp_path, resumed=first)
    assert (run.notes["step"], run.progress.evaluations_since_best, run.exports) == (1, 0, [])
    assert run.train(weights(2.5), weights(1, 5)) == [False, True]
    assert run.notes["step"] == 4


@pytest.mark.parametrize(
    ("change", "loss"),
    [({"targets": ("", *LINES[1:])}, 2 - 1 / 39), ({"copy": {"beam_size": 1}}, 2)],
)
def test_so_does_another_dev_set_or_search(change, loss, tmp_path):
    first = Run(tmp_path)
    first.train(weights(2, noise=1))
    run = Run(tmp_path, resumed=first, **change)
    assert run.notes["loss"] == pytest.approx(loss) == -run.progress.best_score
    assert run.notes["settings"]["beam_size"] == run.best.copy.search.beam_size


def test_damaged_best_weights_are_chosen_anew(tmp_path):
    first = Run(tmp_path, weights(3))
    first.train(weights(2), weights(2.5))
    first.folder.best.write_bytes(b"broken")
    assert Run(tmp_path, weights(3), resumed=first).notes["step"] == 2


def test_training_that_harms_a_model_exports_its_start_and_says_so(tmp_path, monkeypatch, capsys):
    exported = []
    monkeypatch.setattr(
        export, "export_model", lambda model, *_: exported.append(model.output_bias.numpy())
    )
    monkeypatch.setattr(InferenceCopy, "translate", lambda _, documents: documents)
    corpus = tasks.write_corpus(tmp_path, count=10)
    corpus[1] = f"--train_target={tmp_path}/train.source"
    flags = ["--mode=train", f"--model_dir={tmp_path}/run", *corpus, "--schedule=constant"]
    flags += [f"--model={RELEASED}", "--warmup_steps=0", "--batch_size=64"]
    dev = [*tasks.write_corpus(tmp_path, count=5, split="dev"), "--dev_metric=loss"]
    tasks.docmt(*flags, *dev, "--max_steps=9", "--export_best", f"--export_dir={tmp_path}/export")
    log, run = capsys.readouterr().err, RunFolder(tmp_path / "run")
    assert "still those of step 0" in log
    assert "Step 9: dev loss" in log and "beam_size=4 use_context=true repair=false" in log
    start = RunFolder(RELEASED).load().weights["output_bias"]
    np.testing.assert_array_equal(exported, [start])
    np.testing.assert_array_equal(run.load().weights["output_bias"], start)

    tasks.docmt(*flags, "--max_steps=10")  # Nothing judges these weights.
    assert run.load().origin == "last (step 10)"


def test_the_best_of_a_released_run_is_scored_again(tmp_path, monkeypatch):
    monkeypatch.setattr(InferenceCopy, "translate", lambda _, documents: documents)
    run = RunFolder(shutil.copytree(RELEASED, tmp_path / "run"))
    flags = [*tasks.write_corpus(tmp_path), *tasks.write_corpus(tmp_path, count=3, split="dev")]
    tasks.docmt("--mode=train", f"--model_dir={run.path}", *flags, "--max_steps=300")
    old, new = read_notes(RunFolder(RELEASED).best), read_notes(run.best)
    assert new["step"] == old["step"] and new["loss"] != old["loss"]
    assert run.load().origin == "best (step 300)"
