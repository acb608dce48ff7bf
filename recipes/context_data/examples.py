"""A short document, ways to sample many, and their file formats."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from docmt_tf.storage.atomic import write_text
from recipes.context_data.sentences import Pair

PATIENCE = 1000  # Attempts in a row without a new example, after which a maker is exhausted.


class Example(NamedTuple):
    pairs: tuple[Pair, ...]
    origin: str = "real"
    label: str = ""  # What to balance over, usually a gender.
    wrong: tuple[str, ...] = ()  # Translations of the focus that ignore the context.
    focus: int = -1  # The sentence that needs the context.

    def contrastive_item(self) -> dict[str, object]:
        focus = self.focus % len(self.pairs)
        before, current, after = self.pairs[:focus], self.pairs[focus], self.pairs[focus + 1 :]
        return {
            "source_before": [pair.source for pair in before],
            "source": current.source,
            "source_after": [pair.source for pair in after],
            "target_before": [pair.target for pair in before],
            "candidates": [current.target, *self.wrong],
            "tag": self.label,
        }


def balanced(examples: Iterable[Example], count: int, rng: random.Random) -> list[Example]:
    """Samples up to `count`, no label getting more than its equal share."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.label].append(example)
    return [
        example
        for group in groups.values()
        for example in rng.sample(group, min(len(group), count // len(groups)))
    ]


def draw(make: Callable[[], Example | None], count: int) -> list[Example]:
    """Calls `make` until it has given `count` different examples, or seems unable to."""
    found: dict[tuple[Pair, ...], Example] = {}
    misses = 0
    while len(found) < count and misses < PATIENCE:
        example = make()
        misses = 0 if example and example.pairs not in found else misses + 1
        if example:
            found[example.pairs] = example
    return list(found.values())


def write_documents(examples: list[Example], stem: Path, language: str) -> None:
    for side, suffix in enumerate((".en", f".{language}")):
        documents = ("".join(f"{pair[side]}\n" for pair in example.pairs) for example in examples)
        write_text(stem.with_suffix(suffix), "\n".join(documents))


def write_contrastive(examples: list[Example], path: Path) -> None:
    lines = (json.dumps(example.contrastive_item(), ensure_ascii=False) for example in examples)
    write_text(path, "".join(f"{line}\n" for line in lines))
