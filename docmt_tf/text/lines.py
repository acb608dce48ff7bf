"""Turns users' lines into sentences that a model can take, and translations back into lines."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.data.vocabulary import Vocabulary
from docmt_tf.languages.record import Language
from docmt_tf.limits import MAX_SENTENCE_TOKENS
from docmt_tf.text import terms, verbatim
from docmt_tf.text.protection import (
    Protected,
    normalize_outside_code,
    protect,
    restore,
    with_code_spaces,
    with_exact_terms_hidden,
)

# Up to the end of a sentence if there is one in reach, else up to a space, else anywhere.
_PART = r""".{20,300}?(?:[.!?]["'”»)]? |[。！？])|.{1,200}$|.{1,200} |.{1,200}"""
_NAME = rf"{terms.OPEN}?\p{{Lu}}[\pL\pM'’.{terms.MARKS}-]*"
_IN_CAPITALS = rf"[\p{{Lu}}{terms.MARKS}][\p{{Lu}}\pM'’.{terms.MARKS}-]*"
_SPEAKER = (
    rf"{_NAME}(?: {_NAME}| #?[0-9]+){{0,2}}|{_IN_CAPITALS}(?: {_IN_CAPITALS}| #?[0-9]+| &){{0,6}}"
)
LABEL_TIME = r"(?:\[?[0-9][0-9:]*\]? )?"
LABEL_REMARK = r"(?: ?\([^()]*\)| ?\[[^\[\]]*\])?"  # As in "ANN (on the phone):".
_LABEL = rf"^({LABEL_TIME}(?:{_SPEAKER}){LABEL_REMARK} ?:) (.*\pL)"
_SEVERAL_SENTENCES = (
    r""".*\pL.*(?:(?:[^.]\.["'”“»)]?|[!?؟।]) ["'“„«(¿¡]?[\p{Lu}\p{Lo}]|[!?]["”“] ["“„]"""
    r"|[。！？] ?\pL).*"
)


class Lines(NamedTuple):
    """N lines as M sentences. Every line, even an empty one, gives at least one.

    Speakers' labels, if they are set apart, are sentences too, and come before all others.
    """

    raw: tf.Tensor  # [N]
    protected: Protected
    has_words: tf.Tensor  # [N]
    sentences: tf.Tensor  # [M]
    line: tf.Tensor  # [M]
    label_count: tf.Tensor

    @classmethod
    def prepare(
        cls,
        raw: tf.Tensor,
        vocabulary: Vocabulary,
        labels_apart: bool = False,
        mark_terms: Callable[[tf.Tensor], tf.Tensor] = tf.identity,
    ) -> "Lines":
        plain = normalize_outside_code(terms.without_marks(raw))
        marked, known = mark_terms(plain), vocabulary.source.characters
        text, in_terms = marked, vocabulary.target.characters
        if not vocabulary.reads_terms:
            text, in_terms = with_exact_terms_hidden(marked), known & in_terms
        protected = protect(text, known, in_terms, vocabulary.source)
        # A line whose only word is a term that the model cannot write needs no model.
        is_done = ~protected.has_words() & (marked != plain)
        raw = tf.where(is_done, with_code_spaces(terms.without_marks(marked)), raw)
        text = without_label(protected.text) if labels_apart else protected.text
        labelled = padded.indices(text != protected.text)
        labels = _label_of(tf.gather(protected.text, labelled))
        is_long = (
            vocabulary.source.ragged(terms.without_marks(text)).row_lengths() > MAX_SENTENCE_TOKENS
        )
        cut = tf.strings.regex_replace(tf.where(is_long, text, ""), _PART, "\\0\n")
        parts = ragged.split(tf.where(is_long, tf.strings.strip(cut), text), "\n")
        sentences = tf.concat([labels, tf.strings.strip(parts.flat_values)], 0)
        line = tf.concat([labelled, ragged.rows_of(parts)], 0)
        return cls(raw, protected, protected.has_words(), sentences, line, tf.size(labels))

    @property
    def is_label(self) -> tf.Tensor:
        return tf.range(tf.size(self.line)) < self.label_count

    def as_written(self) -> tf.Tensor:
        """[M], the line or label that each sentence is from, before any term was put in."""
        lines = tf.gather(self.raw, self.line)
        return tf.where(self.is_label, _label_of(lines), without_label(lines))

    def sum(self, values: tf.Tensor) -> tf.Tensor:
        """[M, ...] to [N, ...]."""
        return tf.math.unsorted_segment_sum(values, self.line, tf.size(self.raw))

    def piece_counts(self) -> tf.Tensor:
        """[N], into how many parts each line was cut."""
        return self.sum(tf.cast(~self.is_label, tf.int32))

    def finish(self, translations: tf.Tensor) -> tf.Tensor:
        """[M] to [N]. A line comes back as it was if it has no words, or none were written."""
        joined = ragged.join(translations, self.line, tf.size(self.raw), " ")
        restored = restore(joined, self.protected)
        return tf.where(self.has_words & (restored != ""), restored, tf.strings.strip(self.raw))


def has_several_sentences(lines: tf.Tensor, language: Language) -> tf.Tensor:
    initial, ordinal = r"(?:\pL\.)*\pL", "[0-9]{1,3}"
    short = f"{language.abbreviations}|{language.sentence_ends.titles}"
    no_end = rf"(?:^|[^\pL\pN])(?:{initial}|{ordinal}|{short})\."
    text = tf.strings.regex_replace(lines, f"{verbatim.CODE}|{no_end}", " ")
    return tf.strings.regex_full_match(text, _SEVERAL_SENTENCES)


def without_label(lines: tf.Tensor) -> tf.Tensor:
    """What follows a label such as "Agent:" or "[10:02] Dr. Ann Lee:"."""
    return tf.strings.regex_replace(lines, _LABEL, r"\2")


def _label_of(lines: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(lines, f"{_LABEL}.*", r"\1")
