"""Lone sentences with the letters that the adapter adds to T5's vocabulary."""

import random

from recipes.context_data.examples import Example, balanced
from recipes.context_data.material import Material
from recipes.context_data.sentences import WORD

MIN_WORDS, MAX_WORDS = 6, 22
MOST_PER_WORD = 10  # Else Ö would be learnt for "Öl" alone.
LEAST_PER_LETTER = 100  # Some letters, such as À, stand in few words.


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    chosen = []
    for letter in material.language.missing_letters + material.language.rare_letters:
        by_word = [
            Example((pair,), label=word)
            for pair in material.pairs
            if letter in pair.target and MIN_WORDS <= pair.length <= MAX_WORDS
            for word in WORD.findall(pair.target)
            if letter in word
        ]
        words = len({example.label for example in by_word})
        varied = balanced(by_word, max(MOST_PER_WORD * words, LEAST_PER_LETTER), rng)
        chosen += [example._replace(label=letter) for example in varied]
    return balanced(chosen, count, rng)
