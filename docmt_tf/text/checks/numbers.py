"""Numbers that were lost, added or changed. Either side may spell them out.

A number that stays while its unit changes is a changed number too.
"""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import ragged
from docmt_tf.languages.codes import base_language
from docmt_tf.languages.record import NEVER, language_of, source_language_of
from docmt_tf.languages.units import MEASURE_OF, UNITS, unit_names
from docmt_tf.text.spans import CUT, Spans
from docmt_tf.text.word_keys import CODES, codes_of, keys_of, occurrences

_SCALES = (100, 1000, 10**6, 10**9)
_LEAST_STATED = 3  # "One" and "two" often become articles, or "both".
_GROUPED = r"\b[0-9]{1,3}(?:[,.' ][0-9]{3})+\b"
_CLOCK = r"[0-9] ?h\b|[0-9]:[0-9]{2}"
_NEGATIVE = r"(?:.*\pL (?:\()?|.*= ?)[-−][0-9].*"
_ANY_MINUS = r"(?i).*(?:[-−–] ?[0-9]|\bm[ieo]+n[uo]?s\b).*"
_NUMERAL = rf"{_GROUPED}|[0-9]+(?:[.,][0-9]+)?"
_WORD = r"[\pL\pM]+(?:-[\pL\pM]+)*"
_OTHER_DIGITS = r".*[^\P{Nd}0-9].*"


class _Values(NamedTuple):
    value: tf.Tensor  # [V]
    row: tf.Tensor  # [V]

    @property
    def keys(self) -> tf.Tensor:
        return keys_of(self.value % CODES, self.row)

    def without_zeros(self) -> "_Values":
        digits = tf.strings.regex_replace(tf.as_string(self.value), r"(.)0*$", r"\1")
        return self._replace(value=tf.strings.to_number(digits, tf.int64))

    def where(self, condition: tf.Tensor) -> "_Values":
        return _Values(*(ragged.where(condition, part) for part in self))


class _Quantities(NamedTuple):
    amount: tf.Tensor  # [Q], equal for equal numbers of one measure, such as length, in one row
    exact: tf.Tensor  # [Q], and of one unit
    row: tf.Tensor  # [Q]


class _Side(NamedTuple):
    digits: _Values
    spelled: _Values  # Also within words, as in "dreimal".
    number_words: _Values  # Only whole words, of which one can be sure.


