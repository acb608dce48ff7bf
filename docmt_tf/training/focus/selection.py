"""Which words are trained on, and how often each."""

import collections
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docmt_tf.training.focus.evidence import Choice, Evidence, Use

# A word that gains so much needs no statistics. Most such are terms and names.
_STRIKING_GAIN = 2.0
_STRIKING_SHARE = 0.2


class Marked(NamedTuple):
    row: int
    tokens: list[int]  # Places in its target.
    weight: float  # In proportion to how often it is drawn.


def select(evidence: Evidence, choices: Sequence[Choice]) -> list[Marked]:
    groups = list(_weighted_uses(evidence, choices))
    total = sum(weight for _, weight in groups)
    groups.append((evidence.uses_gaining(_STRIKING_GAIN), _STRIKING_SHARE * total or 1))
    tokens: dict[int, set[int]] = collections.defaultdict(set)
    weights: dict[int, float] = collections.defaultdict(float)
    for uses, weight in groups:
        for use in uses:
            tokens[use.row].update(range(use.tokens.start, use.tokens.stop))
            weights[use.row] += weight / len(uses)
    return [Marked(row, sorted(tokens[row]), weights[row]) for row in sorted(tokens)]


def _weighted_uses(
    evidence: Evidence, choices: Sequence[Choice]
) -> Iterator[tuple[list[Use], float]]:
    """Each choice, and its usual rival as often: else the model would only learn a new habit."""
    rivals: dict[tuple[str, str], float] = collections.defaultdict(float)
    for choice in choices:
        uses = evidence.unsure_uses(choice.source, choice.target)
        weight = choice.gain * math.sqrt(len(uses))
        yield uses, weight
        rivals[choice.source, choice.usual] = max(rivals[choice.source, choice.usual], weight)
    for (source, usual), weight in rivals.items():
        yield evidence.uses_of(source, usual), weight
