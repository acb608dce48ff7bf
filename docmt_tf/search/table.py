"""What a decoding pass knows of each sentence of its schedule."""

from typing import Any, NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import put, take
from docmt_tf.documents import Problem
from docmt_tf.search.beam_search import Hypotheses
from docmt_tf.search.review import Review
from docmt_tf.search.schedule import NEVER, Schedule

CONSTRAINED = [list(Problem).index(kind) for kind in (Problem.TERM, Problem.FORMALITY)]


class Decoded(NamedTuple):
    hypotheses: Hypotheses  # [N, alternatives, ...], of the current sentence alone
    fell_back: tf.Tensor  # [N]: a window had the wrong number of BREAKs, and was redone alone
    is_left: tf.Tensor  # [N]: it is not translated, since it waits for a doubtful sentence
    control: tf.Tensor  # [N]: the form of address that its block had last, or padding


class Shown(NamedTuple):
    """The columns of the table that windows are built from."""

    targets: tf.Tensor
    alone: tf.Tensor
    doubtful: tf.Tensor
    control: tf.Tensor
    read: Any


class Table(NamedTuple):
    waiting: tf.Tensor  # [J], it is still to be admitted
    turn: tf.Tensor  # [documents], how many of each one's sentences are done
    targets: tf.Tensor  # [J, T], what later windows show as its translation
    decoded: Decoded  # [J, ...], the best result so far; of rank -inf before the first
    alone: tf.Tensor  # [J], it is to be translated without context
    doubtful: tf.Tensor  # [J], its target is never shown to another sentence
    constrained: tf.Tensor  # [J, 2], its search must write its terms; must avoid the other form
    control: tf.Tensor  # [documents], the form of address that each has had last, as a control
    read: Any = ()  # With `--context=carry`, a `Read`.

    @property
    def shown(self) -> Shown:
        return Shown(self.targets, self.alone, self.doubtful, self.control, self.read)

    @classmethod
    def of(cls, schedule: Schedule, nothing: Decoded, review: Review | None) -> "Table":
        sentences, never = schedule.sentences, nothing.fell_back
        alone = doubtful = never
        if review:
            alone, doubtful = take((review.goes_alone, review.is_unfit), sentences.place)
        turn = tf.zeros([padded.longest(sentences.document) + 1], tf.int32)
        waiting, constrained = schedule.turn != NEVER, tf.stack([never] * len(CONSTRAINED), 1)
        control = turn + padded.PAD
        return cls(waiting, turn, sentences.target, nothing, alone, doubtful, constrained, control)

    def with_targets(self, rows: tf.Tensor, new: tf.Tensor) -> "Table":
        wide = padded.widen(self.targets, tf.maximum(tf.shape(new)[1], 1))  # `put` needs a column.
        return self._replace(targets=put(wide, rows, padded.widen(new, tf.shape(wide)[1])))

    def stopped_at(self, rows: tf.Tensor, stops: tf.Tensor, schedule: Schedule) -> "Table":
        """Leaves the rest of those blocks. The copies that lead into one are never repaired."""
        is_own, document = take((schedule.is_own, schedule.sentences.document), rows)
        is_stopped = put(tf.zeros_like(self.turn, tf.bool), document, stops & is_own)
        is_left = self.waiting & tf.gather(is_stopped, schedule.sentences.document)
        decoded = self.decoded._replace(is_left=self.decoded.is_left | is_left)
        return self._replace(waiting=self.waiting & ~is_left, decoded=decoded)
