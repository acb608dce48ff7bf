"""Quotation marks: straight and paired for the model, in the target's style for the reader.

A sentence may begin or end within a quotation. The model, which would close it, gets the missing
mark, and the translation loses it again.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.languages.codes import base_language

_OPEN, _CLOSE = "\x0e", "\x0f"
_MARKS = _OPEN + _CLOSE
_TEXT = f"[^{_MARKS}]*"
_DOUBLE = '["“”„«»]'
_BEFORE_OPENING = rf"(^|[ (\[{_OPEN}]|(?:^|\pL)(?:[—–]|--)|^-)"
_OPENING = rf"{_BEFORE_OPENING}(?:{_DOUBLE}|[‘‚])([^ .,;:!?)]|\.\.\.)"

_STYLES = {
    ("„", "“"): "bg cs de et is ka lt mk sk sl sr",
    ("„", "”"): "hr hu pl ro",
    ("«\u00a0", "\u00a0»"): "fr",
    ("«", "»"): "be ca el es hy it nb no ru uk",
    ("”", "”"): "fi sv",
    ("「", "」"): "ja",
}

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


class Quoted(NamedTuple):
    """All are [N]."""

    text: tf.Tensor
    starts_inside: tf.Tensor
    ends_inside: tf.Tensor
    is_whole: tf.Tensor  # One quotation, whose marks the model need not see.
    is_straight: tf.Tensor

    @classmethod
    def of(cls, sentences: tf.Tensor, can_read_marks: bool = True) -> "Quoted":
        text, starts_inside, ends_inside = _paired(_flagged(sentences))
        is_whole = match(text, f"{_OPEN}{_TEXT}{_CLOSE}")
        straight = replace(text, f"[{_MARKS}]", '"') if can_read_marks else sentences
        text = tf.where(is_whole, replace(text, f"[{_MARKS}]", ""), straight)
        return cls(text, starts_inside, ends_inside, is_whole, match(sentences, '.*".*'))

    def restyle(self, translations: tf.Tensor, language: str | None) -> tf.Tensor:
        text = _flagged(translations)
        enclosed = _OPEN + replace(text, f"[{_MARKS}]", "") + _CLOSE
        text = tf.where(self.is_whole, enclosed, _paired(_without_strays(text))[0])
        # Where the model wrote no marks, the sentences around this one still need theirs.
        lacks_marks = match(text, _TEXT) & (self.starts_inside != self.ends_inside)
        text = tf.where(lacks_marks, enclosed, text)
        text = tf.where(self.starts_inside, replace(text, f"^({_TEXT}){_OPEN}", r"\1"), text)
        text = tf.where(self.ends_inside, replace(text, f"{_CLOSE}({_TEXT})$", r"\1"), text)

        code = base_language(language)
        styles = (marks for marks, codes in _STYLES.items() if code in codes.split())
        opening, closing = next(styles, ("“", "”"))
        styled = replace(replace(text, _OPEN, opening), _CLOSE, closing)
        return tf.where(self.is_straight, replace(text, f"[{_MARKS}]", '"'), styled)


def _flagged(sentences: tf.Tensor) -> tf.Tensor:
    """Tells opening from closing marks by their neighbours, as languages disagree on shapes."""
    text = replace(sentences, r"(“[^“”‘]*)‘([^“”‘’]*\pL)’(\PL)", r"\1“\2”\3")
    text = replace(text, "(^| )« ", rf"\1{_OPEN}")
    text = replace(text, r" »($|[ .,;:!?)])", rf"{_CLOSE}\1")
    for _ in range(2):  # A quotation may begin with another.
        text = replace(text, _OPENING, rf"\1{_OPEN}\2")
    text = replace(text, r'(^|: )["“„] ', rf"\1{_OPEN}")
    text = replace(text, r"„|「", _OPEN)
    text = replace(text, rf'({_OPEN}[^{_MARKS}"“”]*) ["“”]', rf"\1{_CLOSE}")
    text = replace(text, rf"([^ ])(?:{_DOUBLE}|」)", rf"\1{_CLOSE}")
    # ’ is an apostrophe too, but not after a mark, or at the end of what ‘ has opened.
    text = replace(text, rf"([.,;:!?…—–{_CLOSE}-])[’‘](\PL|$)", rf"\1{_CLOSE}\2")
    ended_by_apostrophe = replace(
        text, rf"({_OPEN}{_TEXT}?\pL)’(\PL{_TEXT})?($|{_OPEN})", rf"\1{_CLOSE}\2\3"
    )
    return tf.where(match(sentences, ".*‘.*"), ended_by_apostrophe, text)


def _paired(text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """With a mark added at the start, or at the end, if one lacks its partner."""
    unpaired = replace(text, f"[^{_MARKS}]+", "")
    for _ in range(2):  # A quotation may hold another.
        unpaired = replace(unpaired, _OPEN + _CLOSE, "")
    starts_inside, ends_inside = match(unpaired, f"{_CLOSE}.*"), match(unpaired, f".*{_OPEN}")
    text = tf.where(starts_inside, _OPEN, "") + text + tf.where(ends_inside, _CLOSE, "")
    return text, starts_inside, ends_inside


def _without_strays(text: tf.Tensor) -> tf.Tensor:
    """Drops a closing mark at the very end that closes nothing, which models like to add."""
    return replace(text, rf"^((?:{_TEXT}{_OPEN}{_TEXT}{_CLOSE})+{_TEXT}){_CLOSE}(\pP?)$", r"\1\2")
