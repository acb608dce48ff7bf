"""Loops: more repetition than the source has."""

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.languages.record import Language
from docmt_tf.text.word_keys import CODES, UNSPACED, Words, keys_of

_LONGEST_PHRASE = 24
_CHARACTERS_FOR_A_TRIPLE = 6  # In Chinese and Japanese, about two make a word.
# Tokens may repeat this much more often than the source's do: "...", "000", French "nous nous".
_SPARE_REPEATS = 2


def token_repeats(ids: tf.RaggedTensor) -> tf.Tensor:
    row = ragged.rows_of(ids)
    return _repeats(keys_of(ids.flat_values, row), row, tf.size(ids.row_splits) - 1)


def has_begun_to_loop(ids: tf.Tensor, source_repeats: tf.Tensor) -> tf.Tensor:
    """For padded ids [B, L]. Tokens also show a loop within a word."""
    places = tf.where(ids != padded.PAD)
    row = places[:, 0]
    repeats = _repeats(keys_of(tf.gather_nd(ids, places), row), row, tf.shape(ids)[0])
    return repeats > source_repeats + _SPARE_REPEATS


def loops_in_tokens(source: tf.RaggedTensor, target: tf.RaggedTensor) -> tf.Tensor:
    return token_repeats(target) > token_repeats(source) + _SPARE_REPEATS


def loops_in_words(source: Words, target: Words, language: Language) -> tf.Tensor:
    in_a_row = _repeats(target.key, target.row, target.rows)
    stutters = in_a_row > tf.maximum(_repeats(source.key, source.row, source.rows), 2)
    # "Lizenz Lizenz" for "License".
    is_doubled = (2 * _echoes(target, 1) >= target.lengths()) & (in_a_row > 1)
    is_doubled &= (_echoes(source, 1) == 0) & (not language.doubles_words)
    # One language needs several words for another's one, so pairs answer for triples.
    is_unspaced = 2 * target.count(target.match(f"[{UNSPACED}]")) > target.lengths()
    echoes = tf.where(
        is_unspaced, _echoes(target, _CHARACTERS_FOR_A_TRIPLE) // 2, _echoes(target, 3)
    )
    says_again = echoes >= 2 * _echoes(source, 2) + 4
    return stutters | is_doubled | says_again


def _repeats(keys: tf.Tensor, row: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """The most times in a row that each sentence has the same phrase."""
    period, position = tf.range(1, _LONGEST_PHRASE + 1)[:, None], tf.range(tf.size(keys))
    earlier = tf.gather(keys, tf.maximum(position - period, 0))
    echoes = tf.cast((earlier == keys) & (position >= period), tf.int32)  # [periods, W]
    flat = tf.reshape(echoes, [-1])
    stretch = tf.cumsum(1 - flat)
    lengths = tf.reshape(tf.gather(tf.math.segment_sum(flat, stretch), stretch), tf.shape(echoes))
    again = tf.reduce_max(echoes * lengths // period, 0)
    return tf.maximum(tf.math.unsorted_segment_max(again, row, rows), 0) + 1


def _echoes(words: Words, size: int) -> tf.Tensor:
    """How many phrases of `size` words have stood earlier in the same sentence."""
    code = words.key % CODES
    for _ in range(size - 1):
        code = (31 * tf.roll(code, 1, 0) + words.key) % CODES
    keys = ragged.ascending(ragged.where(words.has_before(size - 1), keys_of(code, words.row)))
    return ragged.count(keys[1:] == keys[:-1], keys[1:] // CODES, words.rows)
