"""Puts real sentences between a cue and the sentence that needs it, and around both."""

import random
import re
from collections import defaultdict
from collections.abc import Callable

from recipes.context_data import address
from recipes.context_data.examples import Example
from recipes.context_data.languages import Language
from recipes.context_data.material import Material, is_held_out
from recipes.context_data.real_pronouns import ENGLISH_PRONOUN
from recipes.context_data.sentences import WORD, Pair
from recipes.context_data.tables import read_table

FAR_SHARE, FAR_GENDER_SHARE = 0.4, 0.35
NOUN_SHARE = 0.3  # Of the fillers.
ADDRESSING_SHARE = 0.3  # Of the fillers, where the example has a form of address or leaves it open.
CHAINED_SHARE, PADDED_SHARE = 0.35, 0.06
LONGEST_CHAIN = 7  # Examples, which makes about 20 sentences.
MAX_WORDS, MAX_WORDS_WITH_NOUN = 7, 10
MOST_PER_NOUN = 60
NO_NOUN_OPENS = re.compile(
    r"(I|We|You|Don't|Do|Did|Are|Am|Can|Could|Will|Would|Have|Were|Should|Wh\w+|How|Please"
    r"|Just|No|Not|Yes|Yeah|Oh|Okay|OK|Well|So|But|And|Thanks?|Sorry|Sure|Really|Maybe|Now|Come"
    r"|Wait|Look|Listen|Be|Tell|Nobody|Everyone|Never|That's)\b"
)
DETERMINER = re.compile(r"(?i)\b(the|an?|my|your|our|this|these|those|one|ones|some|any)\b")
ORDER = re.compile(r"Don't|Do not|Please|Just|Now|Come|Wait|Look|Listen|Be\b|Tell|Never|Have (?!I)")
# After "How was your day?", an "it" may well be the day.
TOPIC = re.compile(r"^(The|This|My|Your|Our)\b|\b(is|was)\b|'s\b")
NAME = re.compile(r" (?!I\b)[A-Z]")
NEUTRAL, MIXED = "neutral", "mixed"


