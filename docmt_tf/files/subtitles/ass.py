"""SubStation Alpha (ASS and SSA): the last field of each Dialogue line."""

import functools
from collections.abc import Iterator

import pysubs2
import regex

from docmt_tf.files.layout import Slot
from docmt_tf.files.subtitles.cue import (
    Cue,
    SubtitleFormat,
    malformed,
    parse_time,
    tagged_alignment,
    tagged_position,
)
from docmt_tf.files.subtitles.subtitles import subtitle_layout
from docmt_tf.languages.words import as_one_line

_USUAL_FORMAT = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
_SECTION = regex.compile(r"\s*\[([^\]]+)\]\s*$")
_OTHER_EVENTS = ("comment", "picture", "sound", "movie", "command")
_MARGINS = ("marginl", "marginr", "marginv")
# Typesetters give their styles these names whatever language the dialogue is in.
_SIGN_NAME = regex.compile(
    r"(?:(?<!\p{L})|(?<=\p{Ll})(?=\p{Lu}))"
    r"(?i:signs?|titles?|typeset(?:ting)?|ts|(?:on)?screen|notes?|credits?)(?!\p{Ll})"
)
_REMARK = regex.compile(r"\{[^{}\\ ]* [^{}\\]*\}")
_TIMES = ("start", "end")
_NO_BREAK_SPACE = "\u00a0"


def _ass_cues(lines: list[str], name: str) -> list[Cue]:
    field_names = _field_names(_USUAL_FORMAT)
    cues = []
    for index in _event_indices(lines, name):
        kind, _, values = lines[index].partition(":")
        kind = kind.strip().lower()
        if kind == "format":
            field_names = _field_names(values)
            if field_names[-1] != "text" or not {"start", "end"} <= set(field_names):
                raise malformed(name, index, "the format needs Start, End and, last of all, Text")
        elif kind == "dialogue":
            cues += _read_dialogue(lines[index], index, field_names, name)
        elif kind not in _OTHER_EVENTS:
            raise malformed(name, index, "expected a Dialogue or Comment line")
    return cues


def _field_names(format_line: str) -> list[str]:
    return [field.strip().lower() for field in format_line.split(",")]


def _event_indices(lines: list[str], name: str) -> Iterator[int]:
    """The lines of the [Events] section, without blanks and comments."""
    in_events = has_events = False
    for index, line in enumerate(lines):
        if section := _SECTION.match(line):
            in_events = section[1].lower() == "events"
            has_events = has_events or in_events
        elif in_events and line.strip() and not line.lstrip().startswith((";", "!:")):
            yield index
        elif line.startswith("Dialogue:"):
            raise malformed(name, index, "this Dialogue line is outside the [Events] section")
    if not has_events:
        raise malformed(name, 0, "no [Events] section follows; if not ASS, set --input_format")


def _read_dialogue(line: str, index: int, field_names: list[str], name: str) -> list[Cue]:
    """The line's cue, or none if it is a drawing."""
    values = line.partition(":")[2].split(",", len(field_names) - 1)
    if len(values) < len(field_names):
        raise malformed(name, index, f"expected {len(field_names)} fields, found {len(values)}")
    fields = dict(zip(field_names, values, strict=True))
    # Shifting a file can leave its first times below zero, which players read as zero.
    start, end = (parse_time(regex.sub(r"^\s*-.*", "0:00:00.00", fields[key])) for key in _TIMES)
    if start is None or end is None:
        raise malformed(name, index, f"cannot read the times {fields['start']},{fields['end']}")
    text = fields["text"]
    if pysubs2.SSAEvent(text=text).is_drawing:
        return []
    slot = Slot(index, len(line) - len(text), index, len(line))
    speaker, alignment = fields.get("name", ""), tagged_alignment(text)
    is_sign = any(_SIGN_NAME.search(fields.get(key, "")) for key in ("style", "name"))
    return [Cue(slot, start, end, _text_lines(text), _track(fields), speaker, alignment, is_sign)]


def _track(fields: dict[str, str]) -> str:
    margins = [fields.get(key, "").strip().lstrip("0") for key in _MARGINS]
    return (
        f"{fields.get('style')},{fields.get('layer')},{margins},{tagged_position(fields['text'])}"
    )


def _text_lines(text: str) -> list[str]:
    # An editor's hidden remark moves to the front, where the model does not see it.
    text = "".join(_REMARK.findall(text)) + _REMARK.sub("", text)
    text = as_one_line(text).replace(r"\n", " ").replace(r"\h", _NO_BREAK_SPACE)
    return [line.strip(" ") for line in text.split(r"\N")]


def _write_ass(lines: list[str]) -> str:
    return r"\N".join(lines).replace(_NO_BREAK_SPACE, r"\h")


ASS = SubtitleFormat(_ass_cues, _write_ass)
read_ass = functools.partial(subtitle_layout, ASS)
