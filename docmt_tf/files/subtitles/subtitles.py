"""Subtitles: the file is one document, and only the text of its cues changes."""

import collections
import dataclasses
import datetime
import logging
from collections.abc import Iterator

from docmt_tf.files.layout import Layout, line_number
from docmt_tf.files.subtitles.cue import Cue, SubtitleFormat, malformed
from docmt_tf.files.subtitles.cue_lines import break_lines
from docmt_tf.files.subtitles.growth import Growth
from docmt_tf.files.subtitles.roll_up import Captions, unroll
from docmt_tf.files.subtitles.runs import group_runs
from docmt_tf.files.subtitles.spoken_sentences import SpokenSentence, find_sentences, sentence_times
from docmt_tf.files.subtitles.styling import with_tags
from docmt_tf.files.subtitles.turns import Turn, split_turns
from docmt_tf.languages.words import has_words, join_text, visible, visible_width
from docmt_tf.limits import MAX_CUE_CHARACTERS

logger = logging.getLogger(__name__)

MAX_CHARACTERS_PER_SECOND = 21
_USUAL_MAX_LINES = 2
_NAMED_CUES = 8


def subtitle_layout(
    file_format: SubtitleFormat,
    lines: list[str],
    *,
    name: str,
    language: str | None,
    line_width: int,
) -> Layout:
    """Gives every cue with words a slot."""
    all_cues = file_format.read_cues(lines, name) if any(map(str.strip, lines)) else []
    cues = [cue for cue in all_cues if any(map(has_words, cue.lines))]
    for cue in cues:
        if sum(len(visible(line)) for line in cue.lines) > MAX_CUE_CHARACTERS:
            problem = f"this cue is over the limit of {MAX_CUE_CHARACTERS:,} characters"
            raise malformed(name, cue.slot.first_line, problem)
    growth = Growth.of(cues)
    captions = unroll(growth.full_grown())
    turns = [split_turns(cue, language) for cue in captions.spoken]
    runs = group_runs([turn for cue_turns in turns for turn in cue_turns], language)
    sentences = [sentence for run in runs for sentence in find_sentences(run, language)]
    script = _Script(name, file_format, line_width, growth, captions, turns, sentences)
    return Layout(
        documents=[[sentence.text for sentence in sentences]] if sentences else [],
        lines=lines,
        slots=[cue.slot for cue in cues],
        fill=script.fill,
        slot_sentences=script.cue_sentences(),
        times=sentence_times(sentences),
        locations=[line_number(x.parts[0].turn.cue.slot.first_line) for x in sentences],
        read_tags=with_tags,
    )


@dataclasses.dataclass(frozen=True)
class _Script:
    name: str
    file_format: SubtitleFormat
    line_width: int
    growth: Growth
    captions: Captions
    turns: list[list[Turn]]  # By spoken cue.
    sentences: list[SpokenSentence]

    def fill(self, translations: Iterator[str]) -> list[str]:
        shares = collections.defaultdict(list)
        for sentence, translation in zip(self.sentences, translations, strict=True):
            for turn, share in sentence.share(translation):
                shares[turn].append(share)
        single_rows = self.captions.single_rows()
        cue_lines = []
        for index, (cue, turns) in enumerate(zip(self.captions.spoken, self.turns, strict=True)):
            texts = {turn: join_text(shares[turn]) or turn.text for turn in turns}
            max_lines = 1 if index in single_rows else _max_lines(cue)
            cue_lines.append(break_lines(texts, self.line_width, max_lines))
        self._report_hard_reading(cue_lines)
        shown = self.growth.regrow(self.captions.roll(cue_lines))
        return list(map(self.file_format.write_lines, shown))

    def cue_sentences(self) -> list[list[int]]:
        """For each cue of the file, the sentences that it shows some of."""
        by_turn = collections.defaultdict(list)
        for number, sentence in enumerate(self.sentences):
            for part in sentence.parts:
                by_turn[part.turn].append(number)
        spoken = [[number for turn in turns for number in by_turn[turn]] for turns in self.turns]
        by_cue: dict[int, list[int]] = {}
        for stages, rows in zip(self.growth.captions, self.captions.shown, strict=True):
            own = [rows] if isinstance(rows, int) else [row.spoken for row in rows]
            by_cue |= dict.fromkeys(stages, sorted({number for at in own for number in spoken[at]}))
        return [by_cue[index] for index in range(len(by_cue))]

    def _report_hard_reading(self, cue_lines: list[list[str]]) -> None:
        pairs = list(zip(self.captions.spoken, cue_lines, strict=True))
        self._warn(
            f"now read too fast (over {MAX_CHARACTERS_PER_SECOND} characters a second)",
            [cue for cue, lines in pairs if _is_rushed(cue, lines)],
        )
        self._warn(
            f"have lines wider than {self.line_width} columns, so as not to take more lines",
            [cue for cue, lines in pairs if _is_too_wide(cue, lines, self.line_width)],
        )

    def _warn(self, problem: str, cues: list[Cue]) -> None:
        starts: dict[int, int] = {}
        for cue in cues:  # Rows of one rolling cue count once.
            starts.setdefault(cue.slot.first_line + 1, cue.start_ms)
        if not starts:
            return
        places = [
            f"line {line} ({datetime.timedelta(seconds=start_ms // 1000)})"
            for line, start_ms in list(starts.items())[:_NAMED_CUES]
        ]
        logger.warning(
            "%s: %d of %d cues %s; in the input, see %s%s.",
            self.name,
            len(starts),
            len(self.growth.cues),
            problem,
            ", ".join(places),
            f" and {len(starts) - len(places)} more" if len(starts) > len(places) else "",
        )


def _max_lines(cue: Cue) -> int:
    return max(_USUAL_MAX_LINES, sum(map(bool, cue.lines)))


def _is_rushed(cue: Cue, lines: list[str]) -> bool:
    """Whether the new lines are too much for the cue's time, and more than the old ones were."""
    readable = MAX_CHARACTERS_PER_SECOND * (cue.end_ms - cue.start_ms) / 1000
    return _length(lines) > max(readable, _length(cue.lines))


def _is_too_wide(cue: Cue, lines: list[str], width: int) -> bool:
    """Whether a new line is over `width`, unless the old ones were as wide and as long."""
    widest = max(map(visible_width, lines))
    has_grown = widest > max(map(visible_width, cue.lines)) or _length(lines) > _length(cue.lines)
    return widest > width and has_grown


def _length(lines: list[str]) -> int:
    return len(visible(join_text(lines)))
