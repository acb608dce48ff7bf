"""A share of right answers, and how far to trust it."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np

_Z_95 = statistics.NormalDist().inv_cdf(0.975)


def accuracy(outcomes: Sequence[bool]) -> dict[str, Any]:
    """`accuracy` and its 95% `interval`, in percent, and the number of `items`."""
    right, items = sum(outcomes), len(outcomes)
    return {"accuracy": 100 * right / items, "interval": _wilson(right, items), "items": items}


def margin(values: np.ndarray) -> float:
    """Half the 95% interval of their mean."""
    return _Z_95 * float(values.std(ddof=1)) / math.sqrt(len(values))


def format_interval(interval: Sequence[float]) -> str:
    low, high = interval
    return f"{low:.1f}-{high:.1f}"


def _wilson(right: int, items: int) -> list[float]:
    """Unlike the normal approximation, Wilson's interval holds for few items and near 100%."""
    centre = right + _Z_95**2 / 2
    margin = _Z_95 * math.sqrt(right * (items - right) / items + _Z_95**2 / 4)
    scale = 100 / (items + _Z_95**2)
    low = scale * (centre - margin) if right > 0 else 0.0
    high = scale * (centre + margin) if right < items else 100.0
    return [low, high]
