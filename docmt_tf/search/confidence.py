"""How far a translation can be trusted, from what its search has worked out anyway."""

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import Vocabulary

# Of `features_of`, in a logistic regression that `benchmarks/confidence.py` has fitted.
WEIGHTS = 1.103, 0.045, 3.957, 0.141
WITH_PROBLEM = 0.3  # What is left of the confidence if a check fails.
_WEAK = -1.6  # A log-probability: the model gave the token less than one chance in five.
_MARK = "\x01"  # No piece spells a control character.


def features_of(tokens: tf.Tensor, log_probs: tf.Tensor) -> tf.Tensor:
    """From [B, L] to [B, 4]: a constant, and the sum, mean and least of the log-probabilities."""
    log_probs = tf.where(tokens == padded.PAD, 0.0, log_probs)
    total, length = tf.reduce_sum(log_probs, 1), tf.cast(padded.lengths(tokens), tf.float32)
    return tf.stack(
        [tf.ones_like(total), total, total / (length + 1), tf.reduce_min(log_probs, 1)], 1
    )


def log_confidence_of(tokens: tf.Tensor, log_probs: tf.Tensor) -> tf.Tensor:
    return tf.math.log(tf.sigmoid(tf.reduce_sum(features_of(tokens, log_probs) * WEIGHTS, 1)))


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
