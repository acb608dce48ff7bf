"""The interface that the training loop, the search and the scorer know."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import take
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import Window, closed_by, opened_by
from docmt_tf.layers.document_memory import DocumentMemory, Memory
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.embedding import Embedding
from docmt_tf.layers.sentence_summarizer import SentenceSummarizer


@dataclasses.dataclass(frozen=True)
class Adapter:
    """Fine-tuning with frozen kernels, and frozen embeddings for the base model's pieces."""

    rank: int = 0
    frozen_pieces: int = 0


NO_ADAPTER = Adapter()


class Encoding(NamedTuple):
    source: Any  # The network's own nest of tensors [B, ...].
    input_bias: tf.Tensor  # [B, width], Memory-to-Context
    logit_bias: tf.Tensor  # [B, vocabulary], Memory-to-Output; [B, 0] without it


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
    """The positions that count towards a loss or a score, without the padding."""

    logits: tf.Tensor  # [N, vocabulary]
    labels: tf.Tensor  # [N]
    weights: tf.Tensor  # [N]
    rows: tf.Tensor  # [N], the window that each belongs to


@dataclasses.dataclass(frozen=True)
class Stage:
    """A part of training: an objective, and the weights that it changes."""

    name: str
    predict: Callable[[Window, Memory | None, Dropout, float], Predictions]
    weights: list[keras.Variable]
    translates: bool = True
    reads_memory: bool = False


