"""A file's or a pipe's bytes in blocks, unpacked if they are gzipped."""

import gzip
import io
import select
import time
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from docmt_tf.errors import UserError
from docmt_tf.limits import MAX_PACKING_RATIO, MAX_UNPACKED_BYTES

_GZIP_MAGIC = b"\x1f\x8b"
_PATIENCE_SECONDS = 0.02  # Lets a writer that has more refill the pipe.


def read_blocks(
    stream: BinaryIO, name: str, size: int, *, live: bool, repetitive: bool
) -> Iterator[bytes]:
    """Blocks of `size` bytes, or from a `live` pipe those that have arrived."""
    reader: Any = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)
    try:
        if reader.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC):
            if reader.seekable() and not repetitive:
                _check_packing(reader, name)
            content = gzip.GzipFile(fileobj=reader)
            yield from iter(lambda: content.read(size), b"")
        elif live:
            yield from iter(lambda: _arrived(reader, size), b"")
        else:
            yield from iter(lambda: reader.read(size), b"")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{name} is a truncated or damaged gzip file: {error}.") from error
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from error
    finally:
        if reader is not stream:
            reader.detach()  # Or it would close the stream.


def _arrived(pipe: io.BufferedReader, size: int) -> bytes:
    """Waits for the first bytes, but only briefly for more."""
    block = more = pipe.read1(size)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while more and len(block) < size and (left := deadline - time.monotonic()) > 0:
        more = pipe.read1(size - len(block)) if select.select([pipe], [], [], left)[0] else b""
        block += more
    return block


def _check_packing(file: io.BufferedReader, name: str) -> None:
    """Unpacks the start of the file without keeping it."""
    start, content, unpacked = file.tell(), gzip.GzipFile(fileobj=file), 0
    while file.tell() - start < MAX_UNPACKED_BYTES / MAX_PACKING_RATIO:
        if not (size := len(content.read(1 << 20))):
            break
        if (unpacked := unpacked + size) > MAX_UNPACKED_BYTES:
            raise UserError(
                f"{name} is over the limit for gzip: it unpacks to over {MAX_UNPACKED_BYTES:,} "
                f"bytes and {MAX_PACKING_RATIO} times its size. If that is meant, unpack it first."
            )
    file.seek(start)
