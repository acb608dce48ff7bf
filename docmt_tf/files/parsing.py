"""Users' files as sentences to translate, and as the places where the translations go."""

from collections.abc import Callable
from typing import Any

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.kinds import refusal_by_content, resolved_format
from docmt_tf.files.layout import Layout, lines_layout
from docmt_tf.files.prose.paragraphs import prose_layout
from docmt_tf.files.structured_layout import Reading, StructuredLayout
from docmt_tf.files.subtitles.ass import ASS
from docmt_tf.files.subtitles.srt_vtt import SRT, VTT, has_cue_times
from docmt_tf.files.subtitles.subtitles import subtitle_layout
from docmt_tf.registry import LAYOUTS, STRUCTURED
from docmt_tf.storage.text_file import split_lines

__all__ = ["INPUT_FORMATS", "Layout", "check_layout_options", "parse_layout"]

INPUT_FORMATS = tuple(LAYOUTS)  # The built-in ones.
AnyLayout = Layout | StructuredLayout

_SUBTITLES_OPENING = regex.compile(
    r"\s*+(?:(?P<vtt>WEBVTT\b)|(?P<ass>(?i:\[Script Info\]))"
    r"|(?P<srt>(?:\d++\s++)?\d++:[\d:,.]++ *-->))"
)


def parse_layout(
    text: str, input_format: str, *, name: str, language: str | None, line_width: int = 42
) -> AnyLayout:
    """Finds the sentences of `text`, which is in `language` and came from the file `name`."""
    check_layout_options(input_format, line_width)
    if (actual := resolved_format(input_format, name)) in STRUCTURED:
        return LAYOUTS[actual](text.encode(), Reading(name, "utf-8", language))
    lines = split_lines(text, name)
    if input_format == "auto" and actual == "text":
        actual = _format_by_content(text, lines, name)
    return LAYOUTS[actual](lines, name=name, language=language, line_width=line_width)


def _format_by_content(text: str, lines: list[str], name: str) -> str:
    if subtitles := _SUBTITLES_OPENING.match(text):
        return subtitles.lastgroup
    if refusal := refusal_by_content(text, name):
        raise UserError(refusal.reason)
    if has_cue_times(lines):
        raise UserError(
            f"{name} holds the times of subtitles, but does not start like them. Give "
            "--input_format=srt or vtt, or read it as prose with --input_format=text."
        )
    return "text"


def check_layout_options(input_format: str, line_width: int) -> None:
    """Refuses values that no file could be read with."""
    if input_format not in LAYOUTS:
        raise UserError(f"--input_format={input_format} is not one of {', '.join(LAYOUTS)}.")
    if line_width < 1:
        raise UserError(f"--line_width must be at least 1, not {line_width}.")


# The built-in members of LAYOUTS.


def _text_layout(lines: list[str], *, language: str | None, **_: Any) -> Layout:
    return prose_layout(lines, language)


def _lines_layout(lines: list[str], **_: Any) -> Layout:
    return lines_layout(lines)


def _subtitles(kind: Any) -> Callable[..., Layout]:
    def read(lines: list[str], *, name: str, language: str | None, line_width: int) -> Layout:
        return subtitle_layout(lines, kind, name, language, line_width)

    return read


_srt_layout, _vtt_layout, _ass_layout = map(_subtitles, (SRT, VTT, ASS))
