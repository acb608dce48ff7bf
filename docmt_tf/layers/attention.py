"""Multi-head attention, over a padded batch or over the pages of a search."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.layers import exact
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear

KeysAndValues = tuple[tf.Tensor, tf.Tensor]  # Each [B, heads, S, head width].
Watch = Callable[[tf.Tensor], None]  # Is shown the attention weights [B, heads, T, S].


class OpenPages(NamedTuple):
    """P pages of one layer, for the K queries of each page's sentence. See `cache.py`."""

    owner: tf.Tensor  # [P]
    keys: tf.Tensor  # [P, heads, page, head width], or with the last two axes swapped
    values: tf.Tensor  # [P, heads, page, head width]
    bias: tf.Tensor  # Broadcasts to [P, heads, K, page].
    is_transposed: bool


def mask_to_bias(visible: tf.Tensor, dtype: str) -> tf.Tensor:
    # Half of the lowest value leaves room to add a score without overflow.
    hidden = max(float(tf.as_dtype(dtype).min) / 2, -1e9)
    return tf.cast(tf.where(visible, 0.0, hidden), dtype)


class Attention(SizedLayer):
    """Queries are [B, heads, T, head width], and so is the result, which `merge` then projects."""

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

    def over(
        self,
        queries: tf.Tensor,
        attended_to: Sequence[tf.Tensor],  # Keys and values.
        bias: tf.Tensor,  # Broadcasts to [B, heads, T, S].
        dropout: Dropout,
        watch: Watch | None = None,
    ) -> tf.Tensor:
        keys, values = attended_to
        scores = self._scores(queries, keys, bias)
        weights = exact.softmax(scores) if self.is_exact else tf.nn.softmax(scores)
        if watch:
            watch(weights)
        return tf.matmul(dropout(weights), values)

    def over_pages(self, queries: tf.Tensor, parts: Sequence[OpenPages]) -> tf.Tensor:
        """One softmax spans all the pages that a sentence has in any of the `parts`."""
        count, owner = tf.shape(queries)[0], tf.concat([part.owner for part in parts], 0)

        def joined(tensors: list[tf.Tensor]) -> tf.Tensor:
            return tf.concat(tensors, 0) if len(parts) > 1 else tensors[0]

        def of_sentence(in_page: Callable, across: Callable, values: tf.Tensor) -> tf.Tensor:
            return tf.gather(across(in_page(values, 3, keepdims=True), owner, count), owner)

        scores = joined(
            [
                self._scores(tf.gather(queries, x.owner), x.keys, x.bias, x.is_transposed)
                for x in parts
            ]
        )
        scores -= of_sentence(tf.reduce_max, tf.math.unsorted_segment_max, scores)
        weights = exact.round_summands(tf.exp(scores)) if self.is_exact else tf.exp(scores)
        weights /= of_sentence(tf.reduce_sum, tf.math.unsorted_segment_sum, weights)
        weights = exact.round_weights(weights) if self.is_exact else weights
        shares = tf.split(weights, [tf.size(x.owner) for x in parts]) if parts[1:] else [weights]
        attended = joined([tf.matmul(w, x.values) for w, x in zip(shares, parts, strict=True)])
        order = tf.argsort(owner, stable=True) if parts[1:] else tf.range(tf.size(owner))
        return tf.sparse.segment_sum(attended, order, tf.gather(owner, order), num_segments=count)

    def _scores(
        self, queries: tf.Tensor, keys: tf.Tensor, bias: tf.Tensor, is_transposed: bool = False
    ) -> tf.Tensor:
        scale = self.head_width**-0.5
        if self.is_exact:
            return tf.matmul(queries, keys, transpose_b=not is_transposed) * scale + bias
        return tf.matmul(queries * scale, keys, transpose_b=not is_transposed) + bias

    def _rounded(self, rows: tf.Tensor) -> tf.Tensor:
        return exact.round_vectors(rows, self.inner_width) if self.is_exact else rows


class SelfAttention(Attention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query_key_value = self._linear(config.width, 3 * self.inner_width)

    @property
    def projections(self) -> list[Linear]:
        """Keras files hold the weights under this name."""
        return [self.query_key_value]

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.query_key_value(inputs))


class CrossAttention(Attention):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0) -> None:
        super().__init__(config, adapter_rank)
        self.query = self._linear(config.width, self.inner_width)
        self.key_value = self._linear(config.width, 2 * self.inner_width)

    @property
    def projections(self) -> list[Linear]:
        """Keras files hold the weights under this name."""
        return [self.query, self.key_value]

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.query(inputs))

    def project_source(self, encoded: tf.Tensor) -> tf.Tensor:
        return self._rounded(self.key_value(encoded))
