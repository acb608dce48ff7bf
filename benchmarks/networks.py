"""Training speed of the first sentence model against the others, in real target tokens a second.

python -m benchmarks.networks train.en train.de transformer.cfg bilstm.cfg
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.contest import Contestant, race, ratio
from benchmarks.training import speeds
from docmt_tf.cli.flags import parse_flags
from docmt_tf.config import ContextConfig


def main(options: argparse.Namespace, flags: list[str], pieces: str) -> None:
    for path in options.flagfiles:
        if not ContextConfig.of(parse_flags([f"--flagfile={path}", *flags])).is_sentence_level:
            sys.exit(f"{path} reads context, but this benchmark trains on lone sentences.")
    corpus = {"source": options.source, "target": options.target, "pieces": pieces}
    first, *others = everyone = [
        Contestant(path.stem, "train_ours", corpus | {"flags": [f"--flagfile={path}", *flags]})
        for path in options.flagfiles
    ]
    race(everyone, options.steps, options.rounds)
    for contestant in everyone:
        print(f"{contestant.name}: {statistics.median(speeds(contestant)):,.0f} tokens a second")
    for other in others:
        print(f"{first.name} / {other.name}: {ratio(speeds(first), speeds(other))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to every run.")
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("flagfiles", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    with tempfile.TemporaryDirectory() as scratch:
        main(*parser.parse_known_args(), scratch)
