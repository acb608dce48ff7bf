"""Sentences as the model gets them, with what it takes to give translations their form back."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data.vocabulary import Tokenizer
from docmt_tf.decoding.rewriting import casing
from docmt_tf.decoding.rewriting.number_words import with_digits
from docmt_tf.decoding.rewriting.quotes import Quoted
from docmt_tf.decoding.rewriting.runs import Shortened
from docmt_tf.languages import base_language

_UNPUNCTUATED = r"[^.!?]*[\p{Lu}\p{Ll}\pN)\]]|.*\p{Ll}"
_ADDED_STOP = r"((?:^|[ (\['’-])[\pL\pM\pN]*[\pL\pM)\]]|XQ[0-9]+) ?\.$"
_TYPED_DASH = r'(\pL[.,;:!?)"]*)--("?\pL)'  # Models take "it--and" for one word, and copy it.


class Rewritten(NamedTuple):
    text: tf.Tensor  # [N]
    is_shouted: tf.Tensor  # [N]
    quoted: Quoted
    shortened: Shortened

    @classmethod
    def of(cls, sentences: tf.Tensor, tokenizer: Tokenizer, language: str | None) -> "Rewritten":
        quoted = Quoted.of(sentences, '"' in tokenizer.characters)
        text = quoted.text
        for _ in range(2):  # Two dashes may share a letter: "so--I--well".
            text = tf.strings.regex_replace(text, _TYPED_DASH, r"\1 - \2")
        shortened = Shortened.of(text)
        is_shouted = casing.is_shouted(sentences)
        text = casing.in_ordinary_case(shortened.text, tokenizer, is_shouted)
        if base_language(language) == "en":
            text = with_digits(text)
        return cls(text, is_shouted, quoted, shortened)

    def restore(self, translations: tf.Tensor, language: str | None) -> tf.Tensor:
        is_unpunctuated = tf.strings.regex_full_match(self.text, _UNPUNCTUATED)
        without_stop = tf.strings.regex_replace(translations, _ADDED_STOP, r"\1")
        text, _ = self.shortened.stretch(tf.where(is_unpunctuated, without_stop, translations))
        text = tf.where(self.is_shouted, tf.strings.upper(text, "utf-8"), text)
        return self.quoted.restyle(text, language)
