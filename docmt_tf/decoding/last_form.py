"""Hands a translation's form of address on to the later sentences, as their control."""

import tensorflow as tf

from docmt_tf.data import address, padded
from docmt_tf.data.vocabulary import control_piece
from docmt_tf.data.windows import Window
from docmt_tf.models.translation_model import TranslationModel


def control_after(
    model: TranslationModel,
    before: tf.Tensor,  # [B], each document's control so far, or padding
    sources: tf.Tensor,  # [B], as text
    tokens: tf.Tensor,  # [B, L], of their translations
    doubtful: tf.Tensor,  # [B]
) -> tf.Tensor:
    """A translation that is doubtful, or shows no form, changes nothing."""
    form = address.form_of(sources, model.vocabulary.decode(tokens), model.config.language_pair)
    control = address.control_of(tf.where(doubtful, 0, form), model.vocabulary)
    return tf.where(control == padded.PAD, before, control)


def with_control(model: TranslationModel, window: Window, control: tf.Tensor) -> Window:
    """Unless the sentence has one of its own."""
    ids = [model.vocabulary.ids[control_piece(name)] for name in model.config.controls]
    has_own = tf.reduce_any(window.source[:, :1] == ids, 1)
    opener = padded.keep(control, ~has_own)[:, None]
    return window._replace(source=padded.pack(tf.concat([opener, window.source], 1)))
