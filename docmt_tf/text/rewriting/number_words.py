"""Digits for numbers of several words, which models garble. Single words they know."""

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.languages.record import NumberWords
from docmt_tf.text.spans import Spans

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


def with_digits(sentences: tf.Tensor, rules: NumberWords) -> tf.Tensor:
    """Writes 74, 21st, 1984 and 6:30 for what they are read as."""
    spans = Spans.around(sentences, rules.phrase)
    is_number = spans.is_match & ~match(spans.text, rules.stays)
    phrases = tf.strings.lower(tf.where(is_number, spans.text, ""))
    value = _values(phrases, rules)
    value = tf.where(match(phrases, rules.names_next_hour), (value + 10) % 12 + 1, value)
    ending = tf.zeros_like(phrases)
    for pattern, written in rules.endings:
        ending = tf.where(match(phrases, pattern), written, ending)
    return spans.replaced(is_number, tf.as_string(value) + ending).joined()


def _values(phrases: tf.Tensor, rules: NumberWords) -> tf.Tensor:
    """Each word counts for its value, times 100 and 1,000 if those follow in its part."""
    for pattern, rewording in rules.rewordings:
        phrases = replace(phrases, pattern, rewording)
    parts = ragged.split(replace(phrases, rules.thousand, r"\0;"), ";")
    words = ragged.split(replace(parts.flat_values, r"\PL+", " "), "")
    text, part = words.flat_values, ragged.rows_of(words)
    names, values = map(list, zip(*rules.values, strict=True))
    value = tf.reduce_sum(tf.where(text[:, None] == names, values, 0), 1)
    position = tf.range(tf.size(text))
    for name, scale in ((rules.hundred, 100), (rules.thousand, 1000)):
        place = tf.math.segment_max(tf.where(text == name, position, -1), part)
        value *= tf.where(position < tf.gather(place, part), scale, 1)
    phrase = tf.gather(ragged.rows_of(parts), part)
    return tf.math.unsorted_segment_sum(value, phrase, tf.size(phrases))
