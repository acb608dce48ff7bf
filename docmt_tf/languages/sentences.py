"""Sentence splitting in linear time, around inline tags and URLs."""

import functools
import itertools
from collections.abc import Sequence

import regex
import sentencex

from docmt_tf.languages.codes import base_language
from docmt_tf.languages.record import SentenceEnds, source_language_of
from docmt_tf.languages.words import first_letter, has_words, split_words, visible

_FALLBACK_LANGUAGE = "en"  # Its rules know the full stops of every script.
# The library's time grows with the square of a paragraph's length, so it reads windows.
_WINDOW_WORDS = 400
_MARGIN_WORDS = 40
_IN_VIEW = 16  # The characters on each side of a cut that a record's rules see.
# The library keeps a quotation in one piece, however long, but models translate sentences.
# It also takes whatever stands between < and > for one.
_QUOTES = regex.compile(
    r"«[\u00a0\u202f]|[\u00a0\u202f]»|(?<!\w)\p{Quotation_Mark}|\p{Quotation_Mark}(?!\w)|[<>]"
)
_SOFT_END = regex.compile(r"(?:\p{Quotation_Mark}|\.\.\.|…)\s*$")
# The library takes it for a footnote's mark, which belongs to the sentence before.
_STAND_IN = regex.compile(r"^\{\d+\}")
# The library takes it for Oklahoma.
_OKAY = regex.compile(r"\W*(?i:ok)\.\s*")
# The library goes on if a digit follows.
_WIDE_STOP = regex.compile(r"(?r)[。｡][\p{Pe}\s]*$")
_DOUBLE_QUOTE = regex.compile('["“”「」]')
_CAPITALISED = regex.compile(r"\W*+\p{Lu}\D*")
_QUOTED_END = regex.compile(r"(?r)[!?,]\p{Quotation_Mark}\s*$")
_NAME_WITH_MARK = regex.compile(r"\p{Lu}\w*!\s*")  # As in "the Go! button".
_REST_OF_PATH = regex.compile(r"\w[^\s\\:]*+\\")
_TRAILING_MARKS = regex.compile(r"[^\w\p{Ps}«¿¡♪♫#–—-]+")

_compiled = functools.cache(regex.compile)


def split_sentences(text: str, language: str | None) -> list[str]:
    """Splits one paragraph. Languages that the library does not know get general rules."""
    return ["".join(words).strip() for words in group_sentences(split_words(text), language)]


def group_sentences(words: list[str], language: str | None) -> list[list[str]]:
    """Groups the result of `split_words` by sentence, so no cut falls inside a URL or a tag."""
    code = base_language(language) or _FALLBACK_LANGUAGE
    ends = source_language_of(language).sentence_ends
    plain = [_QUOTES.sub("", _STAND_IN.sub("Name", visible(word))) for word in words]
    starts = range(0, len(words), _WINDOW_WORDS)
    cuts = [cut for start in starts for cut in _cuts_in_window(plain, start, code)]
    cuts += [cut for cut in range(1, len(words)) if _WIDE_STOP.match(plain[cut - 1])]
    cuts = [
        cut
        for cut in cuts
        if not _runs_on(words[cut - 1], words[cut], "".join(words[cut + 1 : cut + 3]), ends)
    ]
    cuts += _cuts_after_false_abbreviations(plain, ends)
    cuts += _further_cuts(words, ends)
    opening = _opening_quotes(words)
    cuts = [cut if cut in opening else _past_trailing_marks(words, cut) for cut in cuts]
    cuts = sorted({cut for cut in cuts if not _is_no_end(words, cut, ends)} | {0, len(words)})
    return _merge_wordless([words[start:end] for start, end in itertools.pairwise(cuts)])


def divided(translation: str, sources: Sequence[str]) -> list[str]:
    """One part for each of the sentences that it translates as a whole, by their lengths."""
    words, total = split_words(translation), max(sum(map(len, sources)), 1)
    ends = [round(len(words) * end / total) for end in itertools.accumulate(map(len, sources))]
    return ["".join(words[a:b]).strip() for a, b in itertools.pairwise([0, *ends])]


