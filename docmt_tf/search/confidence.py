"""How far a translation can be trusted, from what its search has worked out anyway."""

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import Vocabulary

# A logistic regression, fitted by `benchmarks/confidence.py`.
_BIAS, _BY_TOTAL, _BY_MEAN, _BY_WEAKEST = 1.0, 0.1, 2.0, 0.5
WITH_PROBLEM = 0.3  # What is left of the confidence if a check fails.
_WEAK = -1.6  # A log-probability: the model gave the token less than one chance in five.
_MARK = "\x01"  # No piece spells a control character.


def log_confidence_of(tokens: tf.Tensor, log_probs: tf.Tensor, total: tf.Tensor) -> tf.Tensor:
    """[B], for `tokens` and their `log_probs` [B, L]. `total` includes that of the end."""
    length = tf.cast(padded.lengths(tokens), tf.float32) + 1
    weakest = tf.reduce_min(tf.where(tokens == padded.PAD, 0.0, log_probs), 1)
    logit = _BIAS + _BY_TOTAL * total + _BY_MEAN * total / length + _BY_WEAKEST * weakest
    return tf.math.log(tf.sigmoid(logit))


def weak_words(vocabulary: Vocabulary, tokens: tf.Tensor, log_probs: tf.Tensor) -> tf.Tensor:
    """The words with an unlikely piece [B], between spaces."""
    pieces = tf.gather(tf.constant([b"", *vocabulary.spellings]), tokens - padded.PAD)
    is_weak = (log_probs < _WEAK) & (tokens != padded.PAD)
    text = tf.strings.reduce_join(pieces + tf.where(is_weak, _MARK, ""), 1)
    text = tf.strings.unicode_transcode(text, "UTF-8", "UTF-8", errors="ignore")
    text = tf.strings.regex_replace(text, rf"[^\pL\pM\pN{_MARK}]+", " ")
    words = ragged.split(text, " ")
    has_mark = tf.strings.regex_full_match(words.flat_values, rf".*{_MARK}.*")
    bare = tf.strings.regex_replace(words.flat_values, _MARK, "")
    is_kept = has_mark & tf.strings.regex_full_match(bare, r"\pL[\pL\pM]*")
    row = ragged.where(is_kept, ragged.rows_of(words))
    return ragged.join(ragged.where(is_kept, bare), row, tf.shape(tokens)[0], " ")
