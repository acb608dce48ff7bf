"""Translates documents of token ids: passes over turns over batches of beam searches."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import any_sizes, put, take
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.decoding.batching import map_in_batches
from docmt_tf.decoding.beam_search import BeamSearch, Hypotheses
from docmt_tf.decoding.schedule import all_at_once, in_blocks
from docmt_tf.layers.document_memory import Memory
from docmt_tf.models.translation_model import TranslationModel

_ANY_DISTANCE = 1 << 20


class Decoded(NamedTuple):
    hypotheses: Hypotheses  # [N, alternatives, ...], of the current sentence alone
    fell_back: tf.Tensor  # [N]: a window had the wrong number of BREAKs, and was redone alone


def context_reach(config: SearchConfig) -> int:
    """How many sentences a window may show on either side."""
    if not config.use_context:
        return 0
    return _ANY_DISTANCE if config.max_context is None else config.max_context


class DocumentDecoder:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int = 1
    ) -> None:
        self._model = model
        self._config = config
        self._context = model.config.context
        self._alternatives = alternatives
        self._reach = context_reach(config)
        has_target_context = bool(min(self._context.target_prev, self._reach))
        self._generates = has_target_context and config.target_context == "generate"
        self._forces = has_target_context and not self._generates

    def remember(self, sentences: Sentences) -> Memory | None:
        """The documents' memories before any draft, or None if they are not read."""
        if not (self._config.use_context and self._context.has_memory):
            return None
        return self._model.remember(self.summarize(sentences.source), sentences.document)

    def summarize(self, source: tf.Tensor) -> tf.Tensor:
        return map_in_batches(
            lambda rows: self._model.summarize(tf.gather(source, rows)),
            padded.lengths(source),
            tf.zeros([0, self._model.summary_width]),
            self._config.decode_batch_size,
        )

    def __call__(self, sentences: Sentences, wanted: tf.Tensor, block: tf.Tensor) -> Decoded:
        """Translates the `wanted` sentences; the others keep their target as context.

        With a target memory this is block coordinate descent: each pass reads the one before,
        and a document is left alone once a pass has changed nothing in it.
        """
        memory = self.remember(sentences)
        if memory is None or not self._model.revises:
            return self._one_pass(sentences, wanted, block, memory)

        def revise(passes: tf.Tensor, unsettled: tf.Tensor, before: Decoded) -> tuple:
            cells = tf.ensure_shape(before.hypotheses.state[:, 0], memory.target.shape)
            revised = self._one_pass(sentences, unsettled, block, memory.with_drafts(cells))
            rows = padded.indices(unsettled)
            after = put(before, rows, take(revised, rows))
            changed = after.hypotheses.tokens[:, 0] != before.hypotheses.tokens[:, 0]
            in_document = tf.math.unsorted_segment_max(
                tf.cast(tf.reduce_any(changed, 1), tf.int32),
                sentences.document,
                padded.longest(sentences.document) + 1,
            )
            return passes + 1, wanted & (tf.gather(in_document, sentences.document) > 0), after

        def goes_on(passes: tf.Tensor, unsettled: tf.Tensor, _: Decoded) -> tf.Tensor:
            return (passes < self._config.max_passes) & tf.reduce_any(unsettled)

        loop = (tf.constant(0), wanted, self._nothing(tf.size(wanted), self._longest(sentences)))
        return tf.while_loop(goes_on, revise, loop, any_sizes(loop))[2]

    def draft(self, sentences: Sentences, memory: Memory | None) -> Hypotheses:
        """A first translation of every sentence, which has seen no reference."""
        position = sentences.place - tf.searchsorted(sentences.document, sentences.document)
        unseen = sentences._replace(target=sentences.target[:, :0])
        everything = tf.ones_like(position, tf.bool)
        return self._one_pass(unseen, everything, position // self._config.block_size, memory)[0]

    def _one_pass(
        self, sentences: Sentences, wanted: tf.Tensor, block: tf.Tensor, memory: Memory | None
    ) -> Decoded:
        """Translates each wanted sentence once, against a memory that stays as it is."""
        if self._forces:
            schedule = in_blocks(sentences, wanted, block, self._context)
        else:
            schedule = all_at_once(sentences, wanted)
        search = BeamSearch(self._model, self._config)
        length = self._longest(sentences)

        def take_turn(
            turn: tf.Tensor, turns: tf.Tensor, targets: tf.Tensor, done: Decoded
        ) -> tuple:
            rows = padded.indices(turns == turn)
            table = schedule.sentences._replace(target=targets)
            # When generating, the only later turn redoes the failed windows, without context.
            generating = (turn == 0) & self._generates
            redoing = (turn > 0) & self._generates
            reach = tf.where(redoing, 0, self._reach)
            window = build_windows(table, rows, self._context, reach, reach)
            found, malformed = self._search(search, window, memory, generating, length)
            if self._forces:
                targets = self._with_targets(targets, rows, found)
            turns = put(turns, rows, tf.where(malformed, turn + 1, turn))
            done = put(done, rows, Decoded(found, tf.fill([tf.size(rows)], redoing)))
            return turn + 1, turns, targets, done

        nothing = self._nothing(tf.size(schedule.turn), length)
        loop = (tf.constant(0), schedule.turn, schedule.sentences.target, nothing)
        *_, done = tf.while_loop(
            lambda turn, turns, *_: turn <= tf.reduce_max(turns), take_turn, loop, any_sizes(loop)
        )
        return take(done, schedule.results)

    def _search(
        self,
        search: BeamSearch,
        window: Window,
        memory: Memory | None,
        generating: tf.Tensor,
        length: tf.Tensor,
    ) -> tuple[Hypotheses, tf.Tensor]:
        """The current sentences' translations, and whether each best one was malformed."""
        prefix = self._model.target_prefix(window)
        written = padded.lengths(window.source)
        if self._generates:
            prefix = padded.keep(prefix, ~generating | (tf.range(tf.shape(prefix)[1]) == 0))
            again = padded.lengths(window.source_before[:, -self._context.target_prev :]) + 1
            written += tf.where(generating, tf.reduce_sum(again, 1), 0)
        limits = _length_limit(written)

        def search_batch(rows: tf.Tensor) -> Hypotheses:
            batch_window, batch_prefix, batch_limits = take((window, prefix, limits), rows)
            found = search(batch_window, memory, batch_prefix, batch_limits, generating)
            places = tf.minimum(tf.range(self._alternatives), tf.shape(found.rank)[1] - 1)
            found = Hypotheses(*(tf.gather(part, places, axis=1) for part in found))
            return found._replace(tokens=padded.widen(found.tokens, length))

        found = map_in_batches(
            search_batch,
            written,
            self._nothing(0, length).hypotheses,
            self._config.decode_batch_size,
            costs=window.source_lengths(),
        )
        return self._last_sentences(found, tf.where(generating, self._context.target_prev, 0))

    def _last_sentences(self, found: Hypotheses, breaks: tf.Tensor) -> tuple[Hypotheses, tf.Tensor]:
        is_break = tf.cast(found.tokens == self._model.vocabulary.break_id, tf.int32)
        tokens = padded.keep(found.tokens, tf.cumsum(is_break, axis=2, reverse=True) == 0)
        malformed = (tf.reduce_sum(is_break, 2) != breaks) | (
            (breaks > 0) & (padded.lengths(tokens) == 0)
        )
        found = found._replace(tokens=tokens, rank=tf.where(malformed, -np.inf, found.rank))
        return found, malformed[:, 0] & (breaks > 0)

    def _with_targets(self, targets: tf.Tensor, rows: tf.Tensor, found: Hypotheses) -> tf.Tensor:
        """Context is tokenised from the text, as it is in training and in `next_sentence`."""
        vocabulary = self._model.vocabulary
        new = vocabulary.target(vocabulary.decode(found.tokens[:, 0]))
        targets = padded.widen(targets, tf.maximum(tf.shape(new)[1], 1))  # `put` needs a column.
        return put(targets, rows, padded.widen(new, tf.shape(targets)[1]))

    def _longest(self, sentences: Sentences) -> tf.Tensor:
        slots = 1 + self._context.target_prev * self._generates
        return _length_limit(slots * (tf.shape(sentences.source)[1] + 1))

    def _nothing(self, rows: tf.Tensor | int, length: tf.Tensor) -> Decoded:
        width = self._model.config.network.width
        return Decoded(
            Hypotheses.empty(rows, self._alternatives, length, width), tf.zeros([rows], tf.bool)
        )


def _length_limit(source_tokens: tf.Tensor) -> tf.Tensor:
    return 2 * source_tokens + 10