class TranslationModel(keras.Model):
    """Embeddings, the output layer and the memories. Subclasses add an encoder and a decoder."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, adapter: Adapter) -> None:
        super().__init__()
        self.config = config
        self.vocabulary = vocabulary
        network = config.network

        def embedding() -> Embedding:
            return Embedding(len(vocabulary), network.width, adapter.frozen_pieces)

        tied = network.tie_embeddings
        self.source_embedding = embedding()
        self.target_embedding = embedding() if tied == "none" else self.source_embedding
        self.output_embedding = self.target_embedding if tied == "all" else embedding()
        self.output_bias = None
        if network.use_bias:
            self.output_bias = self.add_weight((len(vocabulary),), "zeros", autocast=False)
        self.memory: DocumentMemory | None = None
        self.summarizer: SentenceSummarizer | None = None
        self.built = True

    def _add_memory(self, query_width: int) -> None:
        context, width = self.config.context, self.config.network.width
        if not context.has_memory:
            return
        self.memory = DocumentMemory(
            context.memory,
            width=width,
            query_width=query_width,
            output_width=width if context.memory_to == "context" else len(self.vocabulary),
        )
        if self.memory.reads_source:
            self.summarizer = SentenceSummarizer(
                len(self.vocabulary), width, self.vocabulary.end_id
            )

    # What a network implements.

    def _encode_source(self, window: Window, dropout: Dropout) -> tuple[Any, tf.Tensor]:
        """Returns what the decoder needs, and the current sentence's memory query."""
        raise NotImplementedError

    def decode(
        self, encoding: Encoding, tokens: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> tuple[DecoderOutput, DecoderState]:
        """Reads tokens [B, T], padded on either side. The state has one hypothesis a sentence."""
        raise NotImplementedError

    def step(self, state: DecoderState, tokens: tf.Tensor) -> tuple[DecoderOutput, DecoderState]:
        """Reads one more token for each hypothesis [B, K]. Padding marks an empty place."""
        raise NotImplementedError

    def keep(self, state: DecoderState, rows: tf.Tensor) -> DecoderState:
        """The sentences at `rows`. A network may also drop what they no longer need."""
        return take(state, rows)

    # Once a document.

    @property
    def revises(self) -> bool:
        """Whether a translation can change once the other sentences have drafts."""
        return self.memory is not None and self.memory.reads_target

    @property
    def biases_logits(self) -> bool:
        return self.memory is not None and self.config.context.memory_to == "output"

    @property
    def summary_width(self) -> int:
        return 0 if self.summarizer is None else 3 * self.config.network.width

    def summarize(self, sentences: tf.Tensor) -> tf.Tensor:
        """Source ids [B, S] to the frozen vectors that `remember` takes [B, summary width]."""
        if self.summarizer is None:
            return tf.zeros([tf.shape(sentences)[0], 0])
        return self.summarizer(sentences)

    def remember(
        self, summaries: tf.Tensor, document: tf.Tensor, dropout: Dropout = NO_DROPOUT
    ) -> Memory | None:
        return None if self.memory is None else self.memory.fill(summaries, document, dropout)

    # Once a batch of windows.

    def encode(
        self, window: Window, memory: Memory | None = None, dropout: Dropout = NO_DROPOUT
    ) -> Encoding:
        """Without `memory`, the reads are zero."""
        source, queries = self._encode_source(window, dropout)
        batch = tf.shape(queries)[0]
        nothing = tf.zeros([batch, self.config.network.width], self.compute_dtype)
        encoding = Encoding(source, input_bias=nothing, logit_bias=tf.zeros([batch, 0]))
        if self.memory is None:
            return encoding
        if memory is None:
            read = tf.zeros([batch, self.memory.projection.kernel.shape[0]], self.compute_dtype)
        else:
            read = self.memory(queries, window.place, memory, dropout=dropout)
        if self.biases_logits:
            return encoding._replace(logit_bias=tf.cast(read, tf.float32))
        return encoding._replace(input_bias=read)

    def join_source(self, window: Window) -> tf.Tensor:
        """task prefix, previous BREAK ... current BREAK next ..., end: [B, S]."""
        separator, current = self.vocabulary.break_id, window.source
        return self._as_source(
            [
                *closed_by(separator, window.source_before),
                current,
                *opened_by(separator, window.source_after),
            ]
        )

    def target_prefix(self, window: Window) -> tf.Tensor:
        """start, previous BREAK ...: [B, P], with gaps where the sentences were padded."""
        start = padded.column(self.vocabulary.start_id, window.source)
        return tf.concat([start, *closed_by(self.vocabulary.break_id, window.target_before)], 1)

    def call(
        self,
        window: Window,
        memory: Memory | None = None,
        dropout: Dropout = NO_DROPOUT,
        context_weight: float = 0.0,
    ) -> tuple[Predictions, tf.Tensor]:
        """The teacher-forced pass. Also returns each window's last decoder state [B, width]."""
        prefix = self.target_prefix(window)
        end = padded.column(self.vocabulary.end_id, prefix)
        tokens = padded.pack(tf.concat([prefix, window.target, end], 1))
        labels = tokens[:, 1:]
        encoding = self.encode(window, memory, dropout)
        output, _ = self.decode(
            encoding, padded.keep(tokens[:, :-1], labels != padded.PAD), dropout
        )

        in_context = tf.sequence_mask(padded.lengths(prefix) - 1, tf.shape(labels)[1])
        weights = tf.where(in_context, context_weight, 1.0)
        predictions = _predictions(output.features, labels, weights, self.logits)
        if self.biases_logits and memory is not None:
            bias = tf.gather(encoding.logit_bias, predictions.rows)
            predictions = predictions._replace(logits=predictions.logits + bias)
        return predictions, tf.gather(output.top, padded.lengths(labels) - 1, batch_dims=1)

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """[N, width] to float32 [N, vocabulary]."""
        logits = self.output_embedding.logits(features)
        return (
            logits if self.output_bias is None else tf.nn.bias_add(logits, self.output_bias.value)
        )

    def stages(self) -> list[Stage]:
        """What training does, in order."""

        def translate(
            window: Window, memory: Memory | None, dropout: Dropout, context_weight: float
        ) -> Predictions:
            return self(window, memory=memory, dropout=dropout, context_weight=context_weight)[0]

        sentence_weights = self._trainable_outside(self.summarizer, self.memory)
        stages = [Stage("translation", translate, sentence_weights)]
        if self.summarizer is not None:
            stages.insert(0, _language_model_stage(self.summarizer))
        if self.memory is not None:
            weights = self._trainable_outside(self.summarizer)
            stages.append(Stage("memory", translate, weights, reads_memory=True))
        return stages

    def _trainable_outside(self, *layers: keras.Layer | None) -> list[keras.Variable]:
        inside = {id(weight) for layer in layers if layer is not None for weight in layer.weights}
        return [weight for weight in self.trainable_weights if id(weight) not in inside]

    def _as_source(self, parts: list[tf.Tensor]) -> tf.Tensor:
        task = tf.constant([self.vocabulary.task_prefix], tf.int32)
        task = tf.tile(task, [tf.shape(parts[0])[0], 1])
        end = padded.column(self.vocabulary.end_id, task)
        return padded.pack(tf.concat([task, *parts, end], 1))


def _predictions(
    features: tf.Tensor,
    labels: tf.Tensor,
    weights: tf.Tensor,
    output_layer: Callable[[tf.Tensor], tf.Tensor],
) -> Predictions:
    """Runs the output layer, the costliest one, only where the result is used."""
    used = tf.where((labels != padded.PAD) & (weights > 0))
    return Predictions(
        logits=output_layer(tf.gather_nd(features, used)),
        labels=tf.gather_nd(labels, used),
        weights=tf.gather_nd(weights, used),
        rows=used[:, 0],
    )


def _language_model_stage(summarizer: SentenceSummarizer) -> Stage:
    def predict(window: Window, _: Memory | None, dropout: Dropout, __: float) -> Predictions:
        features, labels = summarizer.predict(window.source, dropout)
        weights = tf.ones_like(labels, tf.float32)
        return _predictions(features, labels, weights, summarizer.embedding.logits)

    return Stage("language_model", predict, summarizer.trainable_weights, translates=False)
