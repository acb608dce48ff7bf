"""Several tokenised corpora as one numbered run of sentences."""

import copy
from collections.abc import Sequence

import numpy as np

from docmt_tf.config import ContextConfig
from docmt_tf.data.padded import PAD
from docmt_tf.data.token_cache import TokenizedCorpus
from docmt_tf.data.windows import Sentences
from docmt_tf.errors import UserError

_TARGET_ALLOWANCE = 1.1


class TrainingSet:
    """Knows which windows can be trained on. Only lengths are in RAM, never the tokens.

    A dropped sentence keeps its row, so its neighbours never look adjacent.
    """

    def __init__(
        self,
        corpora: Sequence[TokenizedCorpus],
        weights: Sequence[float],
        context: ContextConfig,
        max_length: int,
        teacher_shares: Sequence[float] = (),
    ) -> None:
        self.context = context
        self._corpora = corpora
        self._weights = np.array(weights, float)  # Empty: each corpus counts by its size.
        self._teacher_shares = np.array(teacher_shares or [0] * len(corpora), np.float32)
        self._bounds = np.cumsum([0, *(len(corpus.document) for corpus in corpora)])
        self._lengths = {
            side: np.concatenate([getattr(corpus, side).lengths for corpus in corpora])
            for side in ("source", "target")
        }
        is_first = np.concatenate([np.diff(corpus.document, prepend=-1) > 0 for corpus in corpora])
        self.document = np.cumsum(is_first, dtype=np.int32) - 1
        self.document_bounds = np.append(np.flatnonzero(is_first), len(is_first))
        self._source_limit = max_length * (1 + context.source_prev + context.source_next)
        slots = 1 + max(context.source_prev + context.source_next, context.target_prev)
        self.target_limit = int(max_length * slots * _TARGET_ALLOWANCE)
        source, target = self.window_lengths(
            np.arange(len(self)), context.sentences_before, context.source_next
        )
        self._is_blank = self._lengths["source"] == 0
        fits = (source <= self._source_limit) & (target <= self.target_limit)
        self._is_usable = fits & ~self._is_blank
        for corpus, rows in zip(corpora, self._usable_rows(), strict=True):
            if not len(rows):
                raise UserError(
                    f"{corpus.name} has nothing to train on: every pair has a blank side or is "
                    f"longer than --max_length={max_length} allows."
                )

    def __len__(self) -> int:
        return len(self.document)

    @property
    def usable_rows(self) -> np.ndarray:
        return np.flatnonzero(self._is_usable)

    def window_lengths(
        self, rows: np.ndarray, before: np.ndarray | int, after: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Source and target tokens of the windows around `rows`, separators aside."""
        first = self.document_bounds[self.document[rows]]
        end = self.document_bounds[self.document[rows] + 1]

        def total(side: str, back: np.ndarray, ahead: np.ndarray | int) -> np.ndarray:
            running = np.concatenate([[0], np.cumsum(self._lengths[side], dtype=np.int64)])
            return (
                running[np.minimum(rows + ahead + 1, end)] - running[np.maximum(rows - back, first)]
            )

        return (
            total("source", np.minimum(before, self.context.source_prev), after),
            total("target", np.minimum(before, self.context.target_prev), 0),
        )

    def draw_epoch(self, generator: np.random.Generator) -> np.ndarray:
        """As many rows as there are usable ones, shared among the corpora by their weights."""
        usable = self._usable_rows()
        if len(self._weights):
            counts = np.ceil(self._weights / self._weights.sum() * sum(map(len, usable))).astype(
                int
            )
            usable = [
                np.resize(generator.permutation(rows), count)
                for rows, count in zip(usable, counts, strict=True)
            ]
        return generator.permutation(np.concatenate(usable))

    def teacher_shares(self, rows: np.ndarray) -> np.ndarray:
        return self._teacher_shares[np.searchsorted(self._bounds, rows, "right") - 1]

    def in_spans(self, most: int) -> "TrainingSet":
        """The same rows, with each longer document cut into equal ones of at `most` so many."""
        sizes = np.diff(self.document_bounds)
        parts, document = -(-sizes // most), self.document
        position = np.arange(len(self)) - self.document_bounds[document]
        span = (np.cumsum(parts) - parts)[document] + position * parts[document] // sizes[document]
        cut = copy.copy(self)
        cut.document = span.astype(np.int32)
        cut.document_bounds = np.searchsorted(span, np.arange(parts.sum() + 1))
        return cut

    def rows_of(self, documents: np.ndarray) -> np.ndarray:
        bounds = self.document_bounds
        return np.concatenate(
            [np.arange(bounds[number], bounds[number + 1]) for number in documents]
        )

    def read(self, rows: np.ndarray) -> Sentences:
        """The sentences at ascending `rows`, cut to the longest that a window may be."""
        return Sentences(
            source=self._table("source", rows, self._source_limit),
            target=self._table("target", rows, self.target_limit),
            document=self.document[rows],
            place=np.arange(len(rows), dtype=np.int32),
        )

    def describe(self) -> list[str]:
        return [self._describe(index) for index in range(len(self._corpora))]

    def _describe(self, index: int) -> str:
        corpus, part = self._corpora[index], slice(*self._bounds[index : index + 2])
        blank, usable = self._is_blank[part], self._is_usable[part]
        lengths = "; ".join(
            f"{side} {values[part][~blank].mean():.1f} tokens on average, "
            f"{values[part].max():,} at most"
            for side, values in self._lengths.items()
        )
        return (
            f"{corpus.name}: {corpus.document[-1] + 1:,} documents, {len(blank):,} sentences; "
            f"{lengths}. Dropped {blank.sum():,} with a blank side and "
            f"{(~usable & ~blank).sum():,} whose window is too long (over {self._source_limit} "
            f"source or {self.target_limit} target tokens); {usable.sum():,} remain."
        )

    def _usable_rows(self) -> list[np.ndarray]:
        rows = self.usable_rows
        return np.split(rows, np.searchsorted(rows, self._bounds[1:-1]))

    def _table(self, side: str, rows: np.ndarray, limit: int) -> np.ndarray:
        width = min(self._lengths[side][rows].max(), limit)
        table = np.full((len(rows), width), PAD, np.int32)
        for corpus, first, end in zip(self._corpora, self._bounds, self._bounds[1:], strict=False):
            inside = (rows >= first) & (rows < end)
            table[inside] = getattr(corpus, side).table(rows[inside] - first, width)
        return table
