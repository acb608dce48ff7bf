"""SubRip and WebVTT: a line of times, then the cue's text."""

import functools
import html
import itertools
from collections.abc import Iterator

import regex

from docmt_tf.files.layout import Slot
from docmt_tf.files.subtitles.cue import (
    BoxPositions,
    Cue,
    SubtitleFormat,
    malformed,
    parse_time,
    settings_position,
    tagged_alignment,
    tagged_position,
)
from docmt_tf.files.subtitles.subtitles import subtitle_layout
from docmt_tf.languages.words import ANGLE_TAG, as_one_line

_WORD_JOINER = "\u2060"  # Invisible. It marks text that would otherwise read as a line of times.
_TIMES = regex.compile(r"\s*+(\S+?)\s*+-->\s*+(\S+)")
# Wider than `_TIMES`, so that a damaged line is reported instead of being taken for text.
_LIKE_TIMES = regex.compile(
    rf"\s*+(?!{_WORD_JOINER})"
    r"(?:\S{0,40}\d:\d\S{0,40}\s*+-->|\S{0,40}\s*+-->\s*+\d++:\d"
    r"|\d++:\d++:\d++[,.]\d+\s*+(?:$|[-–—→>]|\d++:))"
)
_EXACT_TIME = regex.compile(r"\d:\d\d?[,.]\d")
_VTT_BLOCK = regex.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = regex.compile(r"<v(?:\.[^\s<>]*+)?\s++([^<>]*+)>")
_NO_TIMES = "this text has no line of times, such as 00:00:01{0}000 --> 00:00:02{0}500, above it"

# WebVTT's entities are spelled out for the model, unless that would turn text into markup.
_OUTSIDE_TAGS = rf"(?:{ANGLE_TAG.pattern})(*SKIP)(*FAIL)|"
_ENTITY = regex.compile(_OUTSIDE_TAGS + r"&#?\w{1,32};")
# An ampersand is left escaped where it would form an escaped bracket with the text after it.
_KEPT_AMPERSAND = r"&amp;(?=(?:amp;)*+[lg]t;)"
_ESCAPED_MARK = regex.compile(
    _OUTSIDE_TAGS + rf"{_KEPT_AMPERSAND}(*SKIP)(*FAIL)"
    r"|(?:<|&lt;)(?P<inside>(?:(?!&[lg]t;)[^<>])*+)(?:>|&gt;)|&(?:lt|gt|amp);"
)
_NEEDS_ESCAPE = regex.compile(_OUTSIDE_TAGS + rf"(?:&[lg]t;|{_KEPT_AMPERSAND})(*SKIP)(*FAIL)|[&<>]")
_AMPERSAND = regex.compile(rf"{_KEPT_AMPERSAND}(*SKIP)(*FAIL)|&amp;")


def has_cue_times(lines: list[str]) -> bool:
    """Whether a file that claims to be something else looks like SubRip or WebVTT."""
    return any("-->" in line and _is_times(lines, index) for index, line in enumerate(lines))


def _srt_cues(lines: list[str], name: str) -> list[Cue]:
    sections = _sections(lines)
    if stray := _without_next_number(lines, next(sections)):
        problem = _NO_TIMES.format(",") + "; if the file is not SubRip, set --input_format"
        raise malformed(name, stray[0], problem)
    cues = []
    boxes = BoxPositions()
    for section in sections:
        times = _read_times(lines, section.start - 1, name)
        text = _without_next_number(lines, section)
        # Players accept a blank line inside a cue, but a number after it starts another.
        for index in text[1:]:
            if _is_number(lines[index]) and not lines[index - 1].strip():
                raise malformed(name, index, "this cue has no line of times")
        if text:
            cue_lines = [as_one_line(lines[index]) for index in text]
            position = boxes.position(lines[section.start - 1])
            cues.append(_cue(_slot(lines, text), times, cue_lines, position))
    return cues


def _vtt_cues(lines: list[str], name: str) -> list[Cue]:
    sections = _sections(lines)
    header = _blocks(lines, next(sections))
    if not header or not lines[header[0][0]].lstrip().startswith("WEBVTT"):
        raise malformed(name, 0, "a WebVTT file starts with WEBVTT; otherwise set --input_format")
    _check_between_cues(lines, header[1:], name)
    cues = []
    for section in sections:
        times = _read_times(lines, section.start - 1, name)
        blocks = _blocks(lines, section)
        text = blocks.pop(0) if blocks and _is_cue_text(lines, blocks[0], section) else []
        _check_between_cues(lines, blocks, name)
        if text:
            cue_lines = _unescape([as_one_line(lines[index]) for index in text])
            speakers = ", ".join(_VOICE.findall(" ".join(cue_lines)))
            position = settings_position(lines[section.start - 1])
            cues.append(_cue(_slot(lines, text), times, cue_lines, position, speakers))
    return cues


