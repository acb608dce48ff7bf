"""The Transformer, in our own layout or an imported model's.

`decode` reads a whole prefix at once (the prefill), and `step` one more token for each of a
sentence's K hypotheses. Both run the same blocks, and give the same states. Their state is:
- for a sentence: cross-attention's keys and values, projected once, and one key/value cache for
  self-attention that all its hypotheses share (`layers/cache.py`);
- for a hypothesis: a mask over that cache, which marks the tokens on its own path.

A window is one sequence with BREAKs. To tell its sentences apart, each source token has a slot,
and each hypothesis counts the BREAKs that it has read. Two options use those: aligned attention
shows a target token only its own slot, and sentence positions start anew after each BREAK.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from docmt_tf.config import ModelConfig, NetworkConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import pick, take
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.attention import (
    Beside,
    Fixed,
    KeysAndValues,
    Store,
    Watch,
    append,
    mask_to_bias,
)
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.cache import SharedCache
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.neighbours import Kept, Links, Reach
from docmt_tf.layers.packing import Packing
from docmt_tf.layers.positions import RelativePositions, absolute_positions, spaced, steps_since
from docmt_tf.layers.recurrent import masked_mean, running_means
from docmt_tf.layers.transformer_block import EncodedSource, Normalization, TransformerBlock
from docmt_tf.models.outputs import DecoderOutput, DecoderState, Encoding
from docmt_tf.models.translation_model import NO_ADAPTER, Adapter, TranslationModel

# A source token's slot is its sentence in the window, counted from 1. The task prefix and the end
# belong to every sentence, and padding to none.
_EVERY_SLOT, _NO_SLOT = 1000, 0
# The biases for other sentences are stored at a tenth, or at an adapter's rate they would hardly move.
_DISTANCE_SCALE = 10.0
_FIRST_DISTANCE_BIAS = -2.0  # A pretrained model is then hardly disturbed.


class _Stack(SizedLayer):
    """The encoder or the decoder."""

    def __init__(
        self,
        config: NetworkConfig,
        adapter_rank: int,
        *,
        decoder: bool,
        has_window: bool = False,
        carried: tuple[int, int] = (0, 0),  # In how many top blocks, how many sentences a side.
    ) -> None:
        super().__init__()
        self._scale = config.width**0.5 if config.scale_embeddings else 1.0
        depth = config.decoder_layers if decoder else config.encoder_layers
        self.blocks = [
            TransformerBlock(config, adapter_rank, decoder=decoder) for _ in range(depth)
        ]
        self.norm = Normalization(config) if config.norm_first else None
        self.embedding_norm = Normalization(config) if config.embedding_norm else None
        self.relative = self.absolute = None
        if config.positions == "relative":
            # T5's decoder stops or loops once a distance falls in its last bucket, at about 114
            # tokens. A window is often that long, and training data hardly ever.
            self.relative = RelativePositions(
                config, bidirectional=not decoder, skips_last_bucket=decoder and has_window
            )
        else:
            self.absolute = absolute_positions(config, frozen=adapter_rank > 0)
        self.distances = None
        layers, sentences = carried
        if sentences:  # Each head's bias for the tokens of a sentence so far away.
            start = keras.initializers.Constant(_FIRST_DISTANCE_BIAS / _DISTANCE_SCALE)
            self.distances = self.add_weight((layers, 2 * sentences + 1, config.heads), start)

    def carried(self, layers: list[KeysAndValues]) -> list[KeysAndValues]:
        return layers[-self.distances.shape[0] :]

    def beside(self, neighbours: Kept | Links, steps: tf.Tensor) -> list[Beside]:
        """For the top blocks, and queries at `steps` [B or 1, T]."""
        bias = self.bias((neighbours.distance != 0)[:, None], steps, neighbours.positions)
        places = neighbours.distance + self.distances.shape[1] // 2
        learnt = tf.gather(self.distances * _DISTANCE_SCALE, places, axis=1)
        learnt = tf.expand_dims(tf.transpose(learnt, [0, 1, 3, 2]), 3)  # [layers, B, heads, 1, M]
        return [
            Beside(functools.partial(neighbours.of_layer, index), bias + own)
            for index, own in enumerate(tf.unstack(learnt))
        ]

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
        present: tf.Tensor,  # [B, T]
        bias: tf.Tensor,
        dropout: Dropout,
        sources: list[EncodedSource] | None = None,
        caches: list[KeysAndValues] | None = None,
        store: Store = append,
        watch: Watch | None = None,
        beside: Sequence[Beside] = (),
    ) -> tuple[tf.Tensor, list[KeysAndValues]]:
        packing = Packing(present)
        states = packing.pack(inputs)
        if self.embedding_norm is not None:
            states = self.embedding_norm(states)
        states = dropout(states)
        grown, besides = [], [*[None] * (len(self.blocks) - len(beside)), *beside]
        for index, block in enumerate(self.blocks):
            source = sources[index] if sources else None
            cache = caches[index] if caches else None
            states, cache = block(
                states,
                bias,
                dropout=dropout,
                source=source,
                cache=cache,
                packing=packing,
                store=store,
                watch=watch,
                beside=besides[index],
            )
            grown.append(cache)
        if self.norm is not None:
            states = self.norm(states)
        return packing.unpack(states), grown


class _Sentence(NamedTuple):
    source: list[Fixed]  # For each block.
    source_slots: tf.Tensor  # [B, S]
    target: SharedCache
    length: tf.Tensor  # [B], tokens read so far
    input_bias: tf.Tensor  # [B, width]
    reading: Any  # The context mechanism's.


class _Hypothesis(NamedTuple):
    ancestors: tf.Tensor  # [B, K, entries], the cache's entries that it may attend to
    breaks: tf.Tensor  # [B, K], how many it has read
    mean: tf.Tensor  # [B, K, width], of the top layer's states so far
    position: tf.Tensor  # [B, K], of the next token, unless that is a BREAK


class Transformer(TranslationModel):
    def __init__(
        self, config: ModelConfig, vocabulary: Vocabulary, adapter: Adapter = NO_ADAPTER
    ) -> None:
        super().__init__(config, vocabulary, adapter)
        network, context = config.network, config.context
        has_window = self.joined.has_window or config.search.joined_context or context.carries
        sources = targets = 0, 0
        if context.carries:
            depth = network.decoder_layers
            sources = network.encoder_layers, max(context.source_prev, context.source_next)
            targets = min(context.carry_layers or math.ceil(depth / 3), depth), context.target_prev
        self.encoder = _Stack(network, adapter.rank, decoder=False, carried=sources)
        self.decoder = _Stack(
            network, adapter.rank, decoder=True, has_window=has_window, carried=targets
        )
        self._restarts = config.context.sentence_positions
        self._start_position = len(vocabulary.before_start)
        self.add_context(query_width=network.width)

    def run_encoder(
        self, window: Window, dropout: Dropout, start: Reach | None
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], tf.Tensor]:
        ids = self.join_source(window)
        present, steps = ids != padded.PAD, tf.range(tf.shape(ids)[1])
        inputs = self.encoder.place(self.source_embedding(ids), self._source_positions(ids))
        bias = self.encoder.bias(present[:, None], steps, steps)
        beside = []
        if isinstance(start, Reach) and self.encoder.distances is not None:
            skipped, most = len(self.vocabulary.task_prefix), self.config.context.carry_tokens
            beside = self.encoder.beside(Links.of(start, present, skipped, most), steps[None])
        states, _ = self.encoder.run(inputs, present, bias, dropout, beside=beside)

        is_shared = (steps < len(self.vocabulary.task_prefix)) | (ids == self.vocabulary.end_id)
        slots = tf.cumsum(self._is_break(ids), axis=1, exclusive=True) + 1
        slots = tf.where(present, tf.where(is_shared, _EVERY_SLOT, slots), _NO_SLOT)
        query = masked_mean(states, slots == self.joined.source_prev + 1)
        if self.joined.aligned_attention:  # No target token will look at the next sentences.
            is_ahead = self._source_ahead(slots, tf.zeros_like(slots[:, :1]))
            # The earliest sentence comes last, so that `keep` can cut it off.
            slots, entries = tf.math.top_k(tf.where(is_ahead, slots, _NO_SLOT), _count(is_ahead))
            states = pick(states, entries)
        return (states, slots), query

    def decode(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> tuple[DecoderOutput, DecoderState]:
        if not self._start_position:
            return self._prefill(encoding, tokens, dropout)
        output, state = self._prefill(encoding, self._from_the_very_start(tokens), dropout)
        return DecoderOutput(*(part[:, self._start_position :] for part in output)), state

    def decode_tree(self, encoding: Encoding, tokens: tf.Tensor, ancestors: tf.Tensor) -> tf.Tensor:
        tokens, added = self._from_the_very_start(tokens), self._start_position
        steps = tf.range(tf.shape(tokens)[1])
        ancestors = tf.pad(ancestors, [[0, 0], [added, 0], [added, 0]])
        ancestors |= (steps < added) & (steps <= steps[:, None])
        depth = tf.maximum(tf.reduce_sum(tf.cast(ancestors, tf.int32), 2) - 1, 0)
        is_after_break = ancestors & (tokens == self.vocabulary.break_id)[:, None]
        breaks, in_sentence = tf.reduce_sum(tf.cast(is_after_break, tf.int32), 2), depth
        if self._restarts:  # As in `_prefill`.
            in_sentence -= tf.reduce_max(tf.where(is_after_break, depth[:, None] - added, 0), 2)
        sentence = self._unread(encoding, tokens, depth)
        bias = self.decoder.bias(ancestors, depth, depth)
        states, sentence = self._run_decoder(sentence, tokens, in_sentence, breaks, bias, depth)
        return self._output(sentence, states, states).features[:, added:]

    def source_attention(self, window: Window) -> list[tf.Tensor]:
        layers: list[tf.Tensor] = []
        prefix = self._from_the_very_start(self.target_prefix(window))
        tokens, encoding = padded.pack(tf.concat([prefix, window.target], 1)), self.encode(window)
        self._prefill(encoding, tokens, NO_DROPOUT, layers.append)
        own, _ = padded.places(encoding.source[1] == self.joined.source_prev + 1)
        first = padded.longest(padded.lengths(prefix)) - 1
        means = (tf.reduce_mean(weights[:, :, first:], 1) for weights in layers)
        return [tf.gather(mean, own, axis=2, batch_dims=1) for mean in means]

    def _from_the_very_start(self, tokens: tf.Tensor) -> tf.Tensor:
        """Callers know only the start token, so what precedes it is never predicted or scored."""
        before = [padded.column(token, tokens) for token in self.vocabulary.before_start]
        return tf.concat([*before, tokens], 1)

    def _unread(self, encoding: Encoding, tokens: tf.Tensor, positions: tf.Tensor) -> _Sentence:
        """The state before the decoder has read `tokens`."""
        encoded, source_slots = encoding.source
        packing = Packing(source_slots != _NO_SLOT)
        rows = packing.pack(encoded)
        return _Sentence(
            source=[block.source_memory(rows, packing) for block in self.decoder.blocks],
            source_slots=source_slots,
            target=SharedCache([], positions),
            length=padded.lengths(tokens),
            input_bias=encoding.input_bias,
            reading=encoding.reading,
        )

    def _prefill(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout, watch: Watch | None = None
    ) -> tuple[DecoderOutput, DecoderState]:
        steps, present = tf.range(tf.shape(tokens)[1]), tokens != padded.PAD
        positions = tf.cumsum(tf.cast(present, tf.int32), axis=1, exclusive=True)
        sentence = self._unread(encoding, tokens, positions)
        # The causal mask. Padding may stand on either side, so positions count real tokens.
        bias = self.decoder.bias(present[:, None] & (steps[:, None] >= steps), steps, steps)
        breaks = tf.cumsum(self._is_break(tokens), axis=1)
        in_sentence = positions
        if self._restarts:  # A BREAK stands where the start token does.
            in_sentence = steps_since(tokens == self.vocabulary.break_id, positions)
            in_sentence += tf.where(breaks > 0, self._start_position, 0)
        states, sentence = self._run_decoder(
            sentence, tokens, in_sentence, breaks, bias, positions, dropout, watch=watch
        )

        means = running_means(states, present)  # `step` carries them on.
        hypothesis = _Hypothesis(
            present[:, None],
            breaks[:, -1:],
            means[:, -1:],
            in_sentence[:, -1:] + tf.cast(present[:, -1:], tf.int32),
        )
        return self._output(sentence, states, means), DecoderState(sentence, hypothesis)

    def step(self, state: DecoderState, tokens: tf.Tensor) -> tuple[DecoderOutput, DecoderState]:
        sentence, (ancestors, breaks, mean, own_position) = state
        position = sentence.length[:, None]
        cache, ancestors, store = sentence.target.claim(ancestors, position)
        sentence = sentence._replace(target=cache, length=sentence.length + 1)
        bias = self.decoder.bias(ancestors, position, cache.positions)
        breaks += self._is_break(tokens)
        step = position
        if self._restarts:
            position = tf.where(
                tokens == self.vocabulary.break_id, self._start_position, own_position
            )
        states, sentence = self._run_decoder(
            sentence, tokens, position, breaks, bias, step, store=store
        )
        mean += (states - mean) / tf.cast(sentence.length, states.dtype)[:, None, None]
        hypothesis = _Hypothesis(ancestors, breaks, mean, position + tf.ones_like(tokens))
        return self._output(sentence, states, mean), DecoderState(sentence, hypothesis)

    def keep(self, state: DecoderState, rows: tf.Tensor) -> DecoderState:
        """Also drops the sources that all hypotheses have passed, and the unused cache entries."""
        sentence = take(state.sentence._replace(target=()), rows)
        hypothesis = take(state.hypothesis, rows)
        fewest_breaks = tf.reduce_min(hypothesis.breaks, 1, keepdims=True)
        size = _count(self._source_ahead(sentence.source_slots, fewest_breaks))
        source = [layer.first(size) for layer in sentence.source]
        slots = sentence.source_slots[:, :size]
        target, ancestors = state.sentence.target.keep(rows, hypothesis.ancestors)
        reading = self.mechanism.trimmed(sentence.reading)
        sentence = sentence._replace(
            source=source, source_slots=slots, target=target, reading=reading
        )
        return DecoderState(sentence, hypothesis._replace(ancestors=ancestors))

    def nothing_kept(self) -> Kept | tuple[()]:
        if self.decoder.distances is None:
            return ()
        attention, most = self.decoder.blocks[0].self_attention, self.config.context.carry_tokens
        vectors = tf.zeros([0, attention.heads, most, attention.head_width], self.compute_dtype)
        layers = [Fixed.of(vectors, vectors)] * self.decoder.distances.shape[0]
        return Kept(tf.zeros([0, most], tf.int32), layers)

    def _output(self, sentence: _Sentence, states: tf.Tensor, means: tf.Tensor) -> DecoderOutput:
        """A Transformer's last state says little but "end", so the mean stands for the sentence."""
        features = self.mechanism.mix(sentence.reading, states)
        return DecoderOutput(features * self.config.network.output_scale, means)

    def _run_decoder(
        self,
        sentence: _Sentence,
        tokens: tf.Tensor,
        positions: tf.Tensor,
        breaks: tf.Tensor,
        bias: tf.Tensor,
        steps: tf.Tensor,  # As `positions`, but never started anew.
        dropout: Dropout = NO_DROPOUT,
        store: Store = append,
        watch: Watch | None = None,
    ) -> tuple[tf.Tensor, _Sentence]:
        if self._restarts:
            positions = spaced(positions, tf.minimum(breaks - self.joined.target_prev, 0))
        inputs = self.decoder.place(self.target_embedding(tokens), positions)
        if self.mechanism.feeds_decoder:
            inputs += sentence.input_bias[:, None]
        source_bias = self._source_bias(sentence.source_slots[:, None], breaks[:, :, None])
        sources = [EncodedSource(projected, source_bias) for projected in sentence.source]
        present, others = tokens != padded.PAD, sentence.reading
        if isinstance(others, Reach):
            others = Links.of(others, present, 0, self.config.context.carry_tokens)
        states, layers = self.decoder.run(
            inputs,
            present,
            bias,
            dropout,
            sources,
            sentence.target.layers,
            store,
            watch,
            self.decoder.beside(others, steps) if isinstance(others, Kept | Links) else (),
        )
        if isinstance(others, Links):
            sentence = sentence._replace(reading=others.kept(self.decoder.carried(layers)))
        return states, sentence._replace(target=sentence.target._replace(layers=layers))

    def _source_positions(self, ids: tf.Tensor) -> tf.Tensor:
        """[B or 1, S]."""
        steps, prefix = tf.range(tf.shape(ids)[1])[None], len(self.vocabulary.task_prefix)
        if not self._restarts:
            return steps
        breaks = tf.cumsum(self._is_break(ids), axis=1, exclusive=True)
        follows_break = tf.pad(ids[:, :-1] == self.vocabulary.break_id, [[0, 0], [1, 0]])
        # A sentence model's sentence comes after the task prefix.
        in_sentence = steps_since(follows_break | (steps == prefix), steps) + prefix
        placed = spaced(in_sentence, breaks - self.joined.source_prev)
        return tf.where(steps < prefix, steps, placed)

    def _source_bias(self, slots: tf.Tensor, breaks: tf.Tensor) -> tf.Tensor:
        """Cross-attention's mask: slots [B, 1, S] and breaks [B, T, 1] to [B, 1, T or 1, S]."""
        visible = slots != _NO_SLOT
        if self.joined.aligned_attention:
            visible = (slots == self._own_slot(breaks)) | (slots == _EVERY_SLOT)
        return mask_to_bias(visible, self.compute_dtype)[:, None]

    def _source_ahead(self, slots: tf.Tensor, breaks: tf.Tensor) -> tf.Tensor:
        """Which source tokens [B, S] a decoder can still attend to after `breaks`."""
        context, visible = self.joined, slots != _NO_SLOT
        if context.aligned_attention:
            is_ahead = (self._own_slot(breaks) <= slots) & (slots <= context.source_prev + 1)
            visible &= is_ahead | (slots == _EVERY_SLOT)
        return visible

    def _own_slot(self, breaks: tf.Tensor) -> tf.Tensor:
        """A target sentence whose source is not in the window has none."""
        context = self.joined
        slot = tf.minimum(breaks - context.target_prev, 0) + context.source_prev + 1
        return tf.where(slot > _NO_SLOT, slot, -1)

    def _is_break(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.cast(ids == self.vocabulary.break_id, tf.int32)


def _count(mask: tf.Tensor) -> tf.Tensor:
    """The most that any row of [B, S] has."""
    return padded.longest(tf.math.count_nonzero(mask, 1, dtype=tf.int32))
