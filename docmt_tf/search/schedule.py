"""Decides which sentences can be translated at the same time."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import ContextConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import take
from docmt_tf.data.windows import Sentences

NEVER = -1


class Schedule(NamedTuple):
    sentences: Sentences  # [J]; a sentence may stand here more than once
    turn: tf.Tensor  # [J], when each is translated, or NEVER
    results: tf.Tensor  # [N], where each of the original sentences is


def all_at_once(sentences: Sentences, wanted: tf.Tensor) -> Schedule:
    return Schedule(sentences, tf.where(wanted, 0, NEVER), tf.range(tf.size(wanted)))


def in_blocks(
    sentences: Sentences, wanted: tf.Tensor, block: tf.Tensor, context: ContextConfig
) -> Schedule:
    """Makes each block a small document of its own, translated sentence by sentence.

    A block starts early by one window, so that its first sentence has a translated context,
    and carries the next source sentences along. Those copies' translations are discarded.
    """
    document = sentences.document
    count = tf.size(document)
    is_first = (document != tf.roll(document, 1, 0)) | (block != tf.roll(block, 1, 0))
    starts = padded.indices(is_first | (tf.range(count) == 0))
    ends = tf.concat([starts, [count]], 0)[1:]
    owner = tf.gather(document, starts)
    first = tf.maximum(starts - context.sentences_before, tf.searchsorted(document, owner, "left"))
    last = tf.minimum(ends + context.source_next, tf.searchsorted(document, owner, "right"))

    copies = tf.ragged.range(first, last, row_splits_dtype=tf.int32)
    origin, home = copies.flat_values, ragged.rows_of(copies)
    before_end = origin < tf.gather(ends, home)
    translated = tf.gather(wanted, origin) & before_end
    earlier = tf.cumsum(tf.cast(translated, tf.int32), exclusive=True)
    turn = earlier - tf.gather(earlier, tf.gather(copies.row_starts(), home))
    return Schedule(
        sentences=take(sentences, origin)._replace(document=home),
        turn=tf.where(translated, turn, NEVER),
        results=padded.indices(before_end & (origin >= tf.gather(starts, home))),
    )
