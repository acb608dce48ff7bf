"""Hides from the model the spans that must come through unchanged, and puts them back.

Each span becomes a numbered stand-in that looks like a product name, which translation models
copy. A stand-in that the model drops loses its place but not its text.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import normalize

_MARK = "XQ"
_STAND_IN = _MARK + r"[0-9]{1,6}"
# Normalised text holds no control characters, so these are free to serve as flags.
_GLUE = "\x01"  # Beside a span that touched a word.
_LETTER = "\x02"  # Before a letter that the vocabulary lacks.
_SIGN = "\x03"  # Before any other such character.
_OPEN, _CLOSE = "\x04", "\x05"  # Around a URL, a placeholder, a tag or an emoji.
_CUT = "\x06"

_ALPHABETIC = r"A-Za-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{58F}\x{1E00}-\x{1FFF}"
_TAG = r"</?[A-Za-z0-9][^<>]*>|\{\\[^{}]*\}"
_EMOJI = r"[\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{1F000}-\x{1FAFF}\x{200D}\x{FE0F}]"
_DECORATION = rf"(?:{_TAG}|{_EMOJI})"
_KINDS = (
    r"""(?i:https?://|ftp://|www\.)[^ <>]*[^ <>.,;:!?)\]"'”’]""",
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    r"\$?\{\{[^{}]*\}\}|\$?\{[^{}]*\}",
    r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?l{0,2}(?:[sdifux]\b|@)",
    r"&#?\w{2,8};",
    r"`[^`]+`",
    _DECORATION,
    _STAND_IN,
)
_VERBATIM = "|".join(_KINDS)
# A word with an unknown letter is most likely a name, and is kept whole.
_UNKNOWN = rf"[{_ALPHABETIC}]*{_LETTER}.(?:[{_ALPHABETIC}]|{_LETTER}.)*|{_SIGN}."
_ONE_SPAN = f"(?:{_OPEN}[^{_CLOSE}]*{_CLOSE}|{_UNKNOWN})"
_SPAN = f"{_ONE_SPAN}(?: ?{_ONE_SPAN})*"
# Used where the vocabulary lacks the typographic form, which would cut words like "don’t".
_PLAIN_FORMS = {"’": "'", "…": "..."}


class Protected(NamedTuple):
    text: tf.Tensor  # [N], for the model
    spans: tf.RaggedTensor  # [N, (spans)]
    opening: tf.Tensor  # [N], tags and emoji at the start, which need no stand-in
    closing: tf.Tensor  # [N]

    def has_words(self) -> tf.Tensor:
        without_stand_ins = tf.strings.regex_replace(self.text, _STAND_IN, "")
        return tf.strings.regex_full_match(without_stand_ins, r"\P{L}*\p{L}.*")


def protect(lines: tf.Tensor, known: frozenset[str]) -> Protected:
    """`lines` are normalised; `known` has the characters that the model can read."""
    opening, lines, closing = _peel(lines)
    for typographic, plain in _PLAIN_FORMS.items():
        if typographic not in known and plain[0] in known:
            lines = tf.strings.regex_replace(
                lines, rf"([{_ALPHABETIC}]){typographic}", rf"\1{plain}"
            )
    lines = _flag_unknown(tf.strings.regex_replace(lines, _VERBATIM, rf"{_OPEN}\0{_CLOSE}"), known)
    tokens = _split_around(lines, _SPAN)
    text = tf.strings.regex_replace(tokens.flat_values, f"[{_LETTER}-{_CLOSE}]", "")
    line, is_span = ragged.rows_of(tokens), text != tokens.flat_values

    def touches(shift: int, neighbour: str) -> tf.Tensor:
        return tf.strings.regex_full_match(tf.roll(text, shift, 0), neighbour)

    left, right = touches(1, rf".*[{_ALPHABETIC}0-9]"), touches(-1, rf"[{_ALPHABETIC}0-9].*")
    glued = tf.where(left, _GLUE, "") + text + tf.where(right, _GLUE, "")
    spans = ragged.select(tokens.with_flat_values(glued), is_span)
    number = tf.cumsum(tf.cast(is_span, tf.int32)) - tf.gather(spans.row_starts(), line)
    stand_ins = tf.where(left, " ", "") + _MARK + tf.as_string(number) + tf.where(right, " ", "")
    masked = _join(tf.where(is_span, stand_ins, text), line, tf.size(lines))
    return Protected(masked, spans, opening, closing)


