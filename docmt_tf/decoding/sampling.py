"""Draws the next token, in place of searching for the best one.

The draw is a hash of the sentence, the step and the seed. So it needs no state, and a translation
does not depend on its batch or on how often a job was stopped.
"""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.decoding.output_layer import IMPOSSIBLE

_LEVELS = 1 << 23  # What float32 tells apart.


def seeds_of(sources: tf.Tensor, seed: int) -> tf.Tensor:
    """Ids [B, S] to a number for each row, whatever its padding."""
    ids = tf.where(sources == padded.PAD, "", tf.as_string(sources) + " ")
    return tf.strings.to_hash_bucket_fast(tf.strings.reduce_join(ids, 1) + str(seed), 1 << 48)


def only_a_draw(log_probs: tf.Tensor, seeds: tf.Tensor, temperature: float) -> tf.Tensor:
    """Of `log_probs` [B, K, count], all but one in each row become impossible."""
    level = tf.strings.to_hash_bucket_fast(tf.as_string(seeds), _LEVELS)
    uniform = (tf.cast(level, tf.float32)[:, None, None] + 0.5) / _LEVELS
    reached = tf.cumsum(tf.nn.softmax(log_probs / temperature), 2)
    drawn = tf.reduce_sum(tf.cast(reached < uniform * reached[:, :, -1:], tf.int32), 2)
    return tf.where(tf.range(tf.shape(log_probs)[2]) == drawn[:, :, None], log_probs, IMPOSSIBLE)
