"""Gathers sentences from the cues that they span."""

import dataclasses
import itertools
from collections.abc import Iterator

import regex

from docmt_tf.documents.layouts.sentences import group_sentences
from docmt_tf.documents.layouts.sharing import share_out
from docmt_tf.documents.layouts.styling import Framed, carry_styles, is_movable, peel
from docmt_tf.documents.layouts.turns import Turn, pause_ms
from docmt_tf.documents.layouts.words import (
    ends_sentence,
    has_words,
    join_text,
    separator,
    split_words,
    visible_width,
)

_MAX_SENTENCE_WIDTH = 500  # Anything longer is unpunctuated speech that happens on a full stop.
_MAX_PHRASE_WIDTH = 160
_PHRASE_PAUSE_MS = 500
_DOTS_BEFORE = regex.compile(r"(?:\.\.\.|…)\s*")
_DOTS_AFTER = regex.compile(r"(?r)\s*(?:\.\.\.|…)$")


@dataclasses.dataclass(frozen=True)
class Part:
    """The piece of a sentence that one turn shows."""

    turn: Turn
    source: Framed


@dataclasses.dataclass(frozen=True)
class SpokenSentence:
    parts: list[Part]

    @property
    def text(self) -> str:
        return join_text(part.source.text for part in self.parts)

    def share(self, translation: str) -> Iterator[tuple[Turn, str]]:
        """Gives each turn about as much of `translation` as it had of the source."""
        shares = [translation]
        if len(self.parts) > 1:
            shares = carry_styles(share_out(translation, [part.source.text for part in self.parts]))
        for part, share in zip(self.parts, shares, strict=True):
            yield part.turn, part.source.before + share + part.source.after


def find_sentences(run: list[Turn], language: str | None) -> list[SpokenSentence]:
    """The sentences in a stretch of unbroken speech."""
    return [
        SpokenSentence(_hide_linking_dots(phrase))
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
        by_turn = itertools.groupby(range(start, end), key=owners.__getitem__)
        yield [Part(turn, peel("".join(words[i] for i in own).strip(" "))) for turn, own in by_turn]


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
