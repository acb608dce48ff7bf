"""PCXMI: by how much context raises the log-probability of each word (Fernandes et al. 2023)."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import take
from docmt_tf.data.padded import PAD
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, Window, build_windows
from docmt_tf.storage.disk_cache import Cache, entry_name
from docmt_tf.storage.integrity import checksum
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.teacher import Teacher

# In a script without spaces, each piece counts as a word. U+FFFD is a byte of a letter.
_SPACED_LETTER = regex.compile(
    r"[[\p{L}\p{M}\uFFFD]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}]]",
    regex.V1,
)

# After a finished sentence, a sentence model would rather stop or stammer, which makes any first
# word seem less likely. So a token is weighed only against the likeliest ones without context.
_RIVALS = 3
_BATCH_SIZE = 32
_FILE = "gains.npy"


class Word(NamedTuple):
    text: str  # In small letters if it is the first, whose capital says nothing.
    tokens: slice


class WordCutter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._spellings = vocabulary.spellings
        texts = [spelling.decode(errors="replace") for spelling in self._spellings]
        self._goes_on = [bool(_SPACED_LETTER.match(text[:1])) for text in texts]
        self._is_open = [bool(_SPACED_LETTER.match(text[-1:])) for text in texts]

    def __call__(self, row: np.ndarray) -> list[Word]:
        """Punctuation and numbers are words too."""
        ids = row[row != PAD].tolist()
        starts = [at for at in range(len(ids)) if not (at and self._joins(ids[at - 1], ids[at]))]
        words, is_first = [], True
        for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
            spelling = b"".join(self._spellings[token] for token in ids[start:end])
            text = spelling.decode(errors="ignore").strip()
            words.append(Word(text.lower() if is_first else text, slice(start, end)))
            is_first &= not text.isalpha()
        return words

    def _joins(self, token: int, following: int) -> bool:
        return self._spellings[token] == b" " or (self._is_open[token] and self._goes_on[following])


class TokenScores(NamedTuple):
    alone: np.ndarray  # [rows, T], log-probabilities; 0 for padding
    gain: np.ndarray  # [rows, T]


class Gains:
    """The cache keeps each call's result, so an interrupted job loses little."""

    def __init__(self, teacher: Teacher, sentences: TrainingSet, cache_dir: Path) -> None:
        self._teacher, self._sentences, self._cache = teacher, sentences, Cache(cache_dir)
        self._model_key = teacher.fingerprint()

    def __call__(self, rows: np.ndarray) -> TokenScores:
        """Of the targets of ascending `rows`."""
        needed = self._sentences.rows_around(rows, self._teacher.reach)
        excerpt, rows = self._sentences.read(needed), needed.searchsorted(rows).astype(np.int32)

        def write(folder: Path) -> None:
            np.save(folder / _FILE, np.array(self._score(excerpt, rows), np.float16))

        key = f"gains {_RIVALS} {self._model_key} {len(needed)} {checksum(*excerpt, rows)}".encode()
        folder = self._cache.files(entry_name(key), write, "gains", logging.DEBUG)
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
