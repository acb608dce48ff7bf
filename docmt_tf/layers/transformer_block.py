"""One encoder or decoder block, in the layouts of our own Transformer and the imported ones."""

import functools
from typing import NamedTuple

import keras
import tensorflow as tf

from docmt_tf.config import NetworkConfig
from docmt_tf.layers import exact
from docmt_tf.layers.attention import (
    Beside,
    CrossAttention,
    Fixed,
    KeysAndValues,
    SelfAttention,
    Store,
    Watch,
    append,
)
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear, Product
from docmt_tf.layers.packing import Packing

ACTIVATIONS = {
    "relu": tf.nn.relu,
    "swish": tf.nn.silu,
    "silu": tf.nn.silu,
    "gelu": tf.nn.gelu,
    "gelu_new": functools.partial(tf.nn.gelu, approximate=True),
}


class Normalization(SizedLayer):
    """Layer normalisation, or T5's variant that neither centres nor shifts."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self._epsilon, self._width = config.norm_epsilon, config.width
        self.scale = self.add_weight((config.width,), "ones", autocast=False)
        self.shift = None
        if config.norm == "layer":
            self.shift = self.add_weight((config.width,), "zeros", autocast=False)
        self.is_exact = False

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        values = tf.cast(inputs, tf.float32)
        if self.shift is not None:
            values -= self._mean(values)
        variance = self._mean(tf.square(values))
        rsqrt = exact.rsqrt if self.is_exact else tf.math.rsqrt
        values = values * rsqrt(variance + self._epsilon) * self.scale.value
        if self.shift is not None:
            values = tf.nn.bias_add(values, self.shift.value)
        return tf.cast(values, inputs.dtype)

    def _mean(self, values: tf.Tensor) -> tf.Tensor:
        """The gradient of `reduce_mean` would send the shape to a GPU, to count it there."""
        return tf.reduce_sum(values, -1, keepdims=True) / self._width


class FeedForward(SizedLayer):
    def __init__(self, config: NetworkConfig, adapter_rank: int) -> None:
        super().__init__()
        linear = functools.partial(Linear, use_bias=config.use_bias, adapter_rank=adapter_rank)
        self._activation = ACTIVATIONS[config.activation]
        self.expand = linear(config.width, config.feed_forward_width)
        self.gate = linear(config.width, config.feed_forward_width) if config.gated else None
        self.contract = linear(config.feed_forward_width, config.width)
        self.replacement: Product | None = None  # Of all three at once.

    def call(self, inputs: tf.Tensor, dropout: Dropout) -> tf.Tensor:
        if self.replacement:
            return self.replacement(inputs)
        hidden = self._activation(self.expand(inputs))
        if self.gate is not None:
            hidden *= self.gate(inputs)
        return self.contract(dropout(hidden))


class EncodedSource(NamedTuple):
    """What one decoder block attends to."""

    memory: Fixed
    bias: tf.Tensor  # [B, 1, T or 1, S]


class TransformerBlock(SizedLayer):
    def __init__(self, config: NetworkConfig, adapter_rank: int = 0, *, decoder: bool) -> None:
        super().__init__()
        self._norm_first = config.norm_first
        self.self_attention = SelfAttention(config, adapter_rank)
        self.self_attention_norm = Normalization(config)
        if decoder:
            self.cross_attention = CrossAttention(config, adapter_rank)
            self.cross_attention_norm = Normalization(config)
        self.feed_forward = FeedForward(config, adapter_rank)
        self.feed_forward_norm = Normalization(config)

    def call(
        self,
        states: tf.Tensor,  # [N, width]
        bias: tf.Tensor,
        dropout: Dropout,
        source: EncodedSource | None = None,
        cache: KeysAndValues | None = None,
        packing: Packing | None = None,
        store: Store = append,
        watch: Watch | None = None,  # Of the cross-attention.
        beside: Beside | None = None,
    ) -> tuple[tf.Tensor, KeysAndValues]:
        norm = self.self_attention_norm
        update, cache = self.self_attention(
            self._enter(states, norm),
            bias,
            cache=cache,
            dropout=dropout,
            packing=packing,
            store=store,
            beside=beside,
        )
        states = self._leave(states + dropout(update), norm)
        if source is not None:
            norm = self.cross_attention_norm
            update = self.cross_attention(
                self._enter(states, norm),
                source.bias,
                source.memory,
                dropout=dropout,
                packing=packing,
                watch=watch,
            )
            states = self._leave(states + dropout(update), norm)
        norm = self.feed_forward_norm
        update = self.feed_forward(self._enter(states, norm), dropout=dropout)
        return self._leave(states + dropout(update), norm), cache

    def _enter(self, states: tf.Tensor, norm: keras.Layer) -> tf.Tensor:
        return norm(states) if self._norm_first else states

    def _leave(self, states: tf.Tensor, norm: keras.Layer) -> tf.Tensor:
        return states if self._norm_first else norm(states)
