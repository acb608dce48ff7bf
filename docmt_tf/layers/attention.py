"""Multi-head attention over flat activations, with keys and values that can be cached."""

import functools
from collections.abc import Callable

import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.layers import exact
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear
from docmt_tf.layers.packing import Packing

KeysAndValues = tuple[tf.Tensor, tf.Tensor]  # Each [B, heads, S, head width].
Store = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]  # Puts new keys or values among cached ones.
Watch = Callable[[tf.Tensor], None]  # Is shown the attention weights [B, heads, T, S].


def append(cached: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
    return tf.concat([cached, new], 2)


def mask_to_bias(visible: tf.Tensor, dtype: str) -> tf.Tensor:
    # Half of the lowest value leaves room to add a score without overflow.
    hidden = max(tf.as_dtype(dtype).min / 2, -1e9)
    return tf.cast(tf.where(visible, 0.0, float(hidden)), dtype)


class _MultiHeadAttention(SizedLayer):
    """Activations are the rows [N, width] of a `Packing`; without one, all [B * T] positions.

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
        self.is_exact = False

    def _attend(
        self,
        queries: tf.Tensor,
        attended_to: KeysAndValues,
        bias: tf.Tensor,
        dropout: Dropout,
        packing: Packing,
        watch: Watch | None = None,
    ) -> tf.Tensor:
        keys, values = attended_to
        scale = self.head_width**-0.5
        if self.is_exact:
            weights = exact.softmax(tf.matmul(queries, keys, transpose_b=True) * scale + bias)
        else:
            weights = tf.nn.softmax(tf.matmul(queries * scale, keys, transpose_b=True) + bias)
        if watch:
            watch(weights)
        attended = tf.matmul(dropout(weights), values)
        return self.merge(packing.join_heads(attended, self.heads, self.head_width))


class SelfAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query_key_value = self._linear(config.width, 3 * self._inner_width)

    @property
    def projections(self) -> list[Linear]:
        return [self.query_key_value]

    def call(
        self,
        inputs: tf.Tensor,
        bias: tf.Tensor,
        cache: KeysAndValues | None,
        dropout: Dropout,
        packing: Packing | None = None,
        store: Store = append,
    ) -> tuple[tf.Tensor, KeysAndValues]:
        packing = packing or Packing.without_padding(inputs, tf.shape(bias)[0])
        queries, keys, values = packing.split_heads(self.query_key_value(inputs), 3, self.heads)
        if cache is not None:
            keys, values = store(cache[0], keys), store(cache[1], values)
        return self._attend(queries, (keys, values), bias, dropout, packing), (keys, values)


class CrossAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query = self._linear(config.width, self._inner_width)
        self.key_value = self._linear(config.width, 2 * self._inner_width)

    @property
    def projections(self) -> list[Linear]:
        return [self.query, self.key_value]

    def project(
        self, encoded: tf.Tensor, batch: tf.Tensor, packing: Packing | None = None
    ) -> KeysAndValues:
        packing = packing or Packing.without_padding(encoded, batch)
        keys, values = packing.split_heads(self.key_value(encoded), 2, self.heads)
        return keys, values

    def call(
        self,
        inputs: tf.Tensor,
        bias: tf.Tensor,
        memory: KeysAndValues,
        dropout: Dropout,
        packing: Packing | None = None,
        watch: Watch | None = None,
    ) -> tf.Tensor:
        packing = packing or Packing.without_padding(inputs, tf.shape(bias)[0])
        (queries,) = packing.split_heads(self.query(inputs), 1, self.heads)
        return self._attend(queries, memory, bias, dropout, packing, watch)
