"""Cuts cues into speakers' turns, and finds the turns that a sentence may run through."""

import dataclasses

import regex

from docmt_tf.documents.layouts.cue import Cue
from docmt_tf.documents.layouts.styling import merge_line_styles
from docmt_tf.documents.layouts.words import (
    first_letter,
    has_words,
    join_wrapped,
    visible,
    with_plain_spaces,
)

_PAUSE_MS = 1000
_PAUSE_MID_SENTENCE_MS = 4000
_SPEAKER_MARK = regex.compile(r"\s*(?:[-–—]|>>|\p{Lu}[\p{Lu}\d .'#-]{1,24}:(?:\s|$))")
_VOICE = regex.compile(r"<v[ .]")
_TWO_SPEAKERS_IN_LINE = regex.compile(r"[-–—].*[.!?…] [-–—] ?\w")
_SOUND = regex.compile(r"[\s–—-]*(?:\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）)\s*")
_LYRIC_START = regex.compile(r"\s*(?:[♪♫]|#\s)")
_LYRIC_END = regex.compile(r"(?r)(?:[♪♫]|\s#)\s*$")
_LETTER_AND_STOP = regex.compile(r"(?r)\s\p{L}\.$")


@dataclasses.dataclass(frozen=True, eq=False)
class Turn:
    """What one speaker says in one cue, or one description of a sound."""

    cue: Cue
    text: str
    is_new_speaker: bool
    keeps_line: bool  # In a cue of two speakers, the lines show who says what.


def split_turns(cue: Cue) -> list[Turn]:
    """The turns of a cue, from top to bottom."""
    groups: list[list[str]] = []
    for line in map(with_plain_spaces, filter(None, cue.lines)):
        if not groups or _starts_turn(line, groups[-1]):
            groups.append([])
        groups[-1].append(line)
    is_dialogue = any(_names_speaker(group[0]) for group in groups[1:])
    return [_make_turn(cue, group, is_dialogue) for group in groups]


def group_runs(turns: list[Turn]) -> list[list[Turn]]:
    """Groups the turns with words into stretches of unbroken speech."""
    runs: list[list[Turn]] = []
    latest: dict[str, list[Turn]] = {}
    for turn in turns:
        if not has_words(turn.text):
            continue
        run = latest.get(turn.cue.track)
        if run is None or not _runs_on(run[-1], turn):
            run = latest[turn.cue.track] = []
            runs.append(run)
        run.append(turn)
    return runs


def pause_ms(earlier: Turn, later: Turn) -> int:
    return later.cue.start_ms - earlier.cue.end_ms


def _make_turn(cue: Cue, lines: list[str], is_dialogue: bool) -> Turn:
    text = join_wrapped(merge_line_styles("\n".join(lines)).split("\n"))
    is_dialogue = is_dialogue or bool(_TWO_SPEAKERS_IN_LINE.match(visible(text)))
    is_new_speaker = bool(_SPEAKER_MARK.match(visible(text)))
    return Turn(cue, text, is_new_speaker, keeps_line=is_dialogue and len(lines) == 1)


def _starts_turn(line: str, lines_above: list[str]) -> bool:
    above = " ".join(lines_above)
    if not visible(line).strip() or not visible(above).strip():
        return False
    return _names_speaker(line) or _is_aside(above, line)


def _names_speaker(line: str) -> bool:
    return bool(_SPEAKER_MARK.match(visible(line)) or _VOICE.search(line))


def _is_aside(earlier: str, later: str) -> bool:
    """Whether a sound or the edge of a sung line keeps the two texts apart."""
    earlier, later = visible(earlier), visible(later)
    is_sound = _SOUND.fullmatch(earlier) or _SOUND.fullmatch(later)
    return bool(is_sound or _LYRIC_END.match(earlier) or _LYRIC_START.match(later))


def _runs_on(earlier: Turn, later: Turn) -> bool:
    if later.is_new_speaker or later.cue.speaker not in ("", earlier.cue.speaker):
        return False
    if later.cue.start_ms <= earlier.cue.start_ms or _is_aside(earlier.text, later.text):
        return False
    if first_letter(later.text).islower():
        return pause_ms(earlier, later) < _PAUSE_MID_SENTENCE_MS
    # The sentence splitter would take the end of "for task A." for an initial.
    if _LETTER_AND_STOP.match(visible(earlier.text)):
        return False
    is_mid_sentence = visible(earlier.text).endswith(",")
    return pause_ms(earlier, later) < (_PAUSE_MID_SENTENCE_MS if is_mid_sentence else _PAUSE_MS)
