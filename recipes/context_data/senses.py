"""A real sentence sets the topic, and with it the sense of a word in the next."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import WORD, Pair
from recipes.context_data.tables import Noun, Row, fill, read_table

MAX_WORDS = 16


class Sense(NamedTuple):
    word: Noun  # Or an adjective.
    cues: list[str]


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    """In twos that differ in nothing but the topic."""
    language, with_word = material.language, defaultdict(list)
    carriers = read_table("carriers", language)
    for pair in (pair for pair in material.pairs if pair.length <= MAX_WORDS):
        for word in set(WORD.findall(pair.source.lower())):
            with_word[word].append(pair)

    def topic(sense: Sense, other: Sense) -> Pair | None:
        pair = rng.choice(with_word[rng.choice(sense.cues)] or [None])
        giveaways = (sense.word.source, *other.cues)
        return pair if pair and not any(x in pair.source.lower() for x in giveaways) else None

    def twins() -> Iterator[Example | None]:
        row = rng.choice(material.frames["senses"])
        two = rng.sample(senses_of(row), 2)
        carrier = rng.choice([carrier for carrier in carriers if carrier.kinds == row.kinds])
        first, second = (fill(carrier, language, sense.word) for sense in two)
        before, other = topic(*two), topic(*reversed(two))
        if before and other and first != second:
            yield Example((before, first), "framed", "listed sense", (second.target,))
            yield Example((other, second), "framed", "listed sense", (first.target,))

    made = []

    def make() -> Example | None:
        made.extend(() if made else twins())
        return made.pop() if made else None

    return draw(make, count)


def senses_of(row: Row) -> list[Sense]:
    word, cues = row.source.split(": ")
    is_noun = row.kinds == ("noun",)
    targets = (x.rsplit(" ", 1) if is_noun else (x, "m") for x in row.target.split(" / "))
    return [
        Sense(Noun(word, *target, row.kinds[0]), own.split())
        for own, target in zip(cues.split(" / "), targets, strict=True)
    ]
