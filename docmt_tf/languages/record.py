"""What we know of a language. Every rule that differs between languages reads it from here.

A field that a language leaves out is neutral: the rule is then off, or holds for any language.
Patterns are in the syntax that both `regex` and the graph's RE2 take. To add a language, write
`records/CODE.py` with a `LANGUAGE`; one of its scripts may have its own, as `zh_hant.py` is.
"""

import dataclasses
import functools
import importlib
import importlib.util
from collections.abc import Iterable
from typing import NamedTuple

import regex

from docmt_tf.languages.codes import base_language, script_of

NEVER = r"[^\s\S]"  # A pattern that nothing matches.
SENTENCE_START = r"(?:.*[.!:] )?\PL*"
BEFORE_SMALL = r"\w\.", r"\W*\p{Ll}"  # One of `no_ends`: an abbreviation, or an ordinal.
NO_QUESTION = r"(?:[^\pL?][^?]*)?"  # The rest of a sentence, after a whole word.


def any_of(words: str | Iterable[str]) -> str:
    """A pattern for one of the words."""
    return f"(?:{'|'.join(words.split() if isinstance(words, str) else sorted(words))})"


def with_word(pattern: str) -> str:
    """A pattern for a whole sentence that has such a word. RE2's \\b knows only ASCII."""
    return rf"(?:.*[^\pL])?(?:{pattern})(?:[^\pL].*)?"


def with_early_word(words: str) -> str:
    """Like `with_word`, among the first six: a later pronoun mostly stands for one of those."""
    return rf"\PL*(?:\pL+\PL+){{0,5}}(?i:{any_of(words)})(?:\PL.*)?"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Orders(NamedTuple):
    """Informal imperatives, which address someone without a pronoun."""

    opening: str = NEVER  # A whole translation that begins with one, unless its source states.
    within: str = NEVER  # A whole translation with one that can be nothing else.
    lookalikes: str = NEVER  # These are taken out first.


class Forms(NamedTuple):
    """How a translation into the language shows its form of address."""

    informal: str  # Patterns for a whole translation.
    formal: str
    informal_pronouns: tuple[str, ...]  # A search in the other form must not write these.
    formal_pronouns: tuple[str, ...]
    formal_after_you: str = NEVER  # Formal only if the source addresses someone.
    formal_is_plural: bool = False  # The formal form also addresses several friends.
    lookalikes: str = NEVER  # These are taken out first.
    orders: Orders = Orders()


class Addressing(NamedTuple):
    """Patterns for a whole source sentence, by whom it speaks to."""

    someone: str = ".*"
    several: str = NEVER
    third_person: str = ".*"
    statement: str = NEVER  # It gives no order.
    formulas: str = NEVER  # Phrases with "you" whose translations show no form.


class Names(NamedTuple):
    """How a text shows that a word is somebody's name, and where it is another word after all."""

    evidence: str  # The group of the alternative that matches is a name.
    never: frozenset[str]
    determiner: str
    object: str  # At the start of a sentence, a word before one of these is a verb.
    asking_verbs: str  # So are these in a question, unless a `predicate` follows.
    predicate: str
    months: str
    before_a_month: str
    # The rest is for words in capitals, whose case does not show a name.
    around_keyword: tuple[tuple[str, str], ...]  # What precedes and follows "DELETE", if it stays.
    also_words: frozenset[str]  # Names, although they are usually in small letters.
    other_labels: frozenset[str]  # Alone, these look like a name but are none: "PRICE:".
    roles: frozenset[str]  # What a speaker's label may call someone.
    whereabouts: str  # After a name, it starts the rest of a label.

    def found_in(self, sentence: str) -> set[str]:
        found = regex.finditer(self.evidence, sentence)
        return {name for each in found for name in each.groups() if name} - self.never


class NumberWords(NamedTuple):
    """How a number of several words becomes digits. After `stays`, it is in small letters."""

    phrase: str  # Finds one in a sentence.
    stays: str  # A whole phrase, as it is written, that models translate well.
    values: tuple[tuple[str, int], ...]  # These words add up, and unknown ones count for nothing.
    hundred: str  # These two multiply the words before them.
    thousand: str
    rewordings: tuple[tuple[str, str], ...] = ()  # Applied before the words are added up.
    endings: tuple[tuple[str, str], ...] = ()  # By whole phrase, what follows the digits: st, :30.
    names_next_hour: str = NEVER  # A whole phrase such as "quarter to one", whose hour is 12.


class Numerals(NamedTuple):
    """How far CLDR's number words describe the language."""

    has_plain_words: bool = False  # CLDR has their forms, and they seldom mean something else.
    prefers_digits: bool = False  # Even for "an hour" and "both": 1時間, 2人.
    further_words: tuple[tuple[str, int], ...] = ()  # In small letters; another side may count.


