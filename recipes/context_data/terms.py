"""Documents in which a word keeps the translation that it had, and real ones to score that on."""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterator

from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import MAX_WORDS, Pair, neighbours
from recipes.context_data.translations import Translation, Translations, words

MAX_LENGTH = 18
MOST_DEV_USES = 8  # Of one translation, so that a few words do not make the score.


def examples(translations: Translations, count: int, rng: random.Random) -> list[Example]:
    """Real sentences. Each of a word's translations is as likely as its others."""
    sources = list(translations.alternatives)

    def repeated() -> Example | None:
        used = rng.choice(translations.alternatives[rng.choice(sources)])
        first, second = rng.sample(translations.uses[used], 2)
        is_new = len(words(second.source) - words(first.source)) > 1
        is_short = max(first.length, second.length) <= MAX_LENGTH
        return Example((first, second), "repeated") if is_new and is_short else None

    return draw(repeated, count) if sources else []


def dev_examples(material: Material, translations: Translations, known: set[str]) -> list[Example]:
    """True neighbours, in twos whose right words are each other's wrong ones: chance is 50%."""
    adjacent = [x for x in neighbours(material.runs, MAX_WORDS) if x[1].source not in known]
    return [*repetitions(adjacent, translations), *senses(adjacent, translations)]


def repetitions(adjacent: list[tuple[Pair, Pair]], translations: Translations) -> Iterator[Example]:
    """A word that both sentences translate alike; then the same, with a synonym in both."""
    found = defaultdict(list)
    for pairs in adjacent:
        first, second = map(translations.find, pairs)
        shared = (used for used in second if used in first and translations.synonyms(used))
        if used := next(shared, None):
            found[used].append(pairs)
    for used, documents in found.items():
        for pairs, synonym in zip(
            documents[:MOST_DEV_USES], itertools.cycle(translations.synonyms(used))
        ):
            swapped = tuple(swap(pair, used, synonym) for pair in pairs)
            yield Example(pairs, label="repetition", wrong=(swapped[-1].target,))
            yield Example(swapped, "swapped", "repetition", wrong=(pairs[-1].target,))


def senses(adjacent: list[tuple[Pair, Pair]], translations: Translations) -> Iterator[Example]:
    """A noun that the sentence before lacks, in a sentence without a cue to its sense."""
    found = defaultdict(list)
    for before, current in adjacent:
        for used in translations.find(current):
            if translations.other_senses(used) and used.source not in words(before.source):
                found[used].append((before, current))
    for used, documents in found.items():
        cues = translations.cues(used)
        uncued = [pairs for pairs in documents if cues.isdisjoint(words(pairs[1].source))]
        found[used] = sorted(uncued, key=lambda pairs: -len(cues & words(pairs[0].source)))
    for used, documents in found.items():
        for other in translations.other_senses(used):
            for pairs in documents[: min(MOST_DEV_USES, len(found.get(other, ())))]:
                yield Example(pairs, label="sense", wrong=(swap(pairs[1], used, other).target,))


def swap(pair: Pair, used: Translation, other: Translation) -> Pair:
    return Pair(pair.source, re.sub(rf"\b{used.target}\b", other.target, pair.target))
