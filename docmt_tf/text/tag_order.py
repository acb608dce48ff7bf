"""The order that the stand-ins of tags must keep in a translation.

A pair around plain text may move as a whole, but not past any other tag. Other tags, and the
syntax of an ICU message, stay in their order. Placeholders are free.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.text import verbatim
from docmt_tf.text.spans import PAIR

_OPENING, _CLOSING = PAIR


class Markup(NamedTuple):
    """One value for each span of all lines, in the source's order."""

    level: tf.Tensor  # Must not fall along a translation; -1 for a span that is free.
    closer: tf.Tensor  # The span that must be the next tag after this one, or -1.

    @classmethod
    def of(cls, spans: tf.RaggedTensor) -> "Markup":
        text = tf.strings.regex_replace(spans.flat_values, verbatim.CODE, "")
        text = tf.strings.regex_replace(text, r"</[A-Za-z][^<>]*>", _CLOSING)
        text = tf.strings.regex_replace(text, verbatim.ANGLE_TAG.pattern, _OPENING)
        tags = tf.strings.regex_replace(text, f"[^{_OPENING}{_CLOSING}]", "")
        tags = tf.strings.regex_replace(tags, _OPENING + _CLOSING, "")
        placeholders_aside = tf.strings.regex_replace(text, r"\{\{[^{}]*\}\}", "")
        has_syntax = tf.strings.regex_full_match(
            tf.strings.regex_replace(placeholders_aside, r"\{[^\\{}][^{}]*\}|\{\}", ""), ".*[{}].*"
        )
        is_markup = (tags != "") | has_syntax

        index = padded.indices(is_markup)
        tags, line = tf.gather(tags, index), tf.gather(ragged.rows_of(spans), index)
        has_next = (tf.roll(line, -1, 0) == line) & (tf.roll(index, -1, 0) > index)
        opens = has_next & (tags == _OPENING) & (tf.roll(tags, -1, 0) == _CLOSING)
        is_fixed = tf.cast(~opens & ~tf.roll(opens, 1, 0), tf.int32)
        level = 2 * tf.cumsum(is_fixed) - is_fixed
        closer = tf.where(opens, tf.roll(index, -1, 0), -1)
        shape = tf.shape(is_markup)
        return cls(*(tf.scatter_nd(index[:, None], x + 1, shape) - 1 for x in (level, closer)))

    def includes(self, span: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.level, span) >= 0

    def is_crossed(self, span: tf.Tensor, row: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
        """For each of `rows` translations, given the spans that they name, in their order."""
        span, row = (ragged.where(self.includes(span), x) for x in (span, row))
        level, closer = tf.gather(self.level, span), tf.gather(self.closer, span)
        has_next = (tf.roll(row, -1, 0) == row) & (tf.range(tf.size(row)) < tf.size(row) - 1)
        falls = has_next & (tf.roll(level, -1, 0) < level)
        # A closer that comes first leaves its opener without one behind it.
        is_parted = (closer >= 0) & ~(has_next & (tf.roll(span, -1, 0) == closer))
        return ragged.count(falls | is_parted, row, rows) > 0
