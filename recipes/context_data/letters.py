"""Lone sentences with the letters that the adapter adds to T5's vocabulary."""

import random

from recipes.context_data.examples import Example, balanced
from recipes.context_data.material import Material
from recipes.context_data.sentences import short_pairs

MAX_WORDS = 22


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    candidates = [
        Example((pair,), label=letter)
        for pair in short_pairs(material.runs, MAX_WORDS)
        for letter in material.language.missing_letters
        if letter in pair.target
    ]
    return balanced(candidates, count, rng)
