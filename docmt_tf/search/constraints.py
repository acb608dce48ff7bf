"""Makes a search write terms that the model would leave out.

At each step a hypothesis may also begin any term that it lacks, and then writes the rest of that
term at no cost. It cannot end while it lacks one. Forcing a term is unlikely at first, so the beam
is shared among the hypotheses by how many terms they have (Post and Vilar 2018).
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.nests import pick
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.search.output_layer import IMPOSSIBLE
from docmt_tf.text.terms import terms_of, without_marks

_MOST_TERMS, _MOST_TOKENS = 8, 32  # Of a sentence, and of a term. Any others are only checked.


class Progress(NamedTuple):
    begun: tf.Tensor  # [B, K, C]
    term: tf.Tensor  # [B, K], that it began last
    written: tf.Tensor  # [B, K], tokens of that term; 0 before any

    @classmethod
    def none(cls, terms: tf.Tensor, beam_size: int) -> "Progress":
        begun = tf.zeros([tf.shape(terms)[0], beam_size, tf.shape(terms)[1]], tf.bool)
        zeros = tf.zeros(tf.shape(begun)[:2], tf.int32)
        return cls(begun, zeros, zeros)


class Continuations(NamedTuple):
    """The best of a step, in the order of their claims to a place. All are [B, 2K]."""

    totals: tf.Tensor
    log_probs: tf.Tensor
    tokens: tf.Tensor
    parents: tf.Tensor
    progress: Progress


def term_tokens(sentences: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
    """Each sentence's marked terms, filled up with zeros, which are never text: [N, C, M]."""
    terms = terms_of(sentences)
    ids = vocabulary.target.ragged(without_marks(terms.flat_values))
    term = ragged.rows_of(ids)
    places = [tf.gather(x, term) for x in (ragged.rows_of(terms), ragged.positions(terms))]
    places = tf.stack([*places, ragged.positions(ids)], 1)
    fits = (places[:, 1] < _MOST_TERMS) & (places[:, 2] < _MOST_TOKENS)
    places = ragged.where(fits, places)
    shape = tf.maximum(tf.reduce_max(places, 0) + 1, [tf.size(sentences), 1, 1])
    return tf.ensure_shape(
        tf.scatter_nd(places, ragged.where(fits, ids.flat_values), shape), [None] * 3
    )


def best_continuations(
    totals: tf.Tensor, log_probs: tf.Tensor, tokens: tf.Tensor, progress: Progress
) -> Continuations:
    """Each hypothesis's total [B, K] and best tokens [B, K, count] compete for 2K places."""
    flat, count = [tf.shape(totals)[0], -1], tf.shape(tokens)[2]
    sums = tf.reshape(totals[:, :, None] + log_probs, flat)
    sums, best = tf.math.top_k(sums, 2 * tf.shape(totals)[1])
    log_probs, tokens = pick((tf.reshape(log_probs, flat), tf.reshape(tokens, flat)), best)
    return Continuations(sums, log_probs, tokens, best // count, pick(progress, best // count))


def constrained_continuations(
    totals: tf.Tensor,
    log_probs: tf.Tensor,
    tokens: tf.Tensor,
    progress: Progress,
    terms: tf.Tensor,  # [B, C, M]
    opening_log_probs: tf.Tensor,  # [B, K, C], of each term's first token
    end_id: int,
) -> Continuations:
    """For a sentence without terms, this equals `best_continuations`."""
    flat, count = [tf.shape(totals)[0], -1], tf.shape(tokens)[2]
    rest = pick(tf.pad(terms, [[0, 0], [0, 0], [0, 1]]), progress.term)
    due = tf.where(progress.written > 0, tf.gather(rest, progress.written, batch_dims=2), 0)
    is_bound, openers = (due > 0)[:, :, None], terms[:, None, :, 0]
    lacks = ~progress.begun & (openers > 0)
    is_early = (tokens == end_id) & tf.reduce_any(lacks, 2, keepdims=True)
    free = tf.where(is_early, IMPOSSIBLE, log_probs)
    log_probs = [
        tf.where(is_bound, tf.where(tf.range(count) == 0, 0.0, IMPOSSIBLE), free),
        tf.where(lacks & ~is_bound, opening_log_probs, IMPOSSIBLE),
    ]
    tokens = [
        tf.where(is_bound, due[:, :, None], tokens),
        tf.broadcast_to(openers, tf.shape(lacks)),
    ]
    log_probs, tokens = tf.concat(log_probs, 2), tf.concat(tokens, 2)
    width = tf.shape(tokens)[2]
    bank = tf.reduce_sum(tf.cast(progress.begun, tf.int32), 2, keepdims=True)
    bank += tf.cast(tf.range(width) >= count, tf.int32)

    sums = tf.reshape(totals[:, :, None] + log_probs, flat)
    best = _shared_among_banks(sums, tf.reshape(bank, flat), 2 * tf.shape(totals)[1])
    parents, begins = (
        best // width,
        best % width - count,
    )  # The term that it begins, if not negative.
    before, went_on = pick((progress, due > 0), parents)
    after = Progress(
        begun=before.begun | (begins[:, :, None] == tf.range(tf.shape(terms)[1])),
        term=tf.where(begins >= 0, begins, before.term),
        written=tf.where(begins >= 0, 1, tf.where(went_on, before.written + 1, 0)),
    )
    sums, log_probs, tokens = pick(
        (sums, tf.reshape(log_probs, flat), tf.reshape(tokens, flat)), best
    )
    return Continuations(sums, log_probs, tokens, parents, after)


def _shared_among_banks(totals: tf.Tensor, bank: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """The likeliest, then the best of each bank from the fullest down, then the second best."""
    totals, order = tf.math.top_k(totals, tf.shape(totals)[1])
    bank, index = pick(bank, order), tf.range(tf.shape(order)[1])
    is_in_bank = tf.cast(bank[:, :, None] == tf.range(_MOST_TERMS + 2), tf.int32)
    ahead = tf.reduce_sum(tf.cumsum(is_in_bank, 1, exclusive=True) * is_in_bank, 2)
    claim = bank - (_MOST_TERMS + 1) * ahead
    leads = (index == 0) & (places > 2)  # A beam of one has no place to wait in.
    claim = tf.where(
        totals > IMPOSSIBLE / 2, tf.where(leads, 1e3, tf.cast(claim, tf.float32)), IMPOSSIBLE
    )
    return pick(order, tf.math.top_k(claim, places).indices)
