"""Plain forms for the marks that a vocabulary lacks.

Many models were trained on text in which Moses's normaliser had replaced them.
"""

import tensorflow as tf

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


def plain_forms(points: tf.Tensor, known: frozenset[str]) -> tf.Tensor:
    """For each code point, what the model can read in its place; "" if there is nothing."""
    forms = {0: ""} | {
        ord(mark): plain
        for plain, marks in _PLAIN_FORMS.items()
        for mark in marks
        if mark not in known and plain.strip()[0] in known
    }
    marks, plains = zip(*sorted(forms.items()), strict=True)
    nearest = tf.searchsorted(tf.constant(marks), points, "right") - 1
    return tf.where(tf.gather(marks, nearest) == points, tf.gather(plains, nearest), "")
