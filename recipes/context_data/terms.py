"""Documents in which a noun with several translations recurs and keeps the one it was given."""

import random
import re
from collections import Counter
from collections.abc import Iterator

from recipes.context_data.examples import Example, draw
from recipes.context_data.languages import VOWEL
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, neighbours
from recipes.context_data.tables import Noun, fill

MAX_PER_TERM = 8


def examples(
    material: Material, count: int, rng: random.Random, for_scoring: bool = False
) -> list[Example]:
    real = [example for example in real_examples(material, rng) if example.wrong or not for_scoring]
    real = real[: count * 6 // 10]
    nouns = [noun for noun in material.nouns if synonyms(noun, material)]
    return real + draw(lambda: framed(rng.choice(nouns), material, rng), count - len(real))


def real_examples(material: Material, rng: random.Random) -> Iterator[Example]:
    """Adjacent pairs as they are, each followed by its copy with a synonym if one fits."""
    adjacent, uses = neighbours(material.runs, max_words=26), Counter()
    rng.shuffle(adjacent)
    for pairs in adjacent:
        noun = recurring_term(pairs, material)
        if not noun or uses[noun] >= MAX_PER_TERM:
            continue
        uses[noun] += 1
        fitting = [other for other in synonyms(noun, material) if can_replace(other, noun)]
        if not fitting:
            yield Example(pairs)
            continue
        synonym = rng.choice(fitting)
        swapped = tuple(swap(pair, noun, synonym) for pair in pairs)
        yield Example(pairs, wrong=(swapped[-1].target,))
        yield Example(swapped, "swapped", wrong=(pairs[-1].target,))


def recurring_term(pairs: tuple[Pair, Pair], material: Material) -> Noun | None:
    first, second = (material.lexicon.find(pair) for pair in pairs)
    shared = (noun for noun in second if noun in first)
    return next((n for n in shared if len(material.lexicon.translations[n.source]) > 1), None)


def synonyms(noun: Noun, material: Material) -> list[Noun]:
    """Only listed translations count: mined ones may be different senses of the English word."""
    translations = material.lexicon.translations[noun.source]
    listed = [other for other in translations if not other.kind.startswith("mined")]
    return [other for other in listed if other != noun] if noun in listed else []


def can_replace(synonym: Noun, noun: Noun) -> bool:
    """Whether the words around the noun can stay: articles follow gender, and elision the onset."""
    elides = [bool(re.match(VOWEL, word.target)) for word in (synonym, noun)]
    return synonym.gender == noun.gender and elides[0] == elides[1]


def swap(pair: Pair, noun: Noun, synonym: Noun) -> Pair:
    return Pair(pair.source, re.sub(rf"\b{noun.target}\b", synonym.target, pair.target))


def framed(noun: Noun, material: Material, rng: random.Random) -> Example | None:
    first, second = (material.frame(table, noun, rng) for table in ("introductions", "repeats"))
    if not first or not second or "[" in first.source:
        return None
    language = material.language
    wrong = tuple(fill(second, language, other).target for other in synonyms(noun, material))
    return Example((fill(first, language, noun), fill(second, language, noun)), "framed", "", wrong)
