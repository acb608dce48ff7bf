"""The functions that an export offers.

Every input and output has one row for each request, so that a server can batch them all.
"""

import inspect
from collections.abc import Callable

import tensorflow as tf

from docmt_tf.config import SearchConfig
from docmt_tf.decoding.text_decoder import TextDecoder, TextResult
from docmt_tf.models.translation_model import TranslationModel

Outputs = dict[str, tf.Tensor]
Signatures = dict[str, tf.types.experimental.ConcreteFunction]


def trace_signatures(model: TranslationModel, search: SearchConfig, description: str) -> Signatures:
    decoder = TextDecoder(model, search)

    def with_options(documents: tf.Tensor, options: tf.Tensor) -> Outputs:
        return _outputs(decoder.documents(documents, options))

    shared = _trace(with_options)  # The export holds this graph once, for both signatures.

    def serving_default(documents: tf.Tensor) -> Outputs:
        return shared(documents, tf.zeros_like(documents))

    def next_sentence(
        source_before: tf.Tensor,
        target_before: tf.Tensor,
        source: tf.Tensor,
        source_after: tf.Tensor,
    ) -> Outputs:
        return _outputs(decoder.next_sentence(source_before, target_before, source, source_after))

    def describe(rows: tf.Tensor) -> Outputs:
        return {"description": tf.fill(tf.shape(rows), description)}

    functions: list[Callable[..., Outputs]] = [serving_default, describe]
    # A memory is made of a whole document, which one sentence's request does not hold.
    if not search.reads_memory(model.config.context):
        functions.append(next_sentence)
    return {function.__name__: _trace(function) for function in functions} | {
        "with_options": shared
    }


def _trace(function: Callable[..., Outputs]) -> tf.types.experimental.ConcreteFunction:
    names = inspect.signature(function).parameters
    inputs = [tf.TensorSpec([None], tf.string, name) for name in names]
    return tf.function(function, inputs, autograph=False).get_concrete_function()


def _outputs(result: TextResult) -> Outputs:
    outputs = {
        "translations": result.translations,
        "scores": result.scores,
        "status": result.status,
        "problems": result.problems,
    }
    return {name: tf.ensure_shape(values, [None]) for name, values in outputs.items()}
