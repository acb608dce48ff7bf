"""The Transformer, in our own layout, T5's or Marian's."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import ModelConfig, NetworkConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.attention import KeysAndValues, mask_to_bias
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.positions import RelativePositions, SinusoidalPositions
from docmt_tf.layers.recurrent import masked_mean
from docmt_tf.layers.transformer_block import EncodedSource, Normalization, TransformerBlock
from docmt_tf.models.translation_model import (
    NO_ADAPTER,
    Adapter,
    DecoderOutput,
    DecoderState,
    Encoding,
    TranslationModel,
)

# The slots of source tokens that belong to no sentence: the task prefix and the end, and padding.
_EVERY_SLOT, _NO_SLOT = 1000, 1001


class _Stack(SizedLayer):
    """The encoder or the decoder."""

    def __init__(self, config: NetworkConfig, adapter_rank: int, *, decoder: bool) -> None:
        super().__init__()
        self._width = config.width
        self._scale = config.width**0.5 if config.scale_embeddings else 1.0
        depth = config.decoder_layers if decoder else config.encoder_layers
        self.blocks = [
            TransformerBlock(config, adapter_rank, decoder=decoder) for _ in range(depth)
        ]
        self.norm = Normalization(config) if config.norm_first else None
        self.relative = self.absolute = None
        if config.positions == "relative":
            self.relative = RelativePositions(config, bidirectional=not decoder)
        else:
            self.absolute = SinusoidalPositions(config.width, config.positions == "sines_first")

    def place(self, embedded: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        scaled = embedded * self._scale
        return scaled if self.absolute is None else scaled + self.absolute(positions)

    def bias(self, visible: tf.Tensor, query_steps: tf.Tensor, key_steps: tf.Tensor) -> tf.Tensor:
        """From who sees whom [B, T or 1, S] to the bias of self-attention."""
        bias = mask_to_bias(visible, self.compute_dtype)[:, None]
        return bias if self.relative is None else bias + self.relative(query_steps, key_steps)

    def run(
        self,
        inputs: tf.Tensor,  # [B, T, width]
        bias: tf.Tensor,
        dropout: Dropout,
        sources: list[EncodedSource] | None = None,
        caches: list[KeysAndValues] | None = None,
    ) -> tuple[tf.Tensor, list[KeysAndValues]]:
        states = dropout(tf.reshape(inputs, [-1, self._width]))
        grown = []
        for index, block in enumerate(self.blocks):
            source = sources[index] if sources else None
            cache = caches[index] if caches else None
            states, cache = block(states, bias, dropout=dropout, source=source, cache=cache)
            grown.append(cache)
        if self.norm is not None:
            states = self.norm(states)
        return tf.reshape(states, [tf.shape(inputs)[0], -1, self._width]), grown


class _Cache(NamedTuple):
    """What a sentence's hypotheses share.

    Each step appends the keys and values of all K hypotheses, and these never move. A
    hypothesis is just a mask over the entries of its ancestors, so reordering a beam copies no
    cache, and a forced prefix is stored once.
    """

    source: list[KeysAndValues]
    source_slots: tf.Tensor  # [B, S], each token's sentence in the window
    target: list[KeysAndValues]  # Each [B, heads, entries, head width].
    entry_steps: tf.Tensor  # [B, entries], the step that added each
    length: tf.Tensor  # [B], tokens read so far
    input_bias: tf.Tensor  # [B, width]


class _Hypothesis(NamedTuple):
    ancestors: tf.Tensor  # [B, K, entries]
    breaks: tf.Tensor  # [B, K], how many it has read
    mean: tf.Tensor  # [B, K, width], of the top layer's states so far


class Transformer(TranslationModel):
    def __init__(
        self, config: ModelConfig, vocabulary: Vocabulary, adapter: Adapter = NO_ADAPTER
    ) -> None:
        super().__init__(config, vocabulary, adapter)
        network = config.network
        self.encoder = _Stack(network, adapter.rank, decoder=False)
        self.decoder = _Stack(network, adapter.rank, decoder=True)
        self._add_memory(query_width=network.width)

    def _encode_source(
        self, window: Window, dropout: Dropout
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], tf.Tensor]:
        ids = self.join_source(window)
        present, steps = ids != padded.PAD, tf.range(tf.shape(ids)[1])
        inputs = self.encoder.place(self.source_embedding(ids), steps[None])
        bias = self.encoder.bias(present[:, None], steps, steps)
        states, _ = self.encoder.run(inputs, bias, dropout)
        is_shared = (steps < len(self.vocabulary.task_prefix)) | (ids == self.vocabulary.end_id)
        slots = tf.cumsum(self._is_break(ids), axis=1, exclusive=True)
        slots = tf.where(present, tf.where(is_shared, _EVERY_SLOT, slots), _NO_SLOT)
        return (states, slots), masked_mean(states, slots == self.config.context.source_prev)

    def decode(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> tuple[DecoderOutput, DecoderState]:
        encoded, source_slots = encoding.source
        batch, steps = tf.shape(tokens)[0], tf.range(tf.shape(tokens)[1])
        flat = tf.reshape(encoded, [-1, self.config.network.width])
        cache = _Cache(
            source=[block.cross_attention.project(flat, batch) for block in self.decoder.blocks],
            source_slots=source_slots,
            target=[],
            entry_steps=tf.tile(steps[None], [batch, 1]),
            length=padded.lengths(tokens),
            input_bias=encoding.input_bias,
        )
        present = tokens != padded.PAD
        positions = tf.cumsum(tf.cast(present, tf.int32), axis=1, exclusive=True)
        visible = present[:, None] & (steps[:, None] >= steps)
        bias = self.decoder.bias(visible, steps, steps)
        breaks = tf.cumsum(self._is_break(tokens), axis=1)
        states, cache = self._run_decoder(cache, tokens, positions, breaks, bias, dropout)
        weights = tf.cast(present, states.dtype)[:, :, None]
        means = tf.cumsum(states * weights, 1) / tf.maximum(tf.cumsum(weights, 1), 1)
        hypothesis = _Hypothesis(present[:, None], breaks[:, -1:], means[:, -1:])
        return self._output(states, means), DecoderState(cache, hypothesis)

    def step(self, state: DecoderState, tokens: tf.Tensor) -> tuple[DecoderOutput, DecoderState]:
        cache, (ancestors, breaks, mean) = state
        batch, beams = tf.shape(tokens)[0], tf.shape(tokens)[1]
        now = cache.entry_steps[0, -1] + 1
        entry_steps = tf.concat([cache.entry_steps, tf.fill([batch, beams], now)], 1)
        ancestors = tf.concat([ancestors, tf.eye(beams, batch_shape=[batch], dtype=tf.bool)], 2)
        bias = self.decoder.bias(ancestors, now[None], entry_steps[0])
        breaks += self._is_break(tokens)
        positions = cache.length[:, None]
        states, cache = self._run_decoder(cache, tokens, positions, breaks, bias, NO_DROPOUT)
        cache = cache._replace(entry_steps=entry_steps, length=cache.length + 1)
        mean += (states - mean) / tf.cast(cache.length, states.dtype)[:, None, None]
        return self._output(states, mean), DecoderState(cache, _Hypothesis(ancestors, breaks, mean))

    def _output(self, states: tf.Tensor, means: tf.Tensor) -> DecoderOutput:
        """A Transformer's last state says little but "end", so the mean stands for the sentence."""
        return DecoderOutput(states * self.config.network.output_scale, means)

    def _run_decoder(
        self,
        cache: _Cache,
        tokens: tf.Tensor,
        positions: tf.Tensor,
        breaks: tf.Tensor,
        bias: tf.Tensor,
        dropout: Dropout,
    ) -> tuple[tf.Tensor, _Cache]:
        inputs = self.decoder.place(self.target_embedding(tokens), positions)
        if self.memory is not None:
            inputs += cache.input_bias[:, None]
        source_bias = self._source_bias(cache.source_slots[:, None], breaks[:, :, None])
        sources = [EncodedSource(memory, source_bias) for memory in cache.source]
        states, target = self.decoder.run(inputs, bias, dropout, sources, cache.target)
        return states, cache._replace(target=target)

    def _source_bias(self, slots: tf.Tensor, breaks: tf.Tensor) -> tf.Tensor:
        context, visible = self.config.context, slots != _NO_SLOT
        if context.aligned_attention:
            own = tf.minimum(breaks - context.target_prev, 0) + context.source_prev
            visible = (slots == own) | (slots == _EVERY_SLOT)
        return mask_to_bias(visible, self.compute_dtype)[:, None]

    def _is_break(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.cast(ids == self.vocabulary.break_id, tf.int32)
