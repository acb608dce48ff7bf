"""The Transformer, in our own layout or an imported model's.

`decode` reads a whole prefix at once (the prefill), and `step` one more token for each of a
sentence's K hypotheses. Both run the same blocks, and give the same states. Their state is:
- for a sentence, in pages (`layers/cache.py`): cross-attention's keys and values, projected once,
  those that it carries from other sentences, and one cache that all its hypotheses share;
- for a hypothesis: a mask over that cache, which marks the tokens on its own path.

A window is one sequence with BREAKs. To tell its sentences apart, each source token has a slot,
and each hypothesis counts the BREAKs that it has read. Two options use those: aligned attention
shows a target token only its own slot, and sentence positions start anew after each BREAK.
"""

from typing import Any, NamedTuple

import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import pick, take
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.attention import Attention, KeysAndValues, OpenPages, Watch, mask_to_bias
from docmt_tf.layers.cache import Pages, SharedCache, paged_cells
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.neighbours import Kept, Links, Reach
from docmt_tf.layers.packing import Packing
from docmt_tf.layers.positions import spaced, steps_since
from docmt_tf.layers.recurrent import masked_mean, running_means
from docmt_tf.layers.stack import Stack, joined
from docmt_tf.models.outputs import DecoderOutput, DecoderState, Encoding
from docmt_tf.models.translation_model import NO_ADAPTER, Adapter, TranslationModel

# A source token's slot is its sentence in the window, counted from 1. The task prefix and the end
# belong to every sentence, and padding to none.
_EVERY_SLOT, _NO_SLOT = 1000, 0


class _Read(NamedTuple):
    """A pass over a padded batch of tokens."""

    states: tf.Tensor  # [B, T, width]
    own: list[KeysAndValues]
    source: list[KeysAndValues]
    kept: Kept | None  # What each row saw of other sentences.


