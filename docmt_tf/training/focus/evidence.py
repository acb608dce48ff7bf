"""Which translations of a word depend on context, and so which sentences are trained on."""

import collections
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

_UNSURE = math.log(0.8)  # Context has little to add to a word that is likelier than this alone.
_LARGEST_GAIN = 2.0  # A few huge gains must not speak for all uses of a word.
_FEWEST_USES = 5
_LEAST_LIFT = 2.0  # A source word must be so much commoner beside its translation than elsewhere.

# A word that gains so much needs no statistics. Most such are terms and names.
_STRIKING_GAIN = 2.0
_STRIKING_SHARE = 0.15
_TRANSLATIONS_A_WORD = 6  # The rarer ones are mostly chance neighbours.


class Use(NamedTuple):
    """One word of one translation."""

    row: int
    word: str
    tokens: slice
    alone: float  # Its log-probability without context.
    gain: float
    is_repeated: bool  # It also stands in the translation before.


class Choice(NamedTuple):
    """A way to translate a word that is not the usual one, and that context speaks for."""

    source: str
    target: str
    usual: str
    gain: float  # The mean.
    certainty: float  # In standard errors of that mean.


class Evidence:
    """One token's gain is mostly noise. A pronoun's is small, but it comes again and again."""

    def __init__(self) -> None:
        self.sources: dict[int, frozenset[str]] = {}  # The words of each scored row.
        self.uses: dict[str, list[Use]] = collections.defaultdict(list)
        # Only of the rows that were drawn at random.
        self._sampled = 0
        self._in_sources: collections.Counter[str] = collections.Counter()
        self._in_targets: collections.Counter[str] = collections.Counter()
        self._targets_beside: dict[str, list[set[str]]] = collections.defaultdict(list)

    def add(self, row: int, source: Sequence[str], uses: Sequence[Use], is_random: bool) -> None:
        self.sources[row] = frozenset(filter(str.isalpha, source))
        for use in uses:
            self.uses[use.word].append(use)
        if is_random:
            targets = {use.word for use in uses if use.word.isalpha()}
            self._sampled += 1
            self._in_sources.update(self.sources[row])
            self._in_targets.update(targets)
            for word in self.sources[row]:
                self._targets_beside[word].append(targets)

    def choices(self, least_certainty: float) -> list[Choice]:
        """The most certain first."""
        found = []
        for source, target, uses in self.translations():
            # Any word gains from having just been written, which says nothing about it.
            gains = np.array([use.gain for use in uses if not use.is_repeated])
            gains = gains.clip(-_LARGEST_GAIN, _LARGEST_GAIN)
            certainty = float(gains.sum() / (np.linalg.norm(gains) or 1))
            if certainty >= least_certainty and (usual := self._usual(source)) != target:
                found.append(Choice(source, target, usual, float(gains.mean()), certainty))
        return sorted(found, key=lambda choice: -choice.certainty)

    def translations(self) -> Iterator[tuple[str, str, list[Use]]]:
        """Each source word, a target word that it explains, and the unsure uses of that."""
        for target in filter(str.isalpha, self.uses):
            yield from ((source, target, uses) for source, uses in self._by_source(target))

    def unsure_uses(self, source: str, target: str) -> list[Use]:
        return [x for x in self.uses[target] if x.alone < _UNSURE and source in self.sources[x.row]]

    def uses_gaining(self, least: float) -> list[Use]:
        words = filter(str.isalpha, self.uses)
        return [use for word in words for use in self.uses[word] if use.gain >= least]

    def _by_source(self, target: str) -> Iterator[tuple[str, list[Use]]]:
        """Its unsure uses, shared out among the source words that best explain them."""
        uses = [use for use in self.uses[target] if use.alone < _UNSURE]
        while len(uses) >= _FEWEST_USES:
            counts = collections.Counter(itertools.chain(*(self.sources[x.row] for x in uses)))
            source, lift = self._most_telling(counts, len(uses), self._in_sources)
            if lift < _LEAST_LIFT or counts[source] < _FEWEST_USES:
                return
            yield source, [use for use in uses if source in self.sources[use.row]]
            uses = [use for use in uses if source not in self.sources[use.row]]

    def _usual(self, source: str) -> str:
        targets = self._targets_beside[source]
        counts = collections.Counter(itertools.chain(*targets))
        return self._most_telling(counts, len(targets), self._in_targets)[0]

    def _most_telling(
        self, counts: collections.Counter[str], rows: int, overall: collections.Counter[str]
    ) -> tuple[str, float]:
        """The word whose count in some `rows` most exceeds chance, and by what factor."""
        lifts = {w: n / rows * self._sampled / (overall[w] + 1) for w, n in sorted(counts.items())}
        word = max(lifts, key=lambda w: counts[w] * math.log(lifts[w]), default="")
        return word, lifts.get(word, 0)


class Marked(NamedTuple):
    row: int
    tokens: list[int]  # Places in its target.
    weight: float  # In proportion to how often it is drawn.


def select(evidence: Evidence, choices: Sequence[Choice]) -> list[Marked]:
    groups = list(_weighted_uses(evidence, choices))
    total = sum(weight for _, weight in groups)
    groups.append((evidence.uses_gaining(_STRIKING_GAIN), _STRIKING_SHARE * total or 1))
    tokens: dict[int, set[int]] = collections.defaultdict(set)
    weights: dict[int, float] = collections.defaultdict(float)
    for uses, weight in groups:
        for use in uses:
            tokens[use.row].update(range(use.tokens.start, use.tokens.stop))
            weights[use.row] += weight / len(uses)
    return [Marked(row, sorted(tokens[row]), weights[row]) for row in sorted(tokens)]


def _weighted_uses(
    evidence: Evidence, choices: Sequence[Choice]
) -> Iterator[tuple[list[Use], float]]:
    """A word's usual translations too: else the model would only learn another habit."""
    certainties: dict[str, float] = collections.defaultdict(float)
    for choice in choices:
        certainties[choice.source] += choice.certainty
    translations = collections.defaultdict(list)
    for source, _, uses in evidence.translations():
        translations[source].append(uses)
    for source, certainty in certainties.items():
        for uses in heapq.nlargest(_TRANSLATIONS_A_WORD, translations[source], key=len):
            yield uses, certainty * math.sqrt(len(uses))
