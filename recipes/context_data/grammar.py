"""Real sentences with what T5 often gets wrong: orders, verbs' particles, and first letters."""

import itertools
import random
import re
from collections import defaultdict

from recipes.context_data import address
from recipes.context_data.examples import Example, balanced
from recipes.context_data.languages import Language
from recipes.context_data.sentences import WORD, Pair
from recipes.context_data.tables import read_table

MOST_PER_WORD = 12
ASIDE = re.compile(r"^(?!Please)\w+,|[.?!] ")


def orders(
    found: address.Labelled, language: Language, count: int, rng: random.Random
) -> dict[str, list[Example]]:
    """Imperatives in each form, over many verbs; first those that Tatoeba has in both."""
    by_source: dict[str, dict[str, Pair]] = defaultdict(dict)
    for form in ("formal", "informal"):
        for pair in getattr(found, form):
            is_plain = re.match(language.imperatives[form], pair.target) and pair.length <= 16
            if is_plain and address.is_order(pair, found.verbs) and not ASIDE.search(pair.source):
                by_source[pair.source][form] = pair
    groups = sorted(address.longer_first(list(by_source.values()), rng), key=len, reverse=True)
    made = {}
    for form in ("formal", "informal"):
        by_verb = defaultdict(list)
        for pair in (forms[form] for forms in groups if form in forms):
            by_verb[address.opening_word(pair)].append(Example((pair,)))
        ranked = [(rank, x) for own in by_verb.values() for rank, x in enumerate(own)]
        made[f"{form}_orders"] = [x for _, x in sorted(ranked, key=lambda x: x[0])[:count]]
    return made


def particles(
    pairs: list[Pair], language: Language, count: int, rng: random.Random
) -> list[Example]:
    """A separable verb's particle ends the clause. It is most easily lost before an infinitive."""
    if not language.particles:
        return []
    ends_clause = re.compile(rf" ({language.particles})(?:(,) |[.?!]$)")
    found = defaultdict(list)
    for pair in pairs:
        match = ends_clause.search(pair.target)
        if match and pair.length <= 20:
            found[match[2], bool(match[2]) and " to " in pair.source].append(
                Example((pair,), label=match[1])
            )
    chosen = []
    for examples in found.values():
        # Not evenly, or the rarest particles would weigh as much as "an" and "auf".
        chosen += address.sample(balanced(examples, 4 * count, rng), count // 3, rng)
    table = read_table("particles", language)
    parts = ([row[1:] for row in table if kind in row.kinds] for kind in ("frame", "who", "do"))
    for rows in itertools.product(*parts):
        sides = (x.replace("WHO", who).replace("DO", do) for x, who, do in zip(*rows, strict=True))
        chosen.append(Example((Pair(*sides),), "derived"))
    return chosen


def initials(pairs: list[Pair], count: int, rng: random.Random) -> list[Example]:
    """T5 knows few words with an accented capital, and so starts them with a small letter."""
    by_word = defaultdict(list)
    for pair in pairs:
        word = WORD.findall(pair.target)[0]
        if not word[0].isascii() and pair.length <= 22:
            by_word[word].append(Example((pair,), label=word[0]))
    chosen = [
        example
        for own in by_word.values()
        for example in address.sample(own, max(MOST_PER_WORD, 8 * int(len(own) ** 0.5)), rng)
    ]
    return address.sample(chosen, count, rng)
