"""Arithmetic whose every bit is the same in any batch, for the steps between int8 products.

Kernels add in an order that depends on a tensor's shape, which moves a sum's last bit. Quantising
can turn that into a whole step of int8, which spreads through the layers and changes words.
So attention's factors are rounded until its sums fit the 24 bits of a float32, and are exact in any
order. What cannot be exact is computed in float64, whose last bits are then dropped.
"""

import tensorflow as tf

# Together they leave three bits for the difference in size between two tokens' values.
_VECTOR_BITS, _WEIGHT_BITS = 10, 11
_FLOAT_BITS = 24


def round_vectors(rows: tf.Tensor, width: int) -> tf.Tensor:
    """Each query, key or value of `width` in the `rows`, to multiples of a power of two."""
    vectors = tf.reshape(rows, [-1, width])
    large = tf.reduce_max(tf.abs(vectors), 1, keepdims=True) * 2.0 ** (_FLOAT_BITS - _VECTOR_BITS)
    # The sum has no room for the lower bits.
    return tf.reshape(vectors + large - large, [-1, rows.shape[1]])


def round_weights(weights: tf.Tensor) -> tf.Tensor:
    return _to_bits(weights, _WEIGHT_BITS)


def round_summands(values: tf.Tensor) -> tf.Tensor:
    """Of at most 1 each, so that their sum is exact up to 256.

    A vectorised `exp` differs in a tensor's last few values, but whole pages leave none over.
    """
    return _to_bits(values, 16)


def softmax(scores: tf.Tensor) -> tf.Tensor:
    return round_weights(tf.cast(tf.nn.softmax(tf.cast(scores, tf.float64)), tf.float32))


def rsqrt(values: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.math.rsqrt(tf.cast(values, tf.float64)), tf.float32)


def _to_bits(fractions: tf.Tensor, bits: int) -> tf.Tensor:
    large = 2.0 ** (_FLOAT_BITS - 1 - bits)
    return fractions + large - large
