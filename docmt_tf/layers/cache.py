"""The keys and values that a sentence's hypotheses share.

A hypothesis is a mask [entries] over those of its ancestors. So reordering a beam copies no
cache, a forced prefix is stored once, and a step overwrites the entries that no mask holds.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import pick
from docmt_tf.layers.attention import KeysAndValues, Store

_SPARE_ENTRIES = 12  # Every entry costs attention, but making room copies the whole cache.


class SharedCache(NamedTuple):
    layers: list[KeysAndValues]  # Each [B, heads, entries, head width].
    positions: tf.Tensor  # [B, entries], of each entry's token

    def claim(
        self, ancestors: tf.Tensor, position: tf.Tensor
    ) -> tuple["SharedCache", tf.Tensor, Store]:
        """Gives each hypothesis [B, K, entries] a free entry for its token at `position` [B, 1].

        Returns the cache, the masks with those entries, and how a layer writes to them.
        """
        beams, size = tf.shape(ancestors)[1], tf.shape(ancestors)[2]
        used = tf.reduce_sum(tf.cast(tf.reduce_any(ancestors, 1), tf.int32), 1)
        added = tf.where(tf.reduce_max(used) + beams > size, beams + _SPARE_ENTRIES, 0)
        paddings = added * [[0, 0], [0, 0], [0, 1], [0, 0]]  # Adding nothing copies nothing.
        layers = tf.nest.map_structure(lambda part: tf.pad(part, paddings), self.layers)
        ancestors = tf.pad(ancestors, paddings[:3])

        _, free = tf.math.top_k(tf.cast(~tf.reduce_any(ancestors, 1), tf.float32), beams)
        is_claimed = free[:, :, None] == tf.range(size + added)
        positions = tf.pad(self.positions, paddings[1:3])
        positions = tf.where(tf.reduce_any(is_claimed, 1), position, positions)
        shape = tf.shape(layers[0][0])
        indices = _flat_indices(layers, tf.range(shape[0]), free)[..., None]
        flat = tf.stack([-1, shape[3]])

        def store(cached: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
            # On a CPU, `tensor_scatter_nd_update` copies its whole input; this op reuses it.
            vectors = tf.reshape(cached, flat)
            change = new - tf.gather_nd(vectors, indices)
            written = tf.raw_ops.ScatterNdNonAliasingAdd(
                input=vectors, indices=indices, updates=change
            )
            return tf.reshape(written, shape)

        return SharedCache(layers, positions), ancestors | is_claimed, store

    def keep(self, rows: tf.Tensor, ancestors: tf.Tensor) -> tuple["SharedCache", tf.Tensor]:
        """Of the sentences at `rows`, the entries that their `ancestors` hold, and some spare."""
        spare = [[0, 0], [0, _SPARE_ENTRIES]]
        used, is_used = (tf.pad(x, spare) for x in padded.places(tf.reduce_any(ancestors, 1)))
        positions = pick(tf.gather(self.positions, rows), used)
        ancestors = tf.gather(ancestors, used, axis=2, batch_dims=1) & is_used[:, None]
        return SharedCache(_select_entries(self.layers, rows, used), positions), ancestors


def _select_entries(
    layers: list[KeysAndValues], rows: tf.Tensor, entries: tf.Tensor
) -> list[KeysAndValues]:
    """The `entries` [len(rows), E] of the sentences at `rows`, in a single copy."""
    indices, flat = _flat_indices(layers, rows, entries), tf.stack([-1, tf.shape(layers[0][0])[3]])
    return tf.nest.map_structure(lambda part: tf.gather(tf.reshape(part, flat), indices), layers)


def _flat_indices(layers: list[KeysAndValues], rows: tf.Tensor, entries: tf.Tensor) -> tf.Tensor:
    """[len(rows), heads, E], into keys or values seen as a list of vectors."""
    _, heads, size, _ = tf.unstack(tf.shape(layers[0][0]), 4)
    starts = (rows[:, None] * heads + tf.range(heads)) * size
    return starts[:, :, None] + entries[:, None]
