"""What jobs cost below the limits, and refusals above them.

python -m benchmarks.limits modes --corpus=corpora/chat-en-de/train
python -m benchmarks.limits stream
python -m benchmarks.limits memory
python -m benchmarks.limits refusals
"""

import argparse
import gzip
import itertools
import random
import resource
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.commands import DOCMT, measure

TINY = Path(__file__).parent.parent / "tests/fixtures/runs/format-1"
TRAIN = [*DOCMT, "--mode=train", "--flagfile=configs/tiny.cfg"]
PHRASES = ("we go", "you see", "good day", "yes", "the lamp", "the table", "it is old")


def made_up(count: int, per_document: int) -> Iterator[str]:
    """Lines in the tiny model's language, in an order that never repeats."""
    generator = random.Random(0)
    for number in range(1, count + 1):
        yield "\n" if number % (per_document + 1) == 0 else generator.choice(PHRASES) + "\n"


def write(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)
    return path


def modes(options: argparse.Namespace, folder: Path) -> None:
    """On real text, with a model of configs/tiny.cfg that is trained on it for one epoch."""

    def side(end: str, count: int) -> Path:
        with Path(f"{options.corpus}.{end}").open(encoding="utf-8") as lines:
            return write(folder / f"{count}.{end}", itertools.islice(itertools.cycle(lines), count))

    def corpus(split: str, count: int) -> list[str]:
        ends = {"source": "en", "target": "de", "docids": "docids"}
        return [f"--{split}_{flag}={side(end, count)}" for flag, end in ends.items()]

    def report(mode: str, count: int, command: list[str]) -> None:
        cost = measure([*command, f"--cache_dir={folder}/cache"])
        print(f"{mode}, {count:,} sentences: {cost}", flush=True)

    for count in (5000, 50_000):
        run = ["--source_prev=1", "--max_epochs=1", "--batch_size=2048"]
        report(
            "train", count, [*TRAIN, *corpus("train", count), *run, f"--model_dir={folder}/{count}"]
        )
    model = [*DOCMT, f"--model={folder}/50000", "--norepair"]
    measure([*model, "--mode=translate", f"--input={side('en', 1)}", f"--cache_dir={folder}/cache"])
    for count in (1000, 10_000):
        report("translate", count, [*model, "--mode=translate", f"--input={side('en', count)}"])
        test_set, output = corpus("test", count), folder / "hypotheses"
        report("evaluate", count, [*model, "--mode=evaluate", *test_set, f"--output={output}"])
        systems = [f"--systems={side('en', count)},{output}", f"--report={folder}/report.html"]
        report("compare", count, [*DOCMT, "--mode=compare", *test_set, *systems])


def stream(options: argparse.Namespace, folder: Path) -> None:
    command = [*DOCMT, "--mode=translate", f"--model={TINY}", "--input_format=lines"]
    command += [f"--output={folder}/out.txt", f"--cache_dir={folder}/cache"]
    measure([*command, f"--input={write(folder / 'in.txt', made_up(1, 1))}"])
    for count in (10_000, 1_000_000):
        path = write(folder / "in.txt", made_up(count, options.per_document))
        print(f"{count:,} lines: {measure([*command, f'--input={path}'])}", flush=True)


def memory(options: argparse.Namespace, folder: Path) -> None:
    """A step of the memory stage, on 4,000 sentences in documents of each length."""
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    for length, span in ((40, 512), (400, 512), (4000, 512), (4000, 4000)):
        text = write(folder / "text", made_up(4000 + 4000 // length - 1, length))
        run = folder / f"{length}-{span}"
        flags = [
            f"--train_source={text}",
            f"--train_target={write(folder / 'copy', [text.read_text()])}",
        ]
        flags += ["--context=memory", "--architecture=gru", f"--memory_span={span}"]
        flags += ["--max_steps=30", "--log_every=1", f"--cache_dir={folder}/cache"]
        cost = measure([*TRAIN, *flags, f"--model_dir={run}"])
        events = EventAccumulator(str(run / "tensorboard"), {"tensors": 0}).Reload()
        times = [event.wall_time for event in events.Tensors("train/loss")][-26:]
        step = statistics.median(b - a for a, b in itertools.pairwise(times))
        print(f"{length:,} sentences, span {span:,}: {step:.2f} s a step; {cost}", flush=True)


def refusals(options: argparse.Namespace, folder: Path) -> None:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    inputs = {
        "word.txt.gz": ("a" * 1_000_000, 20),
        "line.txt.gz": ("a b " * 250_000, 90),
        "sentence.txt": ("a b " * 250_000, 4),
        "lines.txt.gz": ("\n" * 1_000_000, 90),
        "bomb.txt.gz": ("the lamp\n" * 100_000, 1000),
        "large.txt": ("the lamp is old. " * 60_000 + "\n", 110),
        "cue.srt": ("1\n00:00:01,000 --> 00:00:02,000\n" + "the lamp\n" * 1_000_000, 1),
    }
    for name, (text, times) in inputs.items():
        with (gzip.open if name.endswith(".gz") else open)(folder / name, "wt") as file:
            file.writelines(itertools.repeat(text, times))
        command = [*DOCMT, "--mode=translate", f"--model={TINY}", f"--input={folder / name}"]
        cost = measure(command, status=1, preexec_fn=cap)
        print(f"{name}: {cost}. {cost.log.splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    benchmarks = {function.__name__: function for function in (modes, stream, memory, refusals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--corpus", help="the path before .en, .de and .docids")
    parser.add_argument("--per_document", type=int, default=20, help="sentences, for stream")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[arguments.benchmark](arguments, Path(scratch))
