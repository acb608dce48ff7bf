"""Sentences by their form of address, for the controls `formal` and `informal`."""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from docmt_tf.languages.record import language_of
from docmt_tf.text import address
from recipes.context_data import general
from recipes.context_data.examples import Example
from recipes.context_data.languages import Language
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, normalise

YOU = re.compile(r"(?i)\byou(?:rs?|rself|rselves)?\b")
THIRD_PERSON = re.compile(r"(?i)\b(?:she|her|they|them|their)\b")
OPENING_WORD = re.compile(r"(?:(?:Please|Just|Now|Don't|Do not|Never|Always),? )*(\w+)\b(?!')")
HELD_OUT_EVERY = 5  # Of CoCoA-MT's training set, to compare recipes on.
LEAST_ORDERS = 2

Item = TypeVar("Item")


class Labelled(NamedTuple):
    formal: list[Pair]
    informal: list[Pair]
    several: list[Pair]  # Informal, to several people: ihr, or vous.
    neutral: list[Pair]
    verbs: set[str]  # The English words that open an order.


def label(pairs: list[Pair], language: Language, verbs: set[str] | None = None) -> Labelled:
    """By the product's rules, and for an order without a pronoun by its English verb."""
    if not pairs:
        return Labelled([], [], [], [], verbs or set())
    sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
    forms = address.forms_of(sources, targets, ("en", language.code))
    to_several = address.match(sources, language_of("en").addressing.several)
    rows = list(zip(pairs, *(x.numpy() for x in (*forms, to_several)), strict=True))
    verbs = verbs or order_verbs([row[:2] for row in rows])
    found = Labelled([], [], [], [], verbs)
    for pair, is_formal, is_informal, is_several in rows:
        orders = is_order(pair, verbs)
        if is_several:
            found.several.extend([pair] if re.search(language.several, pair.target) else [])
        elif is_formal != is_informal:
            # English does not say that this "you" is a plural, so nothing could be learnt.
            if is_formal or not re.search(language.several, pair.target):
                (found.formal if is_formal else found.informal).append(pair)
        elif orders and re.match(language.informal_order, pair.target) and not is_formal:
            found.informal.append(pair)
        elif not (orders or is_formal or YOU.search(pair.source)):
            found.neutral.append(pair)
    return found


def addressing(pairs: list[Pair], language: Language) -> set[Pair]:
    """Those whose translation has a form of address."""
    if not pairs:
        return set()
    sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
    formal, informal = address.forms_of(sources, targets, ("en", language.code))
    rows = zip(pairs, (formal | informal).numpy(), strict=True)
    return {pair for pair, has_form in rows if has_form or YOU.search(pair.source)}


def is_order(pair: Pair, verbs: set[str]) -> bool:
    return opening_word(pair) in verbs and not pair.source.endswith("?")


def opening_word(pair: Pair) -> str:
    found = OPENING_WORD.match(pair.source)
    return found[1].lower() if found else ""


def order_verbs(pairs: list[tuple[Pair, bool]]) -> set[str]:
    """The words that often open a sentence which is formal without an English "you"."""
    plain = [(opening_word(pair), formal) for pair, formal in pairs if not YOU.search(pair.source)]
    totals = Counter(word for word, _ in plain)
    formal = Counter(word for word, is_formal in plain if is_formal)
    verbs = {word for word, n in formal.items() if n >= LEAST_ORDERS and n > 0.08 * totals[word]}
    return verbs - {"", "let", "thanks"}


def read_cocoa(folder: Path, language: Language) -> list[dict[str, str]]:
    path = folder / f"train-en-{language.code}.jsonl"
    return (
        list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
        if path.exists()
        else []
    )


def cocoa_pairs(items: list[dict[str, str]], form: str, language: Language) -> Iterator[Pair]:
    for number, item in enumerate(items):
        if number % HELD_OUT_EVERY and item["formal"] != item["informal"]:
            target = normalise(re.sub(r"\[/?F\]", "", item[form]), language.spelling)
            yield Pair(normalise(item["source"], ()), target)


def sets(
    material: Material, found: Labelled, cocoa: list[dict[str, str]], count: int, rng: random.Random
) -> dict[str, list[Example]]:
    """About `count` documents for each control, and passages that neither must change."""
    language = material.language
    by_source: dict[str, dict[str, Pair]] = defaultdict(dict)
    for form in ("formal", "informal"):
        for pair in getattr(found, form):
            by_source[pair.source][form] = pair
    # Twins differ in nothing but the form, and so teach it best.
    twins = longer_first([forms for forms in by_source.values() if len(forms) == 2], rng)[
        : count // 2
    ]
    third_person = [pair for pair in found.neutral if THIRD_PERSON.search(pair.source)]
    made = {}
    for form in ("formal", "informal"):
        singles = longer_first([x for x in by_source.values() if list(x) == [form]], rng)
        pairs = [forms[form] for forms in [*twins, *singles][: count * 8 // 10]]
        pairs += sample(third_person, count // 16, rng)
        pairs += sample(found.several, count // 16, rng) if form == "informal" else []
        pairs += [*cocoa_pairs(cocoa, form, language)] * 2
        made[form] = [in_company(pair, pairs, found.neutral, rng) for pair in pairs]
    passages = general.examples(material, count, rng) + general.stories(material, count, rng)
    neutral = set(found.neutral)
    made["neutral"] = [example for example in passages if neutral.issuperset(example.pairs)]
    return made


def longer_first(groups: list[dict[str, Pair]], rng: random.Random) -> list[dict[str, Pair]]:
    """A random order that leans to long sentences, of which Tatoeba has few."""
    return sorted(
        groups, key=lambda forms: -rng.random() * min(next(iter(forms.values())).length, 14)
    )


def sample(items: list[Item], count: int, rng: random.Random) -> list[Item]:
    return rng.sample(items, min(count, len(items)))


def in_company(
    pair: Pair, same_form: list[Pair], neutral: list[Pair], rng: random.Random
) -> Example:
    """Mostly alone, or after a sentence that gives no form away."""
    draw = rng.random()
    if draw < 0.75 or not neutral:
        return Example((pair,))
    return Example((rng.choice(neutral if draw < 0.92 else same_form), pair), "joined")
