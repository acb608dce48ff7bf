"""The tf.data pipeline: each replica's share of each batch, as windows."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.training_batch import Batch, Lesson, MemoryInputs
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, build_windows
from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.examples.batch_order import BatchOrder, PlannedBatch
from docmt_tf.training.examples.training_set import TrainingSet

# A model that always had drafts to read would forget how to write the first one.
_UNDRAFTED_ONE_IN = 8


class _Excerpt(NamedTuple):
    """The sentences that some windows need, as read from the cache."""

    sentences: Sentences
    planned: PlannedBatch  # Its rows index `sentences`.
    memory: MemoryInputs | tuple[()]
    weight: np.float32
    seed: np.ndarray
    teacher_shares: np.ndarray
    in_focus: np.ndarray


class Batches:
    def __init__(
        self,
        sentences: TrainingSet,
        config: TrainingConfig,
        mask_id: int,
        memory_inputs: np.ndarray | None = None,
    ) -> None:
        self._sentences = sentences
        self._config = config
        self._mask_id = mask_id
        self._memory_inputs = memory_inputs
        self.order = BatchOrder(sentences, config, by_document=memory_inputs is not None)

    def dataset(self, position: int, replicas: range, total_replicas: int) -> tf.data.Dataset:
        """From batch `position` on, one element for each of `replicas` in turn."""

        def excerpts() -> Iterator[_Excerpt]:
            for number, planned in enumerate(self.order.starting_at(position), position):
                for replica in replicas:
                    yield self._share(planned, number, replica, total_replicas)

        return self._dataset(excerpts, tf.data.INFINITE_CARDINALITY).prefetch(2 * len(replicas))

    def epochs(self, shuffle: bool) -> tf.data.Dataset:
        """For one replica. Each time that it is read, it gives the next epoch."""
        epochs, in_order = itertools.count(), self.order.in_corpus_order()
        size = self.order.batches_per_epoch if shuffle else len(in_order)

        def excerpts() -> Iterator[_Excerpt]:
            epoch = next(epochs)
            plans = self.order.epoch(epoch) if shuffle else in_order
            for number, planned in enumerate(plans, epoch * size):
                yield self._share(planned, number, 0, 1)

        return self._dataset(excerpts, size).prefetch(2)

    def _dataset(self, excerpts: Callable[[], Iterator[_Excerpt]], size: int) -> tf.data.Dataset:
        dataset = tf.data.Dataset.from_generator(excerpts, output_signature=self._signature())
        return dataset.apply(tf.data.experimental.assert_cardinality(size)).map(self._to_batch)

    def _share(self, planned: PlannedBatch, number: int, replica: int, replicas: int) -> _Excerpt:
        has_rows = replica < len(planned.rows)
        mine = slice(replica, None, replicas) if has_rows else slice(1)
        share = PlannedBatch(*(part[mine] for part in planned))
        rows, before, after = share.by_sentence() if self._sentences.context.carries else share
        needed = self._sentences.rows_around(rows, self._sentences.context)
        sentences = self._sentences.read(needed)
        memory: MemoryInputs | tuple[()] = ()
        if self._memory_inputs is not None:
            spans = self.order.spans
            cells = spans.rows_of(np.unique(spans.document[rows]))
            memory = _read_memory(spans.read(cells), self._memory_inputs[cells], number)
            sentences = sentences._replace(place=np.searchsorted(cells, needed))
        return _Excerpt(
            sentences,
            PlannedBatch(np.searchsorted(needed, rows), before, after),
            memory,
            weight=np.float32(has_rows),
            seed=np.array([self._config.seed, number * replicas + replica]),
            teacher_shares=self._sentences.teacher_shares(rows),
            in_focus=self._sentences.focus.tokens_of(rows, sentences.target.shape[1]),
        )

    @tf.autograph.experimental.do_not_convert
    def _to_batch(self, excerpt: _Excerpt) -> Batch:
        rows, before, after = excerpt.planned
        window = build_windows(excerpt.sentences, rows, self._sentences.context, before, after)
        lesson = Lesson(window.source, excerpt.teacher_shares, excerpt.in_focus)
        if rate := self._config.coword_dropout:
            draws = tf.random.stateless_uniform(tf.shape(window.source), -excerpt.seed - 1)
            masked = (draws < rate) & (window.source != padded.PAD)
            window = window._replace(source=tf.where(masked, self._mask_id, window.source))
        return Batch(window, excerpt.memory, excerpt.weight, excerpt.seed, lesson)

    def _signature(self) -> _Excerpt:
        memory: MemoryInputs | tuple[()] = ()
        if self._memory_inputs is not None:
            summaries = tf.TensorSpec([None, *self._memory_inputs["summary"].shape[1:]])
            memory = MemoryInputs(SENTENCES_SPEC, summaries, tf.TensorSpec([None], tf.bool))
        return _Excerpt(
            SENTENCES_SPEC,
            PlannedBatch(*[SENTENCES_SPEC.place] * 3),
            memory,
            weight=tf.TensorSpec([]),
            seed=tf.TensorSpec([2], tf.int64),
            teacher_shares=tf.TensorSpec([None]),
            in_focus=tf.TensorSpec([None, None], tf.bool),
        )


def _read_memory(sentences: Sentences, records: np.ndarray, batch_number: int) -> MemoryInputs:
    drafts = records["draft"][:, : (records["draft"] != padded.PAD).sum(1).max()]
    is_drafted = (sentences.document + batch_number) % _UNDRAFTED_ONE_IN != 0
    return MemoryInputs(sentences._replace(target=drafts), records["summary"], is_drafted)
