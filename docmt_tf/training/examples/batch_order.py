"""Which windows share a batch. The order follows from the seed, so a step number resumes it."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.examples.training_set import TrainingSet

# When a batch needs its documents' memories, this many batches draw on one pool of documents.
_BATCHES_PER_POOL = 2


class PlannedBatch(NamedTuple):
    rows: np.ndarray
    most_before: np.ndarray  # For each row, how many sentences its window shows.
    most_after: np.ndarray


class BatchOrder:
    def __init__(self, sentences: TrainingSet, config: TrainingConfig, by_document: bool) -> None:
        self._sentences = sentences
        self._config = config
        self._by_document = by_document
        # Every step fills its documents' memories, so whole ones would make an epoch quadratic.
        self.spans = sentences.in_spans(config.memory_span) if by_document else sentences
        self.batches_per_epoch = len(self.epoch(0))

    def starting_at(self, position: int) -> Iterator[PlannedBatch]:
        batches = itertools.chain.from_iterable(map(self.epoch, itertools.count()))
        return itertools.islice(batches, position, None)

    def in_corpus_order(self) -> list[PlannedBatch]:
        """Whole windows, `batch_size` of them at a time."""
        rows, context = self._sentences.usable_rows, self._sentences.context
        reach = context.sentences_before, context.source_next
        size = self._config.batch_size
        return [
            PlannedBatch(part, *(np.full(len(part), most, np.int32) for most in reach))
            for part in np.split(rows, range(size, len(rows), size))
        ]

    def epoch(self, epoch: int) -> list[PlannedBatch]:
        config, context, focus = self._config, self._sentences.context, self._sentences.focus
        generator = np.random.default_rng([config.seed, epoch])
        rows = self._sentences.draw_epoch(generator)
        before, after = (
            generator.integers(0 if config.sample_windows else most, most + 1, len(rows), np.int32)
            for most in (context.sentences_before, context.source_next)
        )
        drawn = slice(round(config.focus_share * len(rows)) if len(focus.rows) else 0)
        if drawn.stop:  # In place of others, and always with the sentences before them.
            rows[drawn] = generator.choice(focus.rows, drawn.stop, p=focus.odds)
            before[drawn] = context.sentences_before
        source, target = self._sentences.window_lengths(rows, before, after)
        source = self._bucket(source + 1 + context.source_prev + context.source_next)
        target = self._bucket(target + 1 + context.target_prev)
        longer = np.maximum(source, target)
        cost = longer if config.batch_unit == "tokens" else np.ones_like(longer)
        pool = self._pools(rows, cost, drawn, generator)
        order = np.lexsort((source - target, -longer, pool))
        parts = np.split(order, _cuts(cost[order], pool[order], config.batch_size))
        batches = [PlannedBatch(rows[part], before[part], after[part]) for part in parts]
        return [batches[index] for index in generator.permutation(len(batches))]

    def _bucket(self, lengths: np.ndarray) -> np.ndarray:
        """Rounds up to the bucket's longest."""
        return -(-lengths // self._config.bucket_width) * self._config.bucket_width

    def _pools(
        self, rows: np.ndarray, cost: np.ndarray, drawn: slice, generator: np.random.Generator
    ) -> np.ndarray:
        """A pool ends when it is full, even within a document: small batches make noisy steps."""
        if not self._by_document:
            return np.zeros_like(rows)
        document = self.spans.document[rows]
        # Kept with their documents, the draws of one sentence would fill a batch.
        document[drawn] = document.max() + 1 + np.arange(drawn.stop)
        order = np.argsort(generator.permutation(document.max() + 1)[document], kind="stable")
        pools = np.empty_like(rows)
        before = np.cumsum(cost[order]) - cost[order]
        pools[order] = before // (_BATCHES_PER_POOL * self._config.batch_size)
        return pools


def _cuts(cost: np.ndarray, pool: np.ndarray, budget: int) -> list[int]:
    """Where batches end. Costs fall within a pool, so a batch's first row is its dearest."""
    cuts = [0]
    while (start := cuts[-1]) < len(cost):
        pool_end = int(np.searchsorted(pool, pool[start], "right"))
        cuts.append(min(start + max(budget // int(cost[start]), 1), pool_end))
    return cuts[1:-1]
