"""The one place where bytes become text: encodings and line ends."""

import codecs
import io
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import chardet

from docmt_tf import limits
from docmt_tf.errors import UserError
from docmt_tf.storage.byte_blocks import read_blocks

logger = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20  # The first block settles a file's encoding and its line ends.

_WORD = re.compile(r"[^\s。]+")
_PLAIN_ASCII = re.compile(rb"[\t-\r -~]+")
_MARKED_ENCODINGS = ("utf-8-sig", "utf-16", "utf-32")  # chardet's names for byte-order marks.
# Hardly used, yet they outscore Windows-1252 on some short French and Italian texts.
_RARE_ENCODINGS = ["utf-7", "hz", *(f"iso8859-{part}" for part in (3, 4, 10, 13, 14, 16))]
_TWO_LETTERS = re.compile(rb"^[A-Za-z]{2}")  # Hidden from chardet, for which "BMW" is a bitmap.

# No text holds a lone surrogate, so one can mark the place of an undecodable byte.
_BAD_BYTE = "\udcff"
_MARK_BAD_BYTES = "docmt_tf.mark_bad_bytes"
codecs.register_error(_MARK_BAD_BYTES, lambda error: (_BAD_BYTE, error.end))


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, with its own line ends and without a byte-order mark."""
    return whole_text(read_chunks(path, encoding), str(path))


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Like `read_text`, for bytes that messages call `name`."""
    return whole_text(decode_stream(io.BytesIO(data), name, encoding), name)


def whole_text(chunks: Iterable[str], name: str) -> str:
    """Joins the chunks of a file that must be held at once, unless it is too large for that."""
    parts, characters, lines = [], 0, 0
    for chunk in chunks:
        parts.append(chunk)
        characters, lines = (
            characters + len(chunk),
            lines + (chunk.count("\n") or chunk.count("\r")),
        )
        if characters > limits.MAX_FILE_CHARACTERS or lines > limits.MAX_FILE_LINES:
            raise UserError(
                f"{name} is over the limit of {limits.MAX_FILE_CHARACTERS:,} characters or "
                f"{limits.MAX_FILE_LINES:,} lines. Divide it; only --input_format=lines takes a "
                "file of any size."
            )
    return "".join(parts)


def read_lines(path: Path, encoding: str | None = None, repetitive: bool = False) -> Iterator[str]:
    """Streams a file's lines, split as by `split_lines`."""
    return split_chunks(read_chunks(path, encoding, repetitive), str(path))


def read_chunks(path: Path, encoding: str | None = None, repetitive: bool = False) -> Iterator[str]:
    """Streams a file's text in chunks of bounded size. It is read once, so a pipe will do.

    A `repetitive` file, such as one of document ids, may be packed to any degree.
    """
    with open_input(path) as stream:
        yield from decode_stream(stream, str(path), encoding, repetitive=repetitive)


