"""The part of the source-by-target table that is searched: a band of linear area around anchors."""

import bisect
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

_MARGIN = 8  # Sentences around the rectangle between two anchors.
_REACH = 64  # Sentences around the straight line, where that rectangle is large.
_TILE_ROWS = 48

Point = tuple[int, int]  # A source and a target sentence.

_LONGEST_STEP = 8  # Between two anchors that bear each other out, in sentences.
_SLIP = 2
_STEPS = [
    (step, step + slip)
    for step in range(1, _LONGEST_STEP + 1)
    for slip in range(-_SLIP, _SLIP + 1)
    if step + slip > 0
]


class Band:
    """Cell (row, column) is the place after so many source and target sentences.

    Each row has the columns from its `first` up to its `stop`. Cells are numbered row by row.
    """

    def __init__(self, firsts: np.ndarray, stops: np.ndarray) -> None:
        self._firsts, self._stops = firsts, stops
        self.row_starts = np.concatenate([[0], np.cumsum(stops - firsts)])
        self.size = int(self.row_starts[-1])
        self.rows = np.repeat(np.arange(len(firsts), dtype=np.int32), stops - firsts)
        shifts = self.row_starts[:-1] - firsts
        self.columns = (np.arange(self.size) - shifts[self.rows]).astype(np.int32)

    @classmethod
    def around(cls, anchors: list[Point], source_count: int, target_count: int) -> Self:
        # The corners lie half a step out, so that no anchor shares their row.
        points = [(-0.5, 0), *anchors, (source_count + 0.5, target_count)]
        anchor_rows, anchor_columns = np.array(points).T
        rows = np.arange(source_count + 1)
        before = np.maximum(np.searchsorted(anchor_rows, rows - _MARGIN) - 1, 0)
        after = np.minimum(np.searchsorted(anchor_rows, rows + _MARGIN), len(points) - 1)
        firsts = np.maximum(
            anchor_columns[before] - _MARGIN,
            np.interp(rows - _REACH, anchor_rows, anchor_columns) - _REACH,
        )
        lasts = np.minimum(
            anchor_columns[after] + _MARGIN,
            np.interp(rows + _REACH, anchor_rows, anchor_columns) + _REACH,
        )
        return cls(
            np.maximum(firsts, 0).astype(int), np.minimum(lasts, target_count).astype(int) + 1
        )

    def reversed(self) -> Self:
        """For both texts read backwards. The cells' numbers are then reversed too."""
        width = self._stops[-1]
        return type(self)(width - self._stops[::-1], width - self._firsts[::-1])

    def origins(self, down: int, right: int) -> np.ndarray:
        """For each cell, the one from which that step leads to it, or -1."""
        rows, columns = self.rows - down, self.columns - right
        is_inside = rows >= 0
        rows = np.maximum(rows, 0)
        is_inside &= (self._firsts[rows] <= columns) & (columns < self._stops[rows])
        cells = self.row_starts[rows] + columns - self._firsts[rows]
        return np.where(is_inside, cells, -1).astype(np.int32)

    def tiles(self) -> Iterator[tuple[np.ndarray, np.ndarray, slice]]:
        """Rectangles that cover the band: their rows, their columns, and the cells in them."""
        for top in range(0, len(self._firsts), _TILE_ROWS):
            bottom = min(top + _TILE_ROWS, len(self._firsts))
            columns = np.arange(self._firsts[top], self._stops[bottom - 1])
            yield np.arange(top, bottom), columns, slice(*self.row_starts[[top, bottom]])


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
