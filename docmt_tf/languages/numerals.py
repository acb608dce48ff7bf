"""The words in which a language writes numbers, from CLDR."""

import functools
import re
from typing import NamedTuple

import regex
from babel.numbers import format_compact_decimal

from docmt_tf.languages.codes import locale_of
from docmt_tf.languages.record import language_of

SCALES = (100, 1000, 10**6, 10**9)
_LAST_VOWEL = regex.compile(r"(?<=\p{Ll}{5})[aeioyаеиоьяі]$")


class Meaning(NamedTuple):
    value: int
    is_cardinal: bool = False


@functools.cache
def spellings(code: str) -> dict[str, Meaning]:
    """The words for 0 to 99 and for the `SCALES`, in small letters and without hyphens."""
    from unicode_rbnf import FormatPurpose, RbnfEngine
    from unicode_rbnf.engine import RbnfError

    if code not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(code)

    def forms(number: int, purpose: FormatPurpose) -> list[str]:
        try:
            texts = engine.format_number(number, purpose).text_by_ruleset.values()
        except (RbnfError, ValueError):  # Not every language has rules for ordinals.
            return []
        return [_plain(text) for text in texts if text]

    found = {
        form: Meaning(number, purpose is FormatPurpose.CARDINAL)
        for purpose in (FormatPurpose.ORDINAL, FormatPurpose.CARDINAL)
        for number in range(100)
        for form in forms(number, purpose)
    }
    one = "|".join(sorted(map(re.escape, forms(1, FormatPurpose.CARDINAL)), key=len, reverse=True))
    for scale in SCALES:
        for form in forms(scale, FormatPurpose.CARDINAL):
            found[re.sub(f"^(?:{one}) ?(?=.)", "", form)] = Meaning(scale, True)
    return found


@functools.cache
def number_parts(code: str) -> dict[str, Meaning]:
    """What to look for in a text: also stems and months, but no word that is a ten and a digit.

    Finnish has thousands of those, and a pattern of them all would swamp RE2.
    """
    words = spellings(code)
    parts = {word: meaning for word, meaning in words.items() if not _is_sum(word, words)}
    stems = {_LAST_VOWEL.sub("", word): x.value for word, x in parts.items() if x.is_cardinal}
    others = {**stems, **_months(code), **dict(language_of(code).numerals.further_words)}
    return {word: Meaning(value) for word, value in others.items()} | parts


@functools.cache
def scale_words(code: str) -> dict[str, int]:
    """What multiplies the digits before it: million, Mio, тысяч, 万, लाख."""
    found = {word: value for word, (value, _) in spellings(code).items() if value in SCALES}
    if locale := locale_of(code):
        for scale in (10**power for power in range(12, 2, -1)):
            for count in (1, 2, 5):
                for length in ("short", "long"):
                    text = _plain(
                        format_compact_decimal(count * scale, format_type=length, locale=locale)
                    )
                    if match := regex.fullmatch(rf"{count} ?(\pL\D*?)\.?", text):
                        found[match[1]] = scale
    further = language_of(code).numerals.further_words
    return found | {word: value for word, value in further if value >= SCALES[0]}


def _is_sum(word: str, words: dict[str, Meaning]) -> bool:
    tens, digit = divmod(words[word].value, 10)
    halves = ((words.get(word[:at]), words.get(word[at:].lstrip())) for at in range(len(word)))
    return (
        2 <= tens <= 9
        and digit > 0
        and any(a and b and (a.value, b.value) == (10 * tens, digit) for a, b in halves)
    )


def _months(code: str) -> dict[str, int]:
    """Some languages only number them: 3月, tháng 3."""
    locale = locale_of(code)
    names = [locale.months[use]["wide"] for use in ("format", "stand-alone")] if locale else []
    return {_plain(x[n]): n for x in names for n in x if not regex.search(r"\d", x[n])}


def _plain(text: str) -> str:
    return " ".join(regex.sub(r"\p{Cf}", "", text).lower().replace("-", " ").split())
