"""Real sentences, put together so that "it" or "they" follows an earlier noun's gender."""

import functools
import random
import re
from collections import defaultdict

from recipes.context_data.examples import Example, balanced, draw
from recipes.context_data.material import Material
from recipes.context_data.real_pronouns import (
    EMPTY_IT,
    TAKEN_PRONOUN,
    Mention,
    elided,
    movable_mentions,
    pronominalise,
    real_examples,
)
from recipes.context_data.sentences import WORD, Pair
from recipes.context_data.tables import Noun

MAX_WORDS = 16
ADJACENT_SHARE = 0.1
# This "it" is something that is done or said.
EVENT = re.compile(
    r"\b(do|did|doing|done|say|said|believe|mean|knew|doubt|try|tried|admit|prove|regret|deserve"
    r"|swear|guess|worth|make|made) it\b"
    r"|\b[Ii]t('s| is| was) (true|late|raining|my fault|me|over)\b"
)
CLAUSE = re.compile(r"(It|They|I|We|You)\b")


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    """True neighbours first; recombined sentences fill each gender up to the same total."""
    genders, maker = material.language.genders, Maker(material, rng)
    chosen = balanced(real_examples(material, max_words=28), int(count * ADJACENT_SHARE), rng)
    shares = {maker.matched: 0.5, maker.moved: 0.18, maker.chain: 0.09}
    shares |= {maker.same_sentence: 0.12, maker.empty_it: 0.11}
    for gender in genders:
        missing = count // len(genders) - sum(example.label == gender for example in chosen)
        for make, share in shares.items() if maker.nouns[gender] else ():
            chosen += draw(functools.partial(make, gender), round(missing * share))
    return chosen


def dev_examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    """True neighbours alone."""
    return balanced((x for x in real_examples(material, max_words=35) if x.wrong), count, rng)


class Maker:
    """Each public method draws one kind of example, or None if the draw does not fit together."""

    def __init__(self, material: Material, rng: random.Random) -> None:
        self.language, self.rng = material.language, rng
        pairs = [pair for pair in material.pairs if pair.length <= MAX_WORDS]
        self.introductions: dict[Noun, list[Pair]] = defaultdict(list)
        self.mentions: dict[Noun, list[Mention]] = defaultdict(list)
        for pair in pairs:
            for noun in material.lexicon.find(pair):
                if is_introduced(noun, pair.source):
                    self.introductions[noun].append(pair)
                if mention := pronominalise(pair, noun, self.language):
                    self.mentions[noun].append(mention)
        # By the root of their counts: the commonest must not crowd out the rest, or the plurals.
        self.nouns = defaultdict(list)
        for noun, sentences in self.introductions.items():
            self.nouns[noun.gender] += (
                [noun] * round(len(sentences) ** 0.5) * (1 + 2 * noun.is_plural)
            )
        self.movable = movable_mentions((x for x in pairs if x.length <= 10), self.language)
        self.empty = [pair for pair in pairs if has_empty_it(pair, self.language.unsure_pronouns)]

    def matched(self, gender: str) -> Example | None:
        """Both are about the same noun, so the verb can tell it from the sentence's others."""
        noun, before = self._introduction(gender)
        mention = self._mention(noun, before)
        return mention and Example((before, mention.pair), "matched", gender)

    def moved(self, gender: str) -> Example | None:
        """A sentence that had a pronoun of its own, in this gender."""
        noun, before = self._introduction(gender)
        current = self._moved(noun)
        phrases = re.findall(self.language.noun_phrase, before.target)
        return Example((before, current), "moved", gender) if current and len(phrases) < 2 else None

    def chain(self, gender: str) -> Example | None:
        """The last sentence's window shows the gender only in the pronoun before it."""
        noun, first = self._introduction(gender)
        second, third = self._mention(noun, first), self._moved(noun)
        return second and third and Example((first, second.pair, third), "chain", gender)

    def same_sentence(self, gender: str) -> Example | None:
        """The noun of the sentence before is a distractor."""
        noun, first = self._introduction(gender)
        mention = self._mention(noun, first)
        other = self.rng.choice(self.language.genders.replace(gender, ""))
        if not (mention and self.nouns[other] and all(side.endswith(".") for side in first)):
            return None
        current = self._joined(first, mention.pair)
        return Example((self._introduction(other)[1], current), "same_sentence", gender)

    def empty_it(self, gender: str) -> Example | None:
        """An "it" that refers to nothing ignores the noun before it."""
        pairs = self.empty and (self._introduction(gender)[1], self.rng.choice(self.empty))
        return Example(pairs, "empty_it", gender) if pairs else None

    def _introduction(self, gender: str) -> tuple[Noun, Pair]:
        noun = self.rng.choice(self.nouns[gender])
        return noun, self.rng.choice(self.introductions[noun])

    def _mention(self, noun: Noun, introduction: Pair) -> Mention | None:
        """Not one that says again what the introduction did."""
        mention = self.rng.choice(self.mentions[noun] or [None])
        if not mention:
            return None
        own, known = (set(WORD.findall(x.source.lower())) for x in (mention.pair, introduction))
        return mention if len(own - known) > 1 else None

    def _moved(self, noun: Noun) -> Pair | None:
        mention = self.rng.choice(self.movable[noun.is_plural] or [None])
        return mention and mention.regendered(noun.gender, self.language)

    def _joined(self, first: Pair, second: Pair) -> Pair:
        if not CLAUSE.match(second.source) or (
            second.target.startswith("Sie ") and not second.source.startswith("It")
        ):
            return Pair(*map(" ".join, zip(first, second, strict=True)))
        english, conjunction = self.rng.choice(list(self.language.conjunctions.items()))
        source = re.sub(r"^(?!I\b)\w", lambda letter: letter[0].lower(), second.source)
        word, space, rest = second.target.partition(" ")
        target = elided(f"{first.target[:-1]}{conjunction} ", word.lower(), self.language)
        return Pair(f"{first.source[:-1]}{english} {source}", target + space + rest)


def is_introduced(noun: Noun, sentence: str) -> bool:
    """In "in this respect" or "by the way", the noun is nothing to refer back to."""
    phrase = rf"\b(the|an?|this|these|that|those|my|your|his|her|our|some) (\w+ )?{noun.source}\b"
    idle = rf"\b(in|at|on|by|of) (\w+ ){{1,2}}{noun.source}\b"
    is_there = re.search(phrase, sentence, re.I) and not re.search(idle, sentence, re.I)
    return bool(is_there) and not TAKEN_PRONOUN.search(sentence)


def has_empty_it(pair: Pair, forms: tuple[str, ...]) -> bool:
    is_empty = re.match(r"(It|Is it)\b", pair.source) and EMPTY_IT.search(pair.source)
    has_form = re.search(rf"(?i)\b({'|'.join(forms)}|c'est)\b", pair.target)
    return bool((is_empty or EVENT.search(pair.source)) and has_form)
