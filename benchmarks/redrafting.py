"""Blocks against the other way to fill a batch with one document: draft, score, and search again.

python -m benchmarks.redrafting corpora/ted-en-de/dev.en

The second way is Maruf and Haffari's. It is timed at its best: with one round, and with the
sentences that context changes known for free.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.contest import ratio
from docmt_tf import Document, Passage, Translated, Translator


def changed_by_context(
    translator: Translator, source: list[str], drafts: list[str], least_gain: float
) -> list[bool]:
    """Where the translation in context is likelier than the draft, after the other drafts."""
    (in_blocks,) = translator.translate([source])
    reach = translator.config.context.sentences_before
    passages = []
    for at, candidates in enumerate(zip(drafts, in_blocks, strict=True)):
        before, after = slice(max(at - reach, 0), at), source[at + 1 : at + 2]
        passages.append(Passage(source[before], source[at], after, drafts[before], candidates))
    return [new - old > least_gain for old, new in translator.score_candidates(passages)]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main(options: argparse.Namespace) -> None:
    source = options.text.read_text(encoding="utf-8").splitlines()[: options.sentences]
    translator = Translator.load(options.model, precision="int8", formality="formal")
    alone = translator.without_context()
    (drafts,) = alone.translate([source])
    is_changed = changed_by_context(translator, source, drafts, options.least_gain)
    mixed = [
        line if again else Translated(line, draft)
        for line, draft, again in zip(source, drafts, is_changed, strict=True)
    ]
    parts = {
        "blocks": lambda: translator.translate([source]),
        "draft": lambda: alone.translate([source]),
        "score": lambda: translator.score([Document("", source, drafts)]),
        "search again": lambda: translator.translate([mixed]),
    }
    rounds = [list(map(seconds, parts.values())) for _ in range(options.rounds)]
    times = dict(zip(parts, zip(*rounds, strict=True), strict=True))
    times["all three"] = [sum(others) for _, *others in rounds]
    print(f"Context changes {sum(is_changed)} of {len(source)} sentences.")
    for name in times.keys() - {"draft"}:
        print(f"{name} / draft: {ratio(times[name], times['draft'])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="one sentence a line")
    parser.add_argument("--model", default="en-de")
    parser.add_argument("--sentences", type=int, default=400)
    parser.add_argument("--least_gain", type=float, default=1.0, help="in nats")
    parser.add_argument("--rounds", type=int, default=3)
    main(parser.parse_args())
