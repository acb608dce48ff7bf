"""Indexing that applies to every tensor of a nest."""

from typing import Any

import tensorflow as tf


def take(nest: Any, rows: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), nest)


def put(nest: Any, rows: tf.Tensor, values: Any) -> Any:
    return tf.nest.map_structure(
        lambda old, new: tf.tensor_scatter_nd_update(old, rows[:, None], new), nest, values
    )


def pick(nest: Any, indices: tf.Tensor) -> Any:
    """Chooses within each row: `indices` is [B, K]."""
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, indices, batch_dims=1), nest)


def any_sizes(nest: Any) -> Any:
    """Shape invariants for a loop whose tensors keep only their rank."""
    return tf.nest.map_structure(lambda tensor: tf.TensorShape([None] * tensor.shape.rank), nest)
