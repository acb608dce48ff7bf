"""Turns users' lines into sentences that a model can take, and translations back into lines."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import Vocabulary, normalize
from docmt_tf.decoding.limits import MAX_SENTENCE_TOKENS
from docmt_tf.decoding.protection import Protected, protect, restore

# Up to the end of a sentence if there is one in reach, else up to a space, else anywhere.
_PIECE = r""".{20,300}?(?:[.!?]["'”»)]? |[。！？])|.{1,200}$|.{1,200} |.{1,200}"""


class Lines(NamedTuple):
    """N lines as M sentences. Every line, even an empty one, gives at least one."""

    raw: tf.Tensor  # [N]
    protected: Protected
    has_words: tf.Tensor  # [N]
    sentences: tf.Tensor  # [M]
    line: tf.Tensor  # [M]

    @classmethod
    def prepare(cls, raw: tf.Tensor, vocabulary: Vocabulary) -> "Lines":
        protected = protect(normalize(raw), vocabulary.source.characters)
        text = protected.text
        is_long = vocabulary.source.ragged(text).row_lengths() > MAX_SENTENCE_TOKENS
        cut = tf.strings.regex_replace(tf.where(is_long, text, ""), _PIECE, "\\0\n")
        pieces = ragged.split(tf.where(is_long, tf.strings.strip(cut), text), "\n")
        sentences = tf.strings.strip(pieces.flat_values)
        return cls(raw, protected, protected.has_words(), sentences, ragged.rows_of(pieces))

    def sum(self, values: tf.Tensor) -> tf.Tensor:
        """[M, ...] to [N, ...]."""
        return tf.math.unsorted_segment_sum(values, self.line, tf.size(self.raw))

    def piece_counts(self) -> tf.Tensor:
        return self.sum(tf.ones_like(self.line))

    def finish(self, translations: tf.Tensor) -> tf.Tensor:
        """[M] to [N]. A line comes back as it was if it has no words, or none were written."""
        joined = tf.strings.unsorted_segment_join(translations, self.line, tf.size(self.raw), " ")
        restored = restore(joined, self.protected)
        return tf.where(self.has_words & (restored != ""), restored, tf.strings.strip(self.raw))
