"""Arithmetic whose every bit is the same in any batch, for the steps between int8 products.

Kernels add in an order that depends on a tensor's shape, which moves a sum's last bit. Quantising
can turn that into a whole step of int8, which spreads through the layers and changes words.
So attention's factors are rounded until its sums fit the 24 bits of a float32, and are exact in any
order. What cannot be exact is computed in float64, whose last bits are then dropped.
"""

import numpy as np
import tensorflow as tf

# Together they leave three bits for the difference in size between two tokens' values.
_VECTOR_BITS, _WEIGHT_BITS = 10, 11
_MANTISSA_BITS = 23


def round_vectors(vectors: np.ndarray) -> None:
    """In place, each of the queries, keys or values [N, width] to multiples of a power of two."""
    _, exponents = np.frexp(np.abs(vectors).max(1, keepdims=True))
    large = np.ldexp(np.float32(1.5), exponents + (_MANTISSA_BITS - _VECTOR_BITS))
    vectors += large  # The sum has no room for the lower bits.
    vectors -= large


def softmax(scores: tf.Tensor) -> tf.Tensor:
    weights = tf.cast(tf.nn.softmax(tf.cast(scores, tf.float64)), tf.float32)
    return tf.math.rint(weights * 2.0**_WEIGHT_BITS) * 2.0**-_WEIGHT_BITS


def rsqrt(values: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.math.rsqrt(tf.cast(values, tf.float64)), tf.float32)
