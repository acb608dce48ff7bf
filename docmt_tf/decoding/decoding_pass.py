"""One pass over some documents: a batch of searches, refilled as its sentences finish."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import any_sizes, join, put, take
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.decoding.batching import capacity
from docmt_tf.decoding.beam_search import BeamSearch, Hypotheses, Searches
from docmt_tf.decoding.schedule import NEVER, Schedule, all_at_once, in_blocks
from docmt_tf.layers.document_memory import Memory
from docmt_tf.models.translation_model import TranslationModel

# Refilling copies the batch's caches, and a finished sentence's successor waits for it.
_STEPS_BETWEEN_REFILLS = 6


class Decoded(NamedTuple):
    hypotheses: Hypotheses  # [N, alternatives, ...], of the current sentence alone
    fell_back: tf.Tensor  # [N]: a window had the wrong number of BREAKs, and was redone alone


class _Table(NamedTuple):
    """What is known of each of a schedule's sentences [J]."""

    waiting: tf.Tensor
    turn: tf.Tensor  # Indexed by document instead: how many of its sentences are done.
    targets: tf.Tensor
    decoded: Decoded


class _Batch(NamedTuple):
    rows: tf.Tensor  # [B], into the schedule
    searches: Searches


class DecodingPass:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int, reach: int
    ) -> None:
        self._model = model
        self._config = config
        self._context = model.config.context
        self._alternatives = alternatives
        self._reach = reach
        has_target_context = bool(min(self._context.target_prev, reach))
        self._generates = has_target_context and config.target_context == "generate"
        self._forces = has_target_context and not self._generates

    def __call__(
        self, sentences: Sentences, wanted: tf.Tensor, block: tf.Tensor, memory: Memory | None
    ) -> Decoded:
        """Translates each wanted sentence once, against a memory that stays as it is."""
        if self._forces:
            schedule = in_blocks(sentences, wanted, block, self._context)
        else:
            schedule = all_at_once(sentences, wanted)
        search = BeamSearch(self._model, self._config)
        nothing = self.nothing(schedule.sentences)
        start, empty = _traced(
            functools.partial(self._start, search, schedule.sentences, memory),
            schedule.results,
            schedule.sentences.target,
            nothing.fell_back,
        )
        order, costs = self._priorities(schedule)

        def work(table: _Table, batch: _Batch) -> tuple[_Table, _Batch]:
            is_due = schedule.turn <= tf.gather(table.turn, schedule.sentences.document)
            ready = tf.gather(order, padded.indices(tf.gather(table.waiting & is_due, order)))
            rows = self._admitted(ready, batch.rows, costs)
            table = table._replace(waiting=put(table.waiting, rows, tf.zeros_like(rows, tf.bool)))
            rows, searches = tf.cond(
                tf.size(rows) > 0,
                lambda: join(batch, start(rows, table.targets, table.decoded.fell_back)),
                lambda: batch,
            )
            searches = search.advance(searches, _STEPS_BETWEEN_REFILLS)
            ended, going = padded.indices(~searches.going), padded.indices(searches.going)
            table = self._record(table, schedule, *take((rows, searches.finished), ended))
            return table, _Batch(tf.gather(rows, going), search.keep(searches, going))

        def has_work(table: _Table, batch: _Batch) -> tf.Tensor:
            return tf.reduce_any(table.waiting) | (tf.size(batch.rows) > 0)

        documents = padded.longest(schedule.sentences.document) + 1
        turn = tf.zeros([documents], tf.int32)
        loop = _Table(schedule.turn != NEVER, turn, schedule.sentences.target, nothing), empty
        table, _ = tf.while_loop(has_work, work, loop, any_sizes(loop))
        return take(table.decoded, schedule.results)

    def nothing(self, sentences: Sentences) -> Decoded:
        """The result of a pass in which no sentence was wanted."""
        rows, width = tf.size(sentences.document), self._model.config.network.width
        hypotheses = Hypotheses.empty(rows, self._alternatives, self._longest(sentences), width)
        return Decoded(hypotheses, tf.zeros([rows], tf.bool))

    def _priorities(self, schedule: Schedule) -> tuple[tf.Tensor, tf.Tensor]:
        """The order of admission, and each window's tokens.

        Early turns go first, since others wait for them; then short sentences, since a long
        one that came early would pad the caches of all that pass while it runs.
        """
        window = self._windows(schedule.sentences, tf.range(tf.size(schedule.turn)), self._reach)
        place = schedule.turn * tf.shape(window.source)[1] + padded.lengths(window.source)
        return tf.argsort(place, stable=True), window.source_lengths()

    def _admitted(self, ready: tf.Tensor, present: tf.Tensor, costs: tf.Tensor) -> tf.Tensor:
        size = self._config.decode_batch_size
        places = capacity(tf.gather(costs, tf.concat([present, ready], 0)[:size]), size)
        return ready[: tf.maximum(places - tf.size(present), 0)]

    def _start(
        self,
        search: BeamSearch,
        sentences: Sentences,
        memory: Memory | None,
        rows: tf.Tensor,
        targets: tf.Tensor,
        fell_back: tf.Tensor,
    ) -> _Batch:
        alone = tf.gather(fell_back, rows)
        generating = ~alone & self._generates
        reach = tf.where(alone, 0, self._reach)
        window = self._windows(sentences._replace(target=targets), rows, reach)
        prefix, written = self._model.target_prefix(window), padded.lengths(window.source)
        if self._generates:
            prefix = padded.keep(prefix, alone[:, None] | (tf.range(tf.shape(prefix)[1]) == 0))
            again = padded.lengths(window.source_before[:, -self._context.target_prev :]) + 1
            written += tf.where(alone, 0, tf.reduce_sum(again, 1))
        limits, length = _length_limit(written), self._longest(sentences)
        return _Batch(rows, search.start(window, memory, prefix, limits, generating, length))

    def _record(
        self, table: _Table, schedule: Schedule, rows: tf.Tensor, found: Hypotheses
    ) -> _Table:
        """A generated window with the wrong number of BREAKs waits to be redone alone."""
        places = tf.minimum(tf.range(self._alternatives), tf.shape(found.rank)[1] - 1)
        found = Hypotheses(*(tf.gather(part, places, axis=1) for part in found))
        fell_back = tf.gather(table.decoded.fell_back, rows)
        if self._generates:
            breaks = tf.where(fell_back, 0, self._context.target_prev)[:, None]
            found, malformed = self._last_sentences(found, breaks)
            table = table._replace(waiting=put(table.waiting, rows, malformed))
            fell_back |= malformed
        if self._forces:
            documents = tf.gather(schedule.sentences.document, rows)
            table = table._replace(
                turn=put(table.turn, documents, tf.gather(schedule.turn, rows) + 1),
                targets=self._with_targets(table.targets, rows, found),
            )
        return table._replace(decoded=put(table.decoded, rows, Decoded(found, fell_back)))

    def _last_sentences(self, found: Hypotheses, breaks: tf.Tensor) -> tuple[Hypotheses, tf.Tensor]:
        """The current sentences' translations, and whether each best one was malformed."""
        is_break = tf.cast(found.tokens == self._model.vocabulary.break_id, tf.int32)
        tokens = padded.keep(found.tokens, tf.cumsum(is_break, axis=2, reverse=True) == 0)
        is_wrong = (tf.reduce_sum(is_break, 2) != breaks) | (padded.lengths(tokens) == 0)
        malformed = is_wrong & (breaks > 0)
        found = found._replace(tokens=tokens, rank=tf.where(malformed, -np.inf, found.rank))
        return found, malformed[:, 0]

    def _with_targets(self, targets: tf.Tensor, rows: tf.Tensor, found: Hypotheses) -> tf.Tensor:
        new = self._model.vocabulary.retokenize(found.tokens[:, 0])
        targets = padded.widen(targets, tf.maximum(tf.shape(new)[1], 1))  # `put` needs a column.
        return put(targets, rows, padded.widen(new, tf.shape(targets)[1]))

    def _windows(self, sentences: Sentences, rows: tf.Tensor, reach: tf.Tensor | int) -> Window:
        return build_windows(sentences, rows, self._context, reach, reach)

    def _longest(self, sentences: Sentences) -> tf.Tensor:
        slots = 1 + self._context.target_prev * self._generates
        return _length_limit(slots * (tf.shape(sentences.source)[1] + 1))


def _traced(start: Callable[..., _Batch], *examples: tf.Tensor) -> tuple[Callable, _Batch]:
    """`start` as a graph, and a batch of no rows, whose layout only tracing can tell."""
    signature = [tf.TensorSpec([None] * x.shape.rank, x.dtype) for x in examples]
    graph = tf.function(lambda *inputs: start(*inputs), autograph=False)
    traced = graph.get_concrete_function(*signature)
    layout = traced.structured_outputs
    return traced, tf.nest.map_structure(lambda x: tf.zeros([0] * x.shape.rank, x.dtype), layout)


def _length_limit(source_tokens: tf.Tensor) -> tf.Tensor:
    return 2 * source_tokens + 10
