"""Tells a hyphen that only breaks a word at a line's end from one that belongs to the word."""

import functools
import itertools
import unicodedata
from collections.abc import Iterable

import regex

from docmt_tf.languages.codes import base_language
from docmt_tf.languages.record import source_language_of
from docmt_tf.languages.words import join_text

_SOFT_HYPHEN = "\u00ad"
_LETTERS = r"[\p{L}\p{M}]+"
_HEAD = regex.compile(rf"(?r)(?P<letters>{_LETTERS})(?P<hyphen>[-‐{_SOFT_HYPHEN}])$")
_TAIL = regex.compile(_LETTERS)
_ADDRESS = regex.compile(r"[/\\@_]|\w\.\w")  # In a path or a URL, every hyphen counts.
# Word lists also hold "wellknown", but it is far rarer than either of its halves.
_LEAST_SHARE_OF_RARER_HALF = 0.01


def ends_in_hyphen(line: str) -> bool:
    return bool(_HEAD.match(line))


def join_wrapped(lines: Iterable[str], language: str | None) -> str:
    """Like `join_text`, but `transla-` `tion` and `well-` `known` each become one word."""
    lines, conjunctions = list(lines), source_language_of(language).after_open_hyphen
    runs: list[list[str]] = [[]]  # Of lines with no space between them.
    for line, following in itertools.zip_longest(lines, lines[1:], fillvalue=""):
        head, tail = _HEAD.match(line), _TAIL.match(following)
        if head and tail and _is_only_a_break(head, tail[0], language):
            runs[-1].append(line[:-1])
            continue
        runs[-1].append(line)
        if not (head and tail) or following.partition(" ")[0] in conjunctions:
            runs.append([])
    return join_text("".join(run) for run in runs if run)


def _is_only_a_break(line_end: regex.Match, tail: str, language: str | None) -> bool:
    if line_end["hyphen"] == _SOFT_HYPHEN:
        return True
    head = line_end["letters"]
    word = head + tail
    is_one_case = word[1:].islower() or word.isupper()
    if len(head) < 2 or not is_one_case or _ADDRESS.search(line_end.string.split()[-1]):
        return False
    frequencies = _frequencies(base_language(language) or "en")
    whole, *halves = (frequencies.get(_as_listed(x), 0.0) for x in (word, head, tail))
    if whole:
        return whole >= _LEAST_SHARE_OF_RARER_HALF * min(halves)
    rules = source_language_of(language)
    # No list has all compound nouns, but after a hyphen of their own comes a capital.
    is_noun = rules.capitalises_nouns and word.istitle()
    return is_noun and tail not in rules.after_open_hyphen


def _as_listed(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold()


@functools.cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq  # It is slow to load, and few files need it.

    is_listed = language in wordfreq.available_languages()
    return wordfreq.get_frequency_dict(language) if is_listed else {}
