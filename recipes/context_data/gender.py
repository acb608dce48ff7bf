"""Documents in which only a neighbouring sentence tells a person's gender."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

from recipes.context_data.examples import Example, balanced, draw
from recipes.context_data.languages import Language
from recipes.context_data.lexicon import Lexicon
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair, neighbours, short_pairs
from recipes.context_data.tables import MAIN_SLOT, Noun, Row, fill, fill_slots, read_words

CUES = {
    "m": re.compile(r"\b(he|his|him|himself|mr|sir|man)\b", re.I),
    "f": re.compile(r"\b(she|her|herself|mrs|ms|miss|madam|lady|woman)\b", re.I),
}
OPPOSITE = {"m": "f", "f": "m"}
REAL_CUE_SHARE = 0.2
CUE_AFTER_SHARE = 0.15
DISTANT_CUE_SHARE = 0.3  # In real text, the cue seldom stands right beside the sentence.


def examples(
    material: Material, count: int, rng: random.Random, for_scoring: bool = False
) -> list[Example]:
    """Derived examples come in twins that differ in nothing but the person's gender."""
    real = [] if for_scoring else balanced(real_examples(material), count // 20, rng)
    cues, surnames = real_cues(material), read_words("surnames")
    secular = short_pairs((run for run in material.runs if run.corpus != "sutta"), 14)
    fillers = [pair for pair in secular if not revealed_genders(pair.source)]
    twins = []

    def make() -> Example:
        if not twins:
            twins.extend(make_twins(material, cues, rng.choice(surnames), rng, rng.choice(fillers)))
        return twins.pop()

    return real + draw(make, count - len(real))


def make_twins(
    material: Material,
    cues: dict[str, list[Pair]],
    surname: str,
    rng: random.Random,
    filler: Pair | None = None,  # Sometimes put between the cue and the sentence.
) -> Iterator[Example]:
    language, year = material.language, str(rng.randint(1950, 2020))
    roles = rng.sample(material.roles, 2)

    def render(frame: Row, gender: str) -> Pair:
        pair = fill(frame, language, *(person(role, gender, language) for role in roles))
        return Pair(*(side.replace("NAME", surname).replace("YEAR", year) for side in pair))

    cue_frame, frame = (rng.choice(material.frames[name]) for name in ("cues", "role_sentences"))
    use_real_cue = rng.random() < REAL_CUE_SHARE and all(cues[gender] for gender in CUES)
    cue_comes_after = rng.random() < CUE_AFTER_SHARE
    between = filler if filler and rng.random() < DISTANT_CUE_SHARE else None
    for gender in CUES:
        cue = rng.choice(cues[gender]) if use_real_cue else render(cue_frame, gender)
        if between:
            cue = Pair(*map(" ".join, zip(cue, between, strict=True)))
        current, wrong = render(frame, gender), render(frame, OPPOSITE[gender]).target
        pairs, focus = ((current, cue), 0) if cue_comes_after else ((cue, current), 1)
        yield Example(pairs, "recombined" if use_real_cue else "framed", gender, (wrong,), focus)


def person(role: Row, gender: str, language: Language) -> Noun:
    return Noun(role.source, fill_slots(role.target, MAIN_SLOT, "", gender, language), gender, "")


def revealed_genders(sentence: str) -> list[str]:
    return [gender for gender, cue in CUES.items() if cue.search(sentence)]


def real_cues(material: Material) -> dict[str, list[Pair]]:
    """Real sentences about one person, who is their subject."""
    cues = defaultdict(list)
    runs = (run for run in material.runs if run.corpus != "sutta")
    for pair in short_pairs(runs, max_words=20):
        if re.match(r"(She|He|Her|His) ", pair.source):
            gender, *others = revealed_genders(pair.source)
            cues[gender] += [] if others else [pair]
    return cues


def real_examples(material: Material) -> Iterator[Example]:
    """Adjacent pairs in which "the <role>" takes the gender that the first sentence reveals."""
    roles = Lexicon(person(role, g, material.language) for role in material.roles for g in CUES)
    for previous, current in neighbours(material.runs, max_words=30):
        for role in roles.find(current):
            is_definite = f"the {role.source} " in current.source.lower()
            needs_context = is_definite and not revealed_genders(current.source)
            if needs_context and revealed_genders(previous.source) == [role.gender]:
                yield Example((previous, current), "real", role.gender)
                break
