"""Opens a file or standard input, and lays it out by its format."""

import contextlib
import dataclasses
import functools
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.formats.reader import ArchiveReader, ByteReader, Folder, Reading
from docmt_tf.files.kinds import refusal_by_content, resolved_format
from docmt_tf.files.layout import Layout
from docmt_tf.files.subtitles.srt_vtt import has_cue_times
from docmt_tf.files.syntax.archive import Archive
from docmt_tf.limits import MAX_ARCHIVE_BYTES, MAX_FILE_CHARACTERS
from docmt_tf.options import require
from docmt_tf.registry import CATALOGUES, LAYOUTS
from docmt_tf.storage.byte_blocks import read_blocks
from docmt_tf.storage.output_file import STANDARD_STREAM
from docmt_tf.storage.text_file import (
    BLOCK_BYTES,
    decode_stream,
    decode_text,
    open_input,
    split_lines,
    whole_text,
)

_SUBTITLES_OPENING = regex.compile(
    r"\s*+(?:(?P<vtt>WEBVTT\b)|(?P<ass>(?i:\[Script Info\]))"
    r"|(?P<srt>(?:\d++\s++)?\d++:[\d:,.]++ *-->))"
)


@dataclasses.dataclass(frozen=True)
class FileOptions:
    input_format: str = "auto"
    encoding: str | None = None
    language: str | None = None  # Of the source, for splitting sentences.
    line_width: int = 42  # Of subtitles.
    warnings_file: str | None = None
    target_language: str | None = None  # For the formats that name their language.
    include: tuple[str, ...] = ()  # Globs, for a folder.
    exclude: tuple[str, ...] = ()
    skip_keys: tuple[str, ...] = ()
    review_file: str | None = None
    folder: Folder | None = None

    def __post_init__(self) -> None:
        _check_layout_options(self.input_format, self.line_width)

    def reading(self, name: str) -> Reading:
        languages = self.language, self.target_language
        return Reading(name, self.encoding, *languages, self.skip_keys, self.folder)


def read_layout(input: str, options: FileOptions, output: str = STANDARD_STREAM) -> Layout:
    """Reads one file, or standard input for `-`. A catalogue at `output` is merged with it."""
    with opened(input) as (stream, name):
        actual = resolved_format(options.input_format, name)
        if isinstance(reader := LAYOUTS[actual], ByteReader):
            data, reading = _whole_bytes(stream, name, actual), options.reading(name)
            if actual in CATALOGUES and _has_content(output):
                data, reading = _merged(data, reading, output, actual)
            return reader.read(data, reading)
        text = whole_text(decode_stream(stream, name, options.encoding), name)
    layout = parse_layout(
        text,
        options.input_format,
        name=name,
        language=options.language,
        line_width=options.line_width,
        target_language=options.target_language,
    )
    return layout.without_tags()


def parse_layout(
    text: str,
    input_format: str,
    *,
    name: str,
    language: str | None,
    line_width: int = 42,
    target_language: str | None = None,
) -> Layout:
    """Finds the sentences of `text`, which is in `language` and came from the file `name`."""
    _check_layout_options(input_format, line_width)
    actual = resolved_format(input_format, name)
    if isinstance(reader := LAYOUTS[actual], ByteReader):
        return reader.read(text.encode(), Reading(name, "utf-8", language))
    lines = split_lines(text, name)
    if input_format == "auto" and actual == "text":
        actual = _format_by_content(text, lines, name)
    read, own_name = functools.partial(LAYOUTS[actual], line_width=line_width), name

    def reread(output: str | bytes, as_source: bool = False, name: str = "") -> Layout:
        name = name or own_name
        text = output if isinstance(output, str) else decode_text(output, name, None)
        own = language if as_source else target_language or language
        return read(split_lines(text, name), name=name, language=own).without_tags()

    return dataclasses.replace(read(lines, name=name, language=language), reread=reread)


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


def _check_layout_options(input_format: str, line_width: int) -> None:
    """Refuses values that no file could be read with."""
    if input_format not in LAYOUTS:
        raise UserError(f"--input_format={input_format} is not one of {', '.join(LAYOUTS)}.")
    if line_width < 1:
        raise UserError(f"--line_width must be at least 1, not {line_width}.")


def check_readable(input: str, options: FileOptions, output: str) -> None:
    """Refuses a file that is no document or is too large, without waiting for a model."""
    if input == STANDARD_STREAM or not Path(input).is_file() or options.input_format == "lines":
        return
    actual = resolved_format(options.input_format, input)
    with open_input(Path(input)) as stream:
        if isinstance(LAYOUTS[actual], ArchiveReader):
            Archive(_whole_bytes(stream, input, actual), input, actual.upper())
        elif actual in CATALOGUES and _has_content(output):
            _merged(_whole_bytes(stream, input, actual), options.reading(input), output, actual)
        else:
            text = whole_text(decode_stream(stream, input, options.encoding, quiet=True), input)
            if not isinstance(LAYOUTS[actual], ByteReader):
                split_lines(text, input)
            is_guessed = (options.input_format, actual) == ("auto", "text")
            if is_guessed and (refusal := refusal_by_content(text, input)):
                raise UserError(refusal.reason)


def _has_content(output: str) -> bool:
    return output != STANDARD_STREAM and Path(output).is_file() and Path(output).stat().st_size > 0


def _merged(template: bytes, reading: Reading, output: str, kind: str) -> tuple[bytes, Reading]:
    """The catalogue at `output` with the template's new entries, and how to read that."""
    with open_input(Path(output)) as stream:
        data = _whole_bytes(stream, output, kind)
    own = reading._replace(name=output, encoding=reading.encoding if data == template else None)
    try:
        merged = CATALOGUES[kind](template, reading, data, own)
    except UserError as error:
        raise UserError(f"Cannot merge {reading.name} into {output}. {error}") from error
    if isinstance(merged, bytes):
        return merged, own
    return merged.encode(), own._replace(encoding="utf-8")


def _whole_bytes(stream: BinaryIO, name: str, input_format: str) -> bytes:
    is_archive = isinstance(LAYOUTS[input_format], ArchiveReader)
    most = MAX_ARCHIVE_BYTES if is_archive else 4 * MAX_FILE_CHARACTERS
    blocks, size = [], 0
    for block in read_blocks(stream, name, BLOCK_BYTES, live=False, repetitive=False):
        blocks.append(block)
        require((size := size + len(block)) <= most, f"{name} is over the limit of {most:,} bytes.")
    return b"".join(blocks)


def is_repeatable(input: str) -> bool:
    """Whether the same command would find the same input again, which a pipe does not promise."""
    if input == STANDARD_STREAM:
        with contextlib.suppress(OSError, AttributeError):
            return stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
        return False
    return Path(input).is_file() or Path(input).is_dir()


@contextlib.contextmanager
def opened(input: str) -> Iterator[tuple[BinaryIO, str]]:
    require(input, "--input is empty. Name a file or a folder, or - for standard input.")
    if input == STANDARD_STREAM:
        require(sys.stdin, "Cannot read standard input: it is closed.")
        yield sys.stdin.buffer, "standard input"
    else:
        with open_input(Path(input)) as stream:
            yield stream, input
