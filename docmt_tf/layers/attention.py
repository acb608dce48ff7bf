"""Multi-head attention over flat activations, with keys and values that can be cached."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple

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


class Fixed(NamedTuple):
    """Keys and values that every step reads and none adds to."""

    keys: tf.Tensor  # [B, heads, head width, S]: so transposed, a step reads them twice as fast
    values: tf.Tensor  # [B, heads, S, head width]

    @classmethod
    def of(cls, keys: tf.Tensor, values: tf.Tensor) -> "Fixed":
        return cls(tf.transpose(keys, [0, 1, 3, 2]), values)

    def first(self, count: tf.Tensor) -> "Fixed":
        return Fixed(self.keys[:, :, :, :count], self.values[:, :, :count])


@dataclasses.dataclass(frozen=True)
class Beside:
    """Other sentences' tokens, for one self-attention."""

    given_own: Callable[[KeysAndValues], Fixed]
    bias: tf.Tensor


def append(cached: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
    return tf.concat([cached, new], 2)


def mask_to_bias(visible: tf.Tensor, dtype: str) -> tf.Tensor:
    # Half of the lowest value leaves room to add a score without overflow.
    hidden = max(tf.as_dtype(dtype).min / 2, -1e9)
    return tf.cast(tf.where(visible, 0.0, float(hidden)), dtype)


class _MultiHeadAttention(SizedLayer):
    """Activations are the rows [N, width] of a `Packing`. A block projects them, and merges the heads.

    A `bias` is added to the scores. It broadcasts to [B, heads, T, S], and its first axis is B.
    """

    def __init__(self, config: NetworkConfig, adapter_rank: int) -> None:
        super().__init__()
        self.heads = config.heads
        self.head_width = config.head_width or config.width // config.heads
        self.inner_width = self.heads * self.head_width
        self._linear = functools.partial(
            Linear, use_bias=config.use_bias, adapter_rank=adapter_rank
        )
        self.merge = self._linear(self.inner_width, config.width)
        self.is_exact = False

    def _scores(
        self, queries: tf.Tensor, keys: tf.Tensor, bias: tf.Tensor, **how: bool
    ) -> tf.Tensor:
        scale = self.head_width**-0.5
        if self.is_exact:
            return tf.matmul(queries, keys, **how) * scale + bias
        return tf.matmul(queries * scale, keys, **how) + bias

    def _softmax(self, scores: tf.Tensor) -> tf.Tensor:
        return exact.softmax(scores) if self.is_exact else tf.nn.softmax(scores)

    def _rounded(self, rows: tf.Tensor) -> tf.Tensor:
        return exact.round_vectors(rows, self.inner_width) if self.is_exact else rows


class SelfAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query_key_value = self._linear(config.width, 3 * self.inner_width)

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.query_key_value(inputs))

    def call(
        self,
        projected: tf.Tensor,
        bias: tf.Tensor,
        cache: KeysAndValues | None,
        dropout: Dropout,
        packing: Packing,
        store: Store = append,
        beside: Beside | None = None,
    ) -> tuple[tf.Tensor, KeysAndValues]:
        queries, keys, values = packing.split_heads(projected, 3, self.heads)
        if cache is not None:
            keys, values = store(cache[0], keys), store(cache[1], values)
        scores = self._scores(queries, keys, bias, transpose_b=True)
        if beside is None:
            attended = tf.matmul(dropout(self._softmax(scores)), values)
        else:
            others = beside.given_own((keys, values))
            all_scores = tf.concat([scores, self._scores(queries, others.keys, beside.bias)], 3)
            weights = dropout(self._softmax(all_scores))
            own, rest = tf.split(weights, [tf.shape(scores)[3], -1], 3)
            attended = tf.matmul(own, values) + tf.matmul(rest, others.values)
        return packing.join_heads(attended, self.heads, self.head_width), (keys, values)


class CrossAttention(_MultiHeadAttention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query = self._linear(config.width, self.inner_width)
        self.key_value = self._linear(config.width, 2 * self.inner_width)

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.query(inputs))

    def project_source(self, encoded: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.key_value(encoded))

    def call(
        self,
        projected: tf.Tensor,
        bias: tf.Tensor,
        memory: Fixed,
        dropout: Dropout,
        packing: Packing,
        watch: Watch | None = None,
    ) -> tf.Tensor:
        (queries,) = packing.split_heads(projected, 1, self.heads)
        weights = self._softmax(self._scores(queries, memory.keys, bias))
        if watch:
            watch(weights)
        attended = tf.matmul(dropout(weights), memory.values)
        return packing.join_heads(attended, self.heads, self.head_width)
