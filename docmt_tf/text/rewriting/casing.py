"""Ordinary letter case for words in capitals, which models misread.

A vocabulary knows the usual spelling of a word: it is the one with the fewest tokens.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.data.vocabulary import Tokenizer
from docmt_tf.languages.record import Language
from docmt_tf.text.spans import Spans
from docmt_tf.text.verbatim import STAND_IN
from docmt_tf.text.word_keys import Words, codes_of, keys_of, occurrences

_WORD = r"[\pL\pN][\pL\pM\pN]*(?:['’]\pL+)?"
_CAPITALISED = r"\p{Lu}[\pL\pM'’]*"
_SHOUTED = r"[^\p{Ll}\p{Lu}]*\p{Lu}[^\p{Ll}\p{Lu}]*\p{Lu}\P{Ll}*"
_OPENING_MARKS = r"[^\pL\pN#@.]*(?:\.\.\. ?)?"
_SMALL_WORD = r"[^\P{Ll}\p{Georgian}][\p{Ll}\pM]*"  # Georgian starts no sentence with a capital.
_SMALL_NAME = r"\p{Ll}{3,}"  # Shorter words are alike in two languages by chance.

match, replace = tf.strings.regex_full_match, tf.strings.regex_replace


def is_shouted(sentences: tf.Tensor) -> tf.Tensor:
    return match(replace(sentences, STAND_IN, ""), _SHOUTED)


def is_heading(sentences: tf.Tensor, language: Language) -> tf.Tensor:
    """Such as "Save" or "Terms of Use": no long word starts small, and no mark ends it."""
    word = rf"(?:\p{{Lu}}\pL*|\p{{Ll}}{{1,3}}|{language.small_in_headings})"
    heading = rf"\PL*\p{{Lu}}\pL*(?:[^\pL.!?]+{word})*[^\pL.!?…,;]*"
    return match(sentences, heading) & match(sentences, r"(?:.*\PL)?\p{Lu}\pL*\PL*")


def capitalised(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.upper(replace(texts, "^(.).*", r"\1"), "utf-8") + replace(texts, "^.", "")


def in_ordinary_case(
    sentences: tf.Tensor, tokenizer: Tokenizer, is_uncased: tf.Tensor, language: Language
) -> tf.Tensor:
    """Respells the sentences whose capitals mean nothing, and elsewhere EMPHASIS on a word."""
    spans = Spans.around(sentences, _WORD)
    text, is_uncased = spans.text, spans.of_rows(is_uncased)
    may_change = tf.where(is_uncased, match(text, _CAPITALISED), match(text, r"\p{Lu}{4,}"))
    words = tf.where(may_change, text, "")
    forms, sizes, costs = _spellings(words, tokenizer)
    small = forms[0]
    usual = tf.where(costs[0] <= costs[1], forms[0], forms[1])
    usual = tf.where(tf.minimum(costs[0], costs[1]) <= costs[2], usual, words)
    # Vocabularies have a piece for every capital, so those of one letter seem usual.
    usual = tf.where(match(small, r"\pL"), small, usual)
    usual = tf.where(
        match(small, f"(?:{language.capital_word})(?:['’].*)?"), capitalised(small), usual
    )
    opens = (spans.position == 1) | match(spans.before(), r".*[.!?] .*")
    changes = may_change & (is_uncased | (sizes[0] == 1))
    return spans.replaced(changes, tf.where(opens, capitalised(usual), usual)).joined()


class UsualCase(NamedTuple):
    is_proper: tf.Tensor  # The vocabulary knows the word better with a capital.
    is_ordinary: tf.Tensor  # It has a piece for the word in small letters.


def usual_case(words: tf.Tensor, tokenizer: Tokenizer) -> UsualCase:
    _, sizes, costs = _spellings(words, tokenizer)
    return UsualCase(costs[1] < costs[0], sizes[0] == 1)


def _spellings(words: tf.Tensor, tokenizer: Tokenizer) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """[3, W]: each word small, capitalised and as it is; their tokens; and how unusual they are."""
    small = tf.strings.lower(words, "utf-8")
    forms = tf.stack([small, capitalised(small), words])
    sizes = tf.reshape(tokenizer.ragged(tf.reshape(forms, [-1])).row_lengths(), tf.shape(forms))
    # A rare word often takes one token less with a capital, by chance.
    return forms, sizes, tf.where(sizes > 1, tf.add(sizes, [[0], [1], [1]]), sizes)


def starts_with_capital(sentences: tf.Tensor) -> tf.Tensor:
    return match(replace(sentences, STAND_IN, "0"), rf"{_OPENING_MARKS}\p{{Lu}}.*")


def with_capital_start(translations: tf.Tensor, sources: tf.Tensor) -> tf.Tensor:
    """Not for a word such as iPhone, nor for one that the source has in small letters: npm."""
    opening = replace(translations, f"^({_OPENING_MARKS}).*", r"\1")
    rest = replace(translations, f"^{_OPENING_MARKS}", "")
    first, source = replace(rest, r"[^\pL\pM\pN].*", ""), Words.of(sources)
    copied = ragged.where(source.match(_SMALL_NAME), source.key)
    is_copied = occurrences(keys_of(codes_of(first), tf.range(source.rows)), copied) > 0
    may_change = match(first, _SMALL_WORD) & ~is_copied
    return tf.where(may_change, opening + capitalised(rest), translations)


def with_small_start(sentences: tf.Tensor, tokenizer: Tokenizer, language: Language) -> tf.Tensor:
    """For a sentence that is to go on from another. A name or a German noun keeps its capital."""
    first = replace(sentences, r"^(\p{Lu}\p{Ll}*\b)?.*", r"\1")
    small = tf.strings.lower(first, "utf-8")
    is_usual = tokenizer.ragged(small).row_lengths() <= tokenizer.ragged(first).row_lengths()
    rest = tf.strings.substr(sentences, tf.strings.length(first), tf.strings.length(sentences))
    may_be_small = (is_usual | match(small, r"\pL")) & ~match(small, language.capital_word)
    return tf.where(may_be_small, small, first) + rest