class Spreader:
    """`is_spare` says which sentences may be fillers."""

    def __init__(
        self, material: Material, found: address.Labelled, is_spare: Callable[[Pair], bool]
    ) -> None:
        self._language, self._verbs = material.language, found.verbs
        nouns = {row.source: row for row in read_table("bystanders", self._language)}
        # By form of address, and then by their noun: its kind and gender, or "" for none.
        self._fillers: dict[tuple[str, str, str], list[Pair]] = defaultdict(list)
        for form in (NEUTRAL, "formal", "informal"):
            by_noun = defaultdict(list)
            for pair in filter(is_spare, getattr(found, form)):
                is_order = form == NEUTRAL and ORDER.match(pair.source)
                if pair.length > MAX_WORDS_WITH_NOUN or is_order or not is_inert(pair):
                    continue
                own = [nouns[word] for word in WORD.findall(pair.source) if word in nouns]
                if not own and has_no_noun(pair, self._language):
                    self._fillers[form, "", ""].append(pair)
                elif len(own) == 1 and has_only(own[0].target[:-2], pair, self._language):
                    is_topic = own[0].kinds == ("time",) and TOPIC.search(pair.source)
                    by_noun[own[0]] += [] if is_topic else [pair]
            for row, pairs in by_noun.items():
                step = len(pairs) // MOST_PER_NOUN + 1
                self._fillers[form, row.kinds[0], row.target[-1]] += pairs[::step]

    def spread(
        self, examples: list[Example], rng: random.Random, are_people: bool = False
    ) -> list[Example]:
        """Drops those that change their form of address. Each person keeps a document."""
        by_form, spread = defaultdict(list), []
        share = FAR_GENDER_SHARE if are_people else FAR_SHARE
        for example, form in zip(examples, self._forms(examples), strict=True):
            if form == MIXED:
                continue
            if rng.random() < share:
                example, form = self._far(example, form, rng, are_people)
            choice = rng.random()
            if choice < PADDED_SHARE * (1 + are_people):
                spread.append(self._padded(example, form, rng))
            elif choice > 1 - CHAINED_SHARE and not are_people:
                by_form[form].append(example)
            else:
                spread.append(example)
        neutral = by_form.pop(NEUTRAL, [])
        for half, form in enumerate(("formal", "informal")):
            spread += chains(by_form[form] + neutral[half::2], rng)
        return spread

    def all_far(
        self, examples: list[Example], rng: random.Random, are_people: bool = False
    ) -> list[Example]:
        return [
            far
            for example, form in zip(examples, self._forms(examples), strict=True)
            if form != MIXED and (far := self._far(example, form, rng, are_people)[0]) != example
        ]

    def _forms(self, examples: list[Example]) -> list[str]:
        pairs = list(dict.fromkeys(pair for example in examples for pair in example.pairs))
        found = address.label(pairs, self._language, self._verbs)
        form_of = {
            x: form for form in (NEUTRAL, "formal", "informal") for x in getattr(found, form)
        }
        # What the rules cannot place is mostly a formal order or a plural.
        forms = ({form_of.get(pair, "formal") for pair in x.pairs} - {NEUTRAL} for x in examples)
        return [MIXED if len(own) > 1 else next(iter(own), NEUTRAL) for own in forms]

    def _far(
        self, example: Example, form: str, rng: random.Random, are_people: bool
    ) -> tuple[Example, str]:
        """A cue that comes afterwards stays, as the model sees only one sentence ahead."""
        if example.focus == 0:
            return example, form
        *before, current = example.pairs
        own_form = open_form(form, rng)
        kinds = ("time",) if are_people else ("time", "person")
        genders = [gender for gender in self._language.genders if gender != example.label]
        fillers: list[Pair] = []
        for _ in range(rng.randint(1, 2)):
            has_noun = rng.random() < NOUN_SHARE
            noun = (rng.choice(kinds), rng.choice(genders)) if has_noun else ("", "")
            fillers += self._filler(own_form, noun, [*example.pairs, *fillers], rng)
        if not fillers:
            return example, form
        pairs = (*before, *fillers, current)
        return example._replace(pairs=pairs, origin="far", focus=-1), own_form

    def _padded(self, example: Example, form: str, rng: random.Random) -> Example:
        form, pairs = open_form(form, rng), list(example.pairs)
        focus = example.focus % len(pairs)
        for _ in range(rng.randint(1, 4)):
            filler = self._filler(form, ("", ""), pairs, rng)
            pairs, focus = filler + pairs, focus + len(filler)
        for _ in range(rng.randint(0, 2)):
            pairs += self._filler(form, ("", ""), pairs, rng)
        return example._replace(pairs=tuple(pairs), focus=focus)

    def _filler(
        self, form: str, noun: tuple[str, str], others: list[Pair], rng: random.Random
    ) -> list[Pair]:
        """At most one. It shares no long word with the `others`, which might be their term."""
        form = form if rng.random() < ADDRESSING_SHARE else NEUTRAL
        pairs = self._fillers[form, *noun] or self._fillers[NEUTRAL, "", ""]
        taken = {w for pair in others for w in WORD.findall(pair.source.lower()) if len(w) > 3}
        drawn = rng.sample(pairs, min(len(pairs), 5))
        return [x for x in drawn if taken.isdisjoint(WORD.findall(x.source.lower()))][:1]


def is_dev_filler(pair: Pair) -> bool:
    return is_held_out(pair.source)


def open_form(form: str, rng: random.Random) -> str:
    return rng.choice(("formal", "informal")) if form == NEUTRAL else form


def chains(examples: list[Example], rng: random.Random) -> list[Example]:
    """Long documents that lose no share of cues: each pronoun's own noun is the nearest."""
    rest, chained = rng.sample(examples, len(examples)), []
    while rest:
        size = rng.randint(2, LONGEST_CHAIN)
        pairs = tuple(pair for example in rest[-size:] for pair in example.pairs)
        chained.append(Example(pairs, "chained"))
        del rest[-size:]
    return chained


def is_inert(pair: Pair) -> bool:
    """It neither refers to anything nor names anybody."""
    has_pronoun = ENGLISH_PRONOUN.search(pair.source) or re.search("(?i)self|selves", pair.source)
    return not (has_pronoun or NAME.search(pair.source) or '"' in pair.source)


def has_no_noun(pair: Pair, language: Language) -> bool:
    return (
        pair.length <= MAX_WORDS
        and bool(NO_NOUN_OPENS.match(pair.source))
        and not DETERMINER.search(pair.source)
        and not re.search(language.noun_phrase, pair.target)
    )


def has_only(noun: str, pair: Pair, language: Language) -> bool:
    return (
        noun in WORD.findall(pair.target)
        and len(re.findall(language.noun_phrase, pair.target)) == 1
        and len(DETERMINER.findall(pair.source)) <= 1
        and bool(NO_NOUN_OPENS.match(pair.source) or DETERMINER.match(pair.source))
    )
