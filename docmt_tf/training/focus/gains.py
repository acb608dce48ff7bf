"""PCXMI: by how much context raises the log-probability of each token (Fernandes et al. 2023)."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from docmt_tf.data import padded, token_cache
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import take
from docmt_tf.data.training_set import TrainingSet
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, Window, build_windows
from docmt_tf.integrity import checksum
from docmt_tf.training.teacher import Teacher

# After a finished sentence, a sentence model would rather stop or stammer, which makes any first
# word seem less likely. So a token is weighed only against the likeliest ones without context.
_RIVALS = 3
_BATCH_SIZE = 32
_FILE = "gains.npy"


class TokenScores(NamedTuple):
    alone: np.ndarray  # [rows, T], log-probabilities; 0 for padding
    gain: np.ndarray  # [rows, T]


class Gains:
    """The cache keeps each call's result, so an interrupted job loses little."""

    def __init__(self, teacher: Teacher, sentences: TrainingSet, cache_dir: Path) -> None:
        self._teacher, self._sentences, self._cache_dir = teacher, sentences, cache_dir
        self._model_key = teacher.fingerprint()

    def __call__(self, rows: np.ndarray) -> TokenScores:
        """Of the targets of ascending `rows`."""
        needed = self._sentences.rows_around(rows, self._teacher.reach)
        excerpt, rows = self._sentences.read(needed), needed.searchsorted(rows).astype(np.int32)

        def write(folder: Path) -> None:
            np.save(folder / _FILE, np.array(self._score(excerpt, rows), np.float16))

        key = f"gains {_RIVALS} {self._model_key} {len(needed)} {checksum(*excerpt, rows)}".encode()
        folder = token_cache.cached(self._cache_dir, key, "gains", write, level=logging.DEBUG)
        return TokenScores(*np.load(folder / _FILE).astype(np.float32))

    @functools.cached_property
    def _score(self) -> Callable:
        def score(sentences: Sentences, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            context = self._teacher.reach
            whole = build_windows(
                sentences, rows, context, context.sentences_before, context.source_next
            )
            windows = build_windows(sentences, rows, context, 0, 0), whole
            return map_in_batches(
                lambda some: self._compare(*take(windows, some)),
                whole.source_lengths() + padded.lengths(whole.target),
                (tf.zeros_like(whole.target[:0], tf.float32),) * 2,
                _BATCH_SIZE,
            )

        signature = [SENTENCES_SPEC, SENTENCES_SPEC.place]
        return tf.function(score, input_signature=signature, autograph=False)

    def _compare(self, alone: Window, whole: Window) -> tuple[tf.Tensor, tf.Tensor]:
        vocabulary, target = self._teacher.vocabulary, whole.target
        # The model cannot judge a letter that it lacks.
        cells = tf.where((target != padded.PAD) & (target < len(vocabulary)))
        labels = tf.gather_nd(target, cells)[:, None]  # [N, 1]
        without, within = (
            tf.gather(taught.logits, tf.gather_nd(taught.places_of(target), cells))
            for taught in map(self._teacher.predict, (alone, whole))
        )
        rivals = tf.math.top_k(without, _RIVALS).indices
        is_out = tf.pad((rivals == labels) | (rivals == vocabulary.end_id), [[0, 0], [1, 0]])

        def among_rivals(logits: tf.Tensor) -> tf.Tensor:
            chosen = tf.gather(logits, tf.concat([labels, rivals], 1), batch_dims=1)
            return tf.nn.log_softmax(tf.where(is_out, -np.inf, chosen))[:, 0]

        def spread(values: tf.Tensor) -> tf.Tensor:
            return tf.scatter_nd(cells, values, tf.shape(target, tf.int64))

        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels[:, 0], without)
        return spread(-losses), spread(among_rivals(within) - among_rivals(without))