def is_abbreviation(word: str, language: str | None) -> bool:
    """Whether a sentence goes on after `word` in spite of its full stop, as after `Dr.`"""
    return word.endswith(".") and len(split_sentences(f"with {word} Okafor", language)) == 1


def _cuts_in_window(words: list[str], start: int, language: str) -> list[int]:
    """The indices of the words that begin a sentence, in the window from `start`."""
    end = min(start + _WINDOW_WORDS, len(words))
    first = max(start - _MARGIN_WORDS, 0)
    window = words[first : end + _MARGIN_WORDS]
    offsets = itertools.accumulate(map(len, window), initial=0)
    word_at: dict[int, int] = {}
    for index, offset in enumerate(offsets, first):
        word_at.setdefault(offset, index)
    sentences = sentencex.get_sentence_boundaries(language, "".join(window))
    cuts = (word_at.get(sentence["end_index"], 0) for sentence in sentences)
    return [cut for cut in cuts if max(start, 1) <= cut < end]


def _cuts_after_false_abbreviations(words: list[str], ends: SentenceEnds) -> list[int]:
    is_word = _compiled(ends.no_abbreviation).fullmatch
    return [
        cut
        for cut, (before, after) in enumerate(itertools.pairwise(words), 1)
        if _OKAY.fullmatch(before) or is_word(before)
        if _CAPITALISED.fullmatch(after)
    ]


def _runs_on(before: str, after: str, after_next: str, ends: SentenceEnds) -> bool:
    """Whether this is the middle of `"Really?" she asked.`, of `I was... ...going.` or a path."""
    if "\\" in before and _REST_OF_PATH.match(after):
        return True
    if (
        _QUOTED_END.match(before)
        and _compiled(ends.speaker).fullmatch(after)
        and _compiled(ends.verb_of_speech).match(after_next)
    ):
        return True
    if _NAME_WITH_MARK.fullmatch(before):
        return after[0].islower()
    if after.strip() == "—":
        return after_next[:1].islower()
    if before.strip() in (".", ".."):  # The folders, as in `cd .. and look`.
        return after[0].islower()
    return bool(_SOFT_END.search(visible(before))) and first_letter(after).islower()


def _further_cuts(words: list[str], ends: SentenceEnds) -> list[int]:
    if not ends.further_ends:
        return []
    spaces = (cut for cut in range(1, len(words)) if words[cut - 1].endswith(" "))
    return [cut for cut in spaces if _is_amid(words, cut, ends.further_ends)]


def _is_no_end(words: list[str], cut: int, ends: SentenceEnds) -> bool:
    title = rf"(?<!\S)[^\w\s]*+(?:{ends.titles})\.", ""
    return _is_amid(words, cut, [title, *ends.no_ends])


def _is_amid(words: list[str], cut: int, patterns: Sequence[tuple[str, str]]) -> bool:
    before = visible("".join(words[max(cut - _IN_VIEW, 0) : cut])).rstrip()[-_IN_VIEW:]
    after = visible("".join(words[cut : cut + _IN_VIEW]))[:_IN_VIEW]
    return any(
        _compiled(f"(?:{end})$").search(before) and _compiled(start).match(after)
        for end, start in patterns
    )


def _opening_quotes(words: list[str]) -> set[int]:
    """Where no space tells, a straight mark opens a quotation unless one is open."""
    places, is_open = set(), False
    for place, word in enumerate(words):
        for mark in _DOUBLE_QUOTE.findall(visible(word)):
            is_open = not is_open if mark == '"' else mark in "“「"
        if is_open and word == '"':
            places.add(place)
    return places


def _past_trailing_marks(words: list[str], cut: int) -> int:
    """Leaves a spaced closing quote or an emoji with the sentence that it follows."""
    if words[cut - 1].strip() == "«":  # It opens the next one.
        return cut - 1
    return cut + 1 if _TRAILING_MARKS.fullmatch(words[cut]) else cut


def _merge_wordless(sentences: list[list[str]]) -> list[list[str]]:
    merged: list[list[str]] = []
    seen_words = False
    for sentence in sentences:
        is_worded = any(map(has_words, sentence))
        if not merged or (is_worded and seen_words):
            merged.append([])
        merged[-1] += sentence
        seen_words = seen_words or is_worded
    return merged
