"""Which words of a paragraph's translation stand for which words of its source."""

import bisect
import collections
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from docmt_tf.documents import Link
from docmt_tf.files.markup.marked_text import STAND_IN
from docmt_tf.languages.words import UNSPACED

_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
WORD = regex.compile(rf"{STAND_IN.pattern}|{_SPACED}+|(?=[{UNSPACED}])\X", regex.V1)
# The weight of each kind of evidence, where the model's links of one word add up to 1.
_BY_PLACE, _BY_STEM, _BY_SPELLING, _CERTAIN = 0.02, 0.3, 0.6, 100.0
_STEM = 5
_SMALL_WORD = 0.2
_ADDED_WORD = -0.15  # It is left out at the edge of a pair, but does not part one.


class Words:
    """Of a text's sentences, as offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts: list[int] = []
        self.ends: list[int] = []

    def add(self, cuts: Sequence[int]) -> None:
        """A word, which tags may cut into several."""
        self.starts += cuts[:-1]
        self.ends += cuts[1:]

    def __len__(self) -> int:
        return len(self.starts)

    def spelling(self, word: int) -> str:
        return self.text[self.starts[word] : self.ends[word]].casefold()

    def is_small(self, word: int) -> bool:
        """Such as an article or a preposition."""
        text = self.text[self.starts[word] : self.ends[word]]
        return len(text) <= 3 and text.islower()

    def within(self, start: int, end: int) -> range:
        return range(bisect.bisect_left(self.starts, start), bisect.bisect_right(self.ends, end))

    def at(self, offset: int, among: range) -> int:
        """The word that holds this character, or follows it. For a mark, the number is -1."""
        word = bisect.bisect_right(self.ends, offset, among.start, among.stop)
        is_found = word < among.stop and (
            self.starts[word] <= offset or self.text[offset].isspace()
        )
        return word if is_found else -1


class SentencePair(NamedTuple):
    source: range
    target: range
    links: Sequence[Link]


class Correspondence:
    def __init__(
        self,
        source: str,
        target: str,
        sentences: Sequence[SentencePair],
        edges: Sequence[int],
        drop_caps: Container[int] = (),
    ) -> None:
        """`edges` are the ascending offsets at which pairs of tags begin or end in `source`.

        `drop_caps` are those at which one ends.
        """
        # An initial and the rest of its word, each with its part of the translation's first word.
        self.first_parts: dict[int, int] = {}
        self.source, self.target = Words(source), Words(target)
        entries: dict[tuple[int, int], float] = collections.defaultdict(float)
        for sentence in sentences:
            has_initial = self._add_words(sentence, edges, drop_caps)
            sources = self.source.within(sentence.source.start, sentence.source.stop)
            targets = self.target.within(sentence.target.start, sentence.target.stop)
            if sources and targets:
                evidence = [
                    *self._linked(sentence, sources, targets),
                    *self._alike(sources, targets),
                ]
                if has_initial:
                    evidence += self._by_initial(sources, targets)
                for word, other, weight in evidence:
                    entries[word, other] += weight
        keys = sorted(entries)
        self._sources, self._targets = np.array(keys, int).reshape(-1, 2).T
        self._shares, self._sureness = self._weigh(np.array([entries[key] for key in keys]))

    def scores(self, sources: range) -> tuple[int, np.ndarray]:
        """From some target word on: above 0 for those that stand for these source words."""
        own = slice(*self._sources.searchsorted([sources.start, sources.stop]))
        targets = self._targets[own]
        first = int(targets.min()) if len(targets) else 0
        shares = np.bincount(targets - first, self._shares[own])
        sureness = self._sureness[first : first + len(shares)]
        if not any(map(self.source.is_small, sources)):  # Then a small word is seldom part of it.
            is_small = list(map(self.target.is_small, range(first, first + len(shares))))
            sureness = np.where(is_small, _SMALL_WORD * sureness, sureness)
        return first, sureness * (shares - 0.5) + _ADDED_WORD * (1 - sureness)

    def counterpart(self, source: int) -> int:
        first, scores = self.scores(range(source, source + 1))
        return first + int(scores.argmax())

    def _add_words(
        self, sentence: SentencePair, edges: Sequence[int], drop_caps: Container[int]
    ) -> bool:
        """A word that the translation keeps is cut alike. So is an initial, which is returned."""
        cuts_in: dict[str, list[int]] = {}
        initial: list[int] | None = None
        for word in WORD.finditer(self.source.text, sentence.source.start, sentence.source.stop):
            inner = edges[
                bisect.bisect_right(edges, word.start()) : bisect.bisect_left(edges, word.end())
            ]
            self.source.add([word.start(), *inner, word.end()])
            cuts = [edge - word.start() for edge in inner]
            if cuts:
                cuts_in[word[0].lower()] = cuts
            if initial is None:
                is_cut = cuts == [1] and word[0].isalpha()
                initial = [1] if is_cut or word.start() + 1 in drop_caps else []
        has_initial = bool(initial)
        for word in WORD.finditer(self.target.text, sentence.target.start, sentence.target.stop):
            cuts = cuts_in.get(word[0].lower(), initial if word[0].isalpha() else None) or []
            inner = [word.start() + cut for cut in cuts if cut < len(word[0])]
            self.target.add([word.start(), *inner, word.end()])
            initial = []
        return has_initial

    def _by_initial(self, sources: range, targets: range) -> Iterator[tuple[int, int, float]]:
        """The first letters belong together, and so does the rest of their words."""
        for source, target in zip(sources[:2], targets[:2], strict=False):
            if self.target.starts[target] <= self.target.ends[targets[0]]:
                if self.source.starts[source] <= self.source.ends[sources[0]]:
                    self.first_parts[source] = target
                yield source, target, _CERTAIN

    def _linked(
        self, sentence: SentencePair, sources: range, targets: range
    ) -> Iterator[tuple[int, int, float]]:
        by_target = collections.defaultdict(list)
        for link in sentence.links:
            source = self.source.at(sentence.source.start + link.source, sources)
            target = self.target.at(sentence.target.start + link.target, targets)
            by_target[target].append((source, link.weight))
        by_target.pop(-1, None)
        for target, links in by_target.items():
            total = sum(weight for _, weight in links)
            yield from ((source, target, weight / total) for source, weight in links if source >= 0)

    def _alike(self, sources: range, targets: range) -> Iterator[tuple[int, int, float]]:
        """By their place and their spelling, which is all that is known without the model."""
        by_spelling, by_stem = collections.defaultdict(list), collections.defaultdict(list)
        for source in sources:
            by_spelling[spelling := self.source.spelling(source)].append(source)
            if len(spelling) >= _STEM:
                by_stem[spelling[:_STEM]].append(source)
            yield source, _opposite(source, sources, targets), _BY_PLACE
        for target in targets:
            opposite, spelling = _opposite(target, targets, sources), self.target.spelling(target)
            yield opposite, target, _BY_PLACE
            if same := by_spelling.get(spelling):
                # A short word may be another one in the other language.
                weight = _BY_SPELLING if len(spelling) > 3 or spelling.isdigit() else _BY_STEM / 2
                yield _nearest(same, opposite), target, _CERTAIN if spelling[0] == "{" else weight
            elif related := by_stem.get(spelling[:_STEM]):
                yield _nearest(related, opposite), target, _BY_STEM

    def _weigh(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each entry's share of its target word; and how surely each of those has any source.

        A word that the translation adds, such as *Sie* in an order, looks at a source word that
        another translates better.
        """
        usual = np.minimum(weights, 1 + _BY_SPELLING)
        best, sureness = np.zeros(len(self.source)), np.zeros(len(self.target))
        np.maximum.at(best, self._sources, usual)
        np.maximum.at(sureness, self._targets, (usual / best[self._sources]) ** 2)
        sharpened = weights**2
        return sharpened / np.bincount(self._targets, sharpened)[self._targets], sureness


def _opposite(word: int, own: range, others: range) -> int:
    return others[int((word - own.start + 0.5) / len(own) * len(others))]


def _nearest(ascending: Sequence[int], place: int) -> int:
    at = bisect.bisect_left(ascending, place)
    return min(ascending[max(at - 1, 0) : at + 1], key=lambda word: abs(word - place))
