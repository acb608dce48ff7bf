"""Plain forms for the marks that a vocabulary lacks.

Many models were trained on text in which Moses's normaliser had replaced them.
"""

from collections.abc import Iterable

import tensorflow as tf

from docmt_tf.data.vocabulary import Tokenizer, normalize

_PLAIN_FORMS = {
    "'": "‘’‚´",
    '"': "“”„«»《》「」『』",
    "-": "–‐‑",
    " - ": "—",
    "...": "…",
    ", ": "、，",
    ". ": "。．",
    "! ": "！",
    "? ": "？",
    ": ": "：",
    "; ": "；",
    "(": "（",
    ")": "）",
}


def with_plain_marks(sentences: Iterable[str], tokenizer: Tokenizer) -> tf.Tensor:
    """Normalised sources for training and scoring, with their marks as translation reads them."""
    forms = _forms(tokenizer.characters)
    return normalize(tf.constant([sentence.translate(forms) for sentence in sentences], tf.string))


def plain_forms(points: tf.Tensor, known: frozenset[str]) -> tf.Tensor:
    """For each code point, what the model can read in its place; "" if there is nothing."""
    marks, plains = zip((0, ""), *sorted(_forms(known).items()), strict=True)
    nearest = tf.searchsorted(tf.constant(marks), points, "right") - 1
    return tf.where(tf.gather(marks, nearest) == points, tf.gather(plains, nearest), "")


def _forms(known: frozenset[str]) -> dict[int, str]:
    return {
        ord(mark): plain
        for plain, marks in _PLAIN_FORMS.items()
        for mark in marks
        if mark not in known and plain.strip()[0] in known
    }
