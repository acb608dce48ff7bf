"""One pass over some documents: a batch of searches, refilled as its sentences finish.

This is continuous batching. The loop's state is a table with a row for each of the J sentences of
a schedule, and a batch of the B that are being searched. Each round does three things:
1. Admit: waiting sentences whose turn has come get their windows built and encoded.
2. Advance: the whole batch takes a few steps.
3. Record: finished sentences leave the batch, and are written into the table.

A sentence is waiting, in the batch, or done. One that came out doubtful or malformed goes back to
waiting, once, marked `alone`; one that lacks a term or has the wrong form of address goes back
`constrained` first. Where translations are forced as context, a document has one sentence in the
batch at a time, and its `turn` moves on only when that one is done. So a window reads only final
translations, and no result depends on what else is in the batch. A sentence that is still doubtful
can stop its block, whose rest is then left for a pass after that sentence's repair.

With `--joined_context` only a sentence that refers back waits, and its search sees no context: the
window only ranks its hypotheses when they are recorded.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.batching import capacity
from docmt_tf.data.nests import any_sizes, choose, join, put, take
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.models.context.carry import Carried
from docmt_tf.models.joined import is_joined
from docmt_tf.models.outputs import Memory
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.beam_search import BeamSearch, Hypotheses, Searches
from docmt_tf.search.chains import Chains
from docmt_tf.search.joining import cut_where_unlinked, ranked_in_context
from docmt_tf.search.review import Review, control_after, with_control
from docmt_tf.search.schedule import Schedule, all_at_once, any_in, around_wanted, in_blocks
from docmt_tf.search.table import CONSTRAINED, Decoded, Shown, Table
from docmt_tf.text import address

# Refilling copies the batch's caches, and a finished sentence's successor waits for it.
_STEPS_BETWEEN_REFILLS = 6
# A translation without context must outrank a doubtful one by this, which takes fewer problems.
_WORTH_OF_CONTEXT = 1.0


class _Batch(NamedTuple):
    rows: tf.Tensor  # [B], into the schedule
    searches: Searches


class DecodingPass:
    def __init__(
        self, model: TranslationModel, config: SearchConfig, alternatives: int, reach: int
    ) -> None:
        self._model = model
        self._config = config
        self._context = config.window(model.config.context)
        self._alternatives = alternatives
        self._reach = reach
        self._has_window = bool(reach) and model.config.context.has_window
        self._forces = config.forces(model.config.context)
        self._chains = config.chains(model.config.context)
        self._generates = bool(min(self._context.target_prev, reach)) and not self._forces
        # The form of address outlasts the window, through the sentences that show none.
        self._follows = self._forces and model.config.follows_formality

    def __call__(
        self,
        sentences: Sentences,
        wanted: tf.Tensor,
        block: tf.Tensor,
        memory: Memory | None,
        review: Review | None = None,
    ) -> Decoded:
        """Translates each wanted sentence, against a memory that stays as it is.

        With a `review`, loops are ended, hypotheses without problems go first, and a sentence
        that has none of those is tried again alone.
        """
        if self._config.joins:
            sentences = cut_where_unlinked(self._model, sentences)
        if self._chains:
            block = around_wanted(sentences.document, wanted, block)
        if self._config.goes_in_blocks(self._model.config.context):
            schedule = in_blocks(sentences, wanted, block, self._context)
        else:
            schedule = all_at_once(sentences, wanted)
        search = BeamSearch(self._model, self._config)
        table = Table.of(schedule, self.nothing(schedule.sentences), review)
        places = schedule.sentences.place
        chains = Chains(self._model, schedule, self._reach, table.alone) if self._chains else None
        table = table._replace(read=chains.unread()) if chains else table
        start, empty = _traced(
            functools.partial(self._start, search, schedule.sentences, chains or memory, review),
            schedule.results,
            table.constrained,
            table.shown,
        )
        order, costs = self._priorities(schedule)

        def admit(table: Table, batch: _Batch) -> tuple[Table, _Batch]:
            is_due = schedule.turn <= tf.gather(table.turn, schedule.sentences.document)
            ready = tf.gather(order, padded.indices(tf.gather(table.waiting & is_due, order)))
            rows = self._admitted(ready, batch.rows, costs)
            table = table._replace(waiting=put(table.waiting, rows, tf.zeros_like(rows, tf.bool)))
            if chains:
                read = chains.read_before(rows, table.read, table.targets, table.doubtful)
                table = table._replace(read=read)
            return table, tf.cond(
                tf.size(rows) > 0,
                lambda: join(batch, start(rows, table.constrained, table.shown)),
                lambda: batch,
            )

        def advance(rows: tf.Tensor, searches: Searches) -> _Batch:
            searches = search.advance(searches, _STEPS_BETWEEN_REFILLS)
            if review:
                best = searches.beams.tokens[:, 0]
                loops = review.has_begun_to_loop(tf.gather(places, rows), best)
                # A beam that lacks a term cannot end, and may loop while the others place it.
                is_free = tf.reduce_all(searches.terms == 0, [1, 2])
                searches = search.cut_short(searches, loops & is_free)
            return _Batch(rows, searches)

        def record(table: Table, batch: _Batch) -> tuple[Table, _Batch]:
            rows, searches = batch
            ended, going = padded.indices(~searches.going), padded.indices(searches.going)
            results = take((rows, searches.finished), ended)
            table = tf.cond(
                tf.size(ended) > 0,
                functools.partial(self._record, table, schedule, review, *results),
                functools.partial(tf.nest.map_structure, tf.identity, table),
            )
            if chains:
                done = ~tf.gather(any_in(table.waiting, schedule.sentences.document), results[0])
                table = table._replace(read=chains.released(table.read, results[0][done]))
            return table, _Batch(tf.gather(rows, going), search.keep(searches, going))

        def work(table: Table, batch: _Batch) -> tuple[Table, _Batch]:
            table, batch = admit(table, batch)
            return record(table, advance(*batch))

        def has_work(table: Table, batch: _Batch) -> tf.Tensor:
            return tf.reduce_any(table.waiting) | (tf.size(batch.rows) > 0)

        loop = table, empty
        table, _ = tf.while_loop(has_work, work, loop, any_sizes(loop))
        control = tf.gather(table.control, schedule.sentences.document)
        return take(table.decoded._replace(control=control), schedule.results)

    def nothing(self, sentences: Sentences) -> Decoded:
        """The result of a pass in which no sentence was wanted."""
        rows, width = tf.size(sentences.document), self._model.config.network.width
        hypotheses = Hypotheses.empty(rows, self._alternatives, self._longest(sentences), width)
        never = tf.zeros([rows], tf.bool)
        return Decoded(hypotheses, never, never, tf.fill([rows], padded.PAD))

    def _priorities(self, schedule: Schedule) -> tuple[tf.Tensor, tf.Tensor]:
        """The order of admission, and each window's tokens.

        Early turns go first, since others wait for them; then short sentences, so that those
        admitted together are encoded with little padding. A chain that has begun holds memory, so
        only two batches of them begin at a time.
        """
        rows = tf.range(tf.size(schedule.turn))
        window = build_windows(schedule.sentences, rows, self._context, self._reach, self._reach)
        place = schedule.turn * tf.shape(window.source)[1] + padded.lengths(window.source)
        order = tf.argsort(place, stable=True)
        if not self._chains:
            return order, window.source_lengths()
        group = tf.gather(schedule.sentences.document, order) // (
            2 * self._config.decode_batch_size
        )
        costs = padded.lengths(window.source) + self._context.carry_tokens
        return tf.gather(order, tf.argsort(group, stable=True)), costs

    def _admitted(self, ready: tf.Tensor, present: tf.Tensor, costs: tf.Tensor) -> tf.Tensor:
        """As many of the `ready` rows as fit beside those `present`, once half the batch is free.

        Admitting copies the batch's caches, which costs more than a few empty places do.
        """
        size = self._config.decode_batch_size
        places = capacity(tf.gather(costs, tf.concat([present, ready], 0)[:size]), size)
        free = places - tf.size(present)
        return ready[: tf.where(2 * free >= places, free, 0)]

    def _start(
        self,
        search: BeamSearch,
        sentences: Sentences,
        memory: Any,  # A `Memory`, the `Chains`, or None.
        review: Review | None,
        rows: tf.Tensor,
        constrained: tf.Tensor,
        shown: Shown,
    ) -> _Batch:
        """Builds the windows of `rows` from the table's columns, and begins their searches."""
        window, alone = self._windows(sentences, rows, shown, review), tf.gather(shown.alone, rows)
        generating = ~alone & self._generates
        rules = self._constraints(review, window, tf.gather(constrained, rows)) if review else {}
        if self._config.joins:
            rules["is_wide"], window = is_joined(window), window.alone()
        prefix, written = self._model.target_prefix(window), padded.lengths(window.source)
        if self._generates:  # Only the start token is forced, and the limit covers the window.
            prefix = padded.keep(prefix, alone[:, None] | (tf.range(tf.shape(prefix)[1]) == 0))
            again = padded.lengths(window.source_before[:, -self._context.target_prev :]) + 1
            written += tf.where(alone, 0, tf.reduce_sum(again, 1))
        if isinstance(memory, Chains):
            memory = Carried(memory.encoding(rows, shown.read, alone))
            window = window._replace(place=tf.range(tf.size(rows)))
        # A second try needs rivals to the translation that failed, and a term may cost many nats.
        rules["is_thorough"] = alone | tf.reduce_any(tf.gather(constrained, rows), 1)
        length = self._longest(sentences)
        limits = tf.minimum(_length_limit(written), length)
        return _Batch(
            rows, search.start(window, memory, prefix, limits, generating, length, **rules)
        )

    def _constraints(
        self, review: Review, window: Window, constrained: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        config, (terms, form) = self._model.config, take((review.terms, review.form), window.place)
        rules = {"terms": tf.where(constrained[:, :1, None], terms, 0)}
        if config.settles_formality:
            form = tf.where(constrained[:, 1], form, 0)
            rules["banned"] = address.spellings_against(
                form, self._model.vocabulary, config.target_language
            )
        return rules

    def _windows(
        self, sentences: Sentences, rows: tf.Tensor, shown: Shown, review: Review | None
    ) -> Window:
        before = after = tf.where(tf.gather(shown.alone, rows), 0, self._reach)
        # The window begins after a doubtful translation, as it would at a document's start.
        for distance in range(1, 1 + self._context.target_prev * self._forces):
            is_doubtful = tf.gather(shown.doubtful, tf.maximum(rows - distance, 0))
            before = tf.where(is_doubtful, tf.minimum(before, distance - 1), before)
        sentences = sentences._replace(target=shown.targets)
        window = build_windows(sentences, rows, self._context, before, after)
        if not (review and self._follows):
            return window
        control = tf.gather(shown.control, tf.gather(sentences.document, rows))
        return with_control(self._model, window, control)

    def _record(
        self,
        table: Table,
        schedule: Schedule,
        review: Review | None,
        rows: tf.Tensor,
        found: Hypotheses,
    ) -> Table:
        """A doubtful sentence, or a window with the wrong number of BREAKs, is redone alone."""
        was_alone, was_constrained, before = take(
            (table.alone, table.constrained, table.decoded), rows
        )
        malformed = doubtful = tf.zeros_like(was_alone)
        constrained = was_constrained
        places = tf.gather(schedule.sentences.place, rows)
        if self._generates:
            breaks = tf.where(was_alone, 0, self._context.target_prev)[:, None]
            found, malformed = self._last_sentences(found, breaks)
            found = found._replace(rank=tf.where(malformed[:, None], -np.inf, found.rank))
        if self._config.joins:
            window = self._windows(schedule.sentences, rows, table.shown, review)
            found = ranked_in_context(self._model, window, found, self._config.length_penalty)
        if review:
            found, problems = review.reranked(places, found)
            doubtful = tf.reduce_any(problems, 1)
            constrained |= tf.gather(problems, CONSTRAINED, axis=1)
        kept = tf.minimum(tf.range(self._alternatives), tf.shape(found.rank)[1] - 1)
        found = Hypotheses(*(tf.gather(part, kept, axis=1) for part in found))

        # A second try, without context, replaces the first only if it is clearly better.
        loses = found.rank[:, 0] - _WORTH_OF_CONTEXT < before.hypotheses.rank[:, 0]
        found, doubtful = choose(loses, before.hypotheses, found), doubtful | loses

        needs_constraint = tf.reduce_any(constrained != was_constrained, 1)
        had_context = self._has_window & self._has_company(schedule, rows)
        may_differ = ~was_alone & (had_context | bool(self._config.beam_margin))
        again = malformed | needs_constraint | (doubtful & may_differ)
        # A constraint keeps the context, unless that is written too, and could take the term.
        alone = tf.where(needs_constraint & (not self._generates), was_alone, again)
        if self._forces:
            documents = tf.gather(schedule.sentences.document, rows)
            turn = tf.gather(schedule.turn, rows) + tf.cast(~again, tf.int32)
            targets = self._model.vocabulary.retokenize(found.tokens[:, 0])
            table = table.with_targets(rows, targets)._replace(
                turn=put(table.turn, documents, turn)
            )
        if review and self._follows:
            last, sources = tf.gather(table.control, documents), tf.gather(review.sources, places)
            control = control_after(self._model, last, sources, found.tokens[:, 0], doubtful)
            table = table._replace(control=put(table.control, documents, control))
        new = {
            "waiting": again,
            "decoded": before._replace(hypotheses=found, fell_back=before.fell_back | malformed),
            "alone": alone,
            "doubtful": doubtful,
            "constrained": constrained,
        }
        table = table._replace(**{name: put(getattr(table, name), rows, new[name]) for name in new})
        if review and review.stops_blocks:
            return table.stopped_at(rows, doubtful & ~again, schedule)
        return table

    def _has_company(self, schedule: Schedule, rows: tf.Tensor) -> tf.Tensor:
        """Whether a search alone could differ. A chain's sources keep their context."""
        document = schedule.sentences.document
        own = tf.gather(document, rows)
        first, end = (ragged.search(document, own, side) for side in ("left", "right"))
        if self._chains:
            return (rows > first) & self._forces
        return end - first > 1

    def _last_sentences(self, found: Hypotheses, breaks: tf.Tensor) -> tuple[Hypotheses, tf.Tensor]:
        """The current sentences' translations, and whether each best one was malformed."""
        is_break = tf.cast(found.tokens == self._model.vocabulary.break_id, tf.int32)
        tokens = padded.keep(found.tokens, tf.cumsum(is_break, axis=2, reverse=True) == 0)
        is_wrong = (tf.reduce_sum(is_break, 2) != breaks) | (padded.lengths(tokens) == 0)
        malformed = is_wrong & (breaks > 0)
        found = found._replace(tokens=tokens, rank=tf.where(malformed, -np.inf, found.rank))
        return found, malformed[:, 0]

    def _longest(self, sentences: Sentences) -> tf.Tensor:
        slots = 1 + self._context.target_prev * self._generates
        return _length_limit(slots * (tf.shape(sentences.source)[1] + 1))


def _traced(start: Callable[..., _Batch], *examples: Any) -> tuple[Callable, _Batch]:
    """`start` as a graph, and a batch of no rows, whose layout only tracing can tell."""
    signature = tf.nest.map_structure(
        lambda x: tf.TensorSpec([None] * x.shape.rank, x.dtype), examples
    )
    graph = tf.function(lambda *inputs: start(*inputs), autograph=False)
    traced = graph.get_concrete_function(*signature)
    layout = traced.structured_outputs
    return traced, tf.nest.map_structure(lambda x: tf.zeros([0] * x.shape.rank, x.dtype), layout)


def _length_limit(source_tokens: tf.Tensor) -> tf.Tensor:
    return 2 * source_tokens + 10
