"""Time and peak memory: start-up, a long cue, a repeated word and large corpora.

python -m benchmarks.scaling startup
python -m benchmarks.scaling cue
python -m benchmarks.scaling repeated --text=corpora/ted-en-de/dev.en
python -m benchmarks.scaling corpus --corpus=corpora/europarl-en-fr/train --language=fr
"""

import argparse
import gzip
import itertools
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import DOCMT, measure
from benchmarks.contest import ratio
from docmt_tf import Translator
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.reading import parse_layout


def startup(options: argparse.Namespace, folder: Path) -> None:
    (folder / "in.txt").write_text("Hello.\n")
    translate = [*DOCMT, "--mode=translate", f"--model={options.model}", f"--input={folder}/in.txt"]
    bare = [sys.executable, "-c", "import tensorflow"]
    translate += [f"--cache_dir={folder}/cache", f"--precision={options.precision}"]
    print(f"before the graph is cached: {measure(translate)}")
    ours, theirs = zip(*((measure(translate), measure(bare)) for _ in range(3)), strict=True)
    print(f"first translation: {min(ours)}; import tensorflow: {min(theirs)}")
    print("ratio:", ratio([cost.seconds for cost in ours], [cost.seconds for cost in theirs]))


def cue(*_: object) -> None:
    """Reading and writing one huge cue, without a model."""

    def seconds(text: str) -> float:
        started = time.perf_counter()
        content = f"WEBVTT\n\n00:01.000 --> 00:02.000\n{text}end.\n"
        layout = parse_layout(content, "vtt", name="cue", language="en")
        layout.render(layout.documents, Placer())
        return time.perf_counter() - started

    for part in (" ", "`a ", "<a b ", "&lt;a ", "1:1", "{a", "(a) ", "word\n"):
        print(f"{part!r}: {seconds(part * 400):.3f} s; ten times it: {seconds(part * 4000):.3f} s")


def repeated(options: argparse.Namespace, _: Path) -> None:
    """One line of 1,000 times "ha", against one of 1,000 ordinary words."""
    translator = Translator.load(options.model)
    translator.translate([["Hello."]])

    def seconds(words: list[str]) -> float:
        started = time.perf_counter()
        translator.translate([[" ".join(words)]])
        return time.perf_counter() - started

    ordinary = options.text.read_text(encoding="utf-8").split()[:1000]
    for words in (["ha"] * 1000, ["ha", "ho"] * 500, ["ha" * 1000], ["ha"] * 20_000):
        ours, theirs = zip(*((seconds(words), seconds(ordinary)) for _ in range(3)), strict=True)
        name = f"{len(words):,} word(s), {' '.join(words)[:11]}..."
        print(f"{name}: {min(ours):.1f} s against {min(theirs):.1f} s, {ratio(ours, theirs)}")


def corpus(options: argparse.Namespace, folder: Path) -> None:
    ends = {"source": "en", "target": options.language, "docids": "docids"}
    whole = {side: Path(f"{options.corpus}.{end}.gz") for side, end in ends.items()}
    tenth = {side: folder / side for side in ends}
    with gzip.open(whole["docids"]) as ids:
        count = sum(1 for _ in ids)
    for side, path in whole.items():
        with gzip.open(path) as lines:
            tenth[side].write_bytes(b"".join(itertools.islice(lines, count // 10)))
    for name, files in (("a tenth", tenth), ("all", whole), ("all, cached", whole)):
        flags = [f"--train_{side}={path}" for side, path in files.items()]
        flags += ["--flagfile=configs/tiny.cfg", "--vocabulary_size=8000", "--source_prev=1"]
        flags += [f"--model_dir={folder / name}", f"--cache_dir={folder}/cache", "--max_steps=50"]
        cost = measure([*DOCMT, "--mode=train", *flags])
        print(f"{name}: prepared after {cost.seconds_to_train:.1f} s; in all {cost}")


if __name__ == "__main__":
    benchmarks = {function.__name__: function for function in (startup, cue, repeated, corpus)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--corpus", help="the path before .en.gz, .LANGUAGE.gz and .docids.gz")
    parser.add_argument("--language")
    parser.add_argument("--text", type=Path, help="a file of ordinary words")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[arguments.benchmark](arguments, Path(scratch))
