"""Headings, interface labels and sound captions, which T5 tends to copy or to make sentences of."""

import random

from docmt_tf.languages.words import capitalise
from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, short_pairs
from recipes.context_data.tables import read_table

MAX_WORDS = 12


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    """Each label alone, and then lists of them, some with a sentence in between."""
    labels = [Pair(row.source, row.target) for row in read_table("labels", material.language)]
    labels += material.titles
    sentences = short_pairs(material.runs, MAX_WORDS)
    nouns = [own[0] for own in material.lexicon.translations.values() if len(own) == 1]
    headings = [Pair(capitalise(noun.source), capitalise(noun.target)) for noun in nouns]
    headings = rng.sample(headings, min(len(headings), count // 5))

    def mixed() -> Example:
        pairs = rng.sample(labels, 2) + rng.sample(sentences or labels, rng.randint(0, 1))
        return Example(tuple(rng.sample(pairs, len(pairs))), "derived")

    alone = [Example((label,), "derived") for label in [*labels, *labels, *headings]]
    return alone + draw(mixed, count - len(alone))
