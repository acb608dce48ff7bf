"""Translates sentences, then the doubtful ones again in ever shorter clauses, and keeps the best.

The sentences that wait for a doubtful one come after its repair, and take its final text as they
would take a given translation. So a document and `next_sentence` see the same context.
The attempts are rounds of loops, so that the graph holds the document decoder only once.
"""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded, ragged
from docmt_tf.data.nests import any_sizes, choose, map_columns, put, take
from docmt_tf.data.windows import Sentences
from docmt_tf.documents import Problem
from docmt_tf.languages.record import source_language_of
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.search.confidence import log_confidence_of, weak_words
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.search.review import Review
from docmt_tf.search.schedule import numbered
from docmt_tf.text.address import control_of
from docmt_tf.text.checks.checker import Checker, cost_of, is_unfit
from docmt_tf.text.clauses import Clauses
from docmt_tf.text.sources import source_ids

_ROUNDS = 3  # Whole sentences, long clauses, short clauses.
_MOST_RESUMED = 64  # Of a block's sentences, since all are encoded and few may be reached.


class Task(NamedTuple):
    """All but the last are [M]."""

    source: tf.Tensor
    target: tf.Tensor  # What a sentence that is not wanted shows as context.
    is_unfit: tf.Tensor  # Whether it must not.
    wanted: tf.Tensor
    document: tf.Tensor
    block: tf.Tensor
    line: tf.Tensor
    control: tf.Tensor  # An id, or padding.
    form: tf.Tensor  # Of address, that it must have: 1 formal, -1 informal, 0 any.
    listed: tf.Tensor  # [M, 2], its informal and formal translation, if they need no model.


class Outcome(NamedTuple):
    texts: tf.Tensor  # [M, alternatives]
    ranks: tf.Tensor  # [M, alternatives]
    log_prob: tf.Tensor  # [M]
    problems: tf.Tensor  # [M, kinds]
    fell_back: tf.Tensor  # [M]
    log_confidence: tf.Tensor  # [M], so that parts add up
    weak_words: tf.Tensor  # [M]
    is_left: tf.Tensor  # [M], it is still to be translated
    control: tf.Tensor  # [M], that it is then to follow


