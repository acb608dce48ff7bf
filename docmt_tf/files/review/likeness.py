"""Finds a file's paragraphs again after someone has edited it, from hashes alone."""

import collections
import difflib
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
    """Neither part gives the text back."""

    digest: str  # Equal for equal text.
    sketch: str  # The more alike two texts are, the more digits they share: a MinHash of 4 bits.

    @classmethod
    def of(cls, raw: str, words: str) -> "Print":
        grams = _GRAM.findall(" ".join(words.lower().split()), overlapped=True) or [""]
        digests = b"".join(hashlib.blake2b(_bytes(gram)).digest() for gram in set(grams))
        least = np.frombuffer(digests, "<u2").reshape(-1, _HASHES).min(0)
        return cls(digest_of(raw), "".join(f"{value % 16:x}" for value in least))


def digest_of(*texts: str) -> str:
    """An editor may have changed the line ends."""
    text = regex.sub(r"\r\n?", "\n", "\0".join(texts))
    return hashlib.blake2b(_bytes(text), digest_size=8).hexdigest()


def equal_ones(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For each of `new` that `old` has, its place there: in order if it can be, else anywhere."""
    blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    in_order = {b + step: a + step for a, b, size in blocks for step in range(size)}
    used = set(in_order.values())
    spare: dict[str, list[int]] = {}
    for at in reversed(range(len(old))):
        if at not in used:
            spare.setdefault(old[at], []).append(at)
    moved = {at: spare[x].pop() for at, x in enumerate(new) if at not in in_order and spare.get(x)}
    return in_order | moved


def counterparts(old: Sequence[Print], new: Sequence[Print]) -> dict[int, int]:
    """For each of `old`, which of `new` it has become; nothing if the two have little in common."""
    counts = collections.Counter(x.digest for x in old), collections.Counter(x.digest for x in new)

    def anchors(prints: Sequence[Print]) -> list[object]:
        """A text that recurs does not tell where one is."""
        return [
            x.digest if counts[0][x.digest] == counts[1][x.digest] == 1 else object()
            for x in prints
        ]

    matcher = difflib.SequenceMatcher(None, anchors(old), anchors(new))
    pairs: list[tuple[int, int]] = []
    for kind, a, a_end, b, b_end in matcher.get_opcodes():
        if kind == "equal":
            pairs += zip(range(a, a_end), range(b, b_end), strict=True)
        elif kind == "replace":
            pairs += [(a + x, b + y) for x, y in _alike(old[a:a_end], new[b:b_end])]
    if len(old) > 3 and 3 * len(pairs) < len(old):
        return {}
    # What was rewritten altogether is known by its neighbours.
    for (a, b), (a_end, b_end) in itertools.pairwise([(-1, -1), *pairs, (len(old), len(new))]):
        if a_end - a == b_end - b:
            pairs += zip(range(a + 1, a_end), range(b + 1, b_end), strict=True)
    return dict(pairs)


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