def open_input(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except IsADirectoryError as error:
        raise UserError(f"{path} is a folder, not a file.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def split_lines(text: str, name: str = "The text") -> list[str]:
    """Lines without their ends. LF or CRLF ends a line; CR alone does only if there is no LF."""
    return list(split_chunks([text], name))


def split_chunks(chunks: Iterable[str], name: str = "The text") -> Iterator[str]:
    """The lines of a text that arrives in chunks."""
    return itertools.chain.from_iterable(lines_by_chunk(chunks, name))


def lines_by_chunk(chunks: Iterable[str], name: str) -> Iterator[list[str]]:
    """For each chunk, the lines that it completes; at the end, one that has no line end."""
    line_end, unfinished, count = "", "", 0
    for chunk in chunks:
        unfinished += chunk
        line_end = line_end or _line_end(unfinished)
        *lines, unfinished = unfinished.split(line_end or "\n")
        for number, line in enumerate([*lines, unfinished], count + 1):
            if len(line) > limits.MAX_WORD_CHARACTERS:
                _check_long_line(line, f"{name}, line {number},")
        count += len(lines)
        yield [line.rstrip("\r") for line in lines]
    if unfinished:
        yield [unfinished.rstrip("\r")]


def _check_long_line(line: str, place: str) -> None:
    if len(line) > limits.MAX_LINE_CHARACTERS:
        raise UserError(f"{place} is over the limit of {limits.MAX_LINE_CHARACTERS:,} characters.")
    if any(word.end() - word.start() > limits.MAX_WORD_CHARACTERS for word in _WORD.finditer(line)):
        raise UserError(
            f"{place} has a word over the limit of {limits.MAX_WORD_CHARACTERS:,} characters."
        )


def _line_end(text: str) -> str:
    """The character that ends lines, or nothing while the text leaves that open."""
    if "\n" in text:
        return "\n"
    return "\r" if "\r" in text[:-1] else ""  # The last CR may be half of a CRLF.


def decode_stream(
    stream: BinaryIO,
    name: str,
    requested: str | None,
    *,
    repetitive: bool = False,
    live: bool = False,
    quiet: bool = False,
) -> Iterator[str]:
    """A `live` pipe gives what has arrived. A `quiet` reading does not log its encoding."""
    blocks = read_blocks(stream, name, BLOCK_BYTES, live=live, repetitive=repetitive)
    head = next(blocks, b"")
    line_feeds = returns = 0
    # A pipe's first lines are few, and while they are plain ASCII they say nothing of the rest.
    while live and not requested and _PLAIN_ASCII.fullmatch(head):
        line_feeds += head.count(b"\n")
        yield head.decode()
        head = next(blocks, b"")
    encoding = _settle_encoding(head, name, requested, quiet)
    chunks = codecs.iterdecode(itertools.chain([head], blocks), encoding, _MARK_BAD_BYTES)
    advice = "Mend it, or name the right encoding with --encoding."
    try:
        for index, chunk in enumerate(chunks):
            text, bad_byte, _ = chunk.partition(_BAD_BYTE)
            line_feeds += text.count("\n")
            returns += text.count("\r")
            if bad_byte:
                line = (line_feeds or returns) + 1
                raise UserError(f"{name}, line {line}, is not valid {encoding}. {advice}")
            yield text if index else text.removeprefix("\ufeff")
    except UnicodeError as error:  # A codec that rejects the whole stream, not one byte.
        raise UserError(f"{name} is not valid {encoding} ({error}). {advice}") from error


def _settle_encoding(head: bytes, name: str, requested: str | None, quiet: bool) -> str:
    """A byte-order mark wins, then the user's choice, then chardet's guess."""
    if requested:
        _check_encoding_name(requested, name)
    guess = chardet.detect(
        _TWO_LETTERS.sub(b"", head),
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=_RARE_ENCODINGS,
        max_bytes=BLOCK_BYTES,
        prefer_superset=True,
        compat_names=False,
    )
    encoding, kind = guess["encoding"], guess["mime_type"]
    if encoding is None and (b"\0" in head or kind == "application/pdf"):
        raise UserError(
            f"{name} is a binary file ({kind}), not text. Unpack it or save it as plain text first."
        )
    if encoding in _MARKED_ENCODINGS:
        return encoding
    if requested or encoding is None or (_is_mostly_utf8(head) and "utf-" not in encoding):
        return requested or "utf-8"
    if encoding != "utf-8" and not quiet:
        logger.warning("Reading %s as %s. If that is wrong, pass --encoding.", name, encoding)
    return encoding


def _is_mostly_utf8(head: bytes) -> bool:
    """One damaged byte must be reported: a legacy encoding would garble every other letter."""
    valid = head.decode("utf-8", "ignore")
    damaged_bytes = len(head) - len(valid.encode())
    return 10 * damaged_bytes <= len(valid.encode()) - len(valid.encode("ascii", "ignore"))


def _check_encoding_name(encoding: str, name: str) -> None:
    try:
        "a".encode(encoding)  # Unlike codecs.lookup, this also rejects "hex" and its kind.
    except (LookupError, UnicodeError) as error:
        raise UserError(
            f"Cannot read {name}: --encoding={encoding} is no known encoding. "
            "Examples are utf-8, cp1252 and utf-16-le."
        ) from error
