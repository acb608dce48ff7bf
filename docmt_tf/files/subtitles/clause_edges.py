"""Tells from the words on either side of a cue's edge whether a sentence or clause begins there.

In a language without such lists, the file's own spelling is the only evidence.
"""

import collections
from collections.abc import Iterable

import regex

from docmt_tf.files.subtitles.turns import has_name_label
from docmt_tf.languages.record import ClauseWords, source_language_of
from docmt_tf.languages.words import ends_sentence, visible

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+")
_MID_SENTENCE_WORD = regex.compile(rf"(?<=[\p{{Ll}},] ){_WORD.pattern}")
_LAST_CLAUSE = regex.compile(r"(?r)[^,;:]*$")


class SentenceOpeners:
    """The words of a file that have a capital only at the start of a sentence, unlike names."""

    def __init__(self, texts: Iterable[str], language: str | None) -> None:
        self._language = source_language_of(language)
        self._spellings = collections.Counter(
            word
            for text in texts
            if not self._language.capitalises_nouns
            for word in _MID_SENTENCE_WORD.findall(visible(text))
        )

    def start_sentence(self, earlier: str, later: str) -> bool:
        """Whether `later` plainly starts a sentence, although `earlier` lacks its full stop."""
        left, right = _WORD.findall(visible(earlier)), _WORD.findall(visible(later))
        if not left or not right or ends_sentence(earlier):
            return False
        if visible(earlier).rstrip().endswith((",", ":", ";")):
            return False
        words = self._language.clause_words
        if left[-1].lower() in words.need_more:
            return False
        if has_name_label(later):
            return True
        first, word = right[0], right[0].lower()
        if not first.istitle() or self._is_always_capital(first) or visible(later).isupper():
            return False
        is_listed = word in words.open_a_sentence
        if is_listed and word not in words.articles:
            return True
        if len(right) > 1 and right[1][0].isupper() and not self._is_always_capital(right[1]):
            return False  # As in "New York".
        return is_listed or self._spellings[word] > self._spellings[first]

    def _is_always_capital(self, word: str) -> bool:
        return bool(regex.fullmatch(self._language.capital_word, word.lower()))


def starts_new_clause(left: str, right: str, is_delayed: bool, words: ClauseWords) -> bool:
    """Whether the two halves of `left... ...right` would be misread without a pause mark."""
    before = _WORD.findall(_LAST_CLAUSE.findall(left)[0].lower())
    after = _WORD.findall(right.lower())
    if not before or not after:
        return False
    if before[-1] == after[0]:
        return True
    if before[-1] in words.links or before[-1] in words.await_a_verb:
        return False
    if after[0] in words.links - words.articles:
        return False
    if after[0] in words.interjections and len(after) > 1:
        return True
    is_question_answered = before[-1] in words.await_an_answer and after[0] in words.articles
    is_afterthought = is_delayed and len(after) == 1
    return after[0] in words.open_a_clause or is_question_answered or is_afterthought
