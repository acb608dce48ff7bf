"""Scores several translations of one window, and computes only once what they share."""

from typing import Any, NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import pick, take
from docmt_tf.data.windows import Window
from docmt_tf.models.outputs import Encoding
from docmt_tf.models.translation_model import TranslationModel

_BATCH_SIZE = 16


class _Tree(NamedTuple):
    """K paths of T tokens as N nodes: paths that begin alike share those nodes."""

    tokens: tf.Tensor  # [B, N]
    ancestors: tf.Tensor  # [B, N, N], itself included
    node: tf.Tensor  # [B, K, T], of each token of each path

    @classmethod
    def of(cls, paths: tf.Tensor) -> "_Tree":
        batch, count, length = tf.unstack(tf.shape(paths), 3)
        differences = tf.cumsum(tf.cast(paths[:, :, None] != paths[:, None], tf.int32), 3)
        path = tf.range(count)[:, None]
        owner = tf.reduce_min(tf.where(differences == 0, path, count), 2)  # The first alike.
        is_node = tf.reshape((owner == path) & (paths != padded.PAD), [batch, count * length])
        number = tf.cumsum(tf.cast(is_node, tf.int32), 1, exclusive=True)
        node = pick(number, owner * length + tf.range(length))
        cells, is_filled = padded.places(is_node)
        depth = cells % length
        on_its_path = tf.gather(pick(node, cells // length), depth, axis=2, batch_dims=1)
        is_ancestor = on_its_path == tf.range(tf.shape(cells)[1])
        is_ancestor &= (depth[:, None] <= depth[:, :, None]) & is_filled[:, None]
        tokens = pick(tf.reshape(paths, [batch, count * length]), cells)
        return cls(padded.keep(tokens, is_filled), is_ancestor, node)


def tree_log_probabilities(
    model: TranslationModel,
    window: Window,
    targets: tf.Tensor,
    memory: Any = None,
    prefix: tf.Tensor | None = None,  # [B, P], read after the window's own previous translations
    most: int = _BATCH_SIZE,
) -> tf.Tensor:
    """Of each of a window's `targets` [B, K, L] with its end token: [B, K]."""
    given = model.target_prefix(window)
    given = padded.pack(given if prefix is None else tf.concat([given, prefix], 1))
    shared = tf.maximum(padded.lengths(given), window.source_lengths())

    def score(rows: tf.Tensor) -> tf.Tensor:
        encoding = model.encode(take(window, rows), memory)
        return _after_prefix(model, encoding, *take((given, targets), rows))

    return map_in_batches(
        score,
        shared + tf.reduce_max(padded.lengths(targets), 1),
        tf.zeros([0, tf.shape(targets)[1]]),
        min(most, _BATCH_SIZE),
        costs=shared + tf.reduce_sum(padded.lengths(targets), 1) // 2,
    )


def _after_prefix(
    model: TranslationModel, encoding: Encoding, prefix: tf.Tensor, targets: tf.Tensor
) -> tf.Tensor:
    batch, count, _ = tf.unstack(tf.shape(targets), 3)
    ends = tf.fill([batch, count, 1], model.vocabulary.end_id)
    paths = tf.concat([tf.tile(prefix[:, None], [1, count, 1]), targets, ends], 2)
    paths = padded.pack(tf.reshape(paths, [batch * count, -1]))
    paths = tf.reshape(paths, [batch, count, tf.shape(paths)[1]])
    labels = paths[:, :, 1:]
    tree = _Tree.of(padded.keep(paths[:, :, :-1], labels != padded.PAD))
    features = model.decode_tree(encoding, tree.tokens, tree.ancestors)

    # The output layer, the costliest one, runs once for each node that has a label to score.
    is_own = tf.range(tf.shape(labels)[2]) >= padded.lengths(prefix)[:, None, None] - 1
    scored = tf.cast(tf.where(is_own & (labels != padded.PAD)), tf.int32)
    flat_node = scored[:, 0] * tf.shape(features)[1] + tf.gather_nd(tree.node, scored)
    nodes, row = tf.unique(flat_node)
    logits = model.logits(tf.gather(tf.reshape(features, [-1, tf.shape(features)[2]]), nodes))
    logits = encoding.biased(logits, nodes // tf.shape(features)[1])
    log_probs = tf.gather_nd(logits, tf.stack([row, tf.gather_nd(labels, scored)], 1))
    log_probs -= tf.gather(tf.reduce_logsumexp(logits, 1), row)
    return tf.scatter_nd(scored[:, :2], log_probs, [batch, count])
