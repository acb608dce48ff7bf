"""Multi-head attention over flat activations, with keys and values that can be cached."""

import functools

import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear

KeysAndValues = tuple[tf.Tensor, tf.Tensor]  # Each [B, heads, S, head width].


def mask_to_bias(visible: tf.Tensor, dtype: str) -> tf.Tensor:
    # Half of the lowest value leaves room to add a score without overflow.
    hidden = max(tf.as_dtype(dtype).min / 2, -1e9)
    return tf.cast(tf.where(visible, 0.0, float(hidden)), dtype)


class _MultiHeadAttention(SizedLayer):
    """Activations are [B * T, width], since one large product is faster than B small ones.

    A `bias` is added to the scores. It broadcasts to [B, heads, T, S], and its first axis is B.
    """

    def __init__(self, config: NetworkConfig, adapter_rank: int) -> None:
        super().__init__()
        self.heads = config.heads
        self.head_width = config.head_width or config.width // config.heads
        self._inner_width = self.heads * self.head_width
        self._linear = functools.partial(
            Linear, use_bias=config.use_bias, adapter_rank=adapter_rank
        )
        self.merge = self._linear(self._inner_width, config.width)

    def _split(self, flat: tf.Tensor, batch: tf.Tensor, parts: int) -> list[tf.Tensor]:
        """[B * T, parts * heads * head width] to `parts` of [B, heads, T, head width]."""
        split = tf.reshape(flat, [batch, -1, parts, self.heads, self.head_width])
        return tf.unstack(tf.transpose(split, [2, 0, 3, 1, 4]), parts)

    def _attend(
        self, queries: tf.Tensor, memory: KeysAndValues, bias: tf.Tensor, dropout: Dropout
    ) -> tf.Tensor:
        keys, values = memory
        scores = tf.matmul(queries * self.head_width**-0.5, keys, transpose_b=True) + bias
        attended = tf.matmul(dropout(tf.nn.softmax(scores)), values)
        return self.merge(tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), [-1, self._inner_width]))


class SelfAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query_key_value = self._linear(config.width, 3 * self._inner_width)

    def call(
        self, inputs: tf.Tensor, bias: tf.Tensor, cache: KeysAndValues | None, dropout: Dropout
    ) -> tuple[tf.Tensor, KeysAndValues]:
        queries, keys, values = self._split(self.query_key_value(inputs), tf.shape(bias)[0], 3)
        if cache is not None:
            keys, values = tf.concat([cache[0], keys], 2), tf.concat([cache[1], values], 2)
        return self._attend(queries, (keys, values), bias, dropout), (keys, values)


class CrossAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query = self._linear(config.width, self._inner_width)
        self.key_value = self._linear(config.width, 2 * self._inner_width)

    def project(self, encoded: tf.Tensor, batch: tf.Tensor) -> KeysAndValues:
        keys, values = self._split(self.key_value(encoded), batch, 2)
        return keys, values

    def call(
        self, inputs: tf.Tensor, bias: tf.Tensor, memory: KeysAndValues, dropout: Dropout
    ) -> tf.Tensor:
        (queries,) = self._split(self.query(inputs), tf.shape(bias)[0], 1)
        return self._attend(queries, memory, bias, dropout)
