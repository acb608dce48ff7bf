"""The window builder that training, scoring, translation and the export share."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import ContextConfig
from docmt_tf.data import padded


class Sentences(NamedTuple):
    """Consecutive sentences of one or more documents."""

    source: tf.Tensor  # [N, S]
    target: tf.Tensor  # [N, T], all padding where it is unknown
    document: tf.Tensor  # [N], ascending
    place: tf.Tensor  # [N], each sentence's cell in the document memories


SENTENCES_SPEC = Sentences(*(tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 2, 1, 1)))


class Window(NamedTuple):
    """Sentences with their context. A slot beyond the document's edge is all padding."""

    source_before: tf.Tensor  # [B, source_prev, S]
    source: tf.Tensor  # [B, S]
    source_after: tf.Tensor  # [B, source_next, S]
    target_before: tf.Tensor  # [B, target_prev, T]
    target: tf.Tensor  # [B, T]
    place: tf.Tensor  # [B]

    def source_lengths(self) -> tf.Tensor:
        context = tf.concat([self.source_before, self.source_after], axis=1)
        return padded.lengths(self.source) + tf.reduce_sum(padded.lengths(context), axis=1)

    def emptied(self, is_spared: tf.Tensor) -> "Window":
        """Without the text of some rows [B], which then cost a Transformer next to nothing."""

        def empty(ids: tf.Tensor) -> tf.Tensor:
            return tf.where(
                tf.reshape(is_spared, [-1] + [1] * (ids.shape.rank - 1)), padded.PAD, ids
            )

        return Window(*map(empty, self))._replace(place=self.place)

    @property
    def slots(self) -> tuple[int, ...]:
        return tuple(
            x.shape[1] for x in (self.source_before, self.source_after, self.target_before)
        )

    def narrowed(self, context: ContextConfig) -> "Window":
        """With no more slots than `context` has."""
        spare = [max(a - b, 0) for a, b in zip(self.slots, context.slots, strict=True)]
        return self._replace(
            source_before=self.source_before[:, spare[0] :],
            source_after=self.source_after[:, : self.slots[1] - spare[1]],
            target_before=self.target_before[:, spare[2] :],
        )

    def alone(self) -> "Window":
        """As a sentence model takes it."""
        return self.narrowed(ContextConfig())


def build_windows(
    sentences: Sentences,
    rows: tf.Tensor,
    context: ContextConfig,
    most_before: tf.Tensor | int,
    most_after: tf.Tensor | int,
) -> Window:
    """The windows around `rows`, with the slots past `most_before` and `most_after` left empty.

    The two limits are scalars, or have one value for each row.
    """

    def neighbours(ids: tf.Tensor, offsets: range) -> tf.Tensor:
        offset = tf.constant([list(offsets)], tf.int32)
        wanted = rows[:, None] + offset  # [B, slots]
        found = tf.clip_by_value(wanted, 0, tf.size(sentences.document) - 1)
        visible = (
            (found == wanted)
            & (tf.gather(sentences.document, found) == tf.gather(sentences.document, rows[:, None]))
            & (-offset <= tf.reshape(most_before, [-1, 1]))
            & (offset <= tf.reshape(most_after, [-1, 1]))
        )
        slots = padded.keep(tf.gather(ids, found), visible[:, :, None])
        return tf.ensure_shape(slots, [None, len(offsets), None])

    if context.context_gap and not context.carries:
        between = neighbours(sentences.source, range(1 - context.sentences_before, 0))
        is_near = tf.cumsum(padded.lengths(between), 1, reverse=True) < context.context_gap
        most_before = tf.minimum(most_before, 1 + tf.math.count_nonzero(is_near, 1, dtype=tf.int32))
    source_prev, source_next, target_prev = context.slots
    return Window(
        source_before=neighbours(sentences.source, range(-source_prev, 0)),
        source=tf.gather(sentences.source, rows),
        source_after=neighbours(sentences.source, range(1, source_next + 1)),
        target_before=neighbours(sentences.target, range(-target_prev, 0)),
        target=tf.gather(sentences.target, rows),
        place=tf.gather(sentences.place, rows),
    )


def closed_by(separator: int, slots: tf.Tensor) -> list[tf.Tensor]:
    """Each of `slots` [B, n, L], then `separator`, as parts to concatenate.

    An empty slot keeps its separator, so counting them finds the current sentence even at a
    document's edge.
    """
    return [
        part
        for slot in tf.unstack(slots, axis=1)
        for part in (slot, padded.column(separator, slot))
    ]


def opened_by(separator: int, slots: tf.Tensor) -> list[tf.Tensor]:
    """Like `closed_by`, with the separator in front."""
    return [
        part
        for slot in tf.unstack(slots, axis=1)
        for part in (padded.column(separator, slot), slot)
    ]
