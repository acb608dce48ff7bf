"""Keeps padding out of the matrix products, which are most of a Transformer's work."""

import tensorflow as tf

from docmt_tf.data import padded


class Packing:
    """Moves between a padded batch [B, T, ...] and the N rows of its real positions.

    In the padded form, padding holds a copy of some real row, which the caller must mask.
    """

    def __init__(self, present: tf.Tensor) -> None:
        self.present = present
        flat = tf.reshape(present, [-1])
        flat |= tf.range(tf.size(flat)) == 0  # Padding needs a row to copy.
        self._positions = padded.indices(flat)
        self._length = tf.shape(present)[1]
        self.rows = tf.reshape(tf.cumsum(tf.cast(flat, tf.int32)) - 1, tf.shape(present))
        self._indices: dict[tuple[int, int], tf.Tensor] = {}  # All layers share them.

    @property
    def owners(self) -> tf.Tensor:
        """[N], each row's place in the batch."""
        return self._positions // self._length

    def pack(self, values: tf.Tensor) -> tf.Tensor:
        """[B, T, width] to [N, width]."""
        width = values.shape[-1] or tf.shape(values)[-1]
        return tf.gather(tf.reshape(values, [-1, width]), self._positions)

    def unpack(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.gather(rows, self.rows)

    def split_heads(self, rows: tf.Tensor, parts: int, heads: int) -> list[tf.Tensor]:
        """[N, parts * heads * width] to `parts` of [B, heads, T, width], in a single copy."""
        if (parts, heads) not in self._indices:
            self._indices[parts, heads] = _head_indices(self.rows, range(parts), parts, heads)
        return _gathered(rows, self._indices[parts, heads], parts * heads)

    def join_heads(self, values: tf.Tensor, heads: int, width: int) -> tf.Tensor:
        """[B, heads, T, width] to [N, heads * width]."""
        if (0, heads) not in self._indices:
            first = self._positions + self.owners * (heads - 1) * self._length
            self._indices[0, heads] = first[:, None] + tf.range(heads) * self._length
        joined = tf.gather(tf.reshape(values, [-1, width]), self._indices[0, heads])
        return tf.reshape(joined, [-1, heads * width])


def heads_at(
    rows: tf.Tensor, at: tf.Tensor, wanted: range, parts: int, heads: int
) -> list[tf.Tensor]:
    """Like `split_heads`, for only the `wanted` parts of the rows `at` [B, T]."""
    return _gathered(rows, _head_indices(at, wanted, parts, heads), parts * heads)


def _head_indices(at: tf.Tensor, wanted: range, parts: int, heads: int) -> tf.Tensor:
    offsets = [[[[part * heads + head] for head in range(heads)]] for part in wanted]
    return at[:, None] * (parts * heads) + tf.constant(offsets)


def _gathered(rows: tf.Tensor, indices: tf.Tensor, vectors_a_row: int) -> list[tf.Tensor]:
    vectors = tf.reshape(rows, [-1, rows.shape[-1] // vectors_a_row])
    return tf.unstack(tf.gather(vectors, indices), indices.shape[0])
