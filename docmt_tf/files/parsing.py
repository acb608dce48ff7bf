"""Chooses the reader for a text, by the name of its file or else by how it begins."""

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.kinds import refusal_by_content, resolved_format
from docmt_tf.files.layout import Layout
from docmt_tf.files.subtitles.srt_vtt import has_cue_times
from docmt_tf.registry import LAYOUTS
from docmt_tf.storage.text_file import split_lines

_SUBTITLES_OPENING = regex.compile(
    r"\s*+(?:(?P<vtt>WEBVTT\b)|(?P<ass>(?i:\[Script Info\]))"
    r"|(?P<srt>(?:\d++\s++)?\d++:[\d:,.]++ *-->))"
)


def parse_layout(
    text: str, input_format: str, *, name: str, language: str | None, line_width: int = 42
) -> Layout:
    """Finds the sentences of `text`, which is in `language` and came from the file `name`."""
    check_layout_options(input_format, line_width)
    actual = resolved_format(input_format, name)
    if isinstance(reader := LAYOUTS[actual], ByteReader):
        return reader.read(text.encode(), Reading(name, "utf-8", language))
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
