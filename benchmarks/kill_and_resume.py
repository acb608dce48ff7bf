"""Kills a run with SIGKILL again and again, and compares it with one that was left alone.

python -m benchmarks.kill_and_resume --kills=20 --steps=400 -- TRAINING FLAGS
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from docmt_tf.atomic import PARTIAL_PREFIX


class Outcome(NamedTuple):
    identical: bool
    kills_during_a_save: int


def compare(flags: list[str], folder: Path, kills: int, steps: int, seed: int = 0) -> Outcome:
    generator = random.Random(seed)
    command = [sys.executable, "-m", "docmt_tf.main", *flags, "--mode=train"]
    command += [f"--max_steps={steps}", "--checkpoint_every=3"]
    whole, killed = folder / "whole", folder / "killed"
    subprocess.run([*command, f"--model_dir={whole}"], check=True, stderr=subprocess.DEVNULL)
    during_a_save = 0
    for number in range(kills):
        with subprocess.Popen(
            [*command, f"--model_dir={killed}"], stderr=subprocess.DEVNULL
        ) as run:
            _wait_for_a_moment(run, killed, generator, number)
            if run.poll() is not None:
                raise RuntimeError(f"The run ended before kill {number + 1}: raise --steps.")
            run.kill()
        during_a_save += _is_saving(killed)
    subprocess.run([*command, f"--model_dir={killed}"], check=True, stderr=subprocess.DEVNULL)
    first, second = (safetensors.numpy.load_file(_newest(run)) for run in (whole, killed))
    same = first.keys() == second.keys() and all(np.array_equal(first[n], second[n]) for n in first)
    return Outcome(same, during_a_save)


def _wait_for_a_moment(
    run: subprocess.Popen, folder: Path, generator: random.Random, number: int
) -> None:
    """In turn: among the steps, inside a save, and now and then during start-up."""
    if number % 5 == 2:
        time.sleep(generator.uniform(0, 5))
        return
    newest = _newest(folder)
    while run.poll() is None and _newest(folder) == newest:
        time.sleep(0.005)
    time.sleep(generator.uniform(0, 0.15))
    while number % 2 and run.poll() is None and not _is_saving(folder):
        time.sleep(0.0002)


def _newest(folder: Path) -> Path:
    return max(folder.glob("checkpoints/step-*"), default=folder)


def _is_saving(folder: Path) -> bool:
    return any(folder.glob(f"checkpoints/{PARTIAL_PREFIX}*"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("flags", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        outcome = compare(options.flags, Path(scratch), options.kills, options.steps)
    print(outcome)
    sys.exit(not outcome.identical)
