"""An export's size and load time, and the latency of its `next_sentence` and of int8 in Python.

Run from the repository's root: python -m benchmarks.serving --model=en-de
The export runs through a Session in a fresh process, as in TF Serving but without the network.
The conversation is model-written.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from docmt_tf import Translated, Translator, UserError
from docmt_tf.evaluation.metrics import format_table
from docmt_tf.options import require
from docmt_tf.storage.locations import Kind, locate

CONVERSATION = (
    "Hello, how can I help you today?",
    "I ordered a lamp from your shop last week.",
    "It arrived this morning, but the glass is broken.",
    "I am sorry to hear that.",
    "Could you give me the order number, please?",
    "Of course, it is 48213.",
    "Thank you.",
    "I can see that the parcel left our warehouse on Tuesday and was delivered today.",
    "Was the box damaged as well?",
    "Yes, one corner was crushed, and there was hardly any padding inside.",
    "We can send you a new lamp, or we can refund the full price to your credit card.",
    "How long would a replacement take?",
    "Usually three or four working days.",
    "That is too late, because it is a present for my sister and her birthday is on Saturday.",
    "In that case I will send it by express delivery at no extra cost.",
    "Do I have to return the broken one?",
    "No, but please take a photo of it and attach it to the email that you will receive from us "
    "in the next few minutes.",
    "I will do that right away.",
    "Is there anything else that I can do for you?",
    "No, that is all, and thanks for your help.",
)


def main(argv: Sequence[str] | None = None) -> None:
    options = _parse(argv)
    require(options.rounds >= 1, "--rounds must be at least 1.")
    with tempfile.TemporaryDirectory() as scratch:
        export = _export_of(options.model, Path(scratch))
        size = sum(file.stat().st_size for file in export.rglob("*") if file.is_file())
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
        ) as fresh:
            timings = fresh.submit(_time_export, export, options.rounds).result()
            if locate(options.model).kind is not Kind.EXPORT:
                timings += fresh.submit(_time_int8, options.model, options.rounds).result()
    print(format_table([("Export size", f"{size / 1e6:.1f} MB"), *timings], "<>"))


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-de", help="A model to export, or an export.")
    parser.add_argument("--rounds", type=int, default=5, help="Times to hold the conversation.")
    return parser.parse_args(argv)


def _export_of(model: str, scratch: Path) -> Path:
    location = locate(model)
    if location.kind is Kind.EXPORT:
        return Path(location.path)
    return Translator.load(model).export(scratch)


def _time_export(export: Path, rounds: int) -> list[tuple[str, str]]:
    load, first_call, *latencies = _timed_calls(export, rounds)
    return [
        ("Load", f"{load:.1f} s"),
        ("First call, which warm-up takes over", f"{first_call:.1f} s"),
        *_percentiles("next_sentence", latencies),
    ]


def _time_int8(model: str, rounds: int) -> list[tuple[str, str]]:
    translator, latencies = Translator.load(model, precision="int8"), []
    for sentences in [CONVERSATION[:1], *[CONVERSATION] * rounds]:
        earlier: list[str] = []
        for sentence in sentences:
            start = time.perf_counter()
            earlier.append(
                Translated(sentence, translator.translate([[*earlier, sentence]])[0][-1])
            )
            latencies.append(time.perf_counter() - start)
    return _percentiles("int8 in Python", latencies[1:])


def _percentiles(name: str, latencies: Sequence[float]) -> list[tuple[str, str]]:
    median, slow = 1000 * np.percentile(latencies, [50, 95])
    return [
        (f"{name}, median of {len(latencies)}", f"{median:.0f} ms"),
        (f"{name}, 95th percentile", f"{slow:.0f} ms"),
    ]


def _timed_calls(export: Path, rounds: int) -> Iterator[float]:
    """Seconds to load, then for each call. As in a live chat, the next sentence is unknown."""
    from docmt_tf.serving.session import ExportSession

    start = time.perf_counter()
    session = ExportSession(export)
    yield time.perf_counter() - start
    require("next_sentence" in session.signatures, "A memory model has no next_sentence.")
    for sentences in [CONVERSATION[:1], *[CONVERSATION] * rounds]:
        translations: list[bytes] = []
        for position, sentence in enumerate(sentences):
            start = time.perf_counter()
            translations += session.run(
                "next_sentence",
                source_before=["\n".join(sentences[:position])],
                target_before=[b"\n".join(translations)],
                source=[sentence],
                source_after=[""],
            )["translations"]
            yield time.perf_counter() - start


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
