"""The ways in which a Transformer learns where a token stands."""

import numpy as np
import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.embedding import Embedding

_SENTENCE_SPACING = 128  # Few sentences are longer, and an overlap does no harm.
_WAVELENGTH = 10_000
FAIRSEQ_FIRST_POSITION = 2  # It counts on from its padding id.


def steps_since(is_start: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
    """For rows [B, T] of `steps`, how far each is past the last start, or else past zero."""
    columns = tf.range(tf.shape(is_start)[1])
    starts = tf.where(is_start, steps, 0)[:, None]
    return steps - tf.reduce_max(tf.where(columns[:, None] >= columns, starts, 0), axis=2)


def spaced(steps: tf.Tensor, sentences_from_current: tf.Tensor) -> tf.Tensor:
    """Gives each sentence of a window a range of positions; the current one's starts at zero."""
    return steps + _SENTENCE_SPACING * sentences_from_current


def absolute_positions(config: NetworkConfig, frozen: bool) -> SizedLayer:
    """A layer from positions [B, T] to the vectors [B, T, width] to add to the embeddings."""
    if config.positions == "learned":  # Any position past the last shares its vector.
        count = config.learned_positions
        return Embedding(count, config.width, frozen_rows=count if frozen else 0)
    if config.positions == "fairseq":  # Its last sine has the wavelength that others only approach.
        wavelength = _WAVELENGTH ** (config.width / (config.width - 2))
        return SinusoidalPositions(config.width, True, wavelength, FAIRSEQ_FIRST_POSITION)
    return SinusoidalPositions(config.width, config.positions == "sines_first")


class SinusoidalPositions(SizedLayer):
    """Vectors to add to the embeddings. Marian and fairseq put all sines before all cosines."""

    def __init__(
        self, width: int, sines_first: bool, wavelength: float = _WAVELENGTH, offset: int = 0
    ) -> None:
        import keras_nlp  # It takes a second to import, which T5 models need not pay.

        super().__init__()
        self._width = width
        self._sines_first = sines_first
        self._offset = offset
        self._encoding = keras_nlp.layers.SinePositionEncoding(wavelength, dtype="float32")

    def call(self, positions: tf.Tensor) -> tf.Tensor:
        """[B, T] to [B, T, width]. A position may be negative."""
        first = tf.minimum(tf.reduce_min(positions), 0)
        count = tf.maximum(tf.reduce_max(positions), 0) + 1 - first
        blank = tf.zeros([1, count, self._width])
        table = self._encoding(blank, start_index=first + self._offset)[0]
        if self._sines_first:
            table = tf.concat([table[:, 0::2], table[:, 1::2]], axis=1)
        return tf.gather(tf.cast(table, self.compute_dtype), positions - first)


class RelativePositions(SizedLayer):
    """T5's learnt attention bias for each distance, in buckets that widen with it."""

    def __init__(
        self, config: NetworkConfig, bidirectional: bool, skips_last_bucket: bool = False
    ) -> None:
        super().__init__()
        self.table = self.add_weight((config.relative_buckets, config.heads), "zeros")
        self._reach = config.relative_distance
        buckets = _buckets(config.relative_buckets, self._reach, bidirectional)
        self._buckets = np.minimum(buckets, config.relative_buckets - 1 - skips_last_bucket)

    def call(self, query_positions: tf.Tensor, key_positions: tf.Tensor) -> tf.Tensor:
        """[T] and [S] to [1, heads, T, S], or [B, T] and [B, S] to [B, heads, T, S]."""
        if query_positions.shape.rank == 1:
            query_positions, key_positions = query_positions[None], key_positions[None]
        offsets = key_positions[:, None, :] - query_positions[:, :, None]
        offsets = tf.clip_by_value(offsets, -self._reach, self._reach) + self._reach
        bias = tf.gather(tf.convert_to_tensor(self.table), tf.gather(self._buckets, offsets))
        return tf.transpose(bias, [0, 3, 1, 2])


def _buckets(count: int, reach: int, bidirectional: bool) -> np.ndarray:
    """The bucket of each offset from -reach to reach."""
    offsets = np.arange(-reach, reach + 1)
    per_side = count // 2 if bidirectional else count
    distance = np.abs(offsets) if bidirectional else np.maximum(-offsets, 0)
    exact = per_side // 2
    share = np.log(np.maximum(distance, exact) / exact) / np.log(reach / exact)
    widening = np.minimum(exact + (share * (per_side - exact) + 1e-6).astype(int), per_side - 1)
    side = per_side * ((offsets > 0) & bidirectional)
    return (side + np.where(distance < exact, distance, widening)).astype(np.int32)
