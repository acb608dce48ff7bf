"""The form of address of a translation, told by rule from its words."""

import re

import tensorflow as tf

from docmt_tf.config import FORMAL, INFORMAL
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import WORD_START, Vocabulary, control_piece
from docmt_tf.languages.record import Forms, language_of

_LONGEST_SPELLING = 3  # In pieces. T5 spells "tu" as a space, "t" and "u".

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


def forms_of(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tuple[tf.Tensor, tf.Tensor]:
    """Whether each translation has a formal word, and whether an informal one.

    The source tells Sie from "she" and "they", and one polite vous from several people.
    """
    source, forms = language_of(languages[0]).addressing, language_of(languages[1]).forms
    if not forms:
        return (tf.zeros_like(targets, tf.bool),) * 2
    verbs = replace(targets, forms.orders.lookalikes, "x")
    is_order = match(verbs, forms.orders.opening) & ~match(sources, source.statement)
    is_order |= match(verbs, forms.orders.within)
    targets = replace(targets, forms.lookalikes, " ")
    means_you = match(sources, source.someone) & ~match(sources, source.third_person)
    is_formal = match(targets, forms.formal) | (means_you & match(targets, forms.formal_after_you))
    if forms.formal_is_plural:
        is_formal &= ~match(sources, source.several)
    return is_formal, is_order | match(targets, forms.informal)


def form_of(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tf.Tensor:
    """1 for formal, -1 for informal, and 0 for neither or both."""
    is_formal, is_informal = forms_of(sources, targets, languages)
    return tf.cast(is_formal, tf.int32) - tf.cast(is_informal, tf.int32)


def control_of(form: tf.Tensor, vocabulary: Vocabulary) -> tf.Tensor:
    formal, informal = (vocabulary.ids[control_piece(value)] for value in (FORMAL, INFORMAL))
    return tf.gather([informal, padded.PAD, formal], form + 1)


def pieces_against(form: tf.Tensor, vocabulary: Vocabulary, language: str | None) -> tf.Tensor:
    """For each `form`, the ids that spell a pronoun of the other one, filled up with zeros."""
    rules = _forms(language)
    formal, informal = (
        [token for token, piece in enumerate(vocabulary.pieces) if word.fullmatch(piece)]
        for pronouns in (rules.formal_pronouns, rules.informal_pronouns)
        # Within a word, only the long ones: "Avez-vous", but not "vi-te".
        for word in [re.compile(f"(?:{WORD_START}|(?=.{{4}}))(?:{'|'.join(pronouns)})")]
    )
    width = max(len(formal), len(informal), 1)
    return tf.gather([ids + [0] * (width - len(ids)) for ids in (formal, [], informal)], form + 1)


def spellings_against(form: tf.Tensor, vocabulary: Vocabulary, language: str | None) -> tf.Tensor:
    """Also the pronouns that take several pieces: [B, n, 3], each from its last piece back."""
    rules = _forms(language)

    def spellings(pronouns: tuple[str, ...]) -> tf.Tensor:
        words = [start + word for word in pronouns for start in ("", "a-")]
        ids = padded.pack(tf.reverse(vocabulary.target(tf.constant(words)), [1]))
        return tf.maximum(padded.widen(ids, _LONGEST_SPELLING)[:, :_LONGEST_SPELLING], 0)

    formal, informal = map(spellings, (rules.formal_pronouns, rules.informal_pronouns))
    forms = tf.repeat([-1, 1], [tf.shape(formal)[0], tf.shape(informal)[0]])
    several = tf.where(form[:, None, None] == forms[:, None], tf.concat([formal, informal], 0), 0)
    single = pieces_against(form, vocabulary, language)[:, :, None]
    both = tf.concat([tf.pad(single, [[0, 0], [0, 0], [0, _LONGEST_SPELLING - 1]]), several], 1)
    # Most batches have no such search, and should not pay for it at every step.
    return both[:, : tf.shape(both)[1] * tf.cast(tf.reduce_any(form != 0), tf.int32)]


def _forms(language: str | None) -> Forms:
    forms = language_of(language).forms
    assert forms
    return forms
