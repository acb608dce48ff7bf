"""Conditional cross-mutual information: how much likelier context makes the references.

The measure is from Fernandes et al. 2021.
"""

import itertools
import math
import random
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docmt_tf.documents.document import Document
from docmt_tf.errors import UserError

DocumentScorer = Callable[[Sequence[Document]], list[list[float]]]
"""Gives the log-probability of each sentence of each document, given its reference context."""

_NEIGHBOUR_CHOICES = 32
_FAR_ENOUGH = 10  # Always taking the farthest would leave a document's middle together at the end.


class _Pair(NamedTuple):
    document: int
    position: int
    source: str
    target: str


def cxmi(
    documents: Sequence[Document],
    score: DocumentScorer,
    score_without_context: DocumentScorer,
    seed: int = 0,
) -> dict[str, float]:
    """The mean gain in log-probability from the right and a wrong context, in nats per sentence.

    A model that gains as much from the wrong context likes a full window but does not read it.
    """
    if not any(document.source for document in documents):
        raise UserError("There are no sentences to score.")
    alone = _mean(score_without_context(documents))
    return {
        "cxmi": _mean(score(documents)) - alone,
        "cxmi_wrong_context": _mean(score(with_wrong_context(documents, seed))) - alone,
    }


def with_wrong_context(documents: Sequence[Document], seed: int) -> list[Document]:
    """Deals the same sentence pairs into documents of the same sizes, next to strangers."""
    deck = [
        _Pair(index, position, *pair)
        for index, document in enumerate(documents)
        for position, pair in enumerate(zip(document.source, document.target, strict=True))
    ]
    random.Random(seed).shuffle(deck)
    _separate_relatives(deck)
    cards = iter(deck)
    hands = [list(itertools.islice(cards, len(document.source))) for document in documents]
    return [
        Document(document.id, tuple(p.source for p in hand), tuple(p.target for p in hand))
        for document, hand in zip(documents, hands, strict=True)
    ]


def _separate_relatives(deck: list[_Pair]) -> None:
    """With few documents, a shuffle alone leaves many neighbours from the same one."""
    for index in range(1, len(deck)):
        choices = deck[index : index + _NEIGHBOUR_CHOICES]
        distances = [_distance(deck[index - 1], choice) for choice in choices]
        farthest = index + distances.index(max(distances))
        deck[index], deck[farthest] = deck[farthest], deck[index]


def _distance(one: _Pair, other: _Pair) -> float:
    if one.document != other.document:
        return math.inf
    return min(abs(one.position - other.position), _FAR_ENOUGH)


def _mean(scores: list[list[float]]) -> float:
    return statistics.fmean(itertools.chain.from_iterable(scores))
