"""Documents in which only a neighbouring sentence tells a person's gender."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from recipes.context_data.examples import Example, balanced, draw
from recipes.context_data.languages import Language
from recipes.context_data.lexicon import Lexicon
from recipes.context_data.material import Material
from recipes.context_data.sentences import WORD, Pair, neighbours, rewrite, short_pairs
from recipes.context_data.tables import MAIN_SLOT, Noun, Row, fill, fill_slots, read_words

CUES = {
    "m": re.compile(r"\b(he|his|him|himself|mr|sir|man)\b", re.I),
    "f": re.compile(r"\b(she|her|herself|mrs|ms|miss|madam|lady|woman)\b", re.I),
}
ONESELF = re.compile(r"(?i)\b(I|you)( am|'m| are|'re| was| were) (the|my|your|our)\b")
PLURAL_ROLE = re.compile(r"\w(er|or|ist|ent|ian)s\b|\b(people|[a-z]*men)\b")
MOST_PER_ROLE = 12
OPPOSITE = {"m": "f", "f": "m"}
REAL_CUE_SHARE = 0.45
REAL_SENTENCE_SHARE = 0.35
CUE_AFTER_SHARE = 0.15
DISTANT_CUE_SHARE = 0.3  # In real text, the cue seldom stands right beside the sentence.


def examples(material: Material, count: int, rng: random.Random) -> list[Example]:
    real = balanced(real_examples(material), count // 20, rng)
    return real + twins(material, count - len(real), rng)


def twins(material: Material, count: int, rng: random.Random) -> list[Example]:
    """In twos that differ in nothing but the person's gender."""
    cues, surnames = real_cues(material), read_words("surnames")
    fillers = [pair for pair in short_pairs(material.runs, 18) if not revealed_genders(pair.source)]
    regendered = list(real_role_sentences(material))
    made = []

    def make() -> Example:
        if not made:
            is_real = regendered and rng.random() < REAL_SENTENCE_SHARE
            sentence = rng.choice(regendered) if is_real else None
            surname, filler = rng.choice(surnames), rng.choice(fillers or [None])
            made.extend(make_twins(material, cues, surname, rng, filler, sentence))
        return made.pop()

    return draw(make, count)


def make_twins(
    material: Material,
    cues: dict[str, list[Pair]],
    surname: str,
    rng: random.Random,
    filler: Pair | None = None,  # Sometimes put between the cue and the sentence.
    sentence: dict[str, Pair] | None = None,  # By gender, in place of a frame.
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
    sentence = sentence or {gender: render(frame, gender) for gender in CUES}
    for gender in CUES:
        cue = rng.choice(cues[gender]) if use_real_cue else render(cue_frame, gender)
        if between:
            cue = Pair(*map(" ".join, zip(cue, between, strict=True)))
        current, wrong = sentence[gender], sentence[OPPOSITE[gender]].target
        pairs, focus = ((current, cue), 0) if cue_comes_after else ((cue, current), 1)
        yield Example(pairs, "recombined" if use_real_cue else "framed", gender, (wrong,), focus)


def person(role: Row, gender: str, language: Language) -> Noun:
    return Noun(role.source, fill_slots(role.target, MAIN_SLOT, "", gender, language), gender, "")


def revealed_genders(sentence: str) -> list[str]:
    return [gender for gender, cue in CUES.items() if cue.search(sentence)]


def real_cues(material: Material) -> dict[str, list[Pair]]:
    """Real sentences about one person, who is their subject."""
    cues = defaultdict(list)
    for pair in material.pairs:
        if 8 <= pair.length <= 26 and re.match(r"([^,]*, )?(?i:she|he|her|his) ", pair.source):
            gender, *others = revealed_genders(pair.source)
            cues[gender] += [] if others else [pair]
    return cues


def real_role_sentences(material: Material) -> Iterator[dict[str, Pair]]:
    """Real sentences about "the <role>", and each again with the role made feminine."""
    language = material.language
    if not language.feminine_ending:
        return
    attested = {word for pair in material.pairs for word in WORD.findall(pair.target)}
    attested.update(person(role, "f", language).target for role in material.roles)
    uses = Counter()
    for pair in material.pairs:
        phrases = re.finditer(
            rf"(\w+) ({language.noun}(?:er|or|ist|ent|eur))\b(?! [A-Z]|-)", pair.target
        )
        roles = [x for x in phrases if x[2] + language.feminine_ending in attested]
        if len(roles) != 1 or revealed_genders(pair.source) or ONESELF.search(pair.source):
            continue
        (found,) = roles
        # "Der" and "den" also stand before a plural, which the English side gives away.
        article = rewrite(found[1], language.feminine_articles)
        is_bound = re.search(language.agreement + r"|\b(er|ihn)\b", pair.target, re.I)
        if article.endswith("_") and not is_bound and not PLURAL_ROLE.search(pair.source):
            uses[found[2]] += 1
            phrase = f"{article[:-1]} {found[2]}{language.feminine_ending}"
            feminine = Pair(pair.source, pair.target.replace(found[0], phrase))
            if uses[found[2]] <= MOST_PER_ROLE:
                yield {"m": pair, "f": feminine}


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
