"""What the subtitle formats have in common: a cue, and its place on screen."""

import dataclasses
import math
from collections.abc import Callable

import regex
from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from docmt_tf.errors import UserError
from docmt_tf.files.layout import Slot

_POSITION_TAG = regex.compile(r"\\(?:pos|move)\([^()\\]*+\)")
_ALIGNMENT_TAG = regex.compile(r"\{[^{}]*?\\(an?\d\d?)")
_BOTTOM_CENTRE = ("an2", "a2")
_SETTING = regex.compile(r"(?<=\s)(?:line|position|region|vertical|align):\S+")
_USUAL_SETTINGS = {"align:center", "align:middle", "line:auto", "position:auto", "position:50%"}
_COORDINATE = regex.compile(r"(?i)\b([XY][12]):(\d{1,6})")
_SAME_PLACE_PIXELS = 16


@dataclasses.dataclass(frozen=True)
class Cue:
    """One subtitle, with its inline tags but without the escapes of its format."""

    slot: Slot
    start_ms: int
    end_ms: int
    lines: list[str]
    track: str = ""  # Sentences run on within a track, so a sign does not interrupt a dialogue.
    speaker: str = ""
    alignment: str = ""  # The edge or corner that a tag moves it to.
    is_sign: bool = False  # Text on screen, not speech.


@dataclasses.dataclass(frozen=True)
class SubtitleFormat:
    """How to find the cues in the lines of a named file, and how to spell a cue's new lines.

    pysubs2 reads times and drawings, but never writes the file: it would drop WebVTT's header,
    cue ids, settings and blocks, SubRip's numbering, and the comments in an ASS header.
    """

    read_cues: Callable[[list[str], str], list[Cue]]
    write_lines: Callable[[list[str]], str]


def parse_time(stamp: str) -> int | None:
    """Milliseconds, from any format's spelling, since files often mix them up."""
    for spelling in (SubripFormat, WebVTTFormat):
        if match := spelling.TIMESTAMP.fullmatch(stamp.strip()):
            return spelling.timestamp_to_ms(match.groups())
    return None


def malformed(name: str, index: int, problem: str) -> UserError:
    """The error for the line at `index`, counted from zero."""
    return UserError(f"{name}, line {index + 1}: {problem}.")


def tagged_position(text: str) -> str:
    r"""From `{\pos(10,20)}` or `{\move(...)}`."""
    tag = _POSITION_TAG.search(text)
    return tag[0].replace(" ", "") if tag else ""


def tagged_alignment(text: str) -> str:
    r"""From `{\an8}`, or the older `{\a6}`."""
    tag = _ALIGNMENT_TAG.search(text)
    return tag[1] if tag and tag[1] not in _BOTTOM_CENTRE else ""


def settings_position(times_line: str) -> str:
    """From the settings after a WebVTT cue's times."""
    return " ".join(sorted(set(_SETTING.findall(times_line)) - _USUAL_SETTINGS))


class BoxPositions:
    """SubRip's boxes fit their text, so a place is the middle of the lower edge, give or take."""

    def __init__(self) -> None:
        self._recent: list[tuple[float, float]] = []

    def position(self, times_line: str) -> str:
        box = {name.upper(): int(value) for name, value in _COORDINATE.findall(times_line)}
        if not box:
            return ""
        place: tuple[float, float] = ((box.get("X1", 0) + box.get("X2", 0)) / 2, box.get("Y2", 0))
        near = (known for known in self._recent if math.dist(known, place) <= _SAME_PLACE_PIXELS)
        place = next(near, place)
        self._recent = [place, *self._recent[:3]]
        return str(place)