class Attempts:
    def __init__(
        self,
        decoder: DocumentDecoder,
        model: TranslationModel,
        config: SearchConfig,
        check: Checker,
    ) -> None:
        self._decoder, self._vocabulary, self._check = decoder, model.vocabulary, check
        self._model, self._repairs, context = model, config.repair, model.config.context
        self._window = config.window(context)
        # A memory takes its document in one piece.
        self._waits = config.repair and config.forces(context) and not config.reads_memory(context)
        self._source, self._target = map(source_language_of, model.config.language_pair)

    def __call__(self, task: Task) -> Outcome:
        listed = self._listed(task)
        is_listed = listed != ""
        target = tf.where(is_listed, listed, task.target)
        outcome = self._searched(task._replace(target=target, wanted=task.wanted & ~is_listed))
        return outcome._replace(
            texts=tf.where(is_listed[:, None], listed[:, None], outcome.texts),
            ranks=tf.where(is_listed[:, None], 0.0, outcome.ranks),
        )

    def _listed(self, task: Task) -> tf.Tensor:
        """Without a control, a line that shows the form of address is left to the model."""
        informal, formal = tf.unstack(task.listed, 2, 1)
        text = tf.where(informal == formal, formal, "")
        if self._model.config.settles_formality:
            for form, own in ((-1, informal), (1, formal)):
                text = tf.where(task.control == control_of(form, self._vocabulary), own, text)
        return text

    def _searched(self, whole: Task) -> Outcome:
        if not self._waits:
            return self._best_attempt(whole)

        def go_on(task: Task, origin: tf.Tensor, so_far: Outcome) -> tuple:
            rows = padded.indices(task.wanted)
            so_far = put(so_far, tf.gather(origin, rows), take(self._best_attempt(task), rows))
            return *self._resumed(whole, so_far), so_far

        count = tf.size(whole.source)
        loop = whole, tf.range(count), self.nothing(count)
        return tf.while_loop(
            lambda task, *_: tf.reduce_any(task.wanted), go_on, loop, any_sizes(loop)
        )[-1]

    def _resumed(self, whole: Task, so_far: Outcome) -> tuple[Task, tf.Tensor]:
        """What is left of each block, as a document with its neighbours; and their rows."""
        block, left = numbered(whole.document, whole.block), padded.indices(so_far.is_left)
        blocks = tf.gather(block, left)
        ends = ragged.where(~ragged.has_next(blocks), left) + 1
        blocks, document = take((block, whole.document), ends - 1)
        starts = tf.gather(left, ragged.search(tf.gather(block, left), blocks))
        ends = tf.minimum(ends, starts + _MOST_RESUMED)
        first, end = (ragged.search(whole.document, document, side) for side in ("left", "right"))
        rows = tf.ragged.range(
            tf.maximum(starts - self._window.sentences_before, first),
            tf.minimum(ends + self._window.source_next, end),
            row_splits_dtype=tf.int32,
        )
        origin, home = rows.flat_values, ragged.rows_of(rows)
        task, found = take((whole, so_far), origin)
        # Another block's translations would make this one depend on where a job is cut.
        is_own = tf.gather(block, origin) == tf.gather(blocks, home)
        is_own &= origin < tf.gather(ends, home)
        follows = found.is_left & (task.control == padded.PAD)
        task = task._replace(
            target=tf.where(task.wanted, found.texts[:, 0], task.target),
            is_unfit=task.is_unfit | is_unfit(found.problems) | ~is_own,
            wanted=found.is_left & is_own,
            document=home,
            block=tf.zeros_like(home),
            control=tf.where(follows, found.control, task.control),
        )
        return task, origin

    def _best_attempt(self, whole: Task) -> Outcome:
        count = tf.size(whole.source)
        uncut = Clauses(whole.source, whole.source, tf.range(count))
        if not self._repairs:
            return self._attempt(whole, whole, uncut, tf.constant(False))

        def attempt(turn: tf.Tensor, task: Task, clauses: Clauses, best: Outcome) -> tuple:
            new = self._attempt(whole, task, clauses, turn > 0)
            was_tried = ragged.count(task.wanted, clauses.sentence, count) > 0
            is_better = was_tried & (cost_of(new.problems) < cost_of(best.problems))
            new = new._replace(fell_back=new.fell_back | best.fell_back)
            best = choose(is_better | (turn == 0), new, best)
            return turn + 1, *self._retry(whole, best, clauses, turn > 0), best

        def goes_on(turn: tf.Tensor, task: Task, *_: object) -> tf.Tensor:
            return (turn < _ROUNDS) & tf.reduce_any(task.wanted)

        loop = tf.constant(0), whole, uncut, self.nothing(count)
        return tf.while_loop(goes_on, attempt, loop, any_sizes(loop))[-1]

    def _attempt(self, whole: Task, task: Task, clauses: Clauses, is_cut: tf.Tensor) -> Outcome:
        vocabulary, count = self._vocabulary, tf.size(whole.source)
        source = source_ids(vocabulary, task.source, task.control).to_tensor(padded.PAD)
        ids = source, vocabulary.target(task.target)
        sentences = Sentences(*ids, task.document, tf.range(tf.size(task.source)))
        review = None
        if self._repairs:
            columns = task.source, task.line, task.is_unfit, task.form
            review = Review.of(self._check, self._model, *columns, stops_blocks=self._waits)
        decoded = self._decoder(sentences, task.wanted, task.block, review)
        found, is_done = decoded.hypotheses, task.wanted & ~decoded.is_left

        def joined(texts: tf.Tensor) -> tf.Tensor:
            if self._repairs:
                texts = tf.where(
                    is_cut, clauses.as_parts(texts, vocabulary.target, self._target), texts
                )
            return ragged.join(texts, clauses.sentence, count, " ")

        def total(values: tf.Tensor) -> tf.Tensor:
            return tf.math.unsorted_segment_sum(values, clauses.sentence, count)

        texts = map_columns(joined, vocabulary.decode(found.tokens))
        clause_counts = total(tf.cast(is_done, tf.float32))
        rows, log_prob = padded.indices(clause_counts > 0), found.log_prob[:, 0]
        problems = self._check(*take((whole.source, texts[:, 0], whole.line, whole.form), rows))
        best = found.tokens[:, 0], found.token_log_probs[:, 0]
        control = tf.where(decoded.control == padded.PAD, task.control, decoded.control)
        log_confidence = tf.where(is_done, log_confidence_of(*best), 0.0)
        return Outcome(
            texts=texts,
            ranks=total(found.rank) / tf.maximum(clause_counts, 1.0)[:, None],
            log_prob=total(tf.where(tf.math.is_finite(log_prob), log_prob, 0.0)),
            problems=put(self.nothing(count).problems, rows, problems),
            fell_back=ragged.count(decoded.fell_back, clauses.sentence, count) > 0,
            log_confidence=total(log_confidence),
            weak_words=ragged.join(weak_words(vocabulary, *best), clauses.sentence, count, " "),
            is_left=ragged.count(decoded.is_left, clauses.sentence, count) > 0,
            control=tf.math.unsorted_segment_max(control, clauses.sentence, count),
        )

    def _retry(
        self, whole: Task, best: Outcome, before: Clauses, was_cut: tf.Tensor
    ) -> tuple[Task, Clauses]:
        """Each clause is a document of its own, so that no context reaches it."""
        rows = padded.indices(tf.reduce_any(best.problems, 1))
        clauses = Clauses.of(
            tf.gather(whole.source, rows), was_cut, self._vocabulary.source, self._source
        )
        clauses = clauses._replace(sentence=tf.gather(rows, clauses.sentence))
        count, count_before = (
            ragged.count(x.sentence >= 0, x.sentence, tf.size(whole.source))
            for x in (clauses, before)
        )
        is_new = (count != count_before) | ~was_cut
        index = tf.range(tf.size(clauses.text))
        task = Task(
            source=clauses.text,
            target=tf.fill(tf.shape(index), ""),
            is_unfit=index < 0,
            wanted=tf.gather(is_new, clauses.sentence),
            document=index,
            block=tf.zeros_like(index),
            line=tf.gather(whole.line, clauses.sentence),
            control=tf.gather(whole.control, clauses.sentence),
            form=tf.gather(whole.form, clauses.sentence),
            listed=tf.gather(whole.listed, clauses.sentence),
        )
        return task, clauses

    def nothing(self, count: tf.Tensor) -> Outcome:
        shape = [count, self._decoder.alternatives]
        return Outcome(
            texts=tf.fill(shape, ""),
            ranks=tf.fill(shape, -np.inf),
            log_prob=tf.zeros([count]),
            problems=tf.zeros([count, len(Problem)], tf.bool),
            fell_back=tf.zeros([count], tf.bool),
            log_confidence=tf.zeros([count]),
            weak_words=tf.fill([count], ""),
            is_left=tf.zeros([count], tf.bool),
            control=tf.fill([count], padded.PAD),
        )
