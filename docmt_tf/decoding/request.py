"""Options that belong to one request, on their way from a caller to the graph.

A request is a row: a document and a string of `name=value` lines. So a server can batch requests
with different options. A new option is a field of `RequestOptions`, which makes it a flag and a
keyword, and a line of `RowOptions.parse`.
"""

from typing import NamedTuple

import tensorflow as tf

_KNOWN_LINES = r"(?i)\s*(?:use_context=(?:true|false)(?:\s+|$))*"

match = tf.strings.regex_full_match


class RowOptions(NamedTuple):
    """`RequestOptions` in the graph. All are [D], one value for each document."""

    use_context: tf.Tensor
    are_unknown: tf.Tensor  # Some name or value means nothing to this graph.

    @classmethod
    def parse(cls, options: tf.Tensor) -> "RowOptions":
        return cls(
            use_context=~match(options, r"(?is).*\buse_context=false\b.*"),
            are_unknown=~match(options, _KNOWN_LINES),
        )
