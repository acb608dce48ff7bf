"""The rough course of an alignment, from matches of which many are coincidences."""

import bisect
from collections.abc import Iterable

Point = tuple[int, int]  # A source and a target sentence.

_REACH = 8  # Sentences.
_SLIP = 2
_STEPS = [
    (step, step + slip)
    for step in range(1, _REACH + 1)
    for slip in range(-_SLIP, _SLIP + 1)
    if step + slip > 0
]


def find_anchors(matches: Iterable[Point]) -> list[Point]:
    """The longest chain, rising on both sides, of matches that have another in step with them."""
    points = set(matches)
    supported = set()
    for row, column in points:
        for down, right in _STEPS:
            if (follower := (row + down, column + right)) in points:
                supported |= {(row, column), follower}
                break
    return _longest_chain(supported)


def _longest_chain(points: set[Point]) -> list[Point]:
    """Patience sorting."""
    ends: list[Point] = []  # For each length, the end that lies earliest in the target.
    previous: dict[Point, Point | None] = {}
    for point in sorted(points, key=lambda point: (point[0], -point[1])):
        length = bisect.bisect_left(ends, point[1], key=lambda end: end[1])
        previous[point] = ends[length - 1] if length else None
        ends[length : length + 1] = [point]
    chain = ends[-1:]
    while chain and (earlier := previous[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]
