"""Files and folders that appear whole or not at all."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

PARTIAL_PREFIX = ".partial-"


@contextlib.contextmanager
def publishing(destination: Path) -> Iterator[Path]:
    """Yields a path to fill with a file or folder, which one rename makes `destination`."""
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    draft = destination.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex}")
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
    if destination.exists() and not destination.is_file():
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        destination.write_bytes(content)
        return
    with publishing(destination) as draft:
        draft.write_bytes(content)


def remove_drafts(folder: Path) -> None:
    """Clears what killed writers left in `folder`; the caller must be its only writer."""
    for draft in list(folder.rglob(f"{PARTIAL_PREFIX}*")):
        _remove(draft)


def _flush(path: Path) -> None:
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
