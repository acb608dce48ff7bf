"""Sentences as sets of stems, and which stem translates which, by spelling or by the beads."""

import functools
import itertools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from docmt_tf.languages.words import UNSPACED

_STEM_LETTERS = 5
_TOKEN = regex.compile(
    r"\d+(?:[., ]\d{3}(?!\d))*"
    rf"|(?=[{UNSPACED}])\X|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+"
    r"""|[?!:;,(\[%$€♪♫"“”„«»「」–—؟]|--|\.\.\.""",
    regex.V1,
)
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_ALIKE = str.maketrans("kzy“”„«»「」–؟", 'cci"""""""—?')

_NAMESAKE_RELIABILITY = 0.5
_NAMESAKE_WEIGHT = 2  # In beads: how many it takes to overrule that guess.
_LEAST_SIGNIFICANCE = 14.0  # Dunning's G².
_MOST_RELIABILITY = 0.9
# These bound the table of stems that occur together.
_MOST_BEADS = 10_000
_MOST_COUPLES_IN_A_BEAD = 4_000


class Stems:
    """The stems of each sentence, as numbers. Two texts share one `numbering`."""

    def __init__(self, sentences: Sequence[str], numbering: dict[str, int]) -> None:
        sets = [
            [numbering.setdefault(stem, len(numbering)) for stem in stems_of(sentence)]
            for sentence in sentences
        ]
        self.ids = np.fromiter(itertools.chain.from_iterable(sets), np.int64)
        self.sizes = np.array(list(map(len, sets)))
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        self.sentences = np.repeat(np.arange(len(sets)), self.sizes)  # That of each id.

    def within(self, sentences: range) -> slice:
        """Where their stems lie in `ids`."""
        return slice(self.starts[sentences.start], self.starts[sentences.stop])


def stems_of(sentence: str) -> list[str]:
    """Each only once. Telling punctuation counts too."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", sentence))
    return list(dict.fromkeys(map(_stem, tokens)))


@functools.lru_cache(1 << 16)
def _stem(token: str) -> str:
    if token[0].isdecimal():
        return "".join(str(int(digit)) for digit in token if digit.isdecimal())
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", token.casefold()))
    return plain.replace("ph", "f").replace("--", "—").translate(_ALIKE)[:_STEM_LETTERS]


class Lexicon(NamedTuple):
    """One direction, by stem."""

    partners: np.ndarray
    reliabilities: np.ndarray  # How often the partner is in the translation, other than by chance.
    rates: np.ndarray  # The partner's share of all stems on its side.


def learn_lexicon(
    own: Stems, other: Stems, known: list[tuple[range, range]], stem_count: int
) -> Lexicon:
    """`known` has the sentences of `own` and of `other` that translate each other."""
    own_counts, other_counts = (np.bincount(s.ids, minlength=stem_count) for s in (own, other))
    rates = other_counts / max(len(other.ids), 1)
    partners = np.arange(stem_count)
    guess = _NAMESAKE_RELIABILITY * np.minimum(other_counts / np.maximum(own_counts, 1), 1)
    beads = _stem_sets(own, other, known)
    if not beads:
        return Lexicon(partners, guess, rates)
    counts = _Counts(beads, stem_count)
    stems, found = counts.best_partners()
    is_new = found != stems
    partners[stems] = found
    guess[stems[is_new]] = 0
    hits = counts.together(partners).astype(float)
    hits[stems[is_new]] -= 1  # A partner that was chosen for its hits has fewer elsewhere.
    by_chance = counts.own * chance_of(rates[partners], counts.company)
    reliabilities = (hits - by_chance + _NAMESAKE_WEIGHT * guess) / (
        counts.own - by_chance + _NAMESAKE_WEIGHT
    )
    return Lexicon(partners, np.clip(reliabilities, 0, _MOST_RELIABILITY), rates[partners])


def chance_of(rates: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """That a stem is among so many drawn at random."""
    return -np.expm1(-rates * sizes)


def _stem_sets(
    own: Stems, other: Stems, known: list[tuple[range, range]]
) -> list[tuple[np.ndarray, np.ndarray]]:
    sets = (
        (np.unique(own.ids[own.within(here)]), np.unique(other.ids[other.within(there)]))
        for here, there in known[:: len(known) // _MOST_BEADS + 1]
    )
    return [(a, b) for a, b in sets if 0 < len(a) * len(b) <= _MOST_COUPLES_IN_A_BEAD]


class _Counts:
    """In how many beads each stem occurs, and each couple of stems."""

    def __init__(self, beads: list[tuple[np.ndarray, np.ndarray]], stem_count: int) -> None:
        self._beads, self._stem_count = len(beads), stem_count
        self.own, self._other = (
            np.bincount(np.concatenate(side), minlength=stem_count)
            for side in zip(*beads, strict=True)
        )
        couples = np.concatenate([(a[:, None] * stem_count + b).ravel() for a, b in beads])
        couples, self._counts = np.unique(couples, return_counts=True)
        self._stems, self._partners = np.divmod(couples, stem_count)
        # The mean number of stems that a stem has opposite it.
        self.company = np.bincount(self._stems, self._counts, stem_count) / np.maximum(self.own, 1)

    def together(self, partners: np.ndarray) -> np.ndarray:
        chosen = partners[self._stems] == self._partners
        return np.bincount(self._stems[chosen], self._counts[chosen], self._stem_count)

    def best_partners(self) -> tuple[np.ndarray, np.ndarray]:
        """The stems that have a significant partner, and those partners."""
        repeated = self._counts > 1
        stems, partners = self._stems[repeated], self._partners[repeated]
        significance = _significance(
            self._counts[repeated], self.own[stems], self._other[partners], self._beads
        )
        order = np.lexsort((stems != partners, -significance))
        order = order[significance[order] >= _LEAST_SIGNIFICANCE]
        best = order[np.unique(stems[order], return_index=True)[1]]
        return stems[best], partners[best]


def _significance(both: np.ndarray, own: np.ndarray, other: np.ndarray, total: int) -> np.ndarray:
    """G² of each two-by-two table, and zero where the stems avoid each other."""

    def mass(*counts: np.ndarray | int) -> np.ndarray:
        return np.asarray(sum(count * np.log(np.maximum(count, 1)) for count in counts))

    cells = mass(both, own - both, other - both, total - own - other + both)
    margins = mass(own, total - own, other, total - other)
    return 2 * (cells - margins + mass(total)) * (both * total > own * other)
