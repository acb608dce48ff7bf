"""Everyday speech, from Tatoeba's lone sentences."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from recipes.context_data import general
from recipes.context_data.address import Labelled
from recipes.context_data.examples import Example, draw
from recipes.context_data.material import Material
from recipes.context_data.sentences import WORD, Pair, rewrite
from recipes.context_data.tables import read_table

ENOUGH_USES = 4  # Of an English word.
INFORMAL_SHARE = 0.5
RUN_TOGETHER = (
    (r"(?<=\w)('m|'re|'s| not|n't) going to (?!the|an?\b|my|your|school|bed|[A-Z])", r"\1 gonna "),
    (r"\bwant to ", "wanna "),
    (r"\b(I|[Yy]ou|[Ww]e) have to ", r"\1 gotta "),
    (r"\bkind of (?!\w+ (?:do|is|are|did)\b)(?<=[esm] kind of )", "kinda "),
)


def sentences(material: Material, found: Labelled, count: int, rng: random.Random) -> list[Example]:
    """One fairly literal translation of each of the most varied sentences."""
    lone = set(material.lone_pairs)
    pairs = [pair for pair in (*found.neutral, *found.informal, *found.formal) if pair in lone]
    rng.shuffle(pairs)
    glossary = general.mine_glossary(pairs)
    literal = {pair.source: pair for pair in pairs if general.is_literal(pair, glossary)}
    chosen = most_varied(literal.values(), count)
    nouns = rng.sample(chosen, len(chosen) // 10)
    as_names = filter(None, (personified(pair, material) for pair in nouns))
    return [*(Example((pair,)) for pair in chosen), *(Example((x,), "derived") for x in as_names)]


def most_varied(pairs: Iterable[Pair], count: int) -> list[Pair]:
    """Passes over the sentences, asking ever less novelty, so "Boston" and "French" soon stop."""
    uses, chosen = Counter(), {}
    pairs = [(pair, WORD.findall(pair.source.lower())) for pair in pairs]
    for least in (0.6, 0.5, 0.4, 0.3, 0.2):
        for pair, words in pairs:
            rare = sum(uses[word] < ENOUGH_USES for word in words)
            new = sum(not uses[two] for two in pairwise(["", *words, ""]))
            if (
                len(chosen) < count
                and pair not in chosen
                and rare + new >= least * (len(words) + 3)
            ):
                chosen[pair] = None
                uses.update([*words, *pairwise(["", *words, ""])])
    return list(chosen)


def personified(pair: Pair, material: Material) -> Pair | None:
    """Stories write "the Fox", which T5 takes for a name."""
    for noun in material.lexicon.find(pair):
        source = re.sub(rf"(?<=\b[Tt]he ){noun.source}\b", noun.source.capitalize(), pair.source)
        if source != pair.source:
            return Pair(source, pair.target)
    return None


def conversations(
    material: Material, found: Labelled, count: int, rng: random.Random
) -> list[Example]:
    """Two or three lines in one form of address, some with the words that only speech has."""
    lone = set(material.lone_pairs)
    formal, informal, neutral = (
        [pair for pair in pairs if pair in lone]
        for pairs in (found.formal, found.informal, found.neutral)
    )
    if not (formal and informal and neutral):
        return []
    speaker = Speaker(material, rng)

    def make() -> Example:
        form, pairs = (
            ("informal", informal) if rng.random() < INFORMAL_SHARE else ("formal", formal)
        )
        lines = [rng.choice(pairs if rng.random() < 0.75 else neutral) for _ in range(3)]
        spoken = (speaker.spoken(line, form) for line in lines[: rng.choice((2, 2, 3))])
        return Example(tuple(spoken), "joined", form)

    return draw(make, count)


class Speaker:
    """Tatoeba's speakers seldom say "well" or "gonna", or call anybody "buddy"."""

    def __init__(self, material: Material, rng: random.Random) -> None:
        self._rng, self._spelling = rng, material.language.spelling
        self._asides = defaultdict(list)
        for row in read_table("asides", material.language):
            for kind in row.kinds:
                self._asides[kind].append(Pair(row.source, row.target))
        self._inner = [
            Counter(word for pair in material.pairs for word in WORD.findall(pair[side])[1:])
            for side in (0, 1)
        ]

    def spoken(self, pair: Pair, form: str) -> Pair:
        """Also with the marks of subtitles, which a model would learn to drop."""
        pair, choice = self._with_asides(pair, form), self._rng.random()
        if choice < 0.15:
            return Pair(*(f"- {side}" for side in pair))
        trails_off = choice < 0.22 and all(side.endswith(".") for side in pair)
        return Pair(*(f"{side}.." for side in pair)) if trails_off else pair

    def _with_asides(self, pair: Pair, form: str) -> Pair:
        if form == "informal" and self._rng.random() < 0.6:
            pair = pair._replace(source=rewrite(pair.source, RUN_TOGETHER))
        choice = self._rng.random()
        if '"' in pair.source or choice > 0.55:
            return pair
        if choice < 0.25:
            return self._closed(pair, self._rng.choice(self._asides[form]))
        opening = self._rng.choice(self._asides["opening"] + self._asides[f"{form}_opening"])
        return self.opened(opening, pair)

    def _closed(self, pair: Pair, name: Pair) -> Pair:
        source, target = (
            f"{side[:-1].rstrip()}, {word}{side[-1]}" for side, word in zip(pair, name, strict=True)
        )
        return Pair(source, rewrite(target, self._spelling))

    def opened(self, opening: Pair, pair: Pair) -> Pair:
        sides = []
        for start, side, inner in zip(opening, pair, self._inner, strict=True):
            word = WORD.findall(side)[0]
            # German's "Sie" keeps its capital where it translates "you".
            is_polite = word in ("Sie", "Ihr", "Ihre") and re.search(r"(?i)\byou", pair.source)
            is_small = inner[word.lower()] > inner[word] or word == "Sie"
            lowered = side[0].lower() + side[1:] if is_small and not is_polite else side
            sides.append(f"{start} {lowered if start.endswith(',') else side}")
        return Pair(*sides)
