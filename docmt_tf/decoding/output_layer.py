"""From decoder features to the likeliest next tokens."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.windows import Window
from docmt_tf.models.translation_model import TranslationModel

IMPOSSIBLE = -1e9


class SentenceChoices(NamedTuple):
    """The part of the output layer that differs between sentences."""

    logit_bias: tf.Tensor  # [B, columns], or [B, 0]
    extra_ids: tf.Tensor  # [B, E]: a window's tokens that the shortlist lacks, such as names
    extra_vectors: tf.Tensor  # [B, E, width]
    extra_bias: tf.Tensor  # [B, E]


class OutputLayer:
    """The whole vocabulary, or a fixed shortlist and the tokens of each sentence's own window.

    Neither depends on the batch, so a translation does not either. Make one in each graph.
    """

    def __init__(self, model: TranslationModel, use_shortlist: bool) -> None:
        vocabulary = model.vocabulary
        self._width = model.config.network.width
        self._has_logit_bias = model.biases_logits
        self._shortened = use_shortlist and bool(vocabulary.shortlist)
        tokens = np.arange(len(vocabulary))
        is_text = np.array([bool(spelling) for spelling in vocabulary.spellings])
        is_stop = np.isin(tokens, [vocabulary.end_id, vocabulary.break_id])
        listed = (np.isin(tokens, vocabulary.shortlist) & is_text) | is_stop
        self._columns = (tokens[listed] if self._shortened else tokens).astype(np.int32)
        self._is_extra = is_text & ~listed
        self._is_break = self._columns == vocabulary.break_id
        self._never = ~(is_text | is_stop)[self._columns]

        self._table = model.output_embedding.matrix()
        self._full_bias = (
            None if model.output_bias is None else tf.convert_to_tensor(model.output_bias)
        )
        self._kernel, self._bias = self._table, self._full_bias
        if self._shortened:
            self._kernel = tf.gather(self._table, self._columns)
            self._bias = None if self._bias is None else tf.gather(self._bias, self._columns)

    @property
    def size(self) -> int:
        return len(self._columns)

    def bans(self, may_break: tf.Tensor) -> tf.Tensor:
        """What to add to the log-probabilities so that only text and stops are chosen."""
        return tf.where(self._never | (self._is_break & ~may_break), IMPOSSIBLE, 0.0)

    def choices(self, window: Window, logit_bias: tf.Tensor) -> SentenceChoices:
        ids = self._extra_ids(window) if self._shortened else window.source[:, :0]
        rows = tf.maximum(ids, 0)
        bias = tf.where(ids == padded.PAD, IMPOSSIBLE, 0.0)
        if self._full_bias is not None:
            bias += tf.gather(self._full_bias, rows)
        if self._has_logit_bias and self._shortened:
            bias += tf.gather(logit_bias, rows, batch_dims=1)
            logit_bias = tf.gather(logit_bias, self._columns, axis=1)
        return SentenceChoices(logit_bias, rows, tf.gather(self._table, rows), bias)

    def likeliest(
        self, features: tf.Tensor, choices: SentenceChoices, bans: tf.Tensor, count: int
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Features [B, K, width] to log-probabilities and tokens, both [B, K, count]."""
        logits = tf.matmul(tf.reshape(features, [-1, self._width]), self._kernel, transpose_b=True)
        if self._bias is not None:
            logits = tf.nn.bias_add(logits, self._bias)
        logits = tf.reshape(logits, [tf.shape(features)[0], -1, self.size])
        if self._has_logit_bias:
            logits += choices.logit_bias[:, None]
        if not self._shortened:
            return tf.math.top_k(tf.nn.log_softmax(logits) + bans, count)
        extra = tf.matmul(features, choices.extra_vectors, transpose_b=True)
        logits = tf.concat([logits, extra + choices.extra_bias[:, None]], -1)
        bans = tf.pad(bans, [[0, tf.shape(extra)[-1]]])
        log_probs, columns = tf.math.top_k(tf.nn.log_softmax(logits) + bans, count)
        listed_ids = tf.gather(self._columns, tf.minimum(columns, self.size - 1))
        extra_ids = tf.gather(choices.extra_ids, tf.maximum(columns - self.size, 0), batch_dims=1)
        return log_probs, tf.where(columns < self.size, listed_ids, extra_ids)

    def _extra_ids(self, window: Window) -> tf.Tensor:
        slots = [window.source_before, window.target_before]
        ids = tf.concat(
            [window.source, *(s for slot in slots for s in tf.unstack(slot, axis=1))], 1
        )
        ids = tf.sort(padded.keep(ids, tf.gather(self._is_extra, tf.maximum(ids, 0))))
        earlier = tf.concat([padded.column(padded.PAD, ids), ids], 1)[:, :-1]
        return padded.widen(padded.pack(padded.keep(ids, ids != earlier)), 1)
