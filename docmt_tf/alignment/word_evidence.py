"""Evidence from words: a translation holds the partners of its source's stems, and the reverse."""

import collections
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from docmt_tf.alignment.beads import LONGEST, SHAPES, Bead, span_starts
from docmt_tf.alignment.lexicon import Stems, chance_of, learn_lexicon

# A rare word is not rare where it is the subject, which is where it could mislead.
_LEAST_RATE = 1 / 2000
_WEIGHT = 0.5  # Of each direction: they see the same hits.
_RARE = 5  # Occurrences.
_TELLING_RELIABILITY = 0.2


class Wording:
    """The stems of two texts."""

    def __init__(self, source: Sequence[str], target: Sequence[str]) -> None:
        numbering: dict[str, int] = {}
        self.source, self.target = Stems(source, numbering), Stems(target, numbering)
        self.stem_count = len(numbering)


class Words:
    def __init__(self, wording: Wording, known: list[Bead]) -> None:
        source, target, count = wording.source, wording.target, wording.stem_count
        self._forth = _Direction(source, target, [(x.source, x.target) for x in known], count)
        self._back = _Direction(target, source, [(x.target, x.source) for x in known], count)

    def log_odds(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        forth, back = self._forth.log_odds(rows, columns), self._back.log_odds(columns, rows)
        return _WEIGHT * np.stack([forth[a - 1, b - 1] + back[b - 1, a - 1].T for a, b in SHAPES])

    def rare_matches(self) -> Iterator[tuple[int, int]]:
        """The source and target sentences that share a rare stem, wherever they are."""
        return self._forth.rare_matches()


class _Direction:
    """Looks for the partners of its `own` stems in the `other` text."""

    def __init__(
        self, own: Stems, other: Stems, known: list[tuple[range, range]], stem_count: int
    ) -> None:
        self._own, self._other = own, other
        self._lexicon = learn_lexicon(own, other, known, stem_count)

    def log_odds(self, stops: np.ndarray, other_stops: np.ndarray) -> np.ndarray:
        """[own size - 1, other size - 1, stop, other stop]"""
        sentences = _before(stops)
        place = self._own.within(sentences)
        is_linked = self._lexicon.reliabilities[self._own.ids[place]] > 0
        stems = self._own.ids[place][is_linked]
        owners = self._own.sentences[place][is_linked] - sentences.start
        reliabilities = self._lexicon.reliabilities[stems]
        rates = np.maximum(self._lexicon.rates[stems], _LEAST_RATE)

        size, stem, stop = np.nonzero(self._presence(self._lexicon.partners[stems], other_stops))
        span_sizes = self._other.starts[other_stops] - self._other.starts[span_starts(other_stops)]
        chance = chance_of(rates[stem], span_sizes[size, stop])
        # Every stem is first counted as a miss; a hit adds the difference.
        gains = np.log1p(reliabilities[stem] / (1 - reliabilities[stem]) / chance)
        shape = (LONGEST, len(sentences) + 1, len(other_stops))
        cells = np.ravel_multi_index((size, owners[stem] + 1, stop), shape)
        hits = np.bincount(cells, gains, np.prod(shape)).reshape(shape)
        misses = np.bincount(owners + 1, np.log1p(-reliabilities), shape[1])

        totals = np.cumsum(hits + misses[:, None], axis=1)
        ends = totals[:, stops - sentences.start]
        return np.stack([ends - totals[:, first] for first in span_starts(stops) - sentences.start])

    def rare_matches(self) -> Iterator[tuple[int, int]]:
        here, there = _rare_places(self._own), _rare_places(self._other)
        for stem, sentences in here.items():
            if self._lexicon.reliabilities[stem] >= _TELLING_RELIABILITY:
                yield from itertools.product(sentences, there[self._lexicon.partners[stem]])

    def _presence(self, stems: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """Whether each stem is in each span of the other text: [size - 1, stem, stop]."""
        sentences = _before(stops)
        place = self._other.within(sentences)
        wanted, rows = np.unique(stems, return_inverse=True)
        is_wanted = np.isin(self._other.ids[place], wanted)
        seen = np.zeros((len(wanted), len(sentences) + 1), np.int32)
        seen[
            np.searchsorted(wanted, self._other.ids[place][is_wanted]),
            self._other.sentences[place][is_wanted] - sentences.start + 1,
        ] = 1
        seen = seen.cumsum(axis=1)
        ends, firsts = seen[:, stops - sentences.start], span_starts(stops) - sentences.start
        return np.stack([ends > seen[:, first] for first in firsts])[:, rows]


def _before(stops: np.ndarray) -> range:
    """The sentences of all spans that stop there."""
    return range(max(stops[0] - LONGEST, 0), stops[-1])


def _rare_places(stems: Stems) -> dict[int, list[int]]:
    is_rare = np.bincount(stems.ids)[stems.ids] <= _RARE
    places = collections.defaultdict(list)
    for stem, sentence in np.stack([stems.ids, stems.sentences], axis=1)[is_rare].tolist():
        places[stem].append(sentence)
    return places
