"""A run that fails says so, and spares what it had."""

import math
import shutil
from unittest import mock

import pytest
import tensorflow as tf

from docmt_tf import UserError, devices
from docmt_tf.main import main
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_weights, write_weights
from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.divergence import DivergenceWatch
from docmt_tf.training.updater import Updater
from tests import tasks
from tests.training import runs


def test_a_diverged_run_fails_and_spares_its_checkpoints_and_the_advice_works(tmp_path, capsys):
    flags = runs.flags(tmp_path, "run", "--checkpoint_every=10", "--keep_checkpoints=2")
    folder = RunFolder(tmp_path / "run")
    assert main([*flags, "--learning_rate=1e30", "--max_steps=80"]) == 1
    assert "diverged" in capsys.readouterr().err
    assert not folder.checkpoints()

    tasks.docmt(*flags, "--max_steps=10")
    sound = {path: path.read_bytes() for path in folder.checkpoints()}
    # One update, whose own loss and gradient are still fine, and whose weights are finite.
    assert main([*flags, "--learning_rate=100", "--max_steps=11"]) == 1
    assert "diverged: at step 11" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.checkpoints()} == sound != {}


def test_float16_that_overflows_advises_bfloat16(tmp_path, capsys):
    start = RunFolder(shutil.copytree(tasks.ROOT / "tests/fixtures/runs/format-1", tmp_path / "a"))
    weights, notes = read_weights(start.best)
    weights["encoder.blocks.0.feed_forward.expand.kernel"] *= 1e5
    write_weights(start.best, weights, notes)
    flags = [f"--model={start.path}", f"--model_dir={tmp_path}/b", *tasks.write_corpus(tmp_path)]
    assert main(["--mode=train", *flags, "--precision=float16", "--batch_size=64"]) == 1
    log = capsys.readouterr().err
    assert "--precision=bfloat16" in log
    assert "skipped" not in log


def test_a_spike_passes_and_a_lasting_rise_does_not():
    watch = DivergenceWatch(TrainingConfig(memory_learning_rate=1), "memory", 1000)
    for step, loss in enumerate([9, *[500, math.inf] * 24, 26, *[500] * 49]):
        watch.note(step, loss, was_skipped=False, has_updated=True)
    with pytest.raises(UserError, match=r"the loss is 500.*--memory_learning_rate"):
        watch.note(100, 500, was_skipped=False, has_updated=True)


def test_running_out_of_memory_names_the_flag(tmp_path, monkeypatch, capsys):
    error = tf.errors.ResourceExhaustedError(None, None, "OOM when allocating tensor")
    monkeypatch.setattr(Updater, "step", mock.Mock(side_effect=error))
    assert main(runs.flags(tmp_path, "run")) == 1
    log = capsys.readouterr().err
    assert "on 1 device(s): CPU:0." in log
    assert "Out of memory. Lower --batch_size" in log.splitlines()[-1]


@pytest.mark.parametrize(("visible", "warns"), [("0", True), ("-1", False), ("", False)])
def test_a_gpu_that_tensorflow_cannot_use_gets_a_warning(
    visible, warns, tmp_path, monkeypatch, caplog
):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Some Card (UUID: GPU-1)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert not tf.config.list_physical_devices("GPU")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    devices.warn_of_unused_gpu()
    assert ("tensorflow[and-cuda]" in caplog.text) == warns
