"""Synthetic corpora in which one word can only be translated from context."""

import dataclasses
import json
import random
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from docmt_tf.main import main

ROOT = Path(__file__).parent.parent
TINY = f"--flagfile={ROOT / 'configs/tiny.cfg'}"
FILLERS = {"we go": "wir gehen", "you see": "du siehst", "good day": "guten tag", "yes": "ja"}
NOUNS = {"lamp": ("lampe", "sie"), "table": ("tisch", "er")}
PRONOUNS = ("sie", "er")
DISTANCE = 10


@dataclasses.dataclass
class Example:
    pairs: list[tuple[str, str]]
    position: int  # Of a sentence that needs context.

    @property
    def source(self):
        return [source for source, _ in self.pairs]

    @property
    def target(self):
        return [target for _, target in self.pairs]


def example(cue, generator):
    """`cue` says where the noun stands: previous, next, target (only there) or far."""

    def fillers(count):
        return generator.choices(list(FILLERS.items()), k=count)

    noun, (translation, pronoun) = generator.choice(list(NOUNS.items()))
    mention = (f"the {'thing' if cue == 'target' else noun}", f"das {translation}")
    reference = ("it is old", f"{pronoun} ist alt")
    if cue == "far":
        pairs = [mention, *fillers(DISTANCE), *[reference] * 4]
        return (
            Example(pairs, len(pairs) - 1) if generator.random() < 0.5 else Example(pairs[::-1], 0)
        )
    before, after = fillers(generator.randint(0, 1)), fillers(generator.randint(0, 1))
    if cue == "next":
        return Example([*before, reference, mention, *after], len(before))
    return Example([*before, mention, reference, *after], len(before) + 1)


def examples(cue, count, seed):
    generator = random.Random(seed)
    return [example(cue, generator) for _ in range(count)]


def write_corpus(folder, cue="previous", count=200, split="train", seed=0):
    """Returns the flags that name it."""
    documents = examples(cue, count, seed)
    folder.mkdir(parents=True, exist_ok=True)
    for side in ("source", "target"):
        text = "\n\n".join("\n".join(getattr(document, side)) for document in documents)
        (folder / f"{split}.{side}").write_text(text + "\n")
    return [f"--{split}_{side}={folder / f'{split}.{side}'}" for side in ("source", "target")]


def write_contrastive_set(path, documents):
    with path.open("w") as file:
        for document in documents:
            at = document.position
            right = document.target[at]
            item = {
                "source_before": document.source[:at],
                "source": document.source[at],
                "source_after": document.source[at + 1 :],
                "target_before": document.target[:at],
                "candidates": sorted((f"{p} ist alt" for p in PRONOUNS), key=lambda c: c != right),
            }
            print(json.dumps(item), file=file)
    return f"--contrastive_set={path}"


def logged(run):
    """The values of each of a run's TensorBoard curves."""
    events = EventAccumulator(str(run / "tensorboard"), {"tensors": 0}).Reload()
    return {
        tag: [make_ndarray(event.tensor_proto).item() for event in events.Tensors(tag)]
        for tag in events.Tags()["tensors"]
    }


def docmt(*flags):
    assert main([str(flag) for flag in flags]) == 0
