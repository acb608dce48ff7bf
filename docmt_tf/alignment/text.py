"""One side of an alignment."""

import itertools
import unicodedata
from collections.abc import Sequence


class Text:
    def __init__(self, documents: list[list[str]], times: Sequence[tuple[int, int]] = ()) -> None:
        """`documents` and `times` are those of a `Layout`."""
        self.documents, self.times = documents, times
        self.sentences = list(itertools.chain.from_iterable(documents))
        self.lengths = [len(unicodedata.normalize("NFC", text)) for text in self.sentences]
        self.document_starts = frozenset(itertools.accumulate(map(len, documents[:-1])))
