"""Moves a Transformer's blocks to int8, all but attention itself. Embeddings stay float32."""

import concurrent.futures
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from docmt_tf.layers.attention import CrossAttention, SelfAttention
from docmt_tf.layers.base import parts_of
from docmt_tf.layers.int8 import Int8Function
from docmt_tf.layers.linear import Linear
from docmt_tf.layers.litert import RowFunction
from docmt_tf.layers.transformer_block import Normalization, TransformerBlock
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import Weights, named_variables
from docmt_tf.options import require
from docmt_tf.runtime import core_count


class Int8Parts(NamedTuple):
    blocks: list[Int8Function]
    output: Int8Function
    shortlisted_output: Int8Function

    @property
    def tokens(self) -> list[bytes]:
        return [x.token for x in (*self.blocks, self.output, self.shortlisted_output)]


def quantize(model: TranslationModel, weights: Weights) -> None:
    """The model gives up the variables of those `weights`, so it can only translate and score."""
    network = model.config.network
    require(
        network.is_transformer,
        f"--precision=int8 is for Transformers, and this is a {network.architecture}.",
    )
    arrays = {id(variable): weights[name] for name, variable in named_variables(model).items()}
    blocks = _layers(model, TransformerBlock)
    for attention in _layers(model, SelfAttention | CrossAttention):
        attention.is_exact = True
    stretches = list(_replace_stretches(blocks, arrays))
    with concurrent.futures.ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(Int8Function.prepare, stretches))
    for linear in _layers(blocks, Linear):
        linear.drop_weights()
    for norm in _layers(model, Normalization):  # For those that are left to TensorFlow.
        norm.is_exact = True

    embedding = model.output_embedding
    logits = RowFunction(lambda rows: [embedding.logits(rows)], [network.width])

    def output(rows: np.ndarray) -> Int8Function:
        return Int8Function(
            lambda: logits.litert_model([embedding.table.numpy()[rows]]), [len(rows)]
        )

    is_listed = model.vocabulary.is_listed
    model.int8 = Int8Parts(
        stretches, output(np.arange(len(is_listed))), output(np.flatnonzero(is_listed))
    )


def _replace_stretches(
    blocks: list[TransformerBlock], arrays: dict[int, np.ndarray]
) -> Iterator[Int8Function]:
    """The blocks of a stack differ only in their weights, so only the first is traced."""
    firsts: dict[tuple[str, ...], TransformerBlock] = {}
    traced: Callable[[TransformerBlock, str], RowFunction] = functools.cache(
        lambda block, name: RowFunction(getattr(block, name), block.stretches()[name])
    )
    for block in blocks:
        first = firsts.setdefault(tuple(block.stretches()), block)
        pairs = zip(first.weights, block.weights, strict=True)
        own = {id(theirs.value.handle): arrays[id(mine)] for theirs, mine in pairs}
        for name in block.stretches():
            function = traced(first, name)
            values = [own[id(handle)] for handle in function.handles]
            convert = functools.partial(function.litert_model, values)
            block.replacements[name] = replacement = Int8Function(convert, function.widths)
            yield replacement


def _layers(node: object, kind: Any) -> list:
    return [layer for _, layer in parts_of(node) if isinstance(layer, kind)]
