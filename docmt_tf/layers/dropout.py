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
        # Random bits are the cost of dropout on a CPU, so each 32 of them serve two values.
        bits = self._random_bits((size + 1) // 2)
        draws = tf.reshape(tf.bitcast(bits, tf.int16), [-1])[:size]
        kept = tf.reshape(draws >= self._threshold - _LEVELS // 2, tf.shape(values))
        return values * (tf.cast(kept, values.dtype) * (_LEVELS / (_LEVELS - self._threshold)))

    def _random_bits(self, count: tf.Tensor) -> tf.Tensor:
        """`tf.random.stateless_uniform` would copy the seed from a GPU to the host, each time."""
        assert self._seed is not None
        key = self._seed[:1] + (next(self._sites) << 32)
        counter = self._seed * tf.constant([0, 1], tf.int64)  # The generator counts in the first.
        return tf.raw_ops.StatelessRandomUniformFullIntV2(
            shape=[count],
            key=tf.bitcast(key, tf.uint64),
            counter=tf.bitcast(counter, tf.uint64),
            alg=tf.random.Algorithm.PHILOX.value,
            dtype=tf.int32,
        )


NO_DROPOUT = Dropout()
