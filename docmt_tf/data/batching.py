"""Runs a function over any number of sentences, in batches of similar length, inside the graph."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from docmt_tf.data.nests import take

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

    def end_of(start: tf.Tensor) -> tf.Tensor:
        return start + capacity(costs[start : start + batch_size], batch_size)

    results = map_in_runs(function, order, end_of, nothing)
    return take(results, tf.math.invert_permutation(order))


def map_over_documents(
    function: Callable[[tf.Tensor], Any], document: tf.Tensor, nothing: Any, most: int
) -> Any:
    """Calls `function` with the indices of whole documents, and joins its results.

    `document` [N] is ascending. A call gets at `most` so many sentences, or else one document.
    The results may have any number of rows.
    """

    def end_of(start: tf.Tensor) -> tf.Tensor:
        beyond = tf.concat([document, document[-1:] + 1], 0)[: start + most + 1][-1:]
        return tf.searchsorted(document, tf.maximum(beyond, document[start] + 1))[0]

    return map_in_runs(function, tf.range(tf.size(document)), end_of, nothing)


def map_in_runs(
    function: Callable[[tf.Tensor], Any],
    order: tf.Tensor,
    end_of: Callable[[tf.Tensor], tf.Tensor],
    nothing: Any,
) -> Any:
    """Joins the results of `function` on runs of `order`, each from a start to its `end_of`."""

    def run(start: tf.Tensor, count: tf.Tensor, arrays: list[tf.TensorArray]) -> tuple:
        end = end_of(start)
        parts = tf.nest.flatten(function(order[start:end]))
        return end, count + 1, [a.write(count, p) for a, p in zip(arrays, parts, strict=True)]

    empties = tf.nest.flatten(nothing)
    arrays = [_growing_array(empty) for empty in empties]
    _, _, arrays = tf.while_loop(
        lambda start, *_: start < tf.size(order), run, (0, 1, arrays), parallel_iterations=2
    )
    results = [
        tf.ensure_shape(array.concat(), [None, *empty.shape[1:]])
        for array, empty in zip(arrays, empties, strict=True)
    ]
    return tf.nest.pack_sequence_as(nothing, results)


def _growing_array(first: tf.Tensor) -> tf.TensorArray:
    shape = tf.TensorShape([None] * first.shape.rank)
    array = tf.TensorArray(
        first.dtype, 1, dynamic_size=True, infer_shape=False, element_shape=shape
    )
    return array.write(0, first)
