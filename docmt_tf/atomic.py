"""Files and folders that appear whole or not at all."""

import contextlib
import functools
import os
import select
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from docmt_tf.integrity import checksum

PARTIAL_PREFIX = ".partial-"


@contextlib.contextmanager
def publishing(destination: Path) -> Iterator[Path]:
    """Yields a path to fill with a file or folder, which one rename makes `destination`."""
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    draft = destination.with_name(f"{_draft_stem(destination)}-{uuid.uuid4().hex}")
    try:
        yield draft
        _flush(draft)
        if destination.is_file():
            shutil.copymode(destination, draft)
        draft.replace(destination)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(destination)) from error
    finally:
        _remove(draft)


def write_text(destination: Path, text: str) -> None:
    """Writes UTF-8, with the line ends that `text` has."""
    write_bytes(destination, text.encode())


def write_bytes(destination: Path, content: bytes) -> None:
    with writing(destination) as write:
        write(content)


@contextlib.contextmanager
def writing(destination: Path) -> Iterator[Callable[[bytes], object]]:
    """Yields a function that adds to the file, which appears at the end."""
    if destination.exists() and not destination.is_file():
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        with destination.open("wb", buffering=0) as device:
            yield functools.partial(write_all, device)
    else:
        with publishing(destination) as draft, draft.open("wb") as file:
            yield file.write


def write_all(stream: BinaryIO, content: bytes) -> None:
    """An unbuffered stream may take only a part, and reports why only at the next write."""
    rest = memoryview(content)
    while rest:
        if (count := stream.write(rest)) is None:  # A pipe that does not block is full.
            select.select([], [stream], [])
        rest = rest[count:]


def remove_drafts(folder: Path) -> None:
    """Clears what killed writers left in `folder`; the caller must be its only writer."""
    for draft in list(folder.rglob(f"{PARTIAL_PREFIX}*")):
        _remove(draft)


def remove_drafts_of(destinations: Iterable[Path]) -> None:
    """Clears what killed writers of these files left."""
    stems = {path.with_name(_draft_stem(path)) for path in destinations}
    for folder in {stem.parent for stem in stems}:
        with contextlib.suppress(OSError):
            for draft in list(folder.glob(f"{PARTIAL_PREFIX}*")):
                if folder / draft.name.rpartition("-")[0] in stems:
                    _remove(draft)


def _draft_stem(destination: Path) -> str:
    """The name itself could be too long."""
    return PARTIAL_PREFIX + checksum(os.fsencode(destination.name))[:16]


def _flush(path: Path) -> None:
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
