"""The BiLSTM and GRU translators."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.linear import Linear
from docmt_tf.layers.recurrent import (
    AdditiveAttention,
    Attended,
    BidirectionalEncoder,
    initial_state,
    make_cell,
    running_means,
)
from docmt_tf.models.outputs import DecoderOutput, DecoderState, Encoding
from docmt_tf.models.translation_model import NO_ADAPTER, Adapter, TranslationModel
from docmt_tf.registry import NETWORKS

CellStates = list[list[tf.Tensor]]  # For each layer, its hidden state first.


class _Source(NamedTuple):
    attended: Attended
    start: tf.Tensor  # [B, width], the decoder's first hidden state


class _Hypothesis(NamedTuple):
    states: CellStates  # Each [B, K, width].
    mean: tf.Tensor  # [B, K, width], of the top layer's states so far
    length: tf.Tensor  # [B, K], tokens read so far


class RecurrentModel(TranslationModel):
    """A bidirectional encoder, additive attention, and the readout tanh(s + Q c + P E[y])."""

    def __init__(
        self, config: ModelConfig, vocabulary: Vocabulary, adapter: Adapter = NO_ADAPTER
    ) -> None:
        super().__init__(config, vocabulary, adapter)
        network, width = config.network, config.network.width
        self._width = width
        kind = NETWORKS.family(network.architecture) or "gru"
        self.encoder = BidirectionalEncoder(kind, width, network.encoder_layers)
        self.bridge = Linear(2 * width, width, use_bias=True)
        self.attention = AdditiveAttention(width, 2 * width, network.attention_width)
        self.readout = Linear(3 * width, width, use_bias=True)
        self.add_context(query_width=2 * width)
        # Context comes last in the input, so a sentence model's kernel is this one's top rows.
        first = (3 + self.mechanism.feeds_decoder) * width
        sizes = [first] + [width] * (network.decoder_layers - 1)
        self.cells = [make_cell(kind, size, width) for size in sizes]

    def run_encoder(
        self, window: Window, dropout: Dropout, start: tf.Tensor | None
    ) -> tuple[_Source, tf.Tensor]:
        ids = self.join_source(window)
        present = ids != padded.PAD
        states, last = self.encoder(self.embed_source(ids), present, start=start, dropout=dropout)
        decoder_start = tf.tanh(self.bridge(last) if start is None else self.bridge(last) + start)
        return _Source(self.attention.project(dropout(states), present), decoder_start), last

    def decode(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> tuple[DecoderOutput, DecoderState]:
        start = encoding.source.start
        # Between the layers, one mask serves all steps.
        masks = [dropout(tf.ones_like(start)) for _ in self.cells[1:]]

        def advance(previous: tuple, step: tuple) -> tuple:
            (states, _), (embedded, present) = previous, step
            updated, attended = self._advance(encoding, states, embedded, masks)
            keep = tf.nest.map_structure(lambda *pair: tf.where(present, *pair), updated, states)
            return keep, attended

        embedded = dropout(self._embed_target(tf.transpose(tokens)))  # [T, B, width]
        present = tf.transpose(tokens != padded.PAD)[:, :, None]
        first = [initial_state(cell, start) for cell in self.cells], tf.concat([start] * 3, -1)
        states, attended = tf.scan(advance, (embedded, present), first)
        output = self._read_out(states[-1][0], attended, embedded, dropout)
        output = DecoderOutput(*(tf.transpose(part, [1, 0, 2]) for part in output))
        means = running_means(output.top, tokens != padded.PAD)
        last = tf.nest.map_structure(lambda steps: steps[-1][:, None], states)
        hypothesis = _Hypothesis(last, means[:, -1:], padded.lengths(tokens)[:, None])
        state = DecoderState(encoding._replace(logit_bias=()), hypothesis)
        return self._finished(encoding, output, means), state

    def step(self, state: DecoderState, tokens: tf.Tensor) -> tuple[DecoderOutput, DecoderState]:
        shape = [tf.shape(tokens)[0], -1, self._width]
        states, mean, length = state.hypothesis
        states = tf.nest.map_structure(lambda x: tf.reshape(x, [-1, self._width]), states)
        embedded = self._embed_target(tf.reshape(tokens, [-1]))
        states, attended = self._advance(state.sentence, states, embedded, [1] * len(states[1:]))
        output = self._read_out(states[-1][0], attended, embedded, NO_DROPOUT)
        output, states = tf.nest.map_structure(lambda x: tf.reshape(x, shape), (output, states))
        mean += (output.top - mean) / tf.cast(length + 1, mean.dtype)[:, :, None]
        state = state._replace(hypothesis=_Hypothesis(states, mean, length + 1))
        return self._finished(state.sentence, output, mean), state

    def keep(self, state: DecoderState, rows: tf.Tensor) -> DecoderState:
        encoding, hypothesis = super().keep(state, rows)
        source = encoding.source._replace(attended=encoding.source.attended.trimmed())
        reading = self.mechanism.trimmed(encoding.reading)
        return DecoderState(encoding._replace(source=source, reading=reading), hypothesis)

    def _advance(
        self, encoding: Encoding, states: CellStates, embedded: tf.Tensor, masks: list
    ) -> tuple[CellStates, tf.Tensor]:
        """One step for [B * K] rows. Also returns what was attended: source, then context."""
        top = states[-1][0]
        attended = self.attention(top, encoding.source.attended)
        context, to_readout = self.mechanism.attend(encoding, top, embedded, attended)
        inputs = tf.concat([embedded, attended, *[context] * self.mechanism.feeds_decoder], -1)
        updated = []
        for cell, state, mask in zip(self.cells, states, [1, *masks], strict=True):
            inputs, state = cell(inputs * mask, state)
            updated.append(list(state))
        return updated, tf.concat([attended, to_readout], -1)

    def _read_out(
        self, top: tf.Tensor, attended: tf.Tensor, embedded: tf.Tensor, dropout: Dropout
    ) -> DecoderOutput:
        source, context = tf.split(attended, [2 * self._width, self._width], -1)
        features = tf.tanh(top + self.readout(tf.concat([source, embedded], -1)) + context)
        return DecoderOutput(dropout(features), top)

    def _finished(
        self, encoding: Encoding, output: DecoderOutput, means: tf.Tensor
    ) -> DecoderOutput:
        cells = means if self.config.context.mean_cells else output.top
        return DecoderOutput(self.mechanism.mix(encoding.reading, output.features), cells)

    def _embed_target(self, ids: tf.Tensor) -> tf.Tensor:
        return self.target_embedding(ids) * self._width**0.5
