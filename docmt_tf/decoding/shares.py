"""Divides text among workers, so that they finish at about the same time."""

import itertools
from collections.abc import Sequence

from docmt_tf.documents.document import Translated

_TYPICAL_SENTENCE_BYTES = 200
_LEAST_SHARE = 12  # Of a worker, in sentences. A cut costs about three.


def load_of(line: str) -> float:
    """In sentences; a very long line counts as several."""
    target = line.target if isinstance(line, Translated) else ""
    return max(len((line + target).encode()) / _TYPICAL_SENTENCE_BYTES, 1)


def shares(documents: Sequence[str], workers: int) -> list[list[int]]:
    """The places of each worker's documents."""
    loads = [sum(map(load_of, document.split("\n"))) for document in documents]
    owners = worker_of_each(loads, workers)
    return [list(x) for _, x in itertools.groupby(range(len(documents)), owners.__getitem__)]


def worker_of_each(loads: Sequence[float], workers: int) -> list[int]:
    """Divides a row of loads into runs of about equal weight."""
    total = sum(loads)
    count = min(workers, max(total // _LEAST_SHARE, 1))
    ends = itertools.accumulate(loads)
    return [int((end - load / 2) / total * count) for load, end in zip(loads, ends, strict=True)]
