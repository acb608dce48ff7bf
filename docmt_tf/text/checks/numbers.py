"""Numbers that were lost, added or changed. Either side may spell them out.

A number that stays while its unit changes is a changed number too.
"""

from typing import NamedTuple

import tensorflow as tf

from docmt_tf.data import padded, ragged
from docmt_tf.languages.codes import base_language
from docmt_tf.languages.numerals import SCALES, number_parts, spellings
from docmt_tf.languages.record import NEVER, language_of, source_language_of
from docmt_tf.languages.units import UNITS, unit_names
from docmt_tf.text.checks.amounts import GROUPED, Amounts
from docmt_tf.text.spans import CUT, Spans
from docmt_tf.text.word_keys import CODES, codes_of, keys_of, longest_first, looked_up, occurrences

_LEAST_STATED = 3  # "One" and "two" often become articles, or "both".
_CLOCK = r"[0-9] ?h\b|[0-9]:[0-9]{2}"
_NEGATIVE = r"(?:.*\pL (?:\()?|.*= ?)[-−][0-9].*"
_ANY_MINUS = r"(?i).*(?:[-−–] ?[0-9]|\bm[ieo]+n[uo]?s\b).*"
_NUMERAL = rf"{GROUPED}|[0-9]+(?:[.,][0-9]+)?"
_WORD = r"[\pL\pM]+(?:-[\pL\pM]+)*"
_ROMAN_DIGITS = "", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"
_ROMAN = {"X" * (n // 10) + _ROMAN_DIGITS[n % 10]: n for n in range(2, 40)}
_BEFORE_A_NAME = r"( \p{Ll}+) (\p{Lu}\p{Ll}+ \p{Lu})"  # "the Four Corners"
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

    def centuries(self) -> "_Values":
        """Of the values that may name one, or a decade. The others stay."""
        is_round_year = (self.value % 10 == 0) & (self.value > 1000) & (self.value <= 2000)
        return self._replace(value=tf.where(is_round_year, self.value // 100 + 1, self.value))

    def where(self, condition: tf.Tensor) -> "_Values":
        return _Values(*(ragged.where(condition, part) for part in self))


class _Quantities(NamedTuple):
    amount: tf.Tensor  # [Q], equal for equal numbers of one measure, such as length, in one row
    exact: tf.Tensor  # [Q], and of one unit
    row: tf.Tensor  # [Q]


class _Side(NamedTuple):
    digits: _Values
    stated: _Values  # Those of them that the other side must have.
    spelled: _Values  # Also within words, as in "dreimal".
    number_words: _Values  # Only whole words, of which one can be sure.


def has_other_numbers(
    sources: tf.Tensor, targets: tf.Tensor, languages: tuple[str | None, str | None]
) -> tf.Tensor:
    rows, both = tf.size(sources), sources + " " + targets
    codes = [base_language(language) or "en" for language in languages]
    given, written = map(Amounts.of, (sources, targets), codes)
    source = _Side(*_digits(given, written, codes[0]), *_spelled(sources, codes[0]))
    target = _Side(*_digits(written, given, codes[1]), *_spelled(targets, codes[1]))
    spelled = _joined(source.spelled, target.spelled)
    is_scaled = ragged.count(spelled.value >= SCALES[0], spelled.row, rows) > 0
    clocks = _CLOCK, source_language_of(languages[0]).clock, language_of(languages[1]).clock
    has_clock = tf.strings.regex_full_match(both, f"(?i).*(?:{'|'.join(clocks)}).*")

    def lacks(other: _Side, stated: _Values, loose: _Values) -> tf.Tensor:
        # "5 p.m." is "17 Uhr", and "the '60s" are "die 1960er".
        clock = tf.where(tf.gather(has_clock, stated.row), tf.constant(12, tf.int64), 0)
        shifts = tf.stack([0 * clock, clock, -clock, 0 * clock + 1900, 0 * clock - 1900])
        present = _joined(other.digits, other.spelled)
        exact = occurrences(tf.reshape(stated.keys + shifts, [-1]), present.keys)
        found = tf.reduce_sum(tf.reshape(exact, tf.shape(shifts)), 0)
        # "The 19th century" is "1800-luku".
        found += occurrences(stated.keys, other.digits.centuries().keys)
        found += occurrences(stated.centuries().keys, present.keys)
        # "Three million" is "3.000.000", and "30,000" is "dreißigtausend".
        found += occurrences(stated.without_zeros().keys, loose.without_zeros().keys)
        return ragged.count((found == 0) & (stated.value > 0), stated.row, rows) > 0

    differs = lacks(target, source.stated, target.spelled)
    differs |= lacks(source, target.stated, source.spelled)
    if all(language_of(code).numerals.has_plain_words for code in codes):
        scaled = target.digits.where(tf.gather(is_scaled, target.digits.row))
        differs |= lacks(target, source.number_words, _joined(target.spelled, scaled))
    differs |= tf.strings.regex_full_match(sources, _NEGATIVE) & ~tf.strings.regex_full_match(
        targets, _ANY_MINUS
    )
    differs |= _changes_a_unit(sources, targets, codes)
    return differs & ~tf.strings.regex_full_match(both, _OTHER_DIGITS)


def _changes_a_unit(sources: tf.Tensor, targets: tf.Tensor, codes: list[str]) -> tf.Tensor:
    """As in "20 Meter" for "20 feet". A unit that is merely left out or unknown is no fault."""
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
    pattern = rf"([0-9 -])({longest_first(names)})([^\pL\pM\pN]|$)"
    text = tf.strings.lower(sentences, "utf-8")
    parts = Spans.around(tf.strings.regex_replace(text, pattern, rf"\1{CUT}\2{CUT}\3"), NEVER)
    name, before, row = (
        ragged.where(parts.is_match, x) for x in (parts.text, parts.before(), parts.row)
    )
    unit = looked_up(name, {name: list(UNITS).index(unit) for name, unit in names.items()})
    number = tf.strings.regex_replace(before, rf"^.*?({_NUMERAL}|{_WORD})[ -]?$", r"\1")
    values = {word: value for word, (value, _) in spellings(language).items()}
    spelled = looked_up(tf.strings.regex_replace(number, "-", " "), values)
    is_numeral = tf.strings.regex_full_match(number, _NUMERAL)
    digits = tf.where(
        is_numeral, tf.strings.regex_replace(number, "[^0-9]", ""), tf.as_string(spelled)
    )
    is_counted = is_numeral | (spelled > 0)
    digits, unit, row = (ragged.where(is_counted, x) for x in (digits, unit, row))

    def keys(kind: tf.Tensor) -> tf.Tensor:
        return keys_of(codes_of(digits + " " + tf.as_string(kind)), row)

    measure = tf.gather([x.measure for x in UNITS.values()], tf.maximum(unit, 0))
    return _Quantities(keys(measure), keys(unit), row)


def _joined(*parts: _Values) -> _Values:
    return _Values(*(tf.concat(field, 0) for field in zip(*parts, strict=True)))


def _digits(amounts: Amounts, others: Amounts, language: str) -> tuple[_Values, _Values]:
    """All, and those whose amount `others` lack. Decimals stand apart: they may be minutes."""
    spans = Spans.around(amounts.text, rf"{GROUPED}|[0-9]+")
    text, amount = (ragged.where(spans.is_match, x) for x in (spans.text, spans.row))
    digits = tf.strings.substr(tf.strings.regex_replace(text, "[^0-9]", ""), 0, 12)
    values = _Values(tf.strings.to_number(digits, tf.int64), tf.gather(amounts.row, amount))
    is_stated = ~amounts.are_in(others)
    if language_of(language).numerals.prefers_digits:
        is_stated &= (amounts.total != 1) & (amounts.total != 2)
    return values, values.where(tf.gather(is_stated, amount))


def _spelled(sentences: tf.Tensor, language: str) -> tuple[_Values, _Values]:
    parts = number_parts(language)
    text = tf.strings.lower(tf.strings.regex_replace(sentences, _BEFORE_A_NAME, r"\1\2"), "utf-8")
    spans = Spans.around(tf.strings.regex_replace(text, r"\p{Pd}", " "), longest_first(parts))
    places = padded.indices(spans.is_match)
    word, row, before, after = (
        tf.gather(x, places) for x in (spans.text, spans.row, spans.before(), spans.after())
    )
    meaning = looked_up(word, {word: 2 * x.value + x.is_cardinal for word, x in parts.items()})
    value, match = meaning // 2, tf.strings.regex_full_match
    is_plain = (meaning % 2 == 1) & ~match(after, r"\pL.*")

    following = tf.roll(value, -1, 0)
    is_near = ragged.has_next(row) & match(after, ".{0,3}")
    opens = is_near & match(after, " ?") & _is_ten_and_digit(value, following)  # "twenty-one"
    may_open = is_near & (_is_ten_and_digit(value, following) | _is_ten_and_digit(following, value))
    is_own = ~tf.roll(opens, 1, 0)
    spelled = _Values(tf.where(opens, value + following, value), row)
    is_sure = (
        is_own & tf.where(opens, tf.roll(is_plain, -1, 0), is_plain) & ~match(before, r".*\pL")
    )
    is_sure &= (value >= _LEAST_STATED) & (value < SCALES[0])
    sums = _Values(value + following, row).where(may_open)
    return _joined(spelled.where(is_own), sums, _roman(sentences)), spelled.where(is_sure)


def _is_ten_and_digit(ten: tf.Tensor, digit: tf.Tensor) -> tf.Tensor:
    return (ten % 10 == 0) & (ten >= 20) & (ten < 100) & (digit > 0) & (digit < 10)


def _roman(sentences: tf.Tensor) -> _Values:
    spans = Spans.around(sentences, r"\b([IVX]+)e?\b", r"\1")
    text, row = (ragged.where(spans.is_match, x) for x in (spans.text, spans.row))
    values = _Values(looked_up(text, _ROMAN), row)
    return values.where(values.value > 0)
