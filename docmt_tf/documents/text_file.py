"""The one place where bytes become text: gzip, encodings and line ends."""

import codecs
import gzip
import io
import itertools
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import chardet

from docmt_tf.errors import UserError

logger = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20  # The first block settles a file's encoding and its line ends.

_GZIP_MAGIC = b"\x1f\x8b"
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
    return "".join(read_chunks(path, encoding))


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Like `read_text`, for bytes that messages call `name`."""
    return "".join(_decode(io.BufferedReader(io.BytesIO(data)), name, encoding))


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Streams a file's lines, split as by `split_lines`."""
    return split_chunks(read_chunks(path, encoding))


def read_chunks(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Streams a file's text in chunks of bounded size. It is read once, so a pipe will do."""
    try:
        with path.open("rb") as stream:
            yield from _decode(stream, str(path), encoding)
    except IsADirectoryError as error:
        raise UserError(f"{path} is a folder, not a file.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def split_lines(text: str) -> list[str]:
    """Lines without their ends. LF or CRLF ends a line; CR alone does only if there is no LF."""
    return list(split_chunks([text]))


def split_chunks(chunks: Iterable[str]) -> Iterator[str]:
    """The lines of a text that arrives in chunks."""
    line_end, unfinished = "", ""
    for chunk in chunks:
        unfinished += chunk
        if line_end := line_end or _line_end(unfinished):
            *lines, unfinished = unfinished.split(line_end)
            yield from (line.rstrip("\r") for line in lines)
    if unfinished:
        yield unfinished.rstrip("\r")


def _line_end(text: str) -> str:
    """The character that ends lines, or nothing while the text leaves that open."""
    if "\n" in text:
        return "\n"
    return "\r" if "\r" in text[:-1] else ""  # The last CR may be half of a CRLF.


def _decode(stream: io.BufferedReader, name: str, requested: str | None) -> Iterator[str]:
    blocks = _blocks(stream, name)
    head = next(blocks, b"")
    encoding = _settle_encoding(head, name, requested)
    chunks = codecs.iterdecode(itertools.chain([head], blocks), encoding, _MARK_BAD_BYTES)
    advice = "Mend it, or name the right encoding with --encoding."
    line_feeds = returns = 0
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


def _blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    is_gzip = stream.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC)
    content = gzip.GzipFile(fileobj=stream) if is_gzip else stream
    try:
        while block := content.read(BLOCK_BYTES):
            yield block
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{name} is a truncated or damaged gzip file: {error}.") from error


def _settle_encoding(head: bytes, name: str, requested: str | None) -> str:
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
    if encoding != "utf-8":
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
