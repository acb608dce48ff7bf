"""What the subtitle formats have in common."""

import dataclasses
from collections.abc import Callable

from pysubs2.formats.subrip import SubripFormat
from pysubs2.formats.webvtt import WebVTTFormat

from docmt_tf.documents.layouts.layout import Slot
from docmt_tf.errors import UserError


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
