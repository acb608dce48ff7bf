"""Which words are trained on, and how often each."""

import collections
import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docmt_tf.training.focus.evidence import Choice, Evidence, Use

# A word that gains so much needs no statistics. Most such are terms and names.
_STRIKING_GAIN = 2.0
_STRIKING_SHARE = 0.15
_TRANSLATIONS_A_WORD = 6  # The rarer ones are mostly chance neighbours.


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
    """A word's usual translations too: else the model would only learn another habit."""
    certainties: dict[str, float] = collections.defaultdict(float)
    for choice in choices:
        certainties[choice.source] += choice.certainty
    translations = collections.defaultdict(list)
    for source, _, uses in evidence.translations():
        translations[source].append(uses)
    for source, certainty in certainties.items():
        for uses in heapq.nlargest(_TRANSLATIONS_A_WORD, translations[source], key=len):
            yield uses, certainty * math.sqrt(len(uses))
