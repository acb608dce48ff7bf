"""Subtitles: the file is one document, and only the text of its cues changes."""

import bisect
import collections
import dataclasses
import logging
from collections.abc import Iterator

from docmt_tf.documents.layouts.cue import Cue, SubtitleFormat
from docmt_tf.documents.layouts.layout import Layout
from docmt_tf.documents.layouts.spoken_sentences import SpokenSentence, find_sentences
from docmt_tf.documents.layouts.turns import Turn, group_runs, split_turns
from docmt_tf.documents.layouts.words import (
    has_words,
    join_text,
    split_unbreakable,
    visible,
    visible_width,
    wrap,
)

logger = logging.getLogger(__name__)

MAX_CHARACTERS_PER_SECOND = 21


def subtitle_layout(
    lines: list[str], file_format: SubtitleFormat, name: str, language: str | None, line_width: int
) -> Layout:
    """Gives every cue with words a slot."""
    all_cues = file_format.read_cues(lines, name) if any(map(str.strip, lines)) else []
    cues = [cue for cue in all_cues if any(map(has_words, cue.lines))]
    turns = [split_turns(cue) for cue in cues]
    runs = group_runs([turn for cue_turns in turns for turn in cue_turns])
    sentences = [sentence for run in runs for sentence in find_sentences(run, language)]
    script = _Script(name, file_format, line_width, cues, turns, sentences)
    documents = [[sentence.text for sentence in sentences]] if sentences else []
    return Layout(documents, lines, [cue.slot for cue in cues], script.fill)


@dataclasses.dataclass(frozen=True)
class _Script:
    name: str
    file_format: SubtitleFormat
    line_width: int
    cues: list[Cue]
    turns: list[list[Turn]]  # By cue.
    sentences: list[SpokenSentence]

    def fill(self, translations: Iterator[str]) -> list[str]:
        shares = collections.defaultdict(list)
        for sentence, translation in zip(self.sentences, translations, strict=True):
            for turn, share in sentence.share(translation):
                shares[turn].append(share)
        cue_lines = [
            [line for turn in turns for line in self._lines(turn, shares[turn])]
            for turns in self.turns
        ]
        self._report_fast_cues(cue_lines)
        return [self.file_format.write_lines(lines) for lines in cue_lines]

    def _lines(self, turn: Turn, shares: list[str]) -> list[str]:
        if not shares:
            return [turn.text]
        text = join_text(shares)
        return [text] if turn.keeps_line else _wrap_evenly(text, self.line_width)

    def _report_fast_cues(self, cue_lines: list[list[str]]) -> None:
        fast = [
            cue for cue, lines in zip(self.cues, cue_lines, strict=True) if _is_rushed(cue, lines)
        ]
        if fast:
            logger.warning(
                "%s: %d of %d cues now read too fast (over %d characters a second); "
                "the first is at line %d of the input.",
                self.name,
                len(fast),
                len(self.cues),
                MAX_CHARACTERS_PER_SECOND,
                fast[0].slot.first_line + 1,
            )


def _wrap_evenly(text: str, width: int) -> list[str]:
    """As few lines as `width` allows, of about the same length."""
    words = split_unbreakable(text)
    fewest = wrap(words, width, visible_width)
    if len(fewest) == 1:
        return fewest
    narrowest = bisect.bisect_left(
        range(width), True, key=lambda tried: len(wrap(words, tried, visible_width)) <= len(fewest)
    )
    return wrap(words, narrowest, visible_width)


def _is_rushed(cue: Cue, lines: list[str]) -> bool:
    """Whether the new lines are too much for the cue's time, and more than the old ones were."""
    readable = MAX_CHARACTERS_PER_SECOND * (cue.end_ms - cue.start_ms) / 1000
    return _length(lines) > max(readable, _length(cue.lines))


def _length(lines: list[str]) -> int:
    return len(visible(join_text(lines)))
