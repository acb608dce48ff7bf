"""The tokens of other sentences that a sentence's self-attention also sees.

A row of a batch is one sentence. Its neighbours are either other rows, as in training, or were
computed earlier and kept. Both give the same states.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import pick, take
from docmt_tf.layers.attention import KeysAndValues
from docmt_tf.layers.packing import Packing


class Reach(NamedTuple):
    """Of a batch of consecutive sentences: how many rows each [B] sees on either side."""

    before: tf.Tensor
    after: tf.Tensor


def positions_before(count: tf.Tensor) -> tf.Tensor:
    """Of the tokens before a sentence, the nearest first. Its own first token is at 0."""
    return -1 - tf.range(count)


class Kept(NamedTuple):
    """The last M tokens before each sentence, the nearest first."""

    distance: tf.Tensor  # [B, M], in sentences, and so negative; 0 where there is no token
    layers: list[KeysAndValues]

    def hidden(self, condition: tf.Tensor) -> "Kept":
        """The sentences for which `condition` [B] holds see nothing."""
        return self._replace(distance=tf.where(condition[:, None], 0, self.distance))

    def followed_by(self, own: list[KeysAndValues], lengths: tf.Tensor, sentences: int) -> "Kept":
        """What the next sentence sees, once this one's `lengths` [B] tokens are done."""
        width, places = (
            tf.shape(own[0][0])[2],
            tf.range(tf.shape(self.distance)[1]) - lengths[:, None],
        )
        places = tf.where(places < 0, -1 - places, width + places)
        older = tf.where((self.distance < 0) & (self.distance > -sentences), self.distance - 1, 0)
        distance = pick(tf.concat([tf.fill([tf.size(lengths), width], -1), older], 1), places)

        def joined(new: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
            return tf.gather(tf.concat([new, old], 2), places, axis=2, batch_dims=1)

        return Kept(distance, tf.nest.map_structure(joined, own, self.layers))


class Links(NamedTuple):
    """The W tokens that each sentence sees: those before it, then its own and those after it."""

    rows: tf.Tensor  # [B, W], of the batch's `Packing`
    distance: tf.Tensor  # [B, W], in sentences
    visible: tf.Tensor  # [B, W]
    positions: tf.Tensor  # [W]

    @classmethod
    def of(cls, reach: Reach, packing: Packing, skipped: int, most: int) -> "Links":
        """The nearest `most` tokens before, and half as many after.

        The first `skipped` of a sentence, its task prefix, are of no use to the others.
        """
        present, own = packing.present, tf.range(tf.size(reach.before))
        lengths = tf.math.count_nonzero(present, 1, dtype=tf.int32)[:, None]
        cells = tf.where(present & (tf.range(tf.shape(present)[1]) >= skipped))
        offered = tf.pad(tf.gather_nd(packing.rows, cells), [[0, 1]])
        owners = tf.pad(tf.cast(cells[:, 0], tf.int32), [[0, 1]])
        counts = tf.maximum(lengths - skipped, 0)
        starts, ends = tf.cumsum(counts, exclusive=True), tf.cumsum(counts)
        before = tf.minimum(starts - tf.gather(starts, own - reach.before), most)
        extent = lengths + tf.minimum(tf.gather(ends, own + reach.after) - ends, most // 2)
        onward = tf.range(tf.maximum(padded.longest(extent), tf.shape(present)[1]))
        positions = tf.concat([positions_before(padded.longest(before)), onward], 0)
        visible = (positions >= -before) & (positions < extent)
        is_other = visible & ((positions < 0) | (positions >= lengths))
        places = tf.where(is_other, tf.where(positions < 0, starts, ends - lengths) + positions, 0)
        own_rows = packing.rows[:, :1] + positions
        return cls(
            tf.where(is_other, tf.gather(offered, places), tf.where(visible, own_rows, 0)),
            tf.where(is_other, tf.gather(owners, places) - own[:, None], 0),
            visible,
            positions,
        )

    def of_some(self, sentences: tf.Tensor) -> "Links":
        """Without the padding that only the others need."""
        columns = padded.indices(tf.reduce_any(tf.gather(self.visible, sentences), 0))
        rows, distance, visible = (tf.gather(x, columns, axis=1) for x in take(self[:3], sentences))
        return Links(rows, distance, visible, tf.gather(self.positions, columns))

    def split(
        self, seen: list[KeysAndValues], length: tf.Tensor
    ) -> tuple[Kept, list[KeysAndValues]]:
        """The keys and values at these links: of the tokens before, and of `length` of its own."""
        count = tf.math.count_nonzero(self.positions < 0, dtype=tf.int32)
        before = tf.nest.map_structure(lambda x: x[:, :, :count], seen)
        own = tf.nest.map_structure(lambda x: x[:, :, count : count + length], seen)
        return Kept(self.distance[:, :count], before), own
