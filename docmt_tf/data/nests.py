"""Indexing that applies to every tensor of a nest."""

from collections.abc import Callable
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


def choose(condition: tf.Tensor, first: Any, second: Any) -> Any:
    """Each row from `first` where `condition` [B] holds, else from `second`."""
    return tf.nest.map_structure(lambda a, b: tf.compat.v1.where(condition, a, b), first, second)


def join(first: Any, second: Any) -> Any:
    """Appends the rows of `second`. Where other axes differ, zeros fill up the shorter."""
    return tf.nest.map_structure(_join, first, second)


def _join(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    if first.shape.rank == 1:
        return tf.concat([first, second], 0)
    at_the_end = [[0, 0]] + [[0, 1]] * (first.shape.rank - 1)
    gap = tf.expand_dims(tf.shape(second) - tf.shape(first), 1) * at_the_end
    return tf.concat([tf.pad(first, tf.maximum(gap, 0)), tf.pad(second, tf.maximum(-gap, 0))], 0)


def map_columns(function: Callable[[tf.Tensor], tf.Tensor], table: tf.Tensor) -> tf.Tensor:
    """Applies `function` to each column of [N, K]. The graph holds it once."""
    results = tf.map_fn(function, tf.transpose(table), infer_shape=False)
    return tf.transpose(tf.ensure_shape(results, [None, None]))


def any_sizes(nest: Any) -> Any:
    """Shape invariants for a loop whose tensors keep only their rank."""
    return tf.nest.map_structure(lambda tensor: tf.TensorShape([None] * tensor.shape.rank), nest)
