"""The form of address of a German or French translation, told by rule from its words."""

import re
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.config import FORMAL, INFORMAL
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import WORD_START, Vocabulary, control_piece
from docmt_tf.languages import imperatives
from docmt_tf.languages.codes import base_language


def _word(pattern: str) -> str:
    """RE2's \\b knows only ASCII."""
    return rf"(?:.*[^\pL])?(?:{pattern})(?:[^\pL].*)?"


_IHR_VERB = (
    "habt|seid|wollt|könnt|müsst|sollt|wisst|dürft|werdet|seht|wart|solltet|könntet|würdet"
    "|lasst|nehmt|gebt|esst|sprecht|mögt|hattet|hättet|wärt|wolltet|konntet|musstet"
)
_DU = "du|dich|dir|dein|deine|deinem|deinen|deiner|deines|deins|euch|euer"
_DU += "|eure|eurem|euren|eurer|eures"
_TU, _VOUS = "tu|toi|te|ton|ta|tes", "vous|votre|vos"
_SIE = "Sie|Ihnen|Ihr|Ihre|Ihrem|Ihren|Ihrer|Ihres"
_LONGEST_SPELLING = 3  # In pieces. T5 spells "tu" as a space, "t" and "u".


def _in_either_case(words: str) -> str:
    return f"{words}|{words.title()}"


class _Rules(NamedTuple):
    informal: str
    orders: imperatives.Orders
    formal: str
    formal_after_you: str  # At the start of a sentence, the capital tells nothing.
    lookalikes: str
    formal_is_plural: bool
    informal_pronouns: str  # Plain words, apart by "|".
    formal_pronouns: str


_RULES = {
    "de": _Rules(
        informal=_word(f"(?i:{_DU}|ihr (?:{_IHR_VERB})|(?:{_IHR_VERB}) ihr)"),
        orders=imperatives.GERMAN,
        formal=_word(rf"[\pL\pN]+,? (?:{_SIE})"),
        formal_after_you=_word(_SIE),
        lookalikes=r"\pL du \p{Lu}\pL+ (?:de|et)\b|\b(?:Cirque|Tour|Rue|Place|Musée|Prix) du ",
        formal_is_plural=False,
        informal_pronouns=_in_either_case(_DU),
        formal_pronouns=_SIE,
    ),
    "fr": _Rules(
        informal=_word(rf"(?i:{_TU}|t['’]\pL+|l[ea]s? tien(?:ne)?s?)"),
        orders=imperatives.FRENCH,
        formal=_word(rf"(?i:{_VOUS}|vôtres?|\pL{{2,}}ez|êtes|(?:fai|di)tes-\pL+)"),
        formal_after_you="",
        lookalikes=r"(?i)rendez-vous|\b(?:as|che|ne|re)s?s?e?z\b|\b(?:le|un|ce|du|son|au|bon) ton\b"
        r"|\b(?:est|suis|était) tu\b",
        formal_is_plural=True,
        informal_pronouns=_in_either_case(f"{_TU}|t'"),
        formal_pronouns=_in_either_case(_VOUS),
    ),
}
YOU = _word("(?i:you|yours?|yourself|yourselves)")
SEVERAL_ADDRESSEES = _word(
    "(?i:you (?:all|both|two|three|guys|kids|boys|girls|people|folks|lot)|y'all|yourselves"
    "|(?:all|both|any|each|none|one|some|many|two|three|most|those|few|either|neither) of you"
    "|each other|ladies|gentlemen)"
    r"|(?:^|\pL+, )(?i:kids|children|guys|boys|girls|everyone|everybody|folks|friends|men)[,.!?]"
)
_THIRD_PERSON = _word("(?i:she|her|hers|they|them|their|it|its)")

match = tf.strings.regex_full_match


def has_rules(target_language: str | None) -> bool:
    return base_language(target_language) in _RULES


def forms_of(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tuple[tf.Tensor, tf.Tensor]:
    """Whether each translation has a formal word, and whether an informal one.

    An English source tells Sie from "she" and "they", and one polite vous from several people.
    """
    if not has_rules(languages[1]):
        return (tf.zeros_like(targets, tf.bool),) * 2
    rules = _RULES[base_language(languages[1])]
    verbs = tf.strings.regex_replace(targets, rules.orders.lookalikes, "x")
    is_order = match(verbs, rules.orders.opening)
    targets = tf.strings.regex_replace(targets, rules.lookalikes, " ")
    is_formal = match(targets, rules.formal)
    if base_language(languages[0]) == "en":
        is_order &= ~match(sources, imperatives.ENGLISH_STATEMENT)
        if rules.formal_after_you:
            means_you = match(sources, YOU) & ~match(sources, _THIRD_PERSON)
            is_formal |= means_you & match(targets, rules.formal_after_you)
        if rules.formal_is_plural:
            is_formal &= ~match(sources, SEVERAL_ADDRESSEES)
    is_order |= match(verbs, rules.orders.within)
    return is_formal, is_order | match(targets, rules.informal)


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
    rules = _RULES[base_language(language)]
    formal, informal = (
        [token for token, piece in enumerate(vocabulary.pieces) if word.fullmatch(piece)]
        for pronouns in (rules.formal_pronouns, rules.informal_pronouns)
        # Within a word, only the long ones: "Avez-vous", but not "vi-te".
        for word in [re.compile(f"(?:{WORD_START}|(?=.{{4}}))(?:{pronouns})")]
    )
    width = max(len(formal), len(informal), 1)
    return tf.gather([ids + [0] * (width - len(ids)) for ids in (formal, [], informal)], form + 1)


def spellings_against(form: tf.Tensor, vocabulary: Vocabulary, language: str | None) -> tf.Tensor:
    """Also the pronouns that take several pieces: [B, n, 3], each from its last piece back."""
    rules = _RULES[base_language(language)]

    def spellings(pronouns: str) -> tf.Tensor:
        words = [start + word for word in pronouns.split("|") for start in ("", "a-")]
        ids = padded.pack(tf.reverse(vocabulary.target(tf.constant(words)), [1]))
        return tf.maximum(padded.widen(ids, _LONGEST_SPELLING)[:, :_LONGEST_SPELLING], 0)

    formal, informal = map(spellings, (rules.formal_pronouns, rules.informal_pronouns))
    forms = tf.repeat([-1, 1], [tf.shape(formal)[0], tf.shape(informal)[0]])
    several = tf.where(form[:, None, None] == forms[:, None], tf.concat([formal, informal], 0), 0)
    single = pieces_against(form, vocabulary, language)[:, :, None]
    both = tf.concat([tf.pad(single, [[0, 0], [0, 0], [0, _LONGEST_SPELLING - 1]]), several], 1)
    # Most batches have no such search, and should not pay for it at every step.
    return both[:, : tf.shape(both)[1] * tf.cast(tf.reduce_any(form != 0), tf.int32)]
