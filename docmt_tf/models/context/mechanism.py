"""The one interface through which context enters a network."""

from typing import TYPE_CHECKING, Any

import tensorflow as tf

from docmt_tf.config import ContextConfig, ModelConfig
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import Dropout
from docmt_tf.models.outputs import Encoding, Memory, Stage

if TYPE_CHECKING:
    from docmt_tf.models.translation_model import TranslationModel


class ContextMechanism(SizedLayer):
    """As it stands, this is concatenation: the network reads the window, joined by BREAK.

    A subclass makes its layers in `__init__` and overrides the methods that it needs. What it
    reads of a window goes into `Encoding.reading`, as tensors [B, ...] in which zeros mean that
    nothing is there: the search picks their rows, and pads them to join two batches.
    """

    joins_sources = True  # Whether the encoder reads the neighbouring sources, joined by BREAK.
    joins_targets = True  # Whether the decoder reads the previous translations as a prefix.
    feeds_decoder = False  # Whether it sets `Encoding.input_bias`, or overrides `attend`.
    biases_logits = False  # Whether it sets `Encoding.logit_bias`.
    revises = False  # Whether a translation can change once the other sentences have drafts.
    summary_width = 0

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, query_width: int) -> None:
        """`query_width` is that of the summary of a sentence that `encode_source` returns."""
        super().__init__()

    @classmethod
    def joined(cls, context: ContextConfig) -> ContextConfig:
        """The part of the window that the network reads by itself."""
        sources = {} if cls.joins_sources else {"source_prev": 0, "source_next": 0}
        targets = {} if cls.joins_targets else {"target_prev": 0}
        # With no sentence joined, there is none to tell apart.
        apart = {"aligned_attention": False} if sources and targets else {}
        return context.updated({"context": "concat", **sources, **targets, **apart})

    # Once a document, for a mechanism that is registered with like="memory".

    def summarize(self, sentences: tf.Tensor) -> tf.Tensor:
        """Source ids [M, S] to the frozen vectors that `remember` takes [M, summary width]."""
        return tf.zeros([tf.shape(sentences)[0], 0])

    def remember(
        self, summaries: tf.Tensor, document: tf.Tensor, dropout: Dropout
    ) -> Memory | None:
        """The cells that `encode` is given. `document` [M] says whose each sentence is."""
        return None

    # Once a window.

    def encode(
        self, model: "TranslationModel", window: Window, memory: Memory | None, dropout: Dropout
    ) -> Encoding:
        """Runs the model's encoder, and adds what the decoder should know of the context."""
        return model.encode_source(window, dropout)[0]

    # At every target token.

    def attend(
        self, encoding: Encoding, state: tf.Tensor, embedded: tf.Tensor, source: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Within a recurrent decoder's step: what joins its input, and what joins its readout.

        All are [B * K, ...]: its state, the last token, and what it attended to in the source.
        """
        beams = tf.shape(state)[0] // tf.shape(encoding.input_bias)[0]
        return tf.repeat(encoding.input_bias, beams, 0), tf.zeros_like(state)

    def mix(self, reading: Any, features: tf.Tensor) -> tf.Tensor:
        """Changes any network's features [B, T or K, width] before the output layer."""
        return features

    def trimmed(self, reading: Any) -> Any:
        """After some sentences have left the batch: without the padding that only they needed."""
        return reading

    # Training.

    def stages(self, translation: Stage) -> list[Stage]:
        """What training does, in order. `translation` trains all weights on the references."""
        return [translation]
