"""Documents in which the translation of "it" or "they" follows an earlier noun's gender."""

import functools
import random
import re
from collections import defaultdict

from recipes.context_data.examples import Example, balanced, draw
from recipes.context_data.material import Material
from recipes.context_data.real_pronouns import ENGLISH_PRONOUN, movable_mentions, real_examples
from recipes.context_data.sentences import Pair, short_pairs
from recipes.context_data.tables import Noun, Row, fill, read_table

MINED_SHARE = 0.25  # Mined nouns are many but abstract, and suit only the blandest frames.
LANDMARKS = ("fixture", "place")


def examples(
    material: Material, count: int, rng: random.Random, for_scoring: bool = False
) -> list[Example]:
    """Real pairs first; derived ones fill each gender up to the same total."""
    genders = material.language.genders
    real = real_examples(material, max_words=35 if for_scoring else 28)
    real = (example for example in real if example.wrong or not for_scoring)
    chosen = balanced(real, int(count * (0.7 if for_scoring else 0.25)), rng)
    maker = Maker(material, rng)
    shares = {maker.framed: 0.56, maker.recombined: 0.26, maker.chain: 0.07}
    shares |= {maker.same_sentence: 0.05, maker.empty_it: 0.0 if for_scoring else 0.06}
    for gender in genders:
        missing = count // len(genders) - sum(example.label == gender for example in chosen)
        for make, share in shares.items():
            wanted = round(missing * share / sum(shares.values()))
            chosen += draw(functools.partial(make, gender), wanted)
    return chosen


class Maker:
    """Each public method draws one kind of example, or None if the draw does not fit together."""

    def __init__(self, material: Material, rng: random.Random) -> None:
        self.material, self.language, self.rng = material, material.language, rng
        self.empty_frames = read_table("empty_it", self.language)
        self.landmarks = [noun for noun in material.nouns if noun.kind in LANDMARKS]
        self.nouns = defaultdict(list)
        for noun in material.nouns:
            self.nouns[noun.gender, noun.kind.startswith("mined")].append(noun)
        secular = short_pairs((run for run in material.runs if run.corpus != "sutta"), 22)
        self.real_mentions = movable_mentions(secular, material)
        self.real_introductions = real_introductions(secular, material)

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

    def recombined(self, gender: str) -> Example | None:
        """An introduction and a mention that never met; one of them or both are real."""
        noun = self._noun(gender)
        before = self._introduce(noun)
        if self.real_introductions[gender] and self.rng.random() < 0.6:
            # The noun comes first, so that the commonest do not crowd out the rest.
            noun, sentences = self.rng.choice(self.real_introductions[gender])
            before = self.rng.choice(sentences)
            if self.rng.random() < 0.5:
                return self._continue([before], "mentions", noun, "recombined")
        mentions = self.real_mentions[noun.is_plural]
        if not before or not mentions:
            return None
        mention = self.rng.choice(mentions)
        current = mention.regendered(gender, self.language)
        wrong = mention.wrong(gender, self.language)
        return Example((before, current), "recombined", gender, wrong)

    def _noun(self, gender: str) -> Noun:
        mined = self.nouns[gender, self.rng.random() < MINED_SHARE]
        return self.rng.choice(mined or self.nouns[gender, False])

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


def real_introductions(
    pairs: list[Pair], material: Material
) -> dict[str, list[tuple[Noun, list[Pair]]]]:
    """By gender, each noun with the sentences in which it is the likeliest antecedent."""
    sentences, usable = defaultdict(list), set(material.nouns)
    for pair in pairs:
        phrases = len(re.findall(material.language.noun_phrase, pair.target))
        if phrases <= 3 and not ENGLISH_PRONOUN.search(pair.source):
            for noun in material.lexicon.find(pair):
                is_subject = re.match(rf"(The|This|These|Our) (\w+ )?{noun.source} ", pair.source)
                is_alone = phrases == 1 and is_introduced(noun, pair.source)
                if noun in usable and (is_subject or is_alone):
                    sentences[noun].append(pair)
    by_gender = defaultdict(list)
    for noun, its_sentences in sentences.items():
        by_gender[noun.gender].append((noun, its_sentences))
    return by_gender


def is_introduced(noun: Noun, sentence: str) -> bool:
    """In "That is a pity" or "in this respect", the noun is nothing to refer back to."""
    phrase = rf"\b(the|an?|this|these|that|my|your|our) (\w+ )?{noun.source}\b"
    idle = rf"\b(is|was|'s|are|in|at|on|by|for) (\w+ ){{1,3}}{noun.source}\b"
    return bool(re.search(phrase, sentence, re.I)) and not re.search(idle, sentence, re.I)
