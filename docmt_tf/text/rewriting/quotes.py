"""Quotation marks: straight and paired for the model, in the target's style for the reader.

A sentence may begin or end within a quotation. The model, which would close it, gets the missing
mark, and the translation loses it again.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.languages.record import language_of
from docmt_tf.text.spans import KEPT_MARK, PAIR
from docmt_tf.text.word_keys import UNSPACED

_OPEN, _CLOSE = PAIR
_MARKS = _OPEN + _CLOSE
_TEXT = f"[^{_MARKS}]*"
_DOUBLE = '["“”„«»]'
_BEFORE_OPENING = rf"(^|[ (\[{_OPEN}]|(?:^|\pL)(?:[—–]|--)|^-)"
_OPENING = rf"{_BEFORE_OPENING}(?:{_DOUBLE}|[‘‚])([^ .,;:!?)]|\.\.\.)"
_ANY_MARK = f'{_MARKS}"“”„«»「」'
_QUOTED = f"[^ .,;:!?){_ANY_MARK}](?:[^{_ANY_MARK}]*[^ {_ANY_MARK}])?"
# Chinese has no spaces, Arabic and Hebrew attach words before a mark, and Korean after one.
_ATTACHED = r"[\p{Lo}\p{Mn}、。，：；！？]"

# Languages disagree on the marks' shapes, so their neighbours tell. In this order:
_FLAGGING = (
    (r'(\p{Hebrew})["“”](\p{Hebrew}(?:\PL|$))', rf"\1{KEPT_MARK}\2"),  # An acronym: ארה"ב
    (r"(“[^“”‘]*)‘([^“”‘’]*\pL)’(\PL)", rf"\1{_OPEN}\2{_CLOSE}\3"),  # “a ‘b’ c”
    (r"‚([^‚‘]*[^‚‘ ])‘", rf"{_OPEN}\1{_CLOSE}"),  # ‚a‘
    (rf"“([^“”]*[{UNSPACED}][^“”]*)”", rf"{_OPEN}\1{_CLOSE}"),  # 说“好”了
    ("(^| )« ", rf"\1{_OPEN}"),  # « a
    (r" »($|[ .,;:!?)])", rf"{_CLOSE}\1"),  # a »
    *[(_OPENING, rf"\1{_OPEN}\2")] * 2,  # "a. Twice, as a quotation may begin with another.
    (r'(^|: )["“„] ', rf"\1{_OPEN}"),  # said: " a
    (r"„|「", _OPEN),  # These only ever open.
    (  # Marks that touch a word on both sides take turns.
        rf'(?:{_OPEN}|({_ATTACHED})["“])({_QUOTED})(?:["“”]|{_CLOSE})',
        rf"\1{_OPEN}\2{_CLOSE}",
    ),
    (rf'(：)"|([{UNSPACED}、。，：；])“', rf"\1\2{_OPEN}"),  # 说：“好
    (rf'({_OPEN}[^{_MARKS}"“”]*) ["“”]', rf"\1{_CLOSE}"),  # a ", within a quotation
    *[(rf"([^ ])(?:{_DOUBLE}|」)", rf"\1{_CLOSE}")] * 2,  # a". Twice, as two may end together.
    (rf"([.,;:!?…—–{_CLOSE}-])[’‘](\PL|$)", rf"\1{_CLOSE}\2"),  # a.’ is no apostrophe.
    (KEPT_MARK, '"'),
)
# Nor is the last ’ of what ‘ has opened.
_APOSTROPHE_THAT_CLOSES = rf"({_OPEN}{_TEXT}?\pL)’(\PL{_TEXT})?($|{_OPEN})", rf"\1{_CLOSE}\2\3"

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

        opening, closing = language_of(language).quotes
        styled = replace(replace(text, _OPEN, opening), _CLOSE, closing)
        return tf.where(self.is_straight, replace(text, f"[{_MARKS}]", '"'), styled)


def _flagged(sentences: tf.Tensor) -> tf.Tensor:
    """Each quotation mark becomes `_OPEN` or `_CLOSE`."""
    text = sentences
    for pattern, rewrite in _FLAGGING:
        text = replace(text, pattern, rewrite)
    return tf.where(match(sentences, ".*‘.*"), replace(text, *_APOSTROPHE_THAT_CLOSES), text)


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
