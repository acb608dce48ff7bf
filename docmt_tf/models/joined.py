"""What a sentence model makes of a translation when the pair before is joined on as plain text.

It cannot write past that context, as it wants to stop there, but its scores follow it.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.batching import map_in_batches
from docmt_tf.data.nests import pick, take
from docmt_tf.data.windows import Window
from docmt_tf.models.translation_model import TranslationModel

# A sentence model has seen few longer texts, and T5's decoder loses its place in them.
MOST_SOURCE_TOKENS = 100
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


def is_joined(window: Window) -> tf.Tensor:
    """Whether each window [B] has a translated sentence before it, and is short enough."""
    has_pair = tf.reduce_all(
        [
            tf.reduce_any(x != padded.PAD, [1, 2])
            for x in (window.source_before, window.target_before)
        ],
        0,
    )
    is_short = window.source_lengths() <= MOST_SOURCE_TOKENS
    is_short &= tf.reduce_sum(padded.lengths(window.target_before), 1) <= 2 * MOST_SOURCE_TOKENS
    return has_pair & is_short


def as_plain_text(window: Window) -> tuple[Window, tf.Tensor]:
    """The sources joined as one sentence, and the translations [B, P] that precede the target.

    Only the previous sentences that the window has in both languages are joined on.
    """
    sides = window.source_before, window.target_before
    shown = min(slots.shape[1] for slots in sides)
    sources, targets = (slots[:, slots.shape[1] - shown :] for slots in sides)
    pairs = Window(sources, window.source, sources[:, :0], targets, window.target, window.place)
    joins = is_joined(pairs)[:, None, None]
    sources, targets = (tf.unstack(padded.keep(x, joins), shown, 1) for x in (sources, targets))
    joined = window.alone()._replace(source=tf.concat([*sources, window.source], 1))
    return joined, tf.concat([*targets, window.source[:, :0]], 1)


def joined_log_probabilities(
    model: TranslationModel, window: Window, targets: tf.Tensor
) -> tf.Tensor:
    """Of each of a window's `targets` [B, K, L] with its end token: [B, K]."""
    joined, prefix = as_plain_text(window)
    lengths = padded.lengths(prefix) + tf.reduce_max(padded.lengths(targets), 1)
    return map_in_batches(
        lambda rows: _after_prefix(model, *take((joined, prefix, targets), rows)),
        lengths,
        tf.zeros([0, tf.shape(targets)[1]]),
        _BATCH_SIZE,
        costs=padded.lengths(prefix) + tf.reduce_sum(padded.lengths(targets), 1) // 2,
    )


def _after_prefix(
    model: TranslationModel, window: Window, prefix: tf.Tensor, targets: tf.Tensor
) -> tf.Tensor:
    batch, count, _ = tf.unstack(tf.shape(targets), 3)
    prefix = tf.concat([model.target_prefix(window), prefix], 1)
    ends = tf.fill([batch, count, 1], model.vocabulary.end_id)
    paths = tf.concat([tf.tile(prefix[:, None], [1, count, 1]), targets, ends], 2)
    paths = padded.pack(tf.reshape(paths, [batch * count, -1]))
    paths = tf.reshape(paths, [batch, count, tf.shape(paths)[1]])
    labels = paths[:, :, 1:]
    tree = _Tree.of(padded.keep(paths[:, :, :-1], labels != padded.PAD))
    features = model.decode_tree(model.encode(window), tree.tokens, tree.ancestors)

    # The output layer, the costliest one, runs once for each node that has a label to score.
    is_own = tf.range(tf.shape(labels)[2]) >= padded.lengths(prefix)[:, None, None] - 1
    scored = tf.cast(tf.where(is_own & (labels != padded.PAD)), tf.int32)
    flat_node = scored[:, 0] * tf.shape(features)[1] + tf.gather_nd(tree.node, scored)
    nodes, row = tf.unique(flat_node)
    logits = model.logits(tf.gather(tf.reshape(features, [-1, tf.shape(features)[2]]), nodes))
    log_probs = tf.gather_nd(logits, tf.stack([row, tf.gather_nd(labels, scored)], 1))
    log_probs -= tf.gather(tf.reduce_logsumexp(logits, 1), row)
    return tf.scatter_nd(scored[:, :2], log_probs, [batch, count])
