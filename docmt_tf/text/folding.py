"""Makes equal the spellings that a reader takes for one word.

tensorflow-text's case folding and NFKC load ICU data that TF Serving is built without.
"""

import functools
import unicodedata

import numpy as np
import tensorflow as tf
import tensorflow_text as tf_text

from docmt_tf.text.spans import Spans

_CODES = 1 << 60


def caseless(text: tf.Tensor) -> tf.Tensor:
    """By way of capitals, ß and ẞ become ss, and ﬁ becomes fi."""
    large = tf.strings.upper(tf.strings.lower(text, "utf-8"), "utf-8")
    return tf.strings.regex_replace(tf.strings.lower(large, "utf-8"), "ς", "σ")


def folded(text: tf.Tensor) -> tf.Tensor:
    """Strings [N] without case, and with plain characters for such forms as Ａ, ｶ and ²."""
    codes, spellings = _plain_forms()
    spans = Spans.around(text, r"[^\x00-\x7f]")
    code = tf.strings.to_hash_bucket_fast(spans.text, _CODES)
    entry = tf.searchsorted(codes[:-1], code)
    plain = spans.replaced(tf.gather(codes, entry) == code, tf.gather(spellings, entry))
    return tf_text.normalize_utf8(caseless(plain.joined()), "NFC")


@functools.cache
def _plain_forms() -> tuple[np.ndarray, np.ndarray]:
    """The codes of the characters that have one, in ascending order, and each one's plain form."""
    variants = [x for x in map(chr, range(0x10000)) if unicodedata.decomposition(x)[:1] == "<"]
    with tf.init_scope():
        codes = tf.strings.to_hash_bucket_fast(variants, _CODES).numpy()
    spellings = np.array([unicodedata.normalize("NFKC", x).encode() for x in variants], object)
    return np.sort(codes), spellings[np.argsort(codes)]
