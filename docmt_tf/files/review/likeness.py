"""Finds a file's paragraphs again after someone has edited it, from hashes alone."""

import bisect
import collections
import hashlib
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

_HASHES = 32
_LEAST_LIKENESS = 0.3  # Unrelated texts agree in a sixteenth of their hashes, or a little more.
_MOST_SHIFT = 100  # Of a paragraph within a stretch in which all others were edited too.
_GRAM = regex.compile(r"(?s).{1,4}")


class Print(NamedTuple):
    """No part gives the text back."""

    digest: str  # Equal for equal text.
    sketch: str  # The more alike two texts are, the more digits they share: a MinHash of 4 bits.
    length: int
    key: str  # A digest of that, if it stands under one.

    @classmethod
    def of(cls, raw: str, words: str, key: str = "") -> "Print":
        text = " ".join(words.lower().split())
        grams = set(_GRAM.findall(text, overlapped=True) or [""])
        digests = b"".join(hashlib.blake2b(_bytes(gram)).digest() for gram in grams)
        least = np.frombuffer(digests, "<u2").reshape(-1, _HASHES).min(0)
        sketch = "".join(f"{value % 16:x}" for value in least.tolist())
        return cls(digest_of(raw), sketch, len(text), key and digest_of(key))


class Match(NamedTuple):
    """Old pieces, and what they have become. A person may have divided or joined them."""

    old: list[int]
    new: list[int]


def digest_of(*texts: str) -> str:
    """An editor may have changed the line ends."""
    text = regex.sub(r"\r\n?", "\n", "\0".join(texts))
    return hashlib.blake2b(_bytes(text), digest_size=8).hexdigest()


def equal_ones(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each of `old` that `new` has, its place there. One that recurs goes by its neighbours."""
    places: dict[int, int] = {}
    for reach in ((-1, 0, 1), (-1, 0), (0, 1), (0,)):
        taken = set(places.values())
        spare: dict[tuple, collections.deque[int]] = collections.defaultdict(collections.deque)
        for at in (at for at in range(len(new)) if at not in taken):
            spare[_around(new, at, reach)].append(at)
        for at in range(len(old)):
            if at not in places and (found := spare.get(_around(old, at, reach))):
                places[at] = found.popleft()
    return places


def matches(old: Sequence[Print], new: Sequence[Print]) -> list[Match]:
    """Nothing, if the two have too little in common to be one file."""
    if any(own.key for own in old):
        places = equal_ones([own.key for own in old], [own.key for own in new])
        return [Match([at], [place]) for at, place in places.items()]
    unique = _unique_pairs(old, new)
    anchors = _in_order(unique)
    moved = sorted({*unique} - {*anchors})
    gone = {at for at, _ in moved}, {at for _, at in moved}
    pairs = list(anchors)
    for own, theirs in _gaps(anchors, len(old), len(new), gone):
        if own and theirs:
            found = _alike([old[at] for at in own], [new[at] for at in theirs])
            pairs += [(own[x], theirs[y]) for x, y in found]
    if len(old) != len(new) and 3 * (len(pairs) + len(moved)) < len(old) - 1:
        return []
    pairs.sort()
    groups, more = (
        [Match([at], [place]) for at, place in pairs],
        [Match([a], [b]) for a, b in moved],
    )
    for index, (own, theirs) in enumerate(_gaps(pairs, len(old), len(new), gone)):
        if len(own) == len(theirs):  # Rewritten altogether, and known by their neighbours.
            more += [Match([at], [place]) for at, place in zip(own, theirs, strict=True)]
        elif own and theirs:
            more.append(Match(own, theirs))
        elif owner := _owner(Match(own, theirs), groups[max(index - 1, 0) : index + 1], old, new):
            owner.old[:], owner.new[:] = sorted(owner.old + own), sorted(owner.new + theirs)
    return groups + more


def _owner(
    rest: Match, neighbours: Sequence[Match], old: Sequence[Print], new: Sequence[Print]
) -> Match | None:
    """The neighbour that has lost about as much as these have gained, or the reverse."""

    def growth(match: Match) -> int:
        return sum(new[at].length for at in match.new) - sum(old[at].length for at in match.old)

    def gain(match: Match) -> int:
        return abs(growth(match)) - abs(growth(match) + growth(rest))

    best = max(neighbours, key=gain, default=None)
    return best if best and gain(best) > -abs(growth(rest)) / 3 else None


def _around(digests: Sequence[str], at: int, reach: Sequence[int]) -> tuple[str, ...]:
    return tuple(digests[at + step] if 0 <= at + step < len(digests) else "" for step in reach)


def _unique_pairs(old: Sequence[Print], new: Sequence[Print]) -> list[tuple[int, int]]:
    """A text that recurs does not tell where one is."""
    counts = [collections.Counter(own.digest for own in prints) for prints in (old, new)]
    places = {own.digest: at for at, own in enumerate(new)}
    return [
        (at, places[own.digest])
        for at, own in enumerate(old)
        if counts[0][own.digest] == counts[1][own.digest] == 1
    ]


def _in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest increasing subsequence, by patience sorting."""
    piles: list[int] = []  # The top of each, as an index into `pairs`.
    below = {}
    for index, (_, place) in enumerate(pairs):
        pile = bisect.bisect_left(piles, place, key=lambda top: pairs[top][1])
        below[index] = piles[pile - 1] if pile else -1
        piles[pile : pile + 1] = [index]
    found, index = [], piles[-1] if piles else -1
    while index >= 0:
        found.append(pairs[index])
        index = below[index]
    return found[::-1]


def _gaps(
    pairs: Sequence[tuple[int, int]], old: int, new: int, gone: tuple[set[int], set[int]]
) -> Iterator[tuple[list[int], list[int]]]:
    """What lies before each pair on either side, and after the last."""
    for (a, b), (a_end, b_end) in itertools.pairwise([(-1, -1), *pairs, (old, new)]):
        own, theirs = range(a + 1, a_end), range(b + 1, b_end)
        yield [at for at in own if at not in gone[0]], [at for at in theirs if at not in gone[1]]


def _alike(old: Sequence[Print], new: Sequence[Print]) -> Iterator[tuple[int, int]]:
    """The pairs, in order, whose likenesses add up to most."""
    theirs = np.array([list(x.sketch.encode()) for x in new], np.uint8)
    best, rows = np.zeros(len(new) + 1), []  # The most for the old ones so far, by new ones used.
    for at, own in enumerate(old):
        middle = at * len(new) // len(old)
        first, end = max(middle - _MOST_SHIFT, 0), min(middle + _MOST_SHIFT + 1, len(new))
        gain = (theirs[first:end] == list(own.sketch.encode())).mean(1) - _LEAST_LIKENESS
        gain -= 1e-4 * abs(np.arange(first, end) - middle)  # Of equal ones, the nearest.
        skipped = np.maximum.accumulate(best[first : end + 1])
        paired = skipped[:-1] + gain
        best[first + 1 : end + 1] = np.maximum.accumulate(np.maximum(skipped[1:], paired))
        reached = best[first + 1 : end + 1]
        rows.append((first, reached == skipped[1:], (reached == paired) & (gain > 0)))
    pairs, used = [], len(new)
    for at, (first, is_skipped, is_paired) in reversed(list(enumerate(rows))):
        column = min(used - first, len(is_paired)) - 1
        while column >= 0 and not (is_skipped[column] or is_paired[column]):
            column -= 1
        used = first + column + 1 if column >= 0 else min(used, first)
        if column >= 0 and not is_skipped[column]:
            used -= 1
            pairs.append((at, used))
    return reversed(pairs)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
