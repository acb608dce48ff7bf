"""Gathers sentences from the cues that they span, and tells when each is spoken."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator

import regex

from docmt_tf.files.layout import Slot
from docmt_tf.files.subtitles.clause_edges import starts_new_clause
from docmt_tf.files.subtitles.cue_lines import share_out
from docmt_tf.files.subtitles.styling import Framed, carry_styles, is_movable, peel
from docmt_tf.files.subtitles.turns import Turn, is_sound, pause_ms
from docmt_tf.languages.record import source_language_of
from docmt_tf.languages.sentences import group_sentences
from docmt_tf.languages.words import (
    ends_sentence,
    first_letter,
    has_words,
    join_text,
    separator,
    split_words,
    visible,
    visible_width,
)

_MAX_SENTENCE_WIDTH = 500  # Anything longer is unpunctuated speech that happens on a full stop.
_MAX_PHRASE_WIDTH = 160
_PHRASE_PAUSE_MS = 500
_NO_WORD_LEFT = "..."  # Players may drop an empty cue, and dots show that the speech goes on.
_DOTS = regex.compile(r"\.\.\.|…")
_DOTS_BEFORE = regex.compile(r"(?:\.\.\.|…)\s*")
_DOTS_AFTER = regex.compile(r"(?r)\s*(?:\.\.\.|…)$")
_BETWEEN_DOTS = regex.compile(r"(?<=\.\.\.|…) (?=\.\.\.|…)")
_OPENING_BRACKET = regex.compile(r"[(\[（]")
_MAX_SOUND_WORDS = 12


@dataclasses.dataclass(frozen=True)
class Part:
    """The piece of a sentence that one turn shows."""

    turn: Turn
    source: Framed
    pause_mark: str = ""  # Stands in for hidden dots between two clauses.

    @property
    def text(self) -> str:
        return self.source.text + self.pause_mark


@dataclasses.dataclass(frozen=True)
class SpokenSentence:
    parts: list[Part]

    @property
    def text(self) -> str:
        return join_text(part.text for part in self.parts)

    def share(self, translation: str) -> Iterator[tuple[Turn, str]]:
        """Gives each turn about as much of `translation` as it had of the source."""
        shares = [translation]
        if len(self.parts) > 1:
            shares = share_out(translation, [part.text for part in self.parts])
            shares = carry_styles([share or _NO_WORD_LEFT for share in shares])
        for part, share in zip(self.parts, shares, strict=True):
            if visible(share) == _NO_WORD_LEFT:  # It stands for the dots that link cues, too.
                before, after = (_DOTS.sub("", x) for x in (part.source.before, part.source.after))
                yield part.turn, before + share + after
                continue
            has_dots = part.pause_mark or _DOTS_BEFORE.match(part.source.after.lstrip())
            if has_dots and not part.source.text.endswith(","):
                share = share.removesuffix(",") or share  # The dots mark the pause again.
            yield part.turn, part.source.before + share + part.source.after


def find_sentences(run: list[Turn], language: str | None) -> list[SpokenSentence]:
    """The sentences in a stretch of unbroken speech."""
    return [
        SpokenSentence(_mark_pauses(_hide_linking_dots(_cut_between_dots(phrase)), language))
        for parts in _split_run(run, language)
        for movable in _cut_at_fixed_tags(parts)
        for phrase in _cut_at_pauses(movable)
    ]


def _split_run(run: list[Turn], language: str | None) -> Iterator[list[Part]]:
    words: list[str] = []
    owners: list[Turn] = []
    for turn in run:
        if words:
            words[-1] += separator(words[-1], turn.text)
        words += split_words(turn.text)
        owners += [turn] * (len(words) - len(owners))
    ends = itertools.accumulate(map(len, group_sentences(words, language)))
    cuts = {0, *(_snap_to_turn(words, owners, end) for end in ends)}
    for start, end in itertools.pairwise(sorted(cuts)):
        cuts |= {_snap_to_turn(words, owners, cut) for cut in _cuts_at_sounds(words, start, end)}
    for start, end in itertools.pairwise(sorted(cuts)):
        by_turn = itertools.groupby(range(start, end), key=owners.__getitem__)
        yield [Part(turn, peel("".join(words[i] for i in own).strip(" "))) for turn, own in by_turn]


def _cuts_at_sounds(words: list[str], start: int, end: int) -> Iterator[int]:
    """Parts the sentence from `start` to `end` from the sounds that open or close it."""

    def is_whole_sound(first: int, last: int) -> bool:
        text = "".join(words[first:last])
        return is_sound(text) and has_words(text)

    def has_speech(first: int, last: int) -> bool:
        return any(has_words(words[index]) for index in range(first, last))

    if not any(_OPENING_BRACKET.search(word) for word in words[start:end]):
        return
    while True:
        reach = range(start + 1, min(start + _MAX_SOUND_WORDS, end))
        cut = next((cut for cut in reach if is_whole_sound(start, cut)), None)
        if cut is None or not has_speech(cut, end):
            break
        yield (start := cut)
    # A remark in round brackets may be the end of the sentence, so it needs a mark before it.
    for cut in range(max(start + 1, end - _MAX_SOUND_WORDS), end):
        is_apart = visible(words[cut]).startswith("[") or ends_sentence(words[cut - 1])
        if is_apart and is_whole_sound(cut, end) and has_speech(start, cut):
            yield cut
            return


def _snap_to_turn(words: list[str], owners: list[Turn], cut: int) -> int:
    """Moves a cut to the edge of its turn, if it would leave only marks or tags on one side."""
    if cut == len(words):
        return cut
    for step, index in ((-1, cut - 1), (1, cut)):
        while 0 <= index < len(words) and owners[index] is owners[cut]:
            if has_words(words[index]):
                break
            index += step
        else:
            return index if step > 0 else index + 1
    return cut


def _cut_at_fixed_tags(parts: list[Part]) -> list[list[Part]]:
    if all(is_movable(part.source.text) for part in parts):
        return [parts]
    return [[part] for part in parts]


def _cut_at_pauses(parts: list[Part]) -> Iterator[list[Part]]:
    """Leaves a sentence whole, but cuts speech without punctuation into phrases."""
    widths = [visible_width(part.source.text) + 1 for part in parts]
    if ends_sentence(parts[-1].source.text) and sum(widths) <= _MAX_SENTENCE_WIDTH:
        yield parts
        return
    pauses = [0, *(pause_ms(one.turn, two.turn) for one, two in itertools.pairwise(parts))]
    start = 0
    for index in range(1, len(parts)):
        if pauses[index] >= _PHRASE_PAUSE_MS:
            cut = index
        elif sum(widths[start : index + 1]) > _MAX_PHRASE_WIDTH:
            cut = max(range(index, start, -1), key=pauses.__getitem__)
        else:
            continue
        yield parts[start:cut]
        start = cut
    yield parts[start:]


def _cut_between_dots(parts: list[Part]) -> list[Part]:
    """Treats `the... ...end` inside a cue as it would be treated between two."""
    cut = []
    for part in parts:
        pieces = _BETWEEN_DOTS.split(part.source.text)
        if not all(has_words(piece) and is_movable(piece) for piece in pieces):
            pieces = [part.source.text]
        for index, piece in enumerate(pieces):
            before = part.source.before if index == 0 else ""
            after = part.source.after if index == len(pieces) - 1 else ""
            cut.append(Part(part.turn, Framed(before, piece, after)))
    return cut


def _mark_pauses(parts: list[Part], language: str | None) -> list[Part]:
    """Puts a comma where hidden dots were all that kept two clauses apart."""
    marked, words = [], source_language_of(language).clause_words
    for part, following in itertools.pairwise(parts):
        left, right = visible(part.source.text), visible(following.source.text)
        between = visible(part.source.after + following.source.before)
        is_bare = left[-1:].lower() != left[-1:].upper() and bool(first_letter(right))
        is_delayed = pause_ms(part.turn, following.turn) >= _PHRASE_PAUSE_MS
        if (
            is_bare
            and _DOTS_BEFORE.search(between)
            and starts_new_clause(left, right, is_delayed, words)
        ):
            part = dataclasses.replace(part, pause_mark=",")
        marked.append(part)
    return [*marked, parts[-1]]


def _hide_linking_dots(parts: list[Part]) -> list[Part]:
    """Dots that only lead from one cue to the next are no part of the sentence."""
    hidden = []
    for index, part in enumerate(parts):
        before, text, after = dataclasses.astuple(part.source)
        if index > 0 and (dots := _DOTS_BEFORE.match(text)):
            before, text = before + dots[0], text[dots.end() :]
        if index < len(parts) - 1 and (dots := _DOTS_AFTER.match(text)):
            text, after = text[: dots.start()], dots[0] + after
        hidden.append(Part(part.turn, Framed(before, text, after)))
    return hidden


def sentence_times(sentences: list[SpokenSentence]) -> list[tuple[int, int]]:
    """Start and end in milliseconds. Sentences in one cue share its time by their lengths."""
    whole: collections.Counter[tuple[Slot, int]] = collections.Counter()
    for sentence in sentences:
        for part in sentence.parts:
            whole[_cue_of(part)] += len(part.text)
    spoken: collections.Counter[tuple[Slot, int]] = collections.Counter()

    def now(part: Part) -> int:
        cue, key = part.turn.cue, _cue_of(part)
        return cue.start_ms + (cue.end_ms - cue.start_ms) * spoken[key] // max(whole[key], 1)

    times = []
    for sentence in sentences:
        start = now(sentence.parts[0])
        for part in sentence.parts:
            spoken[_cue_of(part)] += len(part.text)
        times.append((start, now(sentence.parts[-1])))
    return times


def _cue_of(part: Part) -> tuple[Slot, int]:
    """The rows of a cue that rolls have one slot, but times of their own."""
    return part.turn.cue.slot, part.turn.cue.start_ms
