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


def softmax(scores: tf.Tensor) -> tf.Tensor:
    weights = tf.cast(tf.nn.softmax(tf.cast(scores, tf.float64)), tf.float32)
    return tf.math.rint(weights * 2.0**_WEIGHT_BITS) * 2.0**-_WEIGHT_BITS


def rsqrt(values: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.math.rsqrt(tf.cast(values, tf.float64)), tf.float32)
