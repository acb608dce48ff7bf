"""One batch of training, as our loop and Keras's `fit` both take it."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data.windows import Sentences, Window


class MemoryInputs(NamedTuple):
    """What the memories are filled from: all M sentences of the batch's documents."""

    sentences: Sentences  # [M]; the targets are the generated drafts
    summaries: tf.Tensor  # [M, summary width]
    is_drafted: tf.Tensor  # [M]; elsewhere the target memory is empty, as in a first pass


class Lesson(NamedTuple):
    """What decides each token's part in the loss."""

    source: tf.Tensor  # [B, S], the current sentences before CoWord dropout
    shares: tf.Tensor  # [B], the teacher's
    in_focus: tf.Tensor | tuple[()] = ()  # [B, T], the target's tokens that need their context


class Batch(NamedTuple):
    window: Window
    memory: MemoryInputs | tuple[()]
    weight: tf.Tensor  # 0 for the filler of a replica that got no rows
    seed: tf.Tensor  # int64 [2], of the dropout masks
    lesson: Lesson | tuple[()] = ()
