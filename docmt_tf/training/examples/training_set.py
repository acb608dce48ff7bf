"""Several tokenised corpora as one numbered run of sentences."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docmt_tf.config import ContextConfig
from docmt_tf.data.padded import PAD
from docmt_tf.data.windows import Sentences
from docmt_tf.errors import UserError
from docmt_tf.storage.integrity import checksum
from docmt_tf.training.examples.token_cache import TokenizedCorpus

_TARGET_ALLOWANCE = 1.1


class Focus(NamedTuple):
    """The N sentences that need their context."""

    rows: np.ndarray  # [N], ascending
    tokens: np.ndarray  # bool [N, T], those of the target that need it
    odds: np.ndarray  # [N], of being drawn; they add up to 1

    def tokens_of(self, rows: np.ndarray, width: int) -> np.ndarray:
        """For any rows, and targets of that width."""
        table = np.zeros((len(rows), max(width, self.tokens.shape[1])), bool)
        is_mine = np.isin(rows, self.rows)
        table[is_mine, : self.tokens.shape[1]] = self.tokens[self.rows.searchsorted(rows[is_mine])]
        return table[:, :width]


NO_FOCUS = Focus(np.zeros(0, np.int64), np.zeros((0, 0), bool), np.zeros(0))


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
        self.focus = NO_FOCUS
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
        joined = ContextConfig() if context.carries else context
        self._source_limit = max_length * (1 + joined.source_prev + joined.source_next)
        slots = 1 + max(joined.source_prev + joined.source_next, joined.target_prev)
        self.target_limit = int(max_length * slots * _TARGET_ALLOWANCE)
        source, target = self.window_lengths(
            np.arange(len(self)), joined.sentences_before, joined.source_next
        )
        self._is_blank = self._lengths["source"] == 0
        fits = (source <= self._source_limit) & (target <= self.target_limit)
        self._is_usable = fits & ~self._is_blank
        for corpus, rows in zip(corpora, self.usable_rows_by_corpus(), strict=True):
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

    def fingerprint(self) -> str:
        """Of the text, and of what is drawn from it."""
        tokens = (
            side.tokens for corpus in self._corpora for side in (corpus.source, corpus.target)
        )
        return checksum(*tokens, self.document, self._is_usable, self._weights)

    def usable_rows_by_corpus(self) -> list[np.ndarray]:
        rows = self.usable_rows
        return np.split(rows, np.searchsorted(rows, self._bounds[1:-1]))

    def corpus_shares(self) -> np.ndarray:
        sizes = np.array(list(map(len, self.usable_rows_by_corpus())))
        weights = self._weights if len(self._weights) else sizes
        return weights / weights.sum()

    def window_lengths(
        self,
        rows: np.ndarray,
        before: np.ndarray | int,
        after: np.ndarray | int,
        context: ContextConfig | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Source and target tokens of the windows around `rows`, separators aside."""
        context = context or self.context
        first = self.document_bounds[self.document[rows]]
        end = self.document_bounds[self.document[rows] + 1]

        def total(side: str, back: np.ndarray, ahead: np.ndarray | int) -> np.ndarray:
            span = np.maximum(rows - back, first), np.minimum(rows + ahead + 1, end)
            return self.tokens_between(side, *span)

        return (
            total("source", np.minimum(before, context.source_prev), after),
            total("target", np.minimum(before, context.target_prev), 0),
        )

    def draw_epoch(self, generator: np.random.Generator, sizes: np.ndarray) -> np.ndarray:
        """The first rows of some examples, shared among the corpora by their weights.

        `sizes` says how many rows the example has that starts at each row, if one does.
        Together they have as many as there are usable ones.
        """
        usable = self.usable_rows_by_corpus()
        firsts = [rows[sizes[rows] > 0] for rows in usable]
        if len(self._weights):
            wanted = self._weights / self._weights.sum() * sum(map(len, usable))
            firsts = [
                np.resize(generator.permutation(rows), math.ceil(count / sizes[rows].mean()))
                for rows, count in zip(firsts, wanted, strict=True)
            ]
        return generator.permutation(np.concatenate(firsts))

    def runs(self) -> np.ndarray:
        """The bounds of the runs of usable sentences within a document, and of the others."""
        changes = np.flatnonzero(np.diff(self._is_usable)) + 1
        return np.union1d(self.document_bounds, changes)

    def tokens_between(self, side: str, first: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Of the rows from each `first` up to its `end`."""
        running = np.append(0, np.cumsum(self._lengths[side], dtype=np.int64))
        return running[end] - running[first]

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

    def rows_around(self, rows: np.ndarray, context: ContextConfig) -> np.ndarray:
        """All that the windows of `rows` may show, ascending."""
        around = rows[:, None] + np.arange(-context.sentences_before, context.source_next + 1)
        return np.unique(np.clip(around, 0, len(self) - 1))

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
            f"{corpus.name}: {corpus.document[-1] + 1:,} document(s), {len(blank):,} sentences; "
            f"{lengths}. Dropped {blank.sum():,} with a blank side and "
            f"{(~usable & ~blank).sum():,} whose window is too long (over {self._source_limit} "
            f"source or {self.target_limit} target tokens); {usable.sum():,} remain."
        )

    def _table(self, side: str, rows: np.ndarray, limit: int) -> np.ndarray:
        width = min(self._lengths[side][rows].max(), limit)
        table = np.full((len(rows), width), PAD, np.int32)
        for corpus, first, end in zip(self._corpora, self._bounds, self._bounds[1:], strict=False):
            inside = (rows >= first) & (rows < end)
            table[inside] = getattr(corpus, side).table(rows[inside] - first, width)
        return table
