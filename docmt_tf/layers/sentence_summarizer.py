"""The language models that give a source memory one vector a sentence."""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.layers.base import SizedLayer
from docmt_tf.layers.dropout import NO_DROPOUT, Dropout
from docmt_tf.layers.embedding import Embedding
from docmt_tf.layers.recurrent import Recurrence, masked_mean


class SentenceSummarizer(SizedLayer):
    """A forward and a backward LSTM language model; the end token marks both edges."""

    def __init__(self, vocabulary_size: int, width: int, end_id: int) -> None:
        super().__init__()
        self._width = width
        self._end_id = end_id
        self.embedding = Embedding(vocabulary_size, width)
        self.forward = Recurrence("bilstm", width, width)
        self.backward = Recurrence("bilstm", width, width, backwards=True)

    def call(self, sentences: tf.Tensor) -> tf.Tensor:
        """Ids [B, S] to the mean of both models' states and of the embeddings [B, 3 * width].

        The states alone blur words that occur in the same places, such as two nouns.
        """
        ids, ahead, behind = self._read(sentences, NO_DROPOUT)
        is_word = (ids != padded.PAD) & (ids != self._end_id)
        return masked_mean(tf.concat([ahead, behind, self._embed(ids)], -1), is_word)

    def predict(self, sentences: tf.Tensor, dropout: Dropout) -> tuple[tf.Tensor, tf.Tensor]:
        """Features [B, T, width] and the token that each should predict [B, T], or padding."""
        ids, ahead, behind = self._read(sentences, dropout)
        following = ids[:, 1:]
        preceding = padded.keep(ids[:, :-1], following != padded.PAD)
        features = tf.concat([ahead[:, :-1], behind[:, 1:]], 1)
        return dropout(features), tf.concat([following, preceding], 1)

    def _embed(self, ids: tf.Tensor) -> tf.Tensor:
        return self.embedding(ids) * self._width**0.5

    def _read(self, sentences: tf.Tensor, dropout: Dropout) -> tuple[tf.Tensor, ...]:
        edge = padded.column(self._end_id, sentences)
        ids = padded.pack(tf.concat([edge, sentences, edge], 1))
        vectors, present = dropout(self._embed(ids)), ids != padded.PAD
        return ids, self.forward(vectors, present)[0], self.backward(vectors, present)[0]