class _Sentence(NamedTuple):
    source: Pages  # Labelled by slot.
    kept: Any  # `Pages` labelled by distance, or ().
    target: Pages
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
            sources = network.encoder_layers, max(context.source_prev, context.source_next)
            targets = context.carrying_layers(network.decoder_layers), context.target_prev
        self.encoder = Stack(network, adapter.rank, decoder=False, carried=sources)
        self.decoder = Stack(
            network, adapter.rank, decoder=True, has_window=has_window, carried=targets
        )
        self._restarts = config.context.sentence_positions
        self._start_position = len(vocabulary.before_start)
        self.add_context(query_width=network.width)

    def run_encoder(
        self, window: Window, dropout: Dropout, start: tuple[Reach, bool] | None
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], tf.Tensor]:
        """For a chain, `start` has its reach, and whether attention may sort it by length."""
        ids = self.join_source(window)
        present, steps = ids != padded.PAD, tf.range(tf.shape(ids)[1])
        inputs = self.encoder.place(self.source_embedding(ids), self._source_positions(ids))
        packing = Packing(present)
        sight = self.encoder.within_rows(packing, present[:, None], steps, dropout)
        if isinstance(start, tuple) and self.encoder.distances is not None:
            skipped, most = len(self.vocabulary.task_prefix), self.config.context.carry_tokens
            links = Links.of(start[0], packing, skipped, most)
            sight = self.encoder.across_rows(packing, links, dropout, sight, by_length=start[1])
        states = self.encoder.run(inputs, packing, dropout, sight)

        is_shared = (steps < len(self.vocabulary.task_prefix)) | (ids == self.vocabulary.end_id)
        slots = tf.cumsum(self._is_break(ids), axis=1, exclusive=True) + 1
        slots = tf.where(present, tf.where(is_shared, _EVERY_SLOT, slots), _NO_SLOT)
        query = masked_mean(states, slots == self.joined.source_prev + 1)
        if self.joined.aligned_attention:  # No target token will look at the next sentences.
            entries, is_entry = padded.places(self._source_ahead(slots, padded.column(0, slots)))
            states, slots = pick((states, slots), entries)
            slots = tf.where(is_entry, slots, _NO_SLOT)
        return (states, slots), query

    def decode(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> tuple[DecoderOutput, DecoderState]:
        tokens = self._from_the_very_start(tokens)
        present, (positions, in_sentence, breaks) = tokens != padded.PAD, self._counted(tokens)
        read = self._prefill(encoding, tokens, dropout)
        means = running_means(read.states, present)  # `step` carries them on.
        cache = SharedCache.of(read.own, present, positions)
        following = in_sentence[:, -1:] + tf.cast(present[:, -1:], tf.int32)
        hypothesis = _Hypothesis(cache.ancestors, breaks[:, -1:], means[:, -1:], following)
        slots = encoding.source[1]
        source = Pages.of(read.source, self._source_ahead(slots, hypothesis.breaks), slots)
        state = self._state(encoding, source, read.kept, cache, hypothesis)
        output = self._output(encoding.reading, read.states, means)
        return DecoderOutput(*(part[:, self._start_position :] for part in output)), state

    def begin(self, encoding: Encoding) -> DecoderState:
        if self._start_position or not self.decodes_trees:  # A user's `decode` must run.
            return super().begin(encoding)
        (encoded, slots), zeros = encoding.source, padded.column(0, encoding.input_bias)
        counts, cells, is_entry = paged_cells(self._source_ahead(slots, zeros))
        slots = tf.where(is_entry, tf.gather(tf.reshape(slots, [-1]), cells), _NO_SLOT)
        encoded = tf.gather(tf.reshape(encoded, [-1, self.config.network.width]), cells)
        source = Pages(counts, slots, self._source_layers(encoded, slots))
        blank = tf.zeros_like(source.layers[0][0][: tf.size(counts), :, :1])
        cache = SharedCache.of([(blank, blank)] * len(source.layers), zeros > 0, zeros)
        hypothesis = _Hypothesis(cache.ancestors, zeros, 0 * encoding.input_bias[:, None], zeros)
        kept = encoding.reading if isinstance(encoding.reading, Kept) else None
        return self._state(encoding, source, kept, cache, hypothesis)

    def decode_tree(self, encoding: Encoding, tokens: tf.Tensor, ancestors: tf.Tensor) -> tf.Tensor:
        tokens, added = self._from_the_very_start(tokens), self._start_position
        steps = tf.range(tf.shape(tokens)[1])
        ancestors = tf.pad(ancestors, [[0, 0], [added, 0], [added, 0]])
        ancestors |= (steps < added) & (steps <= steps[:, None])
        depth = tf.maximum(tf.reduce_sum(tf.cast(ancestors, tf.int32), 2) - 1, 0)
        is_after_break = ancestors & (tokens == self.vocabulary.break_id)[:, None]
        breaks, in_sentence = tf.reduce_sum(tf.cast(is_after_break, tf.int32), 2), depth
        if self._restarts:  # As in `_counted`.
            in_sentence -= tf.reduce_max(tf.where(is_after_break, depth[:, None] - added, 0), 2)
        states = self._read(encoding, tokens, ancestors, depth, in_sentence, breaks).states
        return self._output(encoding.reading, states, states).features[:, added:]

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

    def step(self, state: DecoderState, tokens: tf.Tensor) -> tuple[DecoderOutput, DecoderState]:
        sentence, (ancestors, breaks, mean, own_position) = state
        packing, position = Packing(tokens != padded.PAD), sentence.length[:, None]
        cache = SharedCache(sentence.target, ancestors & packing.present[:, :, None])
        cache, store = cache.claim(sentence.length, packing)
        sight = self.decoder.in_pages(packing, cache, store, sentence.length, sentence.kept or None)
        breaks += self._is_break(tokens)
        if self._restarts:
            position = tf.where(
                tokens == self.vocabulary.break_id, self._start_position, own_position
            )
        owner, _ = sentence.source.layout()
        bias = self._source_bias(sentence.source.labels, tf.gather(breaks, owner))

        def attend_source(index: int, attention: Attention, projected: tf.Tensor) -> tf.Tensor:
            (queries,) = packing.split_heads(projected, 1, attention.heads)
            keys, values = sentence.source.layers[index]
            pages = OpenPages(owner, keys, values, bias, is_transposed=True)
            return joined(packing, attention, attention.over_pages(queries, [pages]))

        inputs = self._decoder_inputs(sentence.input_bias, tokens, position, breaks)
        states = self.decoder.run(inputs, packing, NO_DROPOUT, sight, attend_source)
        target = cache.pages._replace(layers=sight.layers)
        sentence = sentence._replace(target=target, length=sentence.length + 1)
        mean += (states - mean) / tf.cast(sentence.length, states.dtype)[:, None, None]
        hypothesis = _Hypothesis(cache.ancestors, breaks, mean, position + tf.ones_like(tokens))
        return self._output(sentence.reading, states, mean), DecoderState(sentence, hypothesis)

    def keep(self, state: DecoderState, rows: tf.Tensor) -> DecoderState:
        source, kept, target, *others = state.sentence
        length, input_bias, reading = take(others, rows)
        target, ancestors = SharedCache(target, state.hypothesis.ancestors).keep(rows)
        pages = source.select(rows), kept and kept.select(rows), target
        sentence = _Sentence(*pages, length, input_bias, self.mechanism.trimmed(reading))
        return DecoderState(sentence, take(state.hypothesis, rows)._replace(ancestors=ancestors))

    def nothing_kept(self) -> Kept | tuple[()]:
        if self.decoder.distances is None:
            return ()
        attention, most = self.decoder.blocks[0].self_attention, self.config.context.carry_tokens
        vectors = tf.zeros([0, attention.heads, most, attention.head_width], self.compute_dtype)
        layers = [(vectors, vectors)] * self.decoder.distances.shape[0]
        return Kept(tf.zeros([0, most], tf.int32), layers)

    def kept_around(self, encoding: Encoding, tokens: tf.Tensor, reach: int) -> tuple[Kept, Kept]:
        tokens = self._from_the_very_start(tokens)
        _, own, _, kept = self._prefill(encoding, tokens, NO_DROPOUT)
        assert kept, "The encoding has no neighbours."
        return kept, kept.followed_by(own[-len(kept.layers) :], padded.lengths(tokens), reach)

    def _state(
        self,
        encoding: Encoding,
        source: Pages,
        kept: Kept | None,
        cache: SharedCache,
        hypothesis: _Hypothesis,
    ) -> DecoderState:
        sentence = _Sentence(
            source.transposed(),
            Pages.of(kept.layers, kept.distance != 0, kept.distance).transposed() if kept else (),
            cache.pages,
            tf.math.count_nonzero(cache.ancestors, [1, 2], dtype=tf.int32),
            encoding.input_bias,
            () if kept else encoding.reading,
        )
        return DecoderState(sentence, hypothesis)

    def _counted(self, tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Each token's position, the one that its embedding gets, and the BREAKs up to it."""
        # Padding may stand on either side, so positions count real tokens.
        positions = tf.cumsum(tf.cast(tokens != padded.PAD, tf.int32), axis=1, exclusive=True)
        breaks, in_sentence = tf.cumsum(self._is_break(tokens), axis=1), positions
        if self._restarts:  # A BREAK stands where the start token does.
            in_sentence = steps_since(tokens == self.vocabulary.break_id, positions)
            in_sentence += tf.where(breaks > 0, self._start_position, 0)
        return positions, in_sentence, breaks

    def _prefill(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout, watch: Watch | None = None
    ) -> _Read:
        positions, in_sentence, breaks = self._counted(tokens)
        steps = tf.range(tf.shape(tokens)[1])
        visible = (tokens != padded.PAD)[:, None] & (steps[:, None] >= steps)
        steps = positions if isinstance(encoding.reading, Kept) else steps
        return self._read(encoding, tokens, visible, steps, in_sentence, breaks, dropout, watch)

    def _read(
        self,
        encoding: Encoding,
        tokens: tf.Tensor,
        visible: tf.Tensor,
        steps: tf.Tensor,
        in_sentence: tf.Tensor,
        breaks: tf.Tensor,
        dropout: Dropout = NO_DROPOUT,
        watch: Watch | None = None,
    ) -> _Read:
        packing, others = Packing(tokens != padded.PAD), encoding.reading
        kept = others if isinstance(others, Kept) else None
        sight = own = self.decoder.within_rows(packing, visible, steps, dropout, kept)
        if isinstance(others, Reach):
            links = Links.of(others, packing, 0, self.config.context.carry_tokens)
            sight = self.decoder.across_rows(packing, links, dropout, own)
        source = self._source_layers(*encoding.source)
        bias = self._source_bias(encoding.source[1], breaks)

        def attend_source(index: int, attention: Attention, projected: tf.Tensor) -> tf.Tensor:
            (queries,) = packing.split_heads(projected, 1, attention.heads)
            attended = attention.over(queries, source[index], bias, dropout, watch)
            return joined(packing, attention, attended)

        inputs = self._decoder_inputs(encoding.input_bias, tokens, in_sentence, breaks)
        states = self.decoder.run(inputs, packing, dropout, sight, attend_source)
        if isinstance(others, Reach):
            kept, own_layers = links.split(sight.layers, tf.shape(tokens)[1])
            return _Read(states, own.layers + own_layers, source, kept)
        return _Read(states, own.layers, source, kept)

    def _source_layers(self, encoded: tf.Tensor, slots: tf.Tensor) -> list[KeysAndValues]:
        packing = Packing(slots != _NO_SLOT)
        rows, heads = packing.pack(encoded), self.config.network.heads
        parts = (packing.split_heads(x.of_source(rows)[0], 2, heads) for x in self.decoder.blocks)
        return [(keys, values) for keys, values in parts]

    def _decoder_inputs(
        self, input_bias: tf.Tensor, tokens: tf.Tensor, positions: tf.Tensor, breaks: tf.Tensor
    ) -> tf.Tensor:
        if self._restarts:
            positions = spaced(positions, tf.minimum(breaks - self.joined.target_prev, 0))
        inputs = self.decoder.place(self.target_embedding(tokens), positions)
        return inputs + input_bias[:, None] if self.mechanism.feeds_decoder else inputs

    def _output(self, reading: Any, states: tf.Tensor, means: tf.Tensor) -> DecoderOutput:
        """A Transformer's last state says little but "end", so the mean stands for the sentence."""
        features = self.mechanism.mix(reading, states)
        return DecoderOutput(features * self.config.network.output_scale, means)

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
        """Cross-attention's mask: slots [B, S] and breaks [B, T] to [B, 1, T or 1, S]."""
        slots, breaks = slots[:, None], breaks[:, :, None]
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
