"""Keeps what an output replaces, unless that is an earlier output which nobody has edited."""

import contextlib
import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.storage.integrity import checksum, file_checksum
from docmt_tf.storage.locations import default_cache_dir

_LONGEST_STEM = 240  # In bytes, which leaves room for the number.

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def sparing(destination: Path, draft: Path) -> Iterator[None]:
    """Goes around the rename of `draft`. A backup gets the draft's permissions."""
    new = _receipt(destination, draft)
    old = _receipt(destination, destination) if destination.is_file() else None
    if new == old:
        yield
        return
    backup = None
    if old and destination.stat().st_size and not os.path.exists(old):  # noqa: PTH110 - never raises
        backup = _copy_aside(destination, draft.stat().st_mode)
    with contextlib.suppress(OSError):  # Without a receipt, the next run keeps a backup too many.
        new.parent.mkdir(0o700, parents=True, exist_ok=True)
        new.touch()
    try:
        yield
    finally:
        if backup and destination.is_file() and _receipt(destination, destination) == old:
            backup.unlink()  # The rename has failed.
        elif backup:
            _announce(destination, backup)
    if old:
        with contextlib.suppress(OSError):
            old.unlink()


def move_aside(path: Path) -> None:
    """For a link that makes way for a file, or the reverse."""
    _announce(path, path.rename(_free_name(path)))


def _receipt(destination: Path, content: Path) -> Path:
    """An empty file of this name says that we wrote those bytes to that place."""
    name = checksum(os.fsencode(destination), file_checksum(content).encode())[:32]
    return default_cache_dir() / "written" / name


def _copy_aside(file: Path, mode: int) -> Path:
    backup, status = _free_name(file), file.stat()
    with os.fdopen(os.open(backup, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as copy:
        try:
            with file.open("rb") as original:
                shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
        except BaseException:
            backup.unlink()
            raise
    os.utime(backup, ns=(status.st_atime_ns, status.st_mtime_ns))
    return backup


def _free_name(path: Path) -> Path:
    """Numbered as by `cp --backup`, which editors, site generators and our folder runs skip."""
    stem = os.fsdecode(os.fsencode(path.name)[:_LONGEST_STEM])
    names = (path.with_name(f"{stem}.~{number}~") for number in itertools.count(1))
    return next(itertools.filterfalse(os.path.lexists, names))


def _announce(path: Path, backup: Path) -> None:
    _log.warning("Replaced %s. The old file is kept as %s.", path, backup)
