"""The last resort for a doubtful sentence: its clauses, each as a plain sentence of its own."""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import Tokenizer
from docmt_tf.languages.record import Language
from docmt_tf.text.rewriting import casing

_PAUSE = r"""(?:[,;:.!?…]["')]? |[。，、；！？]| (?:--|[-–—]) |—)"""
# First few and long clauses, cut at a pause if one is in reach, else at a space; then all pauses.
_LONG_CLAUSE = rf".{{40,160}}?{_PAUSE}|.{{1,140}}$|.{{1,120}} |.{{1,120}}"
_SHORT_CLAUSE = rf".{{2,70}}?{_PAUSE}|.{{1,70}}$|.{{1,60}} |.{{1,60}}"
_LOOSE_END = r"(?:[,;:]| ?(?:--|[-–—]))$"
_ANY_END = r" ?(?:[.,;:]|--|[-–—])$"

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


class Clauses(NamedTuple):
    text: tf.Tensor  # [C], for the model
    original: tf.Tensor  # [C]
    sentence: tf.Tensor  # [C], ascending

    @classmethod
    def of(
        cls, sentences: tf.Tensor, are_short: tf.Tensor, tokenizer: Tokenizer, language: Language
    ) -> "Clauses":
        cut = tf.where(
            are_short,
            replace(sentences, _SHORT_CLAUSE, "\\0\n"),
            replace(sentences, _LONG_CLAUSE, "\\0\n"),
        )
        # What has no word, such as a number or a stand-in, stays with the clause before it.
        cut = replace(cut, r"\n((?:XQ[0-9]+|[^\pL\n])*)(\n|$)", r"\1\2")
        clauses = ragged.split(tf.strings.strip(cut), "\n")
        original, sentence = tf.strings.strip(clauses.flat_values), ragged.rows_of(clauses)
        is_heading = tf.gather(casing.is_heading(sentences, language), sentence)
        text = casing.capitalised(
            casing.in_ordinary_case(original, tokenizer, is_heading, language)
        )
        ended = tf.where(match(text, r".*[\p{Lu}\p{Ll}\pN]"), text + ".", text)
        return cls(ended, original, sentence)

    def as_parts(
        self, translations: tf.Tensor, tokenizer: Tokenizer, language: Language
    ) -> tf.Tensor:
        """Translations [C] that begin and end as their clauses did, ready to be joined."""
        has_loose_end = match(self.original, rf".*(?:[\pL\pN]|{_LOOSE_END})")
        end = replace(self.original, rf"^.*?({_LOOSE_END}|$)", r"\1")
        text = tf.where(has_loose_end, replace(translations, _ANY_END, "") + end, translations)
        goes_on = (tf.range(tf.size(text)) > 0) & (tf.roll(self.sentence, 1, 0) == self.sentence)
        goes_on &= ~match(tf.roll(self.original, 1, 0), r""".*[.!?]["')]?""")
        return tf.where(goes_on, casing.with_small_start(text, tokenizer, language), text)
