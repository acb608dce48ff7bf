"""Runs the text graph of a model that is in memory."""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import tensorflow as tf

from docmt_tf.config import ModelConfig, SearchConfig
from docmt_tf.decoding.backend import Reply
from docmt_tf.decoding.text_decoder import TextDecoder
from docmt_tf.models.translation_model import TranslationModel

SENTENCES_PER_CALL = 1200  # Enough to fill batches; few enough to bound memory.


class LiveBackend:
    sentences_per_call = SENTENCES_PER_CALL

    def __init__(
        self, model: TranslationModel, search: SearchConfig, alternatives: int = 1
    ) -> None:
        self.config: ModelConfig | None = dataclasses.replace(model.config, search=search)
        decoder = TextDecoder(model, search, alternatives)
        signature = [tf.TensorSpec([None], tf.string)]
        self._translate = tf.function(decoder.documents, signature, autograph=False)

    def __call__(self, documents: Sequence[str]) -> list[Reply]:
        result = self._translate(tf.constant(documents, tf.string))
        texts, scores, status, fallbacks, alternatives, ranks, counts = (
            part.numpy().tolist() for part in result
        )
        lines = map(_distinct, alternatives, ranks)
        per_document = [list(itertools.islice(lines, count)) for count in counts]
        return list(map(Reply, map(bytes.decode, texts), scores, status, fallbacks, per_document))


def _distinct(texts: list[bytes], ranks: list[float]) -> list[tuple[str, float]]:
    """Different pieces can spell the same text."""
    found = {texts[0].decode(): ranks[0]}
    for text, rank in zip(texts, ranks, strict=True):
        if math.isfinite(rank):
            found.setdefault(text.decode(), rank)
    return list(found.items())
