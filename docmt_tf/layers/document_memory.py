"""The source and target memories of Maruf and Haffari (2018)."""

from typing import NamedTuple

import keras
import tensorflow as tf

from docmt_tf.layers.attention import mask_to_bias
from docmt_tf.layers.base import SizedLayer, built
from docmt_tf.layers.dropout import Dropout
from docmt_tf.layers.linear import Linear
from docmt_tf.layers.recurrent import Recurrence


class Memory(NamedTuple):
    """One cell for each sentence of some documents. An unused memory has cells of width 0."""

    document: tf.Tensor  # [M]
    source: tf.Tensor  # [M, query width]
    target: tf.Tensor  # [M, state width]; zero, and so read as zero, until there is a draft
    draft: tf.Tensor  # [M, state width]; a sentence's query never comes from its reference

    def with_drafts(self, states: tf.Tensor) -> "Memory":
        return self._replace(target=states, draft=states)


class DocumentMemory(SizedLayer):
    """Gives each sentence a read of the others, projected to `output_width`."""

    def __init__(self, kind: str, *, width: int, query_width: int, output_width: int) -> None:
        super().__init__()
        self.reads_source = kind != "target"
        self.reads_target = kind != "source"
        self._width = width
        if self.reads_source:
            self.summary_norm = built(keras.layers.LayerNormalization(), None, 3 * width)
            self.forward = Recurrence("gru", 3 * width, query_width // 2)
            self.backward = Recurrence("gru", 3 * width, query_width // 2, backwards=True)
        if self.reads_target:
            self.target_query = Linear(query_width, width)
        # Zero, so that the memory stage starts exactly where the sentence model ended.
        read_width = query_width * self.reads_source + width * self.reads_target
        self.projection = Linear(read_width, output_width, initializer="zeros")

    def fill(self, summaries: tf.Tensor, document: tf.Tensor, dropout: Dropout) -> Memory:
        """Runs the document RNN over the language models' `summaries` [M, 3 * width]."""
        count = tf.size(document)
        no_draft = tf.zeros([count, self._width], self.compute_dtype)
        if not self.reads_source:
            return Memory(document, no_draft[:, :0], no_draft, no_draft)
        # All documents form one sequence, so a long one does not pad the short ones.
        inputs = dropout(self.summary_norm(summaries))[None]
        present = tf.ones([1, count], tf.bool)
        first, last = ((document != tf.roll(document, shift, 0))[None] for shift in (1, -1))
        ahead, _ = self.forward(inputs, present, restart=first)
        behind, _ = self.backward(inputs, present, restart=last)
        return Memory(document, tf.concat([ahead, behind], -1)[0], no_draft, no_draft)

    def call(
        self, queries: tf.Tensor, place: tf.Tensor, memory: Memory, dropout: Dropout
    ) -> tf.Tensor:
        """Encoder summaries [B, query width] of the sentences at `place` to [B, output width]."""
        same_document = tf.gather(memory.document, place)[:, None] == memory.document
        others = same_document & (place[:, None] != tf.range(tf.size(memory.document)))
        reads = []
        if self.reads_source:
            reads.append(self._read(queries, memory.source, others))
        if self.reads_target:
            # At full size the draft picks the cells most like itself so sharply that no
            # gradient reaches the others.
            scale = self._width**-0.5
            target_queries = tf.gather(memory.draft, place) * scale + self.target_query(queries)
            reads.append(self._read(target_queries * scale, memory.target, others))
        return self.projection(dropout(tf.concat(reads, -1)))

    def _read(self, queries: tf.Tensor, cells: tf.Tensor, visible: tf.Tensor) -> tf.Tensor:
        scores = tf.matmul(queries, cells, transpose_b=True)
        weights = tf.nn.softmax(scores + mask_to_bias(visible, self.compute_dtype))
        # The second mask makes a one-sentence document read zero.
        return tf.matmul(weights * tf.cast(visible, weights.dtype), cells)
