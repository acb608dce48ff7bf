"""Writes the table from which a pair of languages gets its OPUS-MT model.

python -m recipes.pairs CLONES

CLONES holds Helsinki-NLP's Opus-MT and OPUS-MT-train, and UKPLab's EasyNMT. Helsinki-NLP never put
some of its models of 2020 on the hub, and EasyNMT lists those that are there.
"""

import argparse
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import wordfreq

from docmt_tf.languages.codes import base_language
from docmt_tf.storage.pairs import TABLE

LEAST_CHRF = 0.5
# chrF counts characters, and runs lower in these scripts.
LEAST_CHRF_BY_TARGET = {"zh": 0.25, "ja": 0.25, "ko": 0.25, "ar": 0.4, "hi": 0.4}
LEAST_TEST_WORDS = 4000
BIG_RELEASES = "2022-03-22", "2022-03-23"
GROUPS = {"gmq": "da is nb sv", "zle": "ru uk", "zls": "bg mk sl", "zlw": "cs pl"}
# Two are reported to write nonsense (Opus-MT#88, OPUS-MT-train#96); the hub calls the third sh-en.
LEFT_OUT = "opus-mt-tc-big-he-en", "opus-mt-tc-big-tr-en", "opus-mt-tc-big-sr-en"
# The languages with enough text for a list of word frequencies, and some more with many speakers.
SIZEABLE = {*map(base_language, wordfreq.available_languages()), "et", "sq", "sw", "th"}


class Candidate(NamedTuple):
    """The greatest is the best: a big model before a small one, and then by the later fields."""

    source: str
    target: str
    is_big: bool
    is_bilingual: bool
    chrf: float
    name: str


# Sizeable pairs whose scores only the pages of Tatoeba-Challenge have.
FURTHER = [
    Candidate("en", "zh", False, True, 0.268, "opus-mt-en-zh"),
    Candidate("pt", "en", False, False, 0.737, "opus-mt-roa-en"),
    Candidate("ro", "en", False, False, 0.701, "opus-mt-roa-en"),
]


def hub_code(code: str) -> str:
    """As the hub's names spell one side of a model."""
    return code.replace("+", "_") if "+" in code else base_language(code) or code


def big_models(lists: Path) -> Iterator[Candidate]:
    """These came two years after the small ones, and are taken for better."""
    for date in BIG_RELEASES:
        text = (lists / f"opus-mt-releases-{date}.txt").read_text("utf-8")
        for sides in re.findall(r"/([a-z+]+)-([a-z+]+)/\S*transformer-big", text):
            sources, targets = (GROUPS.get(x, x).replace("+", " ").split() for x in sides)
            if len(sources) == 1 or len(targets) == 1:
                name = "opus-mt-tc-big-" + "-".join(map(hub_code, sides))
                for pair in itertools.product(sources, targets):
                    source, target = map(base_language, pair)
                    yield Candidate(source, target, True, sources + targets == [*sides], 1, name)


def opus_models(folder: Path) -> Iterator[Candidate]:
    """With the score of the last release that uses SentencePiece, which is what the hub has."""
    for card in folder.glob("??-??/README.md"):
        releases = [x for x in card.read_text("utf-8").split("\n# ") if "SentencePiece" in x]
        if scores := re.findall(r"\| Tatoeba\S+\s*\|.*\| (0\.\d+)", "".join(releases[-1:])):
            source, target = map(base_language, card.parent.name.split("-"))
            name = f"opus-mt-{card.parent.name}"
            yield Candidate(source, target, False, True, float(scores[0]), name)


def tatoeba_models(results: Path) -> Iterator[Candidate]:
    for line in results.read_text("utf-8").splitlines():
        model, pair, test, chrf, _, _, words = line.split("\t")[:7]
        sides = model.split("/")[0].split("-")
        if test == "Tatoeba-test" and "_" not in pair and int(words) >= LEAST_TEST_WORDS:
            source, target = map(base_language, pair.split("-"))
            name = "opus-mt-" + "-".join(map(hub_code, sides))
            yield Candidate(source, target, False, sides == pair.split("-"), float(chrf), name)


def best_models(clones: Path) -> dict[tuple[str, str], Candidate]:
    listed = json.loads((clones / "EasyNMT/models/opus-mt/easynmt.json").read_bytes())
    on_hub = {f"opus-mt-{pair}" for pair in listed["lang_pairs"]}
    small = itertools.chain(
        opus_models(clones / "OPUS-MT-train/models"),
        tatoeba_models(clones / "OPUS-MT-train/work-tatoeba/tatoeba-results-all"),
        FURTHER,
    )
    found = [*big_models(clones / "Opus-MT/hf"), *(x for x in small if x.name in on_hub)]
    return {
        (x.source, x.target): x
        for x in sorted(found)
        if x.source != x.target and {x.source, x.target} <= SIZEABLE and x.name not in LEFT_OUT
        if x.chrf >= LEAST_CHRF_BY_TARGET.get(x.target, LEAST_CHRF)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    models = best_models(parser.parse_args().clones)
    TABLE.write_text("".join(f"{a}-{b}\t{x.name}\n" for (a, b), x in models.items()), "utf-8")
