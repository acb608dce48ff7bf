"""Opens a file or standard input, and lays it out by its format."""

import contextlib
import dataclasses
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from docmt_tf.documents.byte_blocks import read_blocks
from docmt_tf.documents.layouts import (
    AnyLayout,
    Layout,
    check_layout_options,
    parse_layout,
    resolved_format,
)
from docmt_tf.documents.limits import MAX_ARCHIVE_BYTES, MAX_FILE_CHARACTERS
from docmt_tf.documents.output_file import (
    STANDARD_STREAM,
)
from docmt_tf.documents.structured.archive import Archive
from docmt_tf.documents.structured.layout import Reading
from docmt_tf.documents.text_file import (
    BLOCK_BYTES,
    decode_stream,
    open_input,
    split_lines,
    whole_text,
)
from docmt_tf.options import require
from docmt_tf.registry import LAYOUTS, STRUCTURED

_ARCHIVES = "docx", "epub"


@dataclasses.dataclass(frozen=True)
class FileOptions:
    input_format: str = "auto"
    encoding: str | None = None
    language: str | None = None  # Of the source, for splitting sentences.
    line_width: int = 42  # Of subtitles.
    warnings_file: str | None = None
    target_language: str | None = None  # For the formats that name their language.

    def __post_init__(self) -> None:
        check_layout_options(self.input_format, self.line_width)


def read_layout(input: str, options: FileOptions) -> AnyLayout:
    """Reads one file, or standard input for `-`."""
    with opened(input) as (stream, name):
        if (actual := resolved_format(options.input_format, name)) in STRUCTURED:
            reading = Reading(name, options.encoding, options.language, options.target_language)
            return LAYOUTS[actual](_whole_bytes(stream, name, actual), reading)
        text = whole_text(decode_stream(stream, name, options.encoding), name)
    layout = parse_layout(
        text,
        options.input_format,
        name=name,
        language=options.language,
        line_width=options.line_width,
    )
    return layout.without_tags() if isinstance(layout, Layout) else layout


def check_readable(input: str, input_format: str, encoding: str | None) -> None:
    """Refuses a file that is no text or is too large, without waiting for a model."""
    if input != STANDARD_STREAM and Path(input).is_file() and input_format != "lines":
        with open_input(Path(input)) as stream:
            if (actual := resolved_format(input_format, input)) in _ARCHIVES:
                Archive(_whole_bytes(stream, input, actual), input, actual.upper())
                return
            text = whole_text(decode_stream(stream, input, encoding, quiet=True), input)
            if actual not in STRUCTURED:
                split_lines(text, input)


def _whole_bytes(stream: BinaryIO, name: str, input_format: str) -> bytes:
    most = MAX_ARCHIVE_BYTES if input_format in _ARCHIVES else 4 * MAX_FILE_CHARACTERS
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