def _cue(
    slot: Slot, times: tuple[int, int], lines: list[str], position: str, speaker: str = ""
) -> Cue:
    lines = [line.removeprefix(_WORD_JOINER) for line in lines]
    text = " ".join(lines)
    track = position + tagged_position(text)
    return Cue(slot, *times, lines, track, speaker, tagged_alignment(text))


def _is_times(lines: list[str], index: int) -> bool:
    """Whether a line is meant as times. In a cue's text, `9:00 --> 17:00` is not."""
    if not _LIKE_TIMES.match(lines[index]):
        return False
    if index == 0 or _EXACT_TIME.search(lines[index]):
        return True
    above = lines[index - 1]
    is_below_id = index > 1 and not lines[index - 2] and not _LIKE_TIMES.match(above)
    return not above.strip() or _is_number(above) or is_below_id


def _sections(lines: list[str]) -> Iterator[range]:
    """The lines before the first line of times, then those after each."""
    timed = [index for index in range(len(lines)) if _is_times(lines, index)]
    for before, end in itertools.pairwise([-1, *timed, len(lines)]):
        yield range(before + 1, end)


def _read_times(lines: list[str], index: int, name: str) -> tuple[int, int]:
    match = _TIMES.match(lines[index])
    start, end = map(parse_time, match.groups()) if match else (None, None)
    if start is None or end is None:
        raise malformed(name, index, f"cannot read the times in {lines[index].strip()[:80]!r}")
    return start, end


def _without_next_number(lines: list[str], section: range) -> list[int]:
    """The section's lines that are neither blank nor the number of the next cue."""
    text = [index for index in section if lines[index].strip()]
    if text and section.stop < len(lines) and _is_number(lines[text[-1]]):
        last = text[-1]
        if last == section.stop - 1 or last == 0 or not lines[last - 1].strip():
            text.pop()
    return text


def _is_number(line: str) -> bool:
    return line.strip("\ufeff \t\r").isdecimal()  # Joined files keep their byte-order marks.


def _blocks(lines: list[str], section: range) -> list[list[int]]:
    groups = itertools.groupby(section, key=lambda index: bool(lines[index].strip()))
    return [list(indices) for is_text, indices in groups if is_text]


def _is_cue_text(lines: list[str], block: list[int], section: range) -> bool:
    if block[0] == section.start:
        return True
    # Automatic captions open a cue with a line of spaces, which does not end it.
    is_attached = all(lines[section.start : block[0]])
    return is_attached and not _is_cue_id(lines, block) and not _VTT_BLOCK.match(lines[block[0]])


def _is_cue_id(lines: list[str], block: list[int]) -> bool:
    following = block[0] + 1
    return following < len(lines) and _is_times(lines, following)


def _check_between_cues(lines: list[str], blocks: list[list[int]], name: str) -> None:
    for block in blocks:
        if not _is_cue_id(lines, block) and not _VTT_BLOCK.match(lines[block[0]]):
            raise malformed(name, block[0], _NO_TIMES.format("."))


def _slot(lines: list[str], text: list[int]) -> Slot:
    return Slot(text[0], 0, text[-1], len(lines[text[-1]]))


def _write_srt(lines: list[str]) -> str:
    below_times = ["times", *lines]
    return "\n".join(
        _WORD_JOINER + line if _is_times(below_times, index) else line
        for index, line in enumerate(lines, 1)
    )


def _write_vtt(lines: list[str]) -> str:
    return _write_srt(list(map(_escape, lines)))


def _unescape(lines: list[str]) -> list[str]:
    """The lines of one cue as a reader sees them, but `&lt;b&gt;` and `&amp;lt;` stay escaped."""
    text = _ENTITY.sub(_usual_spelling, "\n".join(lines))
    return list(map(as_one_line, _ESCAPED_MARK.sub(_spelled_out, text).split("\n")))


def _escape(line: str) -> str:
    """Escapes all but tags, and what `_unescape` left escaped."""
    return _NEEDS_ESCAPE.sub(lambda mark: html.escape(mark[0]), line)


def _usual_spelling(entity: regex.Match) -> str:
    return html.escape(html.unescape(entity[0]), quote=False).replace("\n", " ")


def _spelled_out(escaped: regex.Match) -> str:
    if escaped["inside"] is None:
        return html.unescape(escaped[0])
    inside = _AMPERSAND.sub("&", escaped["inside"])
    is_like_tag = ANGLE_TAG.fullmatch(f"<{inside}>".replace("\n", " "))
    return f"&lt;{inside}&gt;" if is_like_tag else f"<{inside}>"


SRT = SubtitleFormat(_srt_cues, _write_srt)
VTT = SubtitleFormat(_vtt_cues, _write_vtt)
read_srt = functools.partial(subtitle_layout, SRT)
read_vtt = functools.partial(subtitle_layout, VTT)
