"""Runs the text graph of a loaded model."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import tensorflow as tf

from docmt_tf.config import ModelConfig, SearchConfig
from docmt_tf.decoding.backend import SENTENCES_PER_CALL, Reply
from docmt_tf.decoding.graph_cache import cached_graph
from docmt_tf.decoding.text_decoder import TextDecoder
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import named_variables

# Optimising the graph takes as long as it then saves on about so many sentences.
_LINES_WORTH_OPTIMIZING = 400


class LiveBackend:
    sentences_per_call = SENTENCES_PER_CALL

    def __init__(
        self,
        model: TranslationModel,
        search: SearchConfig,
        alternatives: int = 1,
        cache_dir: Path | None = None,
    ) -> None:
        self.config: ModelConfig | None = dataclasses.replace(model.config, search=search)
        self._model, self._alternatives, self._cache_dir = model, alternatives, cache_dir
        self._decoder = TextDecoder(model, search, alternatives)
        self._lines_so_far = 0

    @functools.cached_property
    def _translate(self) -> Callable:
        signature = [tf.TensorSpec([None], tf.string)] * 2
        function = tf.function(self._decoder.documents, signature, autograph=False)
        if self._cache_dir is None or _has_users_code(self._model):
            return function
        vocabulary, variables = self._model.vocabulary, named_variables(self._model)
        resources = [variable.value.handle for variable in variables.values()]
        resources += [vocabulary.source.handle, vocabulary.target.handle]
        network = self.config, vocabulary, list(variables), self._model.compute_dtype
        key = repr((network, self._alternatives)).encode()
        return cached_graph(function.get_concrete_function, resources, key, self._cache_dir)

    def __call__(self, documents: Sequence[str], options: str = "") -> list[Reply]:
        inputs = documents, [options] * len(documents)
        self._lines_so_far += sum(document.count("\n") + 1 for document in documents)
        is_worth_it = self._lines_so_far >= _LINES_WORTH_OPTIMIZING
        with contextlib.nullcontext() if is_worth_it else _without_grappler():
            result = self._translate(*(tf.constant(texts, tf.string) for texts in inputs))
        texts, scores, status, fallbacks, alternatives, ranks, counts, problems = (
            part.numpy().tolist() for part in result
        )
        lines = map(_distinct, alternatives, ranks)
        per_document = [list(itertools.islice(lines, count)) for count in counts]
        texts, problems = ([text.decode() for text in part] for part in (texts, problems))
        return list(map(Reply, texts, scores, status, fallbacks, per_document, problems))


@contextlib.contextmanager
def _without_grappler() -> Iterator[None]:
    option = "disable_meta_optimizer"
    before = tf.config.optimizer.get_experimental_options().get(option, False)
    tf.config.optimizer.set_experimental_options({option: True})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({option: before})


def _has_users_code(model: TranslationModel) -> bool:
    """A cached graph would outlive a change to that."""
    return any(not type(x).__module__.startswith("docmt_tf.") for x in (model, model.mechanism))


def _distinct(texts: list[bytes], ranks: list[float]) -> list[tuple[str, float]]:
    """Different pieces can spell the same text."""
    found = {texts[0].decode(): ranks[0]}
    for text, rank in zip(texts, ranks, strict=True):
        if math.isfinite(rank):
            found.setdefault(text.decode(), rank)
    return list(found.items())
