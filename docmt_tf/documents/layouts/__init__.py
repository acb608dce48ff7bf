"""Users' files as sentences to translate, and as the places where the translations go."""

import logging
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from docmt_tf.documents.layouts.ass import ASS
from docmt_tf.documents.layouts.layout import Layout, lines_layout
from docmt_tf.documents.layouts.prose import prose_layout
from docmt_tf.documents.layouts.srt_vtt import SRT, VTT, has_cue_times
from docmt_tf.documents.layouts.subtitles import subtitle_layout
from docmt_tf.documents.layouts.unread import refuse_markup_as_prose, refuse_unread_suffix
from docmt_tf.documents.structured.layout import Reading, StructuredLayout
from docmt_tf.documents.text_file import split_lines
from docmt_tf.errors import UserError
from docmt_tf.registry import LAYOUTS, STRUCTURED

__all__ = ["INPUT_FORMATS", "Layout", "check_layout_options", "format_of", "parse_layout"]

logger = logging.getLogger(__name__)

INPUT_FORMATS = tuple(LAYOUTS)  # The built-in ones.
AnyLayout = Layout | StructuredLayout


def parse_layout(
    text: str, input_format: str, *, name: str, language: str | None, line_width: int = 42
) -> AnyLayout:
    """Finds the sentences of `text`, which is in `language` and came from the file `name`."""
    check_layout_options(input_format, line_width)
    if (actual := resolved_format(input_format, name)) in STRUCTURED:
        return LAYOUTS[actual](text.encode(), Reading(name, "utf-8", language))
    if input_format == "auto" and actual == "text":
        refuse_markup_as_prose(text, name)
    read = LAYOUTS[input_format]
    return read(split_lines(text, name), name=name, language=language, line_width=line_width)


def format_of(name: str) -> str:
    """The format that a file's extension stands for."""
    return LAYOUTS.for_suffix(PurePath(name.lower().removesuffix(".gz")).suffix) or "text"


def resolved_format(input_format: str, name: str) -> str:
    """Refuses, unless told its format, a file of a kind that is not read."""
    if input_format == "auto" and format_of(name) == "text":
        refuse_unread_suffix(name)
    return format_of(name) if input_format == "auto" else input_format


def check_layout_options(input_format: str, line_width: int) -> None:
    """Refuses values that no file could be read with."""
    if input_format not in LAYOUTS:
        raise UserError(f"--input_format={input_format} is not one of {', '.join(LAYOUTS)}.")
    if line_width < 1:
        raise UserError(f"--line_width must be at least 1, not {line_width}.")


# The built-in members of LAYOUTS.


def _auto_layout(lines: list[str], *, name: str, **options: Any) -> Layout:
    input_format = format_of(name)
    if input_format == "text" and has_cue_times(lines):
        logger.warning("Reading %s as prose. If it is subtitles, set --input_format.", name)
    return LAYOUTS[input_format](lines, name=name, **options)


def _text_layout(lines: list[str], *, language: str | None, **_: Any) -> Layout:
    return prose_layout(lines, language)


def _lines_layout(lines: list[str], **_: Any) -> Layout:
    return lines_layout(lines)


def _subtitles(kind: Any) -> Callable[..., Layout]:
    def read(lines: list[str], *, name: str, language: str | None, line_width: int) -> Layout:
        return subtitle_layout(lines, kind, name, language, line_width)

    return read


_srt_layout, _vtt_layout, _ass_layout = map(_subtitles, (SRT, VTT, ASS))
