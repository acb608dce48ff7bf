"""The one beam search, as a `tf.while_loop` of ops that a stock TF Serving runs."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import any_sizes, pick, put, take
from docmt_tf.data.windows import Window
from docmt_tf.decoding.output_layer import IMPOSSIBLE, OutputLayer, SentenceChoices
from docmt_tf.layers.document_memory import Memory
from docmt_tf.models.translation_model import DecoderOutput, DecoderState, TranslationModel


class Hypotheses(NamedTuple):
    """Finished translations, best first."""

    tokens: tf.Tensor  # [B, K, L], without the prefix and the end token
    rank: tf.Tensor  # [B, K], log-probability / length^penalty; -inf for an empty place
    log_prob: tf.Tensor  # [B, K], of what follows the last BREAK
    state: tf.Tensor  # [B, K, width], the decoder's last

    @classmethod
    def empty(cls, rows: Any, count: int, length: Any, width: int) -> "Hypotheses":
        return cls(
            tokens=tf.fill([rows, count, length], padded.PAD),
            rank=tf.fill([rows, count], -np.inf),
            log_prob=tf.zeros([rows, count]),
            state=tf.zeros([rows, count, width]),
        )


class _Beams(NamedTuple):
    """Unfinished hypotheses. All are [B, K], but for `tokens`."""

    tokens: tf.Tensor  # [B, K, L]
    last: tf.Tensor
    total: tf.Tensor  # Log-probability.
    since_break: tf.Tensor  # The part of it after the last BREAK.
    has_text: tf.Tensor  # Whether anything visible follows the last BREAK.


class _Active(NamedTuple):
    """The sentences still in the batch. The first axis of every tensor is B."""

    rows: tf.Tensor
    limits: tf.Tensor
    choices: SentenceChoices
    beams: _Beams
    state: DecoderState


class BeamSearch:
    """Make one in each graph that searches."""

    def __init__(self, model: TranslationModel, config: SearchConfig) -> None:
        self._model = model
        self._output_layer = OutputLayer(model, config.shortlist)
        self._beam_size = min(config.beam_size, self._output_layer.size - 1)
        self._length_penalty = config.length_penalty
        self._is_visible = np.array([bool(text.strip()) for text in model.vocabulary.spellings])

    def __call__(
        self,
        window: Window,
        memory: Memory | None,
        prefix: tf.Tensor,  # [B, P], forced; it begins with the start token, and may have gaps
        limits: tf.Tensor,  # [B], the most tokens to write
        may_break: tf.Tensor,  # scalar
    ) -> Hypotheses:
        encoding = self._model.encode(window, memory)
        output, state = self._model.decode(encoding, padded.pack(prefix, to_right=True))
        batch, length = tf.size(limits), tf.reduce_max(limits)
        choices = self._output_layer.choices(window, encoding.logit_bias)
        bans = self._output_layer.bans(may_break)

        def advance(step: tf.Tensor, active: _Active, finished: Hypotheses) -> tuple:
            output, state = self._model.step(active.state, active.beams.last)
            return step + 1, *self._choose(
                step, output, active._replace(state=state), finished, bans
            )

        # The pass over the prefix already predicts the first token, from one row a sentence.
        first = DecoderOutput(*(part[:, -1:] for part in output))
        active = _Active(tf.range(batch), limits, choices, _root(batch, length), state)
        finished = Hypotheses.empty(
            batch, self._beam_size, length, self._model.config.network.width
        )
        loop = (tf.constant(1), *self._choose(tf.constant(0), first, active, finished, bans))
        _, _, finished = tf.while_loop(
            lambda _, active, __: tf.size(active.rows) > 0, advance, loop, any_sizes(loop)
        )
        return finished

    def _choose(
        self,
        step: tf.Tensor,
        output: DecoderOutput,
        active: _Active,
        finished: Hypotheses,
        bans: tf.Tensor,
    ) -> tuple[_Active, Hypotheses]:
        """Extends the beams by one token, and retires what has ended."""
        candidates, parents = self._extend(step, output.features, active, bans)
        at_limit = step + 1 >= active.limits
        ends = (candidates.last == self._model.vocabulary.end_id) | at_limit[:, None]
        penalty = tf.cast(step + 1, tf.float32) ** self._length_penalty

        # An ending counts only if it would have kept its place in the beam.
        counts = ends & (candidates.total > IMPOSSIBLE / 2)
        counts &= tf.range(tf.shape(ends)[1]) < self._beam_size
        ending = Hypotheses(
            candidates.tokens,
            tf.where(counts, candidates.total / penalty, -np.inf),
            candidates.since_break,
            pick(output.top, parents),
        )
        best = self._merge(take(finished, active.rows), ending)
        finished = put(finished, active.rows, best)

        _, going_on = tf.math.top_k(tf.where(ends, -np.inf, candidates.total), self._beam_size)
        beams = pick(candidates, going_on)
        hypothesis = pick(active.state.hypothesis, pick(parents, going_on))
        active = active._replace(beams=beams, state=active.state._replace(hypothesis=hypothesis))
        promising = ~at_limit & (beams.total[:, 0] / penalty > best.rank[:, -1])
        return _only(active, promising), finished

    def _extend(
        self, step: tf.Tensor, features: tf.Tensor, active: _Active, bans: tf.Tensor
    ) -> tuple[_Beams, tf.Tensor]:
        """The best continuations in order, enough for a full beam if all end, and their parents."""
        vocabulary, beams, count = self._model.vocabulary, active.beams, self._beam_size + 1
        log_probs, tokens = self._output_layer.likeliest(features, active.choices, bans, count)
        is_last = (step + 1 >= active.limits)[:, None, None]
        stops = (tokens == vocabulary.end_id) | is_last
        would_be_empty = stops & ~tf.gather(self._is_visible, tokens) & ~beams.has_text[:, :, None]
        log_probs = tf.where(would_be_empty, IMPOSSIBLE, log_probs)

        flat = [tf.size(active.rows), -1]
        totals = tf.reshape(beams.total[:, :, None] + log_probs, flat)
        totals, best = tf.math.top_k(totals, tf.minimum(2 * self._beam_size, tf.shape(totals)[1]))
        log_probs, tokens = pick((tf.reshape(log_probs, flat), tf.reshape(tokens, flat)), best)
        parents = best // count
        before = pick(beams, parents)
        is_break = tokens == vocabulary.break_id
        written = padded.keep(tokens, tokens != vocabulary.end_id)[:, :, None]
        candidates = _Beams(
            tokens=tf.where(tf.range(tf.shape(before.tokens)[2]) == step, written, before.tokens),
            last=tokens,
            total=totals,
            since_break=tf.where(is_break, 0.0, before.since_break + log_probs),
            has_text=~is_break & (before.has_text | tf.gather(self._is_visible, tokens)),
        )
        return candidates, parents

    def _merge(self, first: Hypotheses, second: Hypotheses) -> Hypotheses:
        both = tf.nest.map_structure(lambda *parts: tf.concat(parts, 1), first, second)
        return pick(both, tf.math.top_k(both.rank, self._beam_size).indices)


def _root(batch: tf.Tensor, length: tf.Tensor) -> _Beams:
    zeros = tf.zeros([batch, 1])
    tokens = tf.fill([batch, 1, length], padded.PAD)
    return _Beams(tokens, tokens[:, :, 0], zeros, zeros, tf.cast(zeros, tf.bool))


def _only(active: _Active, staying: tf.Tensor) -> _Active:
    """Finished sentences leave the batch; nothing is copied in a step where none do."""
    return tf.cond(
        tf.reduce_all(staying), lambda: active, lambda: take(active, padded.indices(staying))
    )