class Units(NamedTuple):
    """Where CLDR's names of units are too few or too many. All are in small letters."""

    further_names: tuple[tuple[str, str], ...] = ()  # Each with one of `units.UNITS`.
    other_words: frozenset[str] = frozenset()  # After a number, these are seldom a unit.


def names_of(**names: str) -> tuple[tuple[str, str], ...]:
    """For `Units.further_names`: each unit's names, between commas."""
    return tuple(
        (name, unit.replace("_", "-")) for unit, own in names.items() for name in own.split(", ")
    )


class SentenceEnds(NamedTuple):
    """Where the splitter's library is wrong. Most are for `regex`, on a word and its space."""

    titles: str = NEVER  # Without their full stop, abbreviations that end no sentence.
    no_ends: tuple[tuple[str, str], ...] = ()  # How the text ends before, and how it starts after.
    further_ends: tuple[tuple[str, str], ...] = ()  # Likewise, around a space that is an end.
    no_abbreviation: str = NEVER  # One does end, if a capital follows.
    speaker: str = NEVER  # With the next, these go on after a quotation: "Why?" Ann asked.
    verb_of_speech: str = NEVER


class ClauseWords(NamedTuple):
    """What tells whether speech goes on across a cue's edge. All are in small letters."""

    articles: frozenset[str] = frozenset()
    open_a_clause: frozenset[str] = frozenset()
    open_a_sentence: frozenset[str] = frozenset()
    interjections: frozenset[str] = frozenset()
    need_more: frozenset[str] = frozenset()  # No sentence ends in one.
    links: frozenset[str] = frozenset()
    await_a_verb: frozenset[str] = frozenset()
    await_an_answer: frozenset[str] = frozenset()


@dataclasses.dataclass(frozen=True)
class Language:
    # Writing
    quotes: tuple[str, str] = ("“", "”")
    length: float | None = None  # Its characters for one of English.
    exclamation: str = "!"  # With any space before it.
    capitalises_nouns: bool = False
    doubles_words: bool = False  # As in 谢谢 and "anak-anak".
    capital_word: str = NEVER  # In small letters, a word that always has a capital.
    small_in_headings: str = NEVER  # Words of over three letters that a heading leaves small.
    after_open_hyphen: frozenset[str] = frozenset()  # As in "pre- and post-war".
    contraction: str = NEVER  # An ending that makes another word of a term: won't.
    # How a term's last word, in small letters, may become a plural. Each rule is tried alone.
    plurals: tuple[tuple[str, str], ...] = ((r"(.)$", r"\1s"), (r"([^aeiou])$", r"\1es"))
    # Counting
    clock: str = NEVER  # It shows that a number is a time of day.
    # Two groups, around a 12 that stands for the hour 0.
    hour_after_midnight: str = NEVER
    has_plain_calendar: bool = False  # Alone on a line, a day's or month's name is no other word.
    number_words: NumberWords | None = None
    numerals: Numerals = dataclasses.field(default_factory=Numerals)
    units: Units = dataclasses.field(default_factory=Units)
    # Ending sentences
    marks_ends: bool = True
    abbreviations: str = NEVER  # Without their full stop, those that a capital may follow.
    sentence_ends: SentenceEnds = dataclasses.field(default_factory=SentenceEnds)
    clause_words: ClauseWords = dataclasses.field(default_factory=ClauseWords)
    # People
    forms: Forms | None = None
    addressing: Addressing = dataclasses.field(default_factory=Addressing)
    names: Names | None = None
    refers_back: str = ".*"  # A whole sentence whose pronoun may stand for something before it.


# For the languages without a file.
_QUOTES = {
    ("„", "“"): "bg et is ka lt mk sk sl sr",
    ("„", "”"): "hr hu ro",
    ("«", "»"): "be ca el hy nb no",
    ("”", "”"): "sv",
}
_CAPITALISE_NOUNS = "lb", "gsw"


@functools.cache
def language_of(code: str | None) -> Language:
    code, script = base_language(code), script_of(code).lower()
    for name in (f"{code}_{script}", code):
        if code and importlib.util.find_spec(module := f"{__package__}.records.{name}"):
            return importlib.import_module(module).LANGUAGE
    quotes = next((x for x, codes in _QUOTES.items() if code in codes.split()), Language.quotes)
    return Language(quotes, capitalises_nouns=code in _CAPITALISE_NOUNS)


def source_language_of(code: str | None) -> Language:
    """For reading text whose language may not be known: that is taken for English."""
    return language_of(base_language(code) or "en")
