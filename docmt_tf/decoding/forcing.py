"""Teacher-forced passes over any number of windows."""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import take
from docmt_tf.data.windows import Window
from docmt_tf.decoding.batching import map_in_batches
from docmt_tf.layers.document_memory import Memory
from docmt_tf.models.translation_model import TranslationModel

_BATCH_SIZE = 32


def log_probabilities(model: TranslationModel, window: Window, memory: Memory | None) -> tf.Tensor:
    """Of each window's current target and its end token: [B]."""

    def score(rows: tf.Tensor) -> tf.Tensor:
        predictions, _ = model(take(window, rows), memory=memory)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(
            predictions.labels, predictions.logits
        )
        return -tf.math.unsorted_segment_sum(losses, predictions.rows, tf.size(rows))

    return map_in_batches(score, _lengths(window), tf.zeros([0]), _BATCH_SIZE)


def last_states(model: TranslationModel, window: Window, memory: Memory | None) -> tf.Tensor:
    """The target memory's cell for each window's current target: [B, width]."""
    return map_in_batches(
        lambda rows: model(take(window, rows), memory=memory)[1],
        _lengths(window),
        tf.zeros([0, model.config.network.width], model.compute_dtype),
        _BATCH_SIZE,
    )


def _lengths(window: Window) -> tf.Tensor:
    return window.source_lengths() + padded.lengths(window.target)
