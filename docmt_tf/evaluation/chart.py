"""Where the report's chart puts each system's score and confidence interval."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

from docmt_tf.evaluation.metrics import LABELS


@dataclasses.dataclass(frozen=True)
class Point:
    system: str
    score: float
    margin: float


@dataclasses.dataclass(frozen=True)
class Panel:
    """One metric's axis. It holds dots, not bars, because it need not start at zero."""

    title: str
    points: Sequence[Point]

    @property
    def low(self) -> int:
        return max(0, math.floor(min(point.score - point.margin for point in self.points)))

    @property
    def high(self) -> int:
        return math.floor(max(point.score + point.margin for point in self.points)) + 1

    def position(self, value: float) -> str:
        """As an SVG length along the axis."""
        return f"{100 * max(0, value - self.low) / (self.high - self.low):.1f}%"


def chart_panels(entries: Sequence[Mapping[str, Any]]) -> list[Panel]:
    """A panel for each metric that has a confidence interval."""
    return [
        Panel(
            f"{LABELS[key]}, {'lower' if key == 'ter' else 'higher'} is better",
            [Point(entry["name"], entry[key], entry["margins"][key]) for entry in entries],
        )
        for key in entries[0]["margins"]
    ]
