"""Small real runs, in this process or in others."""

import os
import subprocess
import sys

import numpy as np

from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.weights import read_weights
from tests import tasks

SMALL = """--width=16 --encoder_layers=1 --decoder_layers=1 --heads=2 --feed_forward_width=16
--attention_width=8 --batch_size=64 --warmup_steps=1"""


def flags(folder, name, *extra):
    corpus = tasks.write_corpus(folder, count=30)
    return [
        "--mode=train",
        f"--model_dir={folder / name}",
        tasks.TINY,
        *SMALL.split(),
        *corpus,
        *extra,
    ]


def start(arguments, prelude="", **environment):
    code = f"import sys, docmt_tf.main\n{prelude}\nsys.exit(docmt_tf.main.main())"
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        env=os.environ | environment,
        cwd=tasks.ROOT,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, status=0):
    try:
        _, log = process.communicate(timeout=600)
    finally:
        process.kill()
    assert process.returncode == status, log
    return log


def last_checkpoint(folder):
    return read_weights(RunFolder(folder).checkpoints()[0])


def assert_same_run(folder, other, tolerance=0.0):
    (weights, notes), (other_weights, other_notes) = map(last_checkpoint, (folder, other))
    assert notes == other_notes
    assert weights.keys() == other_weights.keys()
    for name, values in weights.items():
        np.testing.assert_allclose(
            values, other_weights[name], rtol=0, atol=tolerance, err_msg=name
        )
