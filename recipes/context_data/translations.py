"""English words that have several translations, mined from sentence pairs."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recipes.context_data.languages import VOWEL, Language
from recipes.context_data.lexicon import mine_genders
from recipes.context_data.sentences import WORD, Pair, commonest

COMMONEST_SKIPPED = 150  # Words of either side, which are mostly grammar.
MIN_COUNT = 3
LEAST_EXPLAINED = 0.3  # Of a translation's sentences, the share that has the English word.
MOST_TOGETHER = 0.1  # Words that meet more often are one phrase, and no alternatives.
STEM = 4
CUE_LIFT = 8  # How much commoner a cue is beside its sense than elsewhere.


class Translation(NamedTuple):
    source: str
    target: str


class Translations:
    def __init__(self, pairs: list[Pair], language: Language) -> None:
        self._genders = mine_genders((pair.target for pair in pairs), language)
        self._swaps = set(attested_swaps(pairs))
        sides = [(words(pair.source), set(WORD.findall(pair.target)[1:])) for pair in pairs]
        self._counts = [Counter(itertools.chain(*(x[side] for x in sides))) for side in (0, 1)]
        self._common = [commonest(counts, COMMONEST_SKIPPED) for counts in self._counts]
        self._size = len(pairs)
        self.uses: dict[Translation, list[Pair]] = {}
        self.alternatives: dict[str, list[Translation]] = {}
        for source, uses in sorted(self._explained(pairs, sides).items()):
            if len(chosen := alternatives(uses)) > 1:
                self.alternatives[source] = [Translation(source, target) for target in chosen]
                self.uses |= {Translation(source, target): uses[target] for target in chosen}

    def find(self, pair: Pair) -> list[Translation]:
        """Those that stand once in the pair, with no alternative beside them."""
        targets = Counter(WORD.findall(pair.target))
        known = (self.alternatives.get(word, ()) for word in sorted(words(pair.source)))
        used = ([x for x in own for _ in range(targets[x.target])] for own in known)
        return [own[0] for own in used if len(own) == 1]

    def synonyms(self, used: Translation) -> list[Translation]:
        """The alternatives that translators have put in its place."""
        others = self.alternatives[used.source]
        return [x for x in others if (used.target, x.target) in self._swaps]

    def other_senses(self, used: Translation) -> list[Translation]:
        """Nouns that no translator has put in its place, though the words around it could stay."""
        others = (
            x for x in self.alternatives[used.source] if x not in (used, *self.synonyms(used))
        )
        return [other for other in others if self._agree(used.target, other.target)]

    def cues(self, used: Translation) -> set[str]:
        """English words that keep company with this translation, and never with an alternative."""
        own = Counter(word for pair in self.uses[used] for word in words(pair.source))
        others = (self.uses[x] for x in self.alternatives[used.source] if x != used)
        shared = {word for pair in itertools.chain(*others) for word in words(pair.source)}
        expected = len(self.uses[used]) / self._size
        return {
            word
            for word, count in own.items()
            if word not in shared and word not in self._common[0]
            if count >= max(2, CUE_LIFT * expected * self._counts[0][word])
        }

    def _agree(self, word: str, other: str) -> bool:
        """Articles follow gender, and elision the onset."""
        same_onset = bool(re.match(VOWEL, word)) == bool(re.match(VOWEL, other))
        return same_onset and self._genders.get(word, "") == self._genders.get(other)

    def _explained(
        self, pairs: list[Pair], sides: list[tuple[set[str], set[str]]]
    ) -> dict[str, dict[str, list[Pair]]]:
        """Each target word's sentences, under the English word that explains it best."""
        rows = defaultdict(list)
        for row, (_, targets) in enumerate(sides):
            for target in targets - self._common[1]:
                rows[target].append(row)
        explained = defaultdict(dict)
        for target, own in sorted(rows.items()):
            company = Counter(itertools.chain(*(sides[row][0] for row in own)))
            dice = {w: n / (len(own) + self._counts[0][w]) for w, n in company.items() if n > 2}
            source = max(sorted(dice), key=lambda w: dice[w] * company[w], default="")
            least = max(MIN_COUNT, LEAST_EXPLAINED * len(own))
            if company[source] >= least and source not in self._common[0] and target.isalpha():
                explained[source][target] = [pairs[row] for row in own if source in sides[row][0]]
        return explained


def words(sentence: str) -> set[str]:
    return set(re.findall(r"\b[a-z]{3,}\b(?!')", sentence))


def alternatives(uses: dict[str, list[Pair]]) -> list[str]:
    """Commonest first: neither forms or compounds of one another, nor parts of one phrase."""
    chosen: list[str] = []
    for word in sorted(uses, key=lambda word: -len(uses[word])):
        own, lower = set(uses[word]), word.lower()
        is_apart = all(
            other.lower()[:STEM] not in lower
            and lower[:STEM] not in other.lower()
            and len(own.intersection(uses[other])) <= MOST_TOGETHER * len(own)
            for other in chosen
        )
        if is_apart and len({pair.source for pair in own}) > 1:
            chosen.append(word)
    return chosen


def attested_swaps(pairs: list[Pair]) -> Iterator[tuple[str, str]]:
    """The one word in which two translations of a sentence differ."""
    by_source = defaultdict(list)
    for pair in pairs:
        by_source[pair.source].append(WORD.findall(pair.target))
    for translations in by_source.values():
        for first, second in itertools.permutations(translations, 2):
            changes = [(a, b) for a, b in zip(first, second, strict=False) if a != b]
            if len(first) == len(second) and len(changes) == 1:
                yield changes[0]
