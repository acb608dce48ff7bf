import errno
import json
import shutil
import signal
import time

import filelock
import numpy as np
import pytest

from benchmarks import kill_and_resume
from docmt_tf.main import main
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_weights
from docmt_tf.storage import atomic
from tests import tasks
from tests.training import runs

NOISY = ["--dropout=0.2", "--source_prev=1", "--coword_dropout=0.1", "--sample_windows"]
TWELVE = [*NOISY, "--max_steps=12", "--checkpoint_every=4"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    tasks.docmt(*runs.flags(folder, "run", *TWELVE))
    return folder / "run"


@pytest.fixture
def run(whole, tmp_path):
    return RunFolder(shutil.copytree(whole, tmp_path / "run"))


def test_a_truncated_checkpoint_is_passed_over(whole, run, tmp_path, capsys):
    newest = run.checkpoints()[0]
    newest.write_bytes(newest.read_bytes()[:-100])
    tasks.docmt(*runs.flags(tmp_path, "run", *TWELVE))
    log = capsys.readouterr().err
    assert "is damaged" in log
    assert "from step 8" in log
    assert "Reusing the cached tokens" in log
    runs.assert_same_run(whole, run.path)


def test_a_full_disk_costs_one_checkpoint_only(whole, tmp_path, monkeypatch, capsys):
    failures = [OSError(errno.ENOSPC, "No space left on device")]

    def flush(path):
        if failures and path.parent.name == "checkpoints":
            raise failures.pop()

    monkeypatch.setattr(atomic, "_flush", flush)
    tasks.docmt(*runs.flags(tmp_path, "run", *TWELVE))
    assert "No checkpoint was written" in capsys.readouterr().err
    assert len(list((tmp_path / "run/checkpoints").iterdir())) == 2
    runs.assert_same_run(whole, tmp_path / "run")


def test_flags_that_change_the_model_are_refused_by_name(run, tmp_path, capsys):
    changes = ["--width=32", "--source_prev=2", "--vocabulary_size=99"]
    assert main(runs.flags(tmp_path, "run", *TWELVE, *changes)) == 1
    log = capsys.readouterr().err
    assert all(change in log for change in changes)


def test_a_second_process_is_refused(run, tmp_path, capsys):
    with filelock.FileLock(run.path / ".lock"):
        assert main(runs.flags(tmp_path, "run", *TWELVE)) == 1
    assert "already training" in capsys.readouterr().err


def test_a_newer_format_is_refused(run, capsys):
    run.manifest.write_text(json.dumps({"format_version": 99}))
    assert main(["--mode=export", f"--model={run.path}", f"--export_dir={run.path}/x"]) == 1
    assert "upgrade docmt_tf" in capsys.readouterr().err


def test_averaging_takes_the_kept_checkpoints(run):
    name = "decoder.norm.scale"
    kept = [read_weights(path)[0][name] for path in run.checkpoints()]
    np.testing.assert_allclose(run.load("average").weights[name], np.mean(kept, 0), rtol=1e-6)
    np.testing.assert_array_equal(run.load("last").weights[name], kept[0])


def test_early_stopping_resumes_and_keeps_the_best(tmp_path):
    # The dev set contradicts the corpus, so its loss soon rises.
    for side, text in {
        "source": "we go\nyes\n\nyes\n",
        "target": "gut tut\nlila\n\ntisch\n",
    }.items():
        (tmp_path / f"dev.{side}").write_text(text)
    dev = [f"--dev_{side}={tmp_path}/dev.{side}" for side in ("source", "target")]
    options = [
        *dev,
        "--dev_metric=loss",
        "--patience=3",
        "--checkpoint_every=5",
        "--keep_checkpoints=2",
        "--learning_rate=0.03",
    ]
    tasks.docmt(*runs.flags(tmp_path, "whole", *options))
    folder = RunFolder(tmp_path / "whole")
    last = runs.last_checkpoint(folder.path)[1]["step"]
    assert read_weights(folder.best)[1]["step"] == last - 15
    assert len(folder.checkpoints()) == 2

    shutil.copytree(folder.path, tmp_path / "cut")
    RunFolder(tmp_path / "cut").checkpoints()[0].unlink()
    tasks.docmt(*runs.flags(tmp_path, "cut", *options))
    runs.assert_same_run(folder.path, tmp_path / "cut")

    shutil.rmtree(tmp_path / "cut/checkpoints")
    assert main(runs.flags(tmp_path, "cut", *options, "--checkpoint_every=1")) == 1
    assert RunFolder(tmp_path / "cut").best.exists()

    names = ("loss", "learning_rate", "gradient_norm", "tokens_per_second")
    expected = {"flags", "dev/loss", "dev/samples", *(f"train/{name}" for name in names)}
    assert set(tasks.logged(folder.path)) == expected


@pytest.mark.slow
def test_a_memory_run_resumes_within_each_stage(tmp_path):
    options = [
        "--architecture=gru",
        "--context=memory",
        "--dropout=0.2",
        "--memory_dropout=0.2",
        "--max_steps=4",
        "--checkpoint_every=2",
        "--keep_checkpoints=9",
    ]
    tasks.docmt(*runs.flags(tmp_path, "whole", *options))
    for step, stage in ((2, "language_model"), (6, "translation"), (10, "memory")):
        folder = RunFolder(shutil.copytree(tmp_path / "whole", tmp_path / stage))
        for later in (path for path in folder.checkpoints() if path > folder.checkpoint(step)):
            later.unlink()
        assert runs.last_checkpoint(folder.path)[1]["stage"] == stage
        tasks.docmt(*runs.flags(tmp_path, stage, *options))
        runs.assert_same_run(tmp_path / "whole", folder.path)


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, pytest.param(signal.SIGINT, marks=pytest.mark.slow)]
)
def test_a_signal_saves_first(tmp_path, number):
    process = runs.start(
        runs.flags(tmp_path, "run", "--checkpoint_every=7", "--keep_checkpoints=99")
    )
    while process.poll() is None and not RunFolder(tmp_path / "run").checkpoints():
        time.sleep(0.1)
    process.send_signal(number)
    log = runs.finish(process, 128 + number)
    assert f"saved at step {runs.last_checkpoint(tmp_path / 'run')[1]['step']}." in log
    assert "Traceback" not in log


@pytest.mark.slow
def test_kills_at_random_moments_change_nothing(tmp_path):
    flags = runs.flags(tmp_path, "unused", *NOISY)
    assert kill_and_resume.compare(flags, tmp_path, kills=3, steps=150).identical
