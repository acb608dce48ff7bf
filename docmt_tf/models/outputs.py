"""What the parts of a model hand to each other, to the search and to training.

B counts windows, K a window's hypotheses, S source tokens and T target tokens.
"""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.windows import Window
from docmt_tf.layers.dropout import Dropout


class Memory(NamedTuple):
    """One cell for each of M sentences of some documents. An unused part has cells of width 0."""

    document: tf.Tensor  # [M]
    source: tf.Tensor  # [M, query width]
    target: tf.Tensor  # [M, width]; zero, and so read as zero, until there is a draft
    draft: tf.Tensor  # [M, width]; a sentence's query never comes from its reference

    def with_drafts(self, states: tf.Tensor) -> "Memory":
        return self._replace(target=states, draft=states)


class Encoding(NamedTuple):
    """All that a decoder is given."""

    source: Any  # The network's own nest of tensors [B, ...].
    input_bias: tf.Tensor  # [B, width], joins every input of the decoder
    logit_bias: tf.Tensor  # [B, vocabulary], or [B, 0] for none
    reading: Any = ()  # The context mechanism's own nest of tensors [B, ...].

    @classmethod
    def of(cls, source: Any, input_bias: tf.Tensor) -> "Encoding":
        return cls(source, input_bias, logit_bias=tf.zeros([tf.shape(input_bias)[0], 0]))

    def biased(self, logits: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
        """Logits [N, vocabulary] of the windows at `rows` [N], with any `logit_bias`."""
        if self.logit_bias.shape[1] == 0:
            return logits
        return logits + tf.gather(self.logit_bias, rows)


class DecoderState(NamedTuple):
    """Split so that the search reorders only the small part.

    Zeros at the end of an axis mean nothing is there, so that two batches can be joined.
    """

    sentence: Any  # A nest of [B, ...], shared by a sentence's hypotheses.
    hypothesis: Any  # A nest of [B, K, ...].


class DecoderOutput(NamedTuple):
    features: tf.Tensor  # [B, T or K, width], the input of the output layer
    top: tf.Tensor  # The same shape: the state that sums up the sentence, for a target memory.


class Predictions(NamedTuple):
    """The N positions that count towards a loss or a score, without the padding."""

    logits: tf.Tensor  # [N, vocabulary]
    labels: tf.Tensor  # [N]
    weights: tf.Tensor  # [N]
    rows: tf.Tensor  # [N], the window that each belongs to

    @classmethod
    def of(
        cls,
        features: tf.Tensor,  # [B, T, width]
        labels: tf.Tensor,  # [B, T]
        weights: tf.Tensor,  # [B, T]
        output_layer: Callable[[tf.Tensor], tf.Tensor],
    ) -> "Predictions":
        """Runs the output layer, the costliest one, only where the result is used."""
        used = tf.where((labels != padded.PAD) & (weights > 0))
        return cls(
            logits=output_layer(tf.gather_nd(features, used)),
            labels=tf.gather_nd(labels, used),
            weights=tf.gather_nd(weights, used),
            rows=used[:, 0],
        )

    def row_ends(self, rows: tf.Tensor) -> tf.Tensor:
        """The index after the last position of each of `rows`."""
        return tf.searchsorted(self.rows, rows, "right")

    def places_of(self, target: tf.Tensor) -> tf.Tensor:
        """The position of each token of the current targets [B, T], and for padding the end's."""
        ends = self.row_ends(tf.range(tf.shape(target, tf.int64)[0]))[:, None] - 1
        return ends - tf.maximum(padded.lengths(target)[:, None] - tf.range(tf.shape(target)[1]), 0)

    def among(self, chosen: tf.Tensor, target: tf.Tensor) -> tf.Tensor:
        """Whether each position [N] is a token of `target` that is `chosen` [B, T]."""
        places = tf.boolean_mask(self.places_of(target), chosen)[:, None]
        return tf.scatter_nd(places, tf.ones_like(places[:, 0]), tf.shape(self.labels)) > 0


@dataclasses.dataclass(frozen=True)
class Stage:
    """A part of training: an objective, and the weights that it changes."""

    name: str
    # It takes the mechanism's memory, and last the weight of the previous target sentences' tokens.
    predict: Callable[[Window, Any, Dropout, float], Predictions]
    weights: list[keras.Variable]
    translates: bool = True
    reads_memory: bool = False
