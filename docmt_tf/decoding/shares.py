"""Divides text among workers, so that they finish at about the same time."""

import itertools
from collections.abc import Sequence

from docmt_tf.documents.document import Translated

_TYPICAL_SENTENCE_BYTES = 200
_LEAST_SHARE = 12  # Of a worker, in sentences. A cut costs about three.


def load_of(line: str) -> float:
    """In sentences; a very long line counts as several."""
    return max(size_of(line) / _TYPICAL_SENTENCE_BYTES, 1)


def shares(documents: Sequence[str], workers: int) -> list[list[int]]:
    """The places of each worker's documents."""
    owners = worker_of_each([document.split("\n") for document in documents], workers)
    return [list(x) for _, x in itertools.groupby(range(len(documents)), owners.__getitem__)]


def worker_of_each(groups: Sequence[Sequence[str]], workers: int) -> list[int]:
    """Divides groups of lines into runs of about as many bytes, which the time follows."""
    count = min(workers, max(sum(map(load_of, itertools.chain(*groups))) // _LEAST_SHARE, 1))
    sizes = [sum(size_of(line) + 1 for line in lines) for lines in groups]
    ends, total = itertools.accumulate(sizes), sum(sizes)
    return [int((end - size / 2) / total * count) for size, end in zip(sizes, ends, strict=True)]


def size_of(line: str) -> int:
    return len((line + (line.target if isinstance(line, Translated) else "")).encode())
