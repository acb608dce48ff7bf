"""The words of many sentences in flat vectors, so that one op counts or compares them all."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.languages.record import NEVER
from docmt_tf.text.folding import caseless
from docmt_tf.text.verbatim import STAND_IN

CODES = 1 << 40  # So many that no two words of a language share one.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"


def codes_of(words: tf.Tensor) -> tf.Tensor:
    """A number for each word, whatever its case."""
    return tf.strings.to_hash_bucket_fast(caseless(words), CODES)


def keys_of(codes: tf.Tensor, row: tf.Tensor) -> tf.Tensor:
    """Equal only for equal codes in the same row."""
    return tf.cast(row, tf.int64) * CODES + tf.cast(codes, tf.int64)


def occurrences(keys: tf.Tensor, among: tf.Tensor) -> tf.Tensor:
    among = ragged.ascending(among)
    return tf.searchsorted(among, keys, "right") - tf.searchsorted(among, keys, "left")


def looked_up(words: tf.Tensor, table: dict[str, int]) -> tf.Tensor:
    """-1 for a word that the table lacks."""
    with tf.init_scope():
        known = codes_of(tf.constant(list(table), tf.string)).numpy()
    rows = sorted([*zip(known, table.values(), strict=True), (CODES, -1)])
    codes, values = (tf.constant(column, tf.int64) for column in zip(*rows, strict=True))
    wanted = codes_of(words)
    entry = tf.searchsorted(codes, wanted)
    return tf.where(tf.gather(codes, entry) == wanted, tf.gather(values, entry), -1)


def longest_first(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that fits. In this order RE2 shares their starts."""
    return "|".join(map(re.escape, sorted(words, reverse=True))) or NEVER


class Words(NamedTuple):
    text: tf.Tensor  # [W]; a stand-in or a Chinese character is a word
    key: tf.Tensor  # [W]
    row: tf.Tensor  # [W], ascending
    rows: tf.Tensor

    @classmethod
    def of(cls, sentences: tf.Tensor) -> "Words":
        spaced = tf.strings.regex_replace(sentences, rf"{STAND_IN}|[{UNSPACED}]", r" \0 ")
        words = ragged.split(tf.strings.regex_replace(spaced, r"[^\pL\pM\pN]+", " "), "")
        text, row = words.flat_values, ragged.rows_of(words)
        return cls(text, keys_of(codes_of(text), row), row, tf.size(sentences))

    def count(self, condition: tf.Tensor) -> tf.Tensor:
        return ragged.count(condition, self.row, self.rows)

    def without(self, others: "Words") -> "Words":
        is_kept = occurrences(self.key, others.key) == 0
        text, key, row = (ragged.where(is_kept, x) for x in self[:3])
        return Words(text, key, row, self.rows)

    def lengths(self) -> tf.Tensor:
        return self.count(self.row >= 0)

    def match(self, pattern: str) -> tf.Tensor:
        return tf.strings.regex_full_match(self.text, pattern)

    def has_before(self, distance: int) -> tf.Tensor:
        """Whether the word that `tf.roll` brings from so far before is of the same sentence."""
        is_late_enough = tf.range(tf.size(self.row)) >= distance
        return is_late_enough & (tf.roll(self.row, distance, 0) == self.row)