def restore(translations: tf.Tensor, protected: Protected) -> tf.Tensor:
    """Every span comes back exactly once.

    A dropped one goes in front of the next that was kept, or to the end, so tags stay in order.
    """
    spans, lines = protected.spans, tf.size(translations)
    tokens = _split_around(translations, _STAND_IN)
    text, line = tokens.flat_values, ragged.rows_of(tokens)
    is_stand_in = tf.strings.regex_full_match(text, _STAND_IN)
    digits = tf.strings.substr(tf.where(is_stand_in, text, _MARK + "0"), len(_MARK), -1)
    number = tf.strings.to_number(digits, tf.int32)
    is_valid = (number > 0) & (number <= tf.gather(spans.row_lengths(), line))
    span = tf.where(is_valid, tf.gather(spans.row_starts(), line) + number - 1, -1)

    position = tf.range(tf.size(text))
    first_use = tf.math.unsorted_segment_min(position, span, tf.size(spans.flat_values))
    kept = tf.cast(first_use < tf.size(text), tf.int32)
    # One group for each kept span, with the dropped ones before it, and one for each line's end.
    kept_before = tf.concat([[0], tf.cumsum(kept)], 0)
    group = kept_before[:-1] + ragged.rows_of(spans)
    groups = _join(spans.flat_values, group, kept_before[-1] + lines, " ")
    tails = tf.gather(groups, tf.gather(kept_before, spans.row_limits()) + tf.range(lines))

    used = first_use[first_use < tf.size(text)]
    text = tf.tensor_scatter_nd_update(
        tf.where(is_stand_in, "", text), used[:, None], tf.gather(groups, group[kept > 0])
    )
    restored = _join(text, line, lines) + " " + tails
    restored = normalize(tf.strings.regex_replace(restored, f" *{_GLUE}[ {_GLUE}]*", ""))
    return protected.opening + restored + protected.closing


def _split_around(lines: tf.Tensor, pattern: str) -> tf.RaggedTensor:
    """Text, match, text, ... A match always has text on both sides, though that may be empty."""
    return ragged.split(tf.strings.regex_replace(lines, pattern, rf"{_CUT}\0{_CUT}"), _CUT)


def _peel(lines: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    rest = tf.strings.regex_replace(lines, rf"^(?:{_DECORATION} ?)+", "")
    core = tf.strings.regex_replace(rest, rf"(?: ?{_DECORATION})+$", "")
    size, rest_size, core_size = map(tf.strings.length, (lines, rest, core))
    opening = tf.strings.substr(lines, tf.zeros_like(size), size - rest_size)
    return opening, core, tf.strings.substr(rest, core_size, rest_size - core_size)


def _flag_unknown(lines: tf.Tensor, known: frozenset[str]) -> tf.Tensor:
    """Puts a flag before each unknown character: a class of them all would swamp RE2."""
    table = tf.constant(sorted(map(ord, known | {" ", _OPEN, _CLOSE})))
    characters = tf.strings.unicode_decode(lines, "UTF-8")
    points = characters.flat_values
    nearest = tf.gather(table, tf.minimum(tf.searchsorted(table, points), tf.size(table) - 1))
    spelled = tf.strings.unicode_encode(points[:, None], "UTF-8")
    flag = tf.where(tf.strings.regex_full_match(spelled, r"[\p{L}\p{M}]"), _LETTER, _SIGN)
    flagged = tf.where(nearest == points, "", flag) + spelled
    return _join(flagged, ragged.rows_of(characters), tf.size(lines))


def _join(parts: tf.Tensor, group: tf.Tensor, groups: tf.Tensor, separator: str = "") -> tf.Tensor:
    return tf.strings.unsorted_segment_join(parts, group, groups, separator)
