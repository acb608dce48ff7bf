"""Sentences as the model gets them, with what it takes to give translations their form back."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.vocabulary import Tokenizer
from docmt_tf.languages.record import NEVER, language_of, source_language_of
from docmt_tf.text import terms
from docmt_tf.text.rewriting import casing
from docmt_tf.text.rewriting.number_words import with_digits
from docmt_tf.text.rewriting.quotes import Quoted
from docmt_tf.text.rewriting.repeated_words import Shortened
from docmt_tf.text.spans import Spans

_UNPUNCTUATED = rf"[^.!?]*[\p{{Lu}}\p{{Ll}}\pN)\]]|.*[\p{{Ll}}{terms.CLOSERS}]"
_TERM = terms.OPEN + terms.EXACT  # In place of each, since no rule may change a user's term.
_ADDED_STOP = r"((?:^|[ (\['’-])[\pL\pM\pN]*[\pL\pM)\]]|XQ[0-9]+) ?\.$"
_TYPED_DASH = r'(\pL[.,;:!?)"]*)--("?\pL)'  # Models take "it--and" for one word, and copy it.


class Rewritten(NamedTuple):
    text: tf.Tensor  # [N]
    is_shouted: tf.Tensor  # [N]
    starts_with_capital: tf.Tensor  # [N]
    quoted: Quoted
    shortened: Shortened

    @classmethod
    def of(
        cls,
        sentences: tf.Tensor,
        tokenizer: Tokenizer,
        language: str | None,
        lines: tf.Tensor | None = None,  # As the user wrote them, before any term was put in.
    ) -> "Rewritten":
        hidden = tf.strings.regex_replace(sentences, terms.MARKED, _TERM)
        quoted = Quoted.of(hidden, '"' in tokenizer.characters)
        text = quoted.text
        for _ in range(2):  # Two dashes may share a letter: "so--I--well".
            text = tf.strings.regex_replace(text, _TYPED_DASH, r"\1 - \2")
        shortened = Shortened.of(text)
        written = sentences if lines is None else tf.where(hidden == sentences, sentences, lines)
        record = source_language_of(language)
        timeless = tf.strings.regex_replace(written, f"[0-9] ?(?i:{record.clock})", "")  # "7 PM"
        is_shouted = casing.is_shouted(timeless)
        text = casing.in_ordinary_case(shortened.text, tokenizer, is_shouted, record)
        if number_words := language_of(language).number_words:
            text = with_digits(text, number_words)
        if (hour := language_of(language).hour_after_midnight) != NEVER:  # Models keep the 12.
            text = tf.strings.regex_replace(text, hour, r"\10\2")
        text = text if lines is None else _with_terms(text, sentences)
        return cls(text, is_shouted, casing.starts_with_capital(sentences), quoted, shortened)

    def restore(self, translations: tf.Tensor, language: str | None) -> tf.Tensor:
        is_unpunctuated = tf.strings.regex_full_match(self.text, _UNPUNCTUATED)
        without_stop = tf.strings.regex_replace(translations, _ADDED_STOP, r"\1")
        text, _ = self.shortened.stretch(tf.where(is_unpunctuated, without_stop, translations))
        text = tf.where(self.starts_with_capital, casing.with_capital_start(text, self.text), text)
        text = tf.where(self.is_shouted, tf.strings.upper(text, "utf-8"), text)
        return self.quoted.restyle(text, language)


def _with_terms(rewritten: tf.Tensor, originals: tf.Tensor) -> tf.Tensor:
    spans = Spans.around(rewritten, _TERM)
    return spans.with_texts(
        padded.indices(spans.is_match), terms.terms_of(originals).flat_values
    ).joined()
