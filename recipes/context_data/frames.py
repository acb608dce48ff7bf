"""Documents from model-written frames, in which a pronoun or a term follows an earlier noun."""

import functools
import random

from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair
from recipes.context_data.tables import Noun, Row, fill, read_table

LANDMARKS = ("fixture", "place")


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    genders, maker = material.language.genders, Maker(material, rng)
    shares = {maker.framed: 0.76, maker.chain: 0.1, maker.same_sentence: 0.07, maker.empty_it: 0.07}
    return [
        example
        for gender in genders
        for make, share in shares.items()
        for example in draw(functools.partial(make, gender), round(count * share / len(genders)))
    ]


def dev_pronouns(material: Material, count: int, rng: random.Random) -> list[Example]:
    return [x._replace(label="framed") for x in examples(material, count, rng) if x.wrong]


def dev_terms(material: Material, count: int, rng: random.Random) -> list[Example]:
    """A listed noun recurs, against its other listed translations."""
    listed = material.listed_nouns

    def make() -> Example | None:
        noun = rng.choice(listed)
        others = [other for other in listed if other.source == noun.source and other != noun]
        first, second = (material.frame(x, noun, rng) for x in ("introductions", "repeats"))
        if not (others and first and second) or "[" in first.source:
            return None
        pairs = tuple(fill(frame, material.language, noun) for frame in (first, second))
        wrong = tuple(fill(second, material.language, other).target for other in others)
        return Example(pairs, "framed", "framed", wrong)

    return draw(make, count)


class Maker:
    """Each public method draws one kind of example, or None if the draw does not fit together."""

    def __init__(self, material: Material, rng: random.Random) -> None:
        self.material, self.language, self.rng = material, material.language, rng
        self.empty_frames = read_table("empty_it", self.language)
        self.landmarks = [noun for noun in material.nouns if noun.kind in LANDMARKS]
        listed = material.listed_nouns
        self.nouns = {g: [n for n in listed if n.gender == g] for g in self.language.genders}

    def framed(self, gender: str) -> Example | None:
        noun = self._noun(gender)
        return self._continue([self._introduce(noun)], "mentions", noun, "framed")

    def chain(self, gender: str) -> Example | None:
        """The last sentence's window shows the gender only in the pronoun before it."""
        noun = self._noun(gender)
        start = self._continue([self._introduce(noun)], "mentions", noun, "chain")
        return self._continue(list(start.pairs), "mentions", noun, "chain") if start else None

    def same_sentence(self, gender: str) -> Example | None:
        distractor = self._noun(self.rng.choice(self.language.genders.replace(gender, "")))
        before = [self._introduce(distractor)]
        return self._continue(before, "same_sentence", self._noun(gender), "same_sentence")

    def empty_it(self, gender: str) -> Example | None:
        """An "it" that refers to nothing ignores the noun before it."""
        noun = self._noun(gender)
        before = self._introduce(noun)
        current = fill(self.rng.choice(self.empty_frames), self.language, noun)
        return Example((before, current), "empty_it", gender) if before else None

    def _noun(self, gender: str) -> Noun:
        return self.rng.choice(self.nouns[gender])

    def _introduce(self, noun: Noun) -> Pair | None:
        frame = self.material.frame("introductions", noun, self.rng)
        other = self.rng.choice([n for n in self.landmarks if n.gender != noun.gender])
        if not frame or other.source == noun.source:
            return None
        return fill(frame, self.language, noun, other)

    def _continue(
        self, before: list[Pair | None], table: str, noun: Noun, origin: str
    ) -> Example | None:
        frame = self.material.frame(table, noun, self.rng)
        if not frame or not all(before):
            return None
        current, wrong = fill(frame, self.language, noun), self._wrong(frame, noun)
        # A French l' hides the gender, and would teach nothing.
        if current.target in wrong or current in before:
            return None
        return Example((*filter(None, before), current), origin, noun.gender, wrong)

    def _wrong(self, frame: Row, noun: Noun) -> tuple[str, ...]:
        """Changes the pronoun's gender; a noun in the same sentence, in `[...]`, keeps its own."""
        others = (noun._replace(gender=g) for g in self.language.genders if g != noun.gender)
        return tuple(fill(frame, self.language, other, noun).target for other in others)
