"""What a sentence model makes of a translation when the pair before is joined on as plain text.

It cannot write past that context, as it wants to stop there, but its scores follow it.
"""

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.windows import Window
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.trees import tree_log_probabilities

# A sentence model has seen few longer texts.
MOST_SOURCE_TOKENS = 100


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
    return tree_log_probabilities(model, joined, targets, prefix=prefix)
