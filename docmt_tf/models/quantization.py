"""Moves a Transformer's matrix products to int8. Embeddings, norms and attention stay float32."""

import concurrent.futures
from typing import NamedTuple

import numpy as np

from docmt_tf.layers.attention import CrossAttention, SelfAttention
from docmt_tf.layers.base import parts_of
from docmt_tf.layers.int8 import Dense, Int8Product
from docmt_tf.layers.linear import Linear
from docmt_tf.layers.transformer_block import FeedForward, Normalization
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import Weights, named_variables
from docmt_tf.options import require
from docmt_tf.runtime import core_count


class Int8Parts(NamedTuple):
    blocks: list[Int8Product]
    output: Int8Product
    shortlisted_output: Int8Product

    @property
    def tokens(self) -> list[bytes]:
        return [x.token for x in (*self.blocks, self.output, self.shortlisted_output)]


def quantize(model: TranslationModel, weights: Weights) -> None:
    """The model gives up the variables of those `weights`, so it can only translate and score."""
    network, products = model.config.network, []
    arrays = {id(variable): weights[name] for name, variable in named_variables(model).items()}
    require(
        network.is_transformer,
        f"--precision=int8 is for Transformers, and this is a {network.architecture}.",
    )

    def taken(linear: Linear, relu: bool = False) -> Dense:
        dense = Dense(arrays[id(linear.kernel)], arrays.get(id(linear.bias)), relu)
        linear.drop_weights()
        return dense

    def product(layers: list[Dense], vector_width: int = 0) -> Int8Product:
        products.append(Int8Product(lambda: layers, len(layers[-1].kernel), vector_width))
        return products[-1]

    def replace(linear: Linear, vector_width: int = 0) -> None:
        linear.replacement = product([taken(linear)], vector_width)

    for _, layer in list(parts_of(model)):
        if isinstance(layer, Normalization | SelfAttention | CrossAttention):
            layer.is_exact = True
        if isinstance(layer, SelfAttention | CrossAttention):
            for linear in layer.projections:
                replace(linear, layer.heads * layer.head_width)
            replace(layer.merge)
        elif isinstance(layer, FeedForward) and network.activation == "relu" and not network.gated:
            layer.replacement = product([taken(layer.expand, relu=True), taken(layer.contract)])
        elif isinstance(layer, FeedForward):
            for linear in filter(None, (layer.expand, layer.gate, layer.contract)):
                replace(linear)
    with concurrent.futures.ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(Int8Product.prepare, products))

    table, vocabulary = model.output_embedding.table, model.vocabulary
    columns = np.flatnonzero(vocabulary.is_listed)
    model.int8 = Int8Parts(
        products,
        Int8Product(lambda: [Dense(table.numpy())], len(vocabulary)),
        Int8Product(lambda: [Dense(table.numpy()[columns])], len(columns)),
    )
