"""Kills a job with SIGKILL again and again, and compares it with one that was left alone.

python -m benchmarks.kill_and_resume --kills=20 --steps=400 -- TRAINING FLAGS
python -m benchmarks.kill_and_resume --kills=10 -- --mode=translate --model=... --input=...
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

from benchmarks.commands import DOCMT
from docmt_tf.storage.atomic import PARTIAL_PREFIX


class Outcome(NamedTuple):
    identical: bool
    kills_during_a_save: int


def compare(flags: list[str], folder: Path, kills: int, steps: int, seed: int = 0) -> Outcome:
    generator = random.Random(seed)
    command = [*DOCMT, *flags, "--mode=train"]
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


def compare_translations(flags: list[str], folder: Path, kills: int) -> bool:
    """Each kill comes at a random moment, up to a second after new work has been kept."""
    generator, journals = random.Random(0), folder / "cache/unfinished"

    def command(name: str) -> list[str]:
        outputs = [f"--output={folder / name}/text", f"--warnings_file={folder / name}/warnings"]
        return [*DOCMT, *flags, *outputs, f"--cache_dir={folder}/cache"]

    subprocess.run(command("whole"), check=True, stderr=subprocess.DEVNULL)
    for number in range(kills):
        kept = set(journals.glob("*/[!.]*"))
        with subprocess.Popen(command("killed"), stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and set(journals.glob("*/[!.]*")) == kept:
                time.sleep(0.01)
            time.sleep(generator.random())
            if run.poll() is not None:
                raise RuntimeError(f"The job ended before kill {number + 1}: give it more input.")
            run.kill()
    subprocess.run(command("killed"), check=True, stderr=subprocess.DEVNULL)
    whole, killed = (
        {x.relative_to(top): x.read_bytes() for x in top.rglob("*") if x.is_file()}
        for top in (folder / "whole", folder / "killed")
    )
    return whole == killed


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
        if "--mode=translate" in options.flags:
            outcome = Outcome(compare_translations(options.flags, Path(scratch), options.kills), 0)
        else:
            outcome = compare(options.flags, Path(scratch), options.kills, options.steps)
    print(outcome)
    sys.exit(not outcome.identical)
