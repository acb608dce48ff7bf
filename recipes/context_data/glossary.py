"""A glossary mined from the corpora, and sentences that use it, for `--train_glossary`."""

import itertools
import random
import re
import unicodedata
from collections import Counter, defaultdict

from docmt_tf.glossaries.glossary import Term
from docmt_tf.languages.records.en_names import COMMON_NOUN_NAMES
from recipes.context_data.examples import Example
from recipes.context_data.material import Material
from recipes.context_data.sentences import STOCK_NAME, WORD, Pair, commonest

MIN_COUNT, MIN_DICE = 3, 0.3
COMMONEST_SKIPPED = 150  # English words, which are mostly grammar.
MOST_PER_TERM = 2  # So that copying is learnt, and not the terms.
STEM = 4
MAX_PAIRS = 150_000


def mine_terms(pairs: list[Pair]) -> list[Term]:
    """English words and pairs of words with the target word that they keep company with.

    Of a word's forms the glossary gets the commonest, so that the others teach inflection.
    """
    sides = [(phrases(pair.source), set(WORD.findall(pair.target)[1:])) for pair in pairs]
    source_counts, target_counts = (
        Counter(itertools.chain(*side)) for side in zip(*sides, strict=True)
    )
    skipped = commonest(source_counts, COMMONEST_SKIPPED)
    joint = defaultdict(Counter)
    for sources, targets in sides:
        for source in sources:
            if source_counts[source] >= MIN_COUNT and skipped.isdisjoint(source.split()):
                joint[source].update(targets)
    scored = {}
    for source, counts in sorted(joint.items()):
        dice = {t: 2 * n / (source_counts[source] + target_counts[t]) for t, n in counts.items()}
        best = max(sorted(dice), key=dice.__getitem__, default="")
        is_plural = source.endswith("s") and source[:-1] in joint
        if (
            len(best) >= STEM
            and dice[best] >= MIN_DICE
            and counts[best] >= MIN_COUNT
            and not is_plural
        ):
            scored[Term(source, base_form(best, counts))] = dice[best]
    # A pair of words counts only where its target is a compound, which neither word explains.
    singles = defaultdict(float)
    for term, dice in scored.items():
        singles[term.target] = max(singles[term.target], dice * (" " not in term.source))
    return [
        term
        for term, dice in scored.items()
        if term.target.isalpha()
        if " " not in term.source or (dice > 1.2 * singles[term.target] and is_compound(term))
    ]


def is_compound(term: Term) -> bool:
    return term.target[0].isupper() and len(term.target) >= 0.8 * len(term.source)


def phrases(sentence: str) -> set[str]:
    words = re.findall(r"[\w']+|[^\w\s]", sentence)
    found = [*words, *map(" ".join, itertools.pairwise(words))]
    return {phrase for phrase in found if re.fullmatch("[a-z]{3,}(?: [a-z]{3,})?", phrase)}


def base_form(word: str, company: Counter) -> str:
    """An adjective without its ending, where the corpus has that too."""
    shorter = (word.removesuffix(ending) for ending in ("es", "en", "er", "em", "e", "s"))
    return next((x for x in shorter if x != word and company[x] >= 2 and len(x) >= STEM), word)


def sets(material: Material, count: int, rng: random.Random) -> tuple[list[Example], list[Term]]:
    pairs = material.pairs[:MAX_PAIRS]
    mined = {term.source: term for term in mine_terms(pairs)}
    uses, chosen = Counter(), []
    for pair in sorted(pairs, key=lambda pair: -rng.random() * min(pair.length, 16)):
        for phrase in sorted(phrases(pair.source)):
            term = mined.get(phrase) or mined.get(phrase.removesuffix("s"))
            if not term or plain(term.target)[:-1] not in plain(pair.target):
                continue
            kind = term, term.source == phrase and term.target in WORD.findall(pair.target)
            uses[kind] += 1
            if uses[kind] <= MOST_PER_TERM:  # As it stands, and as often inflected.
                chosen.append(Example((pair,), label="as listed" if kind[1] else "inflected"))
                break
    names = sorted(COMMON_NOUN_NAMES)
    named = [
        renamed(pair, rng.choice(names))
        for pair in rng.sample(material.named_pairs, min(len(material.named_pairs), count // 8))
    ]
    listed = [Term(noun.source, noun.target) for noun in material.nouns if not noun.is_plural]
    terms = [*listed, *mined.values(), *map(Term, names)]
    return rng.sample(chosen, min(len(chosen), count)) + named, list(dict.fromkeys(terms))


def renamed(pair: Pair, name: str) -> Example:
    """Tom becomes Hope or Baker, which the model would translate."""
    return Example((Pair(*(STOCK_NAME.sub(name, side, 1) for side in pair)),), "renamed")


def plain(text: str) -> str:
    return unicodedata.normalize("NFD", text.lower()).encode("ascii", "ignore").decode()
