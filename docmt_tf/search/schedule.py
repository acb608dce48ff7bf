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
    is_own: tf.Tensor  # [J], it is no copy from a neighbouring block

    def needed_rows(self) -> tf.Tensor:
        """Those of the documents in which anything is translated."""
        return padded.indices(any_in(self.turn != NEVER, self.sentences.document))

    @property
    def results(self) -> tf.Tensor:
        """[N], where each of the original sentences is."""
        return padded.indices(self.is_own)


def all_at_once(sentences: Sentences, wanted: tf.Tensor) -> Schedule:
    return Schedule(sentences, tf.where(wanted, 0, NEVER), tf.ones_like(wanted))


def blocks_of(document: tf.Tensor, size: int) -> tf.Tensor:
    return (tf.range(tf.size(document)) - ragged.search(document, document)) // size


def in_blocks(
    sentences: Sentences, wanted: tf.Tensor, block: tf.Tensor, context: ContextConfig
) -> Schedule:
    """Makes each block a small document of its own, translated sentence by sentence.

    A block starts early by one window, so that its first sentence has a translated context,
    and carries the next source sentences along. Those copies' translations are discarded.
    Where only sources are carried, all of a block's own sentences have the first turn.
    """
    document, count = sentences.document, tf.size(sentences.document)
    number = numbered(document, block)
    starts = padded.indices(ragged.search(number, number) == tf.range(count))
    ends = tf.concat([starts, [count]], 0)[1:]
    owner, has_work = take((document, tf.cast(any_in(wanted, number), tf.int32)), starts)
    first = starts - context.sentences_before * has_work
    first = tf.maximum(first, ragged.search(document, owner, "left"))
    # Long sentences hold up a block most, and a pronoun seldom skips one.
    if gap := context.carry_tokens // 2 if context.carries else context.context_gap:
        tokens = tf.cumsum(padded.lengths(sentences.source), exclusive=True)
        enough = tf.gather(tokens, starts) - gap
        first = tf.maximum(first, ragged.search(tokens, enough, "right") - 1)
    last = tf.minimum(ends + context.source_next, ragged.search(document, owner, "right"))

    copies = tf.ragged.range(first, last, row_splits_dtype=tf.int32)
    origin, home = copies.flat_values, ragged.rows_of(copies)
    before_end = origin < tf.gather(ends, home)
    is_own = before_end & (origin >= tf.gather(starts, home))
    waits = bool(context.target_prev) or not context.carries
    translated = tf.gather(wanted, origin) & (before_end if waits else is_own)
    earlier = tf.cumsum(tf.cast(translated, tf.int32), exclusive=True)
    turn = earlier - tf.gather(earlier, tf.gather(copies.row_starts(), home))
    return Schedule(
        sentences=take(sentences, origin)._replace(document=home),
        turn=tf.where(translated, turn if waits else 0, NEVER),
        is_own=is_own,
    )


def around_wanted(document: tf.Tensor, wanted: tf.Tensor, block: tf.Tensor) -> tf.Tensor:
    """Cuts off each block's ends in which nothing is wanted, so a chat's past is not read again."""
    number, rows = numbered(document, block), tf.range(tf.size(block))
    first = tf.math.segment_min(tf.where(wanted, rows, tf.size(rows)), number)
    last = tf.math.segment_max(tf.where(wanted, rows, -1), number)
    is_inside = (tf.gather(first, number) <= rows) & (rows <= tf.gather(last, number))
    return 2 * block + tf.cast(is_inside, tf.int32)


def numbered(document: tf.Tensor, block: tf.Tensor) -> tf.Tensor:
    """[N], counts the blocks of all documents."""
    is_first = (document != tf.roll(document, 1, 0)) | (block != tf.roll(block, 1, 0))
    return tf.cumsum(tf.cast(is_first & (tf.range(tf.size(block)) > 0), tf.int32))


def any_in(condition: tf.Tensor, group: tf.Tensor) -> tf.Tensor:
    """[N], whether it holds for any of the same ascending `group`."""
    return tf.gather(tf.math.segment_max(tf.cast(condition, tf.int32), group), group) > 0
