"""The tokens of other sentences that a sentence's self-attention also sees.

A row of a batch is one sentence. Its neighbours are either other rows, as in training, or were
computed earlier and kept. Both give the same states.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import pick
from docmt_tf.layers.attention import Fixed, KeysAndValues


class Reach(NamedTuple):
    """Of a batch of consecutive sentences: how many rows each [B] sees on either side."""

    before: tf.Tensor
    after: tf.Tensor


class Kept(NamedTuple):
    """The last M tokens before each sentence, the nearest first."""

    distance: tf.Tensor  # [B, M], in sentences, and so negative; 0 where there is no token
    layers: list[Fixed]

    @property
    def positions(self) -> tf.Tensor:
        """[1, M], counted from the sentence's own first token."""
        return -1 - tf.range(tf.shape(self.distance)[1])[None]

    def of_layer(self, index: int, own: KeysAndValues) -> Fixed:
        return self.layers[index]

    def hidden(self, condition: tf.Tensor) -> "Kept":
        """The sentences for which `condition` [B] holds see nothing."""
        return self._replace(distance=tf.where(condition[:, None], 0, self.distance))

    def trimmed(self) -> "Kept":
        size = padded.longest(tf.math.count_nonzero(self.distance, 1, dtype=tf.int32))
        return Kept(self.distance[:, :size], [layer.first(size) for layer in self.layers])

    def followed_by(
        self, own: list[KeysAndValues], lengths: tf.Tensor, sentences: int, most: int
    ) -> "Kept":
        """What the next sentence sees, once this one's `lengths` [B] tokens are done: `most` wide."""
        width, places = tf.shape(own[0][0])[2], tf.range(most) - lengths[:, None]
        places = tf.where(places < 0, -1 - places, width + places)
        places = tf.minimum(places, width + tf.shape(self.distance)[1] - 1)
        is_token = tf.range(most) < (lengths + tf.shape(self.distance)[1])[:, None]
        older = tf.where((self.distance < 0) & (self.distance > -sentences), self.distance - 1, 0)
        distance = pick(tf.concat([tf.fill([tf.size(lengths), width], -1), older], 1), places)

        def joined(new: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
            return tf.gather(tf.concat([new, old], 2), places, axis=2, batch_dims=1)

        layers = [
            Fixed.of(joined(keys, tf.transpose(old.keys, [0, 1, 3, 2])), joined(values, old.values))
            for (keys, values), old in zip(own, self.layers, strict=True)
        ]
        return Kept(tf.where(is_token, distance, 0), layers)


class Links(NamedTuple):
    """For each sentence, M tokens of other rows of its batch. All are [B, M]."""

    distance: tf.Tensor  # In sentences; 0 where there is no token.
    positions: tf.Tensor  # Counted from the sentence's own first token.
    rows: tf.Tensor
    columns: tf.Tensor

    @classmethod
    def of(cls, reach: Reach, present: tf.Tensor, skipped: int, most: int) -> "Links":
        """The nearest `most` tokens before, and half as many after, of those `present` [B, T].

        The first `skipped` of a row, its task prefix, are of no use to the others.
        """
        is_offered = present & (tf.range(tf.shape(present)[1]) >= skipped)
        cells, own = tf.cast(tf.where(is_offered), tf.int32), tf.range(tf.shape(present)[0])
        counts = tf.reduce_sum(tf.cast(is_offered, tf.int32), 1)
        starts, ends = tf.cumsum(counts, exclusive=True), tf.cumsum(counts)
        back = tf.sequence_mask(tf.minimum(starts - tf.gather(starts, own - reach.before), most))
        ahead = tf.sequence_mask(tf.minimum(tf.gather(ends, own + reach.after) - ends, most // 2))
        behind, onward = -1 - tf.range(tf.shape(back)[1]), tf.range(tf.shape(ahead)[1])
        is_token = tf.concat([back, ahead], 1)
        places = tf.concat([starts[:, None] + behind, ends[:, None] + onward], 1)
        rows, columns = tf.unstack(tf.gather(cells, tf.where(is_token, places, 0)), 2, 2)
        lengths = (counts + skipped)[:, None]
        positions = tf.concat([behind + 0 * lengths, lengths + onward], 1)
        return cls(tf.where(is_token, rows - own[:, None], 0), positions, rows, columns)

    def of_layer(self, index: int, own: KeysAndValues) -> Fixed:
        _, heads, length, width = tf.unstack(tf.shape(own[0]), 4)
        places = (self.rows[:, None] * heads + tf.range(heads)[:, None]) * length
        places += self.columns[:, None]
        return Fixed.of(*(tf.gather(tf.reshape(part, [-1, width]), places) for part in own))

    def kept(self, own: list[KeysAndValues]) -> Kept:
        """If no row sees ahead."""
        return Kept(self.distance, [self.of_layer(*layer) for layer in enumerate(own)])
