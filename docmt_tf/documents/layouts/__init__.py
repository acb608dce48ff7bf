"""Users' files as sentences to translate, and as the places where the translations go."""

import logging
from pathlib import PurePath

from docmt_tf.documents.layouts.ass import ASS
from docmt_tf.documents.layouts.layout import Layout
from docmt_tf.documents.layouts.lines import lines_layout
from docmt_tf.documents.layouts.prose import prose_layout
from docmt_tf.documents.layouts.srt_vtt import SRT, VTT, has_cue_times
from docmt_tf.documents.layouts.subtitles import subtitle_layout
from docmt_tf.documents.text_file import split_lines
from docmt_tf.errors import UserError

__all__ = ["INPUT_FORMATS", "Layout", "check_layout_options", "format_of", "parse_layout"]

logger = logging.getLogger(__name__)

_SUBTITLE_FORMATS = {"srt": SRT, "vtt": VTT, "ass": ASS}
_FORMAT_BY_EXTENSION = {".srt": "srt", ".vtt": "vtt", ".ass": "ass", ".ssa": "ass"}
INPUT_FORMATS = ("auto", "text", "lines", *_SUBTITLE_FORMATS)


def parse_layout(
    text: str, input_format: str, *, name: str, language: str | None, line_width: int = 42
) -> Layout:
    """Finds the sentences of `text`, which is in `language` and came from the file `name`."""
    check_layout_options(input_format, line_width)
    lines = split_lines(text)
    if input_format == "auto":
        input_format = format_of(name)
        if input_format == "text" and has_cue_times(lines):
            logger.warning("Reading %s as prose. If it is subtitles, set --input_format.", name)
    if input_format == "lines":
        return lines_layout(lines)
    if input_format == "text":
        return prose_layout(lines, language)
    return subtitle_layout(lines, _SUBTITLE_FORMATS[input_format], name, language, line_width)


def format_of(name: str) -> str:
    """The format that a file's extension stands for."""
    return _FORMAT_BY_EXTENSION.get(PurePath(name.lower().removesuffix(".gz")).suffix, "text")


def check_layout_options(input_format: str, line_width: int) -> None:
    """Refuses values that no file could be read with."""
    if input_format not in INPUT_FORMATS:
        raise UserError(f"--input_format={input_format} is not one of {', '.join(INPUT_FORMATS)}.")
    if line_width < 1:
        raise UserError(f"--line_width must be at least 1, not {line_width}.")
