"""Dropout without state."""

import itertools

import tensorflow as tf

_LEVELS = 1 << 16


class Dropout:
    """Masks that follow from a seed alone.

    Keras's layer draws the same mask on every replica and keeps state that a checkpoint would
    have to hold. Here the training loop derives the seed from the step and the replica.
    """

    def __init__(self, rate: float = 0.0, seed: tf.Tensor | None = None) -> None:
        self._threshold = round(rate * _LEVELS)
        self._seed = seed  # int64 [2]
        self._sites = itertools.count()

    def __call__(self, values: tf.Tensor) -> tf.Tensor:
        if not self._threshold:
            return values
        size = tf.size(values)
        seed = self._seed + tf.constant([next(self._sites) << 32, 0], tf.int64)
        # Random bits are the cost of dropout on a CPU, so each 32 of them serve two values.
        bits = tf.random.stateless_uniform([(size + 1) // 2], seed, None, None, tf.int32)
        draws = tf.reshape(tf.bitcast(bits, tf.int16), [-1])[:size]
        kept = tf.reshape(draws >= self._threshold - _LEVELS // 2, tf.shape(values))
        return values * (tf.cast(kept, values.dtype) * (_LEVELS / (_LEVELS - self._threshold)))


NO_DROPOUT = Dropout()
