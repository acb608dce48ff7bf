"""Digits for English numbers of several words, which models garble. Single words they know."""

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.text.spans import Spans

_UNIT = "one|two|three|four|five|six|seven|eight|nine"
_TEEN = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TEN = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_ORDINAL = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_VALUES = {
    "a": 1,
    **{word: value for value, word in enumerate(f"{_UNIT}|{_TEEN}".split("|"), 1)},
    **{word: value for value, word in enumerate(_ORDINAL.split("|"), 1)},
    **{word: 10 * value for value, word in enumerate(_TEN.split("|"), 2)},
}

_TWO_DIGITS = rf"(?:(?:{_TEN})[-‐‑ ](?:{_UNIT})|{_TEN}|{_TEEN})"
_SMALL = rf"(?:{_TWO_DIGITS}|{_UNIT})"
_HUNDREDS = rf"(?:{_SMALL}|a) hundred(?:(?: and)? {_SMALL})?"
_THOUSANDS = rf"(?:{_HUNDREDS}|{_SMALL}|a) thousand(?:(?:,| and)? {_HUNDREDS}|(?: and)? {_SMALL})?"
_YEAR = rf"((?:six|seven|eigh|nine)teen|twenty) ({_TWO_DIGITS})"
_MINUTES = r"(?:half[- ]past|(?:a )?quarter[- ](?:past|to)) "
_TIME = rf"{_MINUTES}(?:{_UNIT}|ten|eleven|twelve)"
_NUMBER = (
    rf"(?i)\b(?:{_TIME}|{_YEAR}|(?:{_TEN})[-‐‑](?:{_ORDINAL})|{_THOUSANDS}|{_HUNDREDS}|{_SMALL})\b"
)
_ROUND = r"(?i)\w+(?: hundred)?(?: thousand)?"

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


def with_digits(sentences: tf.Tensor) -> tf.Tensor:
    """Writes 74, 21st, 1984 and 6:30 for what they are read as."""
    spans = Spans.around(sentences, _NUMBER)
    is_number = spans.is_match & ~match(spans.text, _ROUND)
    phrases = tf.strings.lower(tf.where(is_number, spans.text, ""))
    value = _values(replace(replace(phrases, _MINUTES, ""), f"^{_YEAR}$", r"\1 hundred \2"))

    ending = tf.where(match(phrases, f".*(?:{_ORDINAL})"), replace(phrases, ".*(..)", r"\1"), "")
    ending = tf.where(match(phrases, ".*past .*"), ":15", ending)
    ending = tf.where(match(phrases, "half.*"), ":30", ending)
    before_the_hour = tf.as_string((value + 10) % 12 + 1) + ":45"
    digits = tf.where(match(phrases, ".*[- ]to .*"), before_the_hour, tf.as_string(value) + ending)
    return spans.replaced(is_number, digits).joined()


def _values(phrases: tf.Tensor) -> tf.Tensor:
    """Each word counts for its value, times 100 and 1,000 if those follow in its part."""
    parts = ragged.split(replace(phrases, "thousand", "thousand;"), ";")
    words = ragged.split(replace(parts.flat_values, "[^a-z]+", " "), "")
    text, part = words.flat_values, ragged.rows_of(words)
    value = tf.reduce_sum(tf.where(text[:, None] == list(_VALUES), list(_VALUES.values()), 0), 1)
    position = tf.range(tf.size(text))
    for name, scale in (("hundred", 100), ("thousand", 1000)):
        place = tf.math.segment_max(tf.where(text == name, position, -1), part)
        value *= tf.where(position < tf.gather(place, part), scale, 1)
    phrase = tf.gather(ragged.rows_of(parts), part)
    return tf.math.unsorted_segment_sum(value, phrase, tf.size(phrases))