def has_other_numbers(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tf.Tensor:
    rows, both = tf.size(sources), sources + " " + targets
    in_source, in_target = _spelled(sources, languages[0]), _spelled(targets, languages[1])
    spelled = _joined(in_source[0], in_target[0])
    is_scaled = ragged.count(spelled.value >= _SCALES[0], spelled.row, rows) > 0
    source = _Side(_digits(sources, is_scaled), *in_source)
    target = _Side(_digits(targets, is_scaled), *in_target)
    clocks = _CLOCK, source_language_of(languages[0]).clock, language_of(languages[1]).clock
    has_clock = tf.strings.regex_full_match(both, f"(?i).*(?:{'|'.join(clocks)}).*")

    def lacks(other: _Side, stated: _Values) -> tf.Tensor:
        # "5 p.m." is "17 Uhr", and "the '60s" are "die 1960er".
        clock = tf.where(tf.gather(has_clock, stated.row), tf.constant(12, tf.int64), 0)
        shifts = tf.stack([0 * clock, clock, -clock, 0 * clock + 1900, 0 * clock - 1900])
        variants = tf.reshape(stated.keys + shifts, [-1])
        exact = occurrences(variants, _joined(other.digits, other.spelled).keys)
        # "2.5 million" is "2.500.000", and "30,000" is "dreißigtausend".
        loose = _joined(other.spelled, other.digits.where(tf.gather(is_scaled, other.digits.row)))
        roughly = occurrences(stated.without_zeros().keys, loose.without_zeros().keys)
        is_found = tf.reduce_sum(tf.reshape(exact, tf.shape(shifts)), 0) + roughly > 0
        return ragged.count(~is_found & (stated.value > 0), stated.row, rows) > 0

    differs = lacks(target, _joined(source.digits, source.number_words))
    differs |= lacks(source, target.digits)
    differs |= tf.strings.regex_full_match(sources, _NEGATIVE) & ~tf.strings.regex_full_match(
        targets, _ANY_MINUS
    )
    differs |= _changes_a_unit(sources, targets, languages)
    return differs & ~tf.strings.regex_full_match(both, _OTHER_DIGITS)


def _changes_a_unit(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tf.Tensor:
    """As in "20 Meter" for "20 feet". A unit that is merely left out or unknown is no fault."""
    codes = [base_language(language) or "en" for language in languages]
    if not all(map(unit_names, codes)):
        return tf.zeros_like(sources, tf.bool)
    source, target = map(_quantities, (sources, targets), codes)
    new = ragged.where(occurrences(target.exact, source.exact) == 0, target.amount)
    is_changed = occurrences(source.exact, target.exact) == 0
    is_changed &= occurrences(source.amount, new) > 0
    return ragged.count(is_changed, source.row, tf.size(sources)) > 0


def _quantities(sentences: tf.Tensor, language: str) -> _Quantities:
    """The numbers, in digits or in one word, that a unit follows."""
    names = unit_names(language)
    # RE2 cannot look around, so the pattern takes both neighbours and makes the cuts itself.
    pattern = rf"([0-9 -])({_longest_first(names)})([^\pL\pM\pN]|$)"
    text = tf.strings.lower(sentences, "utf-8")
    parts = Spans.around(tf.strings.regex_replace(text, pattern, rf"\1{CUT}\2{CUT}\3"), NEVER)
    name, before, row = (
        ragged.where(parts.is_match, x) for x in (parts.text, parts.before(), parts.row)
    )
    unit = _looked_up(name, {name: UNITS.index(unit) for name, unit in names.items()})
    number = tf.strings.regex_replace(before, rf"^.*?({_NUMERAL}|{_WORD})[ -]?$", r"\1")
    values = {word: value for word, (value, _) in _spellings(language).items()}
    spelled = _looked_up(tf.strings.regex_replace(number, "-", " "), values)
    is_numeral = tf.strings.regex_full_match(number, _NUMERAL)
    digits = tf.where(
        is_numeral, tf.strings.regex_replace(number, "[^0-9]", ""), tf.as_string(spelled)
    )
    is_counted = is_numeral | (spelled > 0)
    digits, unit, row = (ragged.where(is_counted, x) for x in (digits, unit, row))

    def keys(kind: tf.Tensor) -> tf.Tensor:
        return keys_of(codes_of(digits + " " + tf.as_string(kind)), row)

    return _Quantities(keys(tf.gather(MEASURE_OF, tf.maximum(unit, 0))), keys(unit), row)


def _looked_up(words: tf.Tensor, table: dict[str, int]) -> tf.Tensor:
    """-1 for a word that the table lacks."""
    with tf.init_scope():
        known = codes_of(tf.constant(list(table), tf.string)).numpy()
    rows = sorted([*zip(known, table.values(), strict=True), (CODES, -1)])
    codes, values = (tf.constant(column, tf.int64) for column in zip(*rows, strict=True))
    wanted = codes_of(words)
    entry = tf.searchsorted(codes, wanted)
    return tf.where(tf.gather(codes, entry) == wanted, tf.gather(values, entry), -1)


def _longest_first(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _joined(*parts: _Values) -> _Values:
    return _Values(*(tf.concat(field, 0) for field in zip(*parts, strict=True)))


def _digits(sentences: tf.Tensor, is_scaled: tf.Tensor) -> _Values:
    """Thousands are joined, as is the 2.5 of "million". Other decimals and minutes stand apart."""
    joined = tf.strings.regex_replace(sentences, r"([0-9])[.,]([0-9]{1,2} \pL)", r"\1\2")
    sentences = tf.where(is_scaled, joined, sentences)
    spans = Spans.around(sentences, rf"XQ[0-9]+|{_GROUPED}|[0-9]{{1,12}}")
    is_number = tf.strings.regex_full_match(spans.text, r"[0-9].*")
    digits = tf.strings.regex_replace(ragged.where(is_number, spans.text), "[^0-9]", "")
    values = tf.strings.to_number(tf.strings.substr(digits, 0, 12), tf.int64)
    return _Values(values, ragged.where(is_number, spans.row))


def _spelled(sentences: tf.Tensor, language: str | None) -> tuple[_Values, _Values]:
    spellings = _spellings(base_language(language) or "en")
    if not spellings:
        return (_Values(tf.zeros([0], tf.int64), tf.zeros([0], tf.int32)),) * 2
    text = tf.strings.regex_replace(tf.strings.lower(sentences, "utf-8"), r"\p{Pd}", " ")
    spans = Spans.around(text, _longest_first(spellings))
    text, is_match = spans.text, spans.is_match
    stands_alone = ~tf.strings.regex_full_match(spans.before(), r".*\pL")
    stands_alone &= ~tf.strings.regex_full_match(spans.after(), r"\pL.*")

    with tf.init_scope():
        codes = codes_of(tf.constant(list(spellings))).numpy()
    codes, meanings = zip(*sorted(zip(codes, spellings.values(), strict=True)), strict=True)
    entry = tf.searchsorted(tf.constant(codes, tf.int64), codes_of(ragged.where(is_match, text)))
    entry = tf.minimum(entry, len(codes) - 1)
    value, is_cardinal = tf.unstack(tf.gather(tf.constant(meanings, tf.int64), entry), axis=1)
    spelled = _Values(value, ragged.where(is_match, spans.row))
    is_sure = (is_cardinal > 0) & (value >= _LEAST_STATED) & (value < _SCALES[0])
    return spelled, spelled.where(is_sure & ragged.where(is_match, stands_alone))


@functools.cache
def _spellings(language: str) -> dict[str, tuple[int, int]]:
    """The value of each word for 0 to 99 and for "hundred" and so on, and if it is a cardinal."""
    from unicode_rbnf import FormatPurpose, RbnfEngine
    from unicode_rbnf.engine import RbnfError

    if language not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(language)

    def forms(number: int, purpose: FormatPurpose) -> list[str]:
        try:
            texts = engine.format_number(number, purpose).text_by_ruleset.values()
        except (RbnfError, ValueError):  # Not every language has rules for ordinals.
            return []
        return [text.lower().replace("-", " ") for text in texts]

    found = {
        form: (number, int(purpose is FormatPurpose.CARDINAL))
        for purpose in (FormatPurpose.ORDINAL, FormatPurpose.CARDINAL)
        for number in range(100)
        for form in forms(number, purpose)
    }
    one = "|".join(sorted(map(re.escape, forms(1, FormatPurpose.CARDINAL)), key=len, reverse=True))
    for scale in _SCALES:
        for form in forms(scale, FormatPurpose.CARDINAL):
            found[re.sub(f"^(?:{one}) ?(?=.)", "", form)] = (scale, 1)
    return found
