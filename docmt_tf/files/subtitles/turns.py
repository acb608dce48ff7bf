"""Cuts cues into speakers' turns."""

import dataclasses

import regex

from docmt_tf.files.subtitles.cue import Cue
from docmt_tf.files.subtitles.styling import merge_line_styles
from docmt_tf.languages.hyphens import join_wrapped
from docmt_tf.languages.words import (
    ends_sentence,
    first_letter,
    visible,
    with_plain_spaces,
)

_MAX_SOUND_LINES = 4
_CAPITALS_LABEL = r"\p{Lu}[\p{Lu}\d .'’#&-]{1,40}(?:\([^()]{1,40}\)|\[[^\[\]]{1,40}\])?:(?:\s|$)"
_SPEAKER_MARK = regex.compile(rf"\s*(?:[-–—]|>>|{_CAPITALS_LABEL})")
_NAME_LABEL = regex.compile(r"\s*\p{Lu}\p{Ll}{1,20}(?: [\p{Lu}\d]\w{0,20})?: \S")
_VOICE = regex.compile(r"<v[ .]")
_TWO_SPEAKERS_IN_LINE = regex.compile(r"[-–—].*[.!?…] [-–—] ?\w")
_SOUND = regex.compile(r"[\s–—-]*(?:\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）)\s*")
_LYRIC_START = regex.compile(r"\s*(?:[♪♫]|#\s)")
_LYRIC_END = regex.compile(r"(?r)(?:[♪♫]|\s#)\s*$")
_CAPITALS = regex.compile(r"(?:\P{L}*+\p{Lu}){2,}+\P{L}*+")


@dataclasses.dataclass(frozen=True, eq=False)
class Turn:
    """What one speaker says in one cue, or one description of a sound."""

    cue: Cue
    text: str
    is_new_speaker: bool
    keeps_line: bool  # In a cue of two speakers, the lines show who says what.


def split_turns(cue: Cue, language: str | None) -> list[Turn]:
    """The turns of a cue, from top to bottom."""
    groups: list[list[str]] = []
    for line in map(with_plain_spaces, filter(None, cue.lines)):
        if not groups or _starts_turn(line, groups[-1]):
            groups.append([])
        groups[-1].append(line)
    is_dialogue = any(_names_speaker(line) or has_name_label(line) for line, *_ in groups[1:])
    return [_make_turn(cue, group, is_dialogue, language) for group in groups]


def pause_ms(earlier: Turn, later: Turn) -> int:
    return later.cue.start_ms - earlier.cue.end_ms


def is_sound(text: str) -> bool:
    return bool(_SOUND.fullmatch(visible(text)))


def is_in_capitals(text: str) -> bool:
    return bool(_CAPITALS.fullmatch(visible(text)))


def has_name_label(text: str) -> bool:
    """Whether it starts like `Ann: Hello`, as the wrapped rest of a sentence also can."""
    return bool(_NAME_LABEL.match(visible(text)))


def is_aside(earlier: str, later: str) -> bool:
    """Whether a sound or the edge of a sung line keeps the two texts apart."""
    is_sung = _LYRIC_END.match(visible(earlier)) or _LYRIC_START.match(visible(later))
    return bool(is_sung) or is_sound(earlier) or is_sound(later)


def _make_turn(cue: Cue, lines: list[str], is_dialogue: bool, language: str | None) -> Turn:
    text = join_wrapped(merge_line_styles("\n".join(lines)).split("\n"), language)
    is_dialogue = is_dialogue or bool(_TWO_SPEAKERS_IN_LINE.match(visible(text)))
    is_new_speaker = bool(_SPEAKER_MARK.match(visible(text)))
    return Turn(cue, text, is_new_speaker, keeps_line=is_dialogue and len(lines) == 1)


def _starts_turn(line: str, lines_above: list[str]) -> bool:
    above = " ".join(lines_above[-_MAX_SOUND_LINES:])
    if not visible(line).strip() or not visible(above).strip():
        return False
    if has_name_label(line) and (ends_sentence(above) or has_name_label(above)):
        return True
    return _names_speaker(line) or is_aside(above, line) or _is_below_sign(line, above)


def _is_below_sign(line: str, above: str) -> bool:
    is_sign = is_in_capitals(above) and visible(above)[-1].isalnum()
    return is_sign and first_letter(line).isupper() and any(map(str.islower, visible(line)))


def _names_speaker(line: str) -> bool:
    return bool(_SPEAKER_MARK.match(visible(line)) or _VOICE.search(line))
