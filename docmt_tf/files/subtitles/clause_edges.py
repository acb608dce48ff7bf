"""Tells from the words on either side of a cue's edge whether a sentence or clause begins there.

The lists are English. In other languages the file's own spelling is the only evidence.
"""

import collections
from collections.abc import Iterable

import regex

from docmt_tf.files.subtitles.turns import has_name_label
from docmt_tf.languages.codes import base_language
from docmt_tf.languages.words import ends_sentence, visible


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ARTICLES = _word_set("a an the")
_CLAUSE_OPENERS = _word_set("i you he she it we they there what why how where who let")
_INTERJECTIONS = _word_set("well oh yes okay ok please hey sorry")
_SENTENCE_OPENERS = (_CLAUSE_OPENERS | _ARTICLES) | _word_set(
    "this that these those my your his her our their here when which and but or so then now if "
    "because although though while after before in on at for with is are was were do does did "
    "don doesn didn isn aren can could would should have has everything everyone everybody "
    "nothing nobody something someone somebody anyone anybody all some yes no not oh ok okay "
    "well hey hello hi please thanks thank sorry maybe just come go get look listen wait stop"
)
_NEEDS_MORE = _ARTICLES | _word_set(
    "of to from with into at by as than and or but if because my your our their its "
    "called named titled"
)
_LINKS = _NEEDS_MORE | _word_set("in on for about that is are was were has have had will would")
_AWAIT_A_VERB = _word_set("i he she we they why how where who when")
_CAPITALISES_NOUNS = ("de", "lb", "gsw")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+")
_MID_SENTENCE_WORD = regex.compile(rf"(?<=[\p{{Ll}},] ){_WORD.pattern}")
_LAST_CLAUSE = regex.compile(r"(?r)[^,;:]*$")


class SentenceOpeners:
    """The words of a file that have a capital only at the start of a sentence, unlike names."""

    def __init__(self, texts: Iterable[str], language: str | None) -> None:
        code = base_language(language) or "en"
        self._is_english = code == "en"
        self._spellings = collections.Counter(
            word
            for text in texts
            if code not in _CAPITALISES_NOUNS
            for word in _MID_SENTENCE_WORD.findall(visible(text))
        )

    def start_sentence(self, earlier: str, later: str) -> bool:
        """Whether `later` plainly starts a sentence, although `earlier` lacks its full stop."""
        left, right = _WORD.findall(visible(earlier)), _WORD.findall(visible(later))
        if not left or not right or ends_sentence(earlier):
            return False
        if visible(earlier).rstrip().endswith((",", ":", ";")):
            return False
        if self._is_english and left[-1].lower() in _NEEDS_MORE:
            return False
        if has_name_label(later):
            return True
        first, word = right[0], right[0].lower()
        if not first.istitle() or first == "I" or visible(later).isupper():
            return False
        is_listed = self._is_english and word in _SENTENCE_OPENERS
        if is_listed and word not in _ARTICLES:
            return True
        if len(right) > 1 and right[1][0].isupper() and right[1] != "I":  # As in "New York".
            return False
        return is_listed or self._spellings[word] > self._spellings[first]


def starts_new_clause(left: str, right: str, is_delayed: bool) -> bool:
    """Whether the two halves of `left... ...right` would be misread without a pause mark."""
    before = _WORD.findall(_LAST_CLAUSE.findall(left)[0].lower())
    after = _WORD.findall(right.lower())
    if not before or not after:
        return False
    if before[-1] == after[0]:
        return True
    if before[-1] in _LINKS or before[-1] in _AWAIT_A_VERB:
        return False
    if after[0] in _LINKS - _ARTICLES:
        return False
    if after[0] in _INTERJECTIONS and len(after) > 1:
        return True
    is_question_answered = before[-1] == "what" and after[0] in _ARTICLES
    is_afterthought = is_delayed and len(after) == 1
    return after[0] in _CLAUSE_OPENERS or is_question_answered or is_afterthought
