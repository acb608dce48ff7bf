"""Label-smoothed cross-entropy."""

from collections.abc import Callable

import tensorflow as tf

from docmt_tf.models.outputs import Predictions


def summed_loss(predictions: Predictions, smoothing: float) -> tf.Tensor:
    """The weighted sum over tokens. The gradient is written out, which spares a one-hot matrix."""
    logits, labels, weights, _ = predictions
    size = logits.shape[-1]
    answers = tf.stack([tf.range(tf.size(labels)), labels], 1)

    @tf.custom_gradient
    def loss(logits: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        log_probs = tf.nn.log_softmax(logits)
        per_token = (1 - smoothing) * tf.gather_nd(log_probs, answers)
        if smoothing:
            per_token += smoothing * tf.reduce_mean(log_probs, 1)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            scale = upstream * weights
            spread = (tf.exp(log_probs) - smoothing / size) * scale[:, None]
            return tf.tensor_scatter_nd_sub(spread, answers, (1 - smoothing) * scale)

        return -tf.reduce_sum(per_token * weights), gradient

    return loss(logits)
