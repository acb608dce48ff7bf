"""Runs a function over any number of sentences, in batches of similar length, inside the graph."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

# Batches of longer windows hold fewer of them, which bounds attention's RAM.
_TOKENS_PER_ROW = 192


def capacity(costs: tf.Tensor, batch_size: int) -> tf.Tensor:
    """How many rows a batch may hold, if its rows take as many tokens as these."""
    longest = tf.maximum(tf.reduce_max(costs), _TOKENS_PER_ROW)
    return tf.maximum(batch_size * _TOKENS_PER_ROW // longest, 1)


def map_in_batches(
    function: Callable[[tf.Tensor], Any],
    lengths: tf.Tensor,
    nothing: Any,
    batch_size: int,
    costs: tf.Tensor | None = None,
) -> Any:
    """Calls `function` with indices into `lengths`, and returns its results in their order.

    `nothing` is the result for no rows: a nest of tensors [0, ...]. `costs` are the tokens
    that each row takes in RAM, if those are more than its length.
    """
    order = tf.argsort(lengths, direction="DESCENDING", stable=True)
    costs = tf.gather(lengths if costs is None else costs, order)
    empties = tf.nest.flatten(nothing)

    def run_batch(start: tf.Tensor, count: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple:
        end = start + capacity(costs[start : start + batch_size], batch_size)
        parts = tf.nest.flatten(function(order[start:end]))
        return end, count + 1, [a.write(count, p) for a, p in zip(arrays, parts, strict=True)]

    arrays = [_growing_array(empty) for empty in empties]
    _, _, arrays = tf.while_loop(
        lambda start, *_: start < tf.size(order), run_batch, (0, 1, arrays), parallel_iterations=2
    )
    restore = tf.math.invert_permutation(order)
    results = [
        tf.ensure_shape(tf.gather(array.concat(), restore), [None, *empty.shape[1:]])
        for array, empty in zip(arrays, empties, strict=True)
    ]
    return tf.nest.pack_sequence_as(nothing, results)


def _growing_array(first: tf.Tensor) -> tf.TensorArray:
    shape = tf.TensorShape([None] * first.shape.rank)
    array = tf.TensorArray(
        first.dtype, 1, dynamic_size=True, infer_shape=False, element_shape=shape
    )
    return array.write(0, first)
