"""Files and folders that appear whole or not at all."""

import contextlib
import fcntl
import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from docmt_tf.storage.integrity import checksum

PARTIAL_PREFIX = ".partial-"

_scratch_paths: set[Path] = set()
_renaming = threading.RLock()


@contextlib.contextmanager
def publishing(destination: Path) -> Iterator[Path]:
    """Yields a path to fill with a file or folder, which one rename makes `destination`."""
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with scratch(beside(destination, uuid.uuid4().hex)) as draft:
        try:
            yield draft
            if destination.is_file():
                shutil.copymode(destination, draft)
            publish({destination: draft})
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(error.errno, error.strerror, str(destination)) from error


def write_text(destination: Path, text: str) -> None:
    """Writes UTF-8, with the line ends that `text` has."""
    write_bytes(destination, text.encode())


def write_bytes(destination: Path, content: bytes) -> None:
    with publishing(destination) as draft:
        draft.write_bytes(content)


def publish(drafts: Mapping[Path, Path]) -> None:
    """Renames each destination's draft into place: all of them, or none.

    Several files first make way together, so that not even a kill mixes old ones with new ones.
    """
    for draft in drafts.values():
        _flush(draft)
    with _renaming, contextlib.ExitStack() as cleanup, contextlib.ExitStack() as undo:
        for destination in filter(Path.is_file, drafts) if len(drafts) > 1 else ():
            old = cleanup.enter_context(scratch(beside(destination, "old")))
            undo.callback(destination.replace(old).replace, destination)
        for destination, draft in drafts.items():
            draft.replace(destination)
            if len(drafts) > 1:
                undo.callback(destination.unlink)
        undo.pop_all()


def beside(destination: Path, role: str) -> Path:
    """A hidden neighbour. The destination's own name could be too long to be part of it."""
    name = checksum(os.fsencode(destination.name))[:16]
    return destination.with_name(f"{PARTIAL_PREFIX}{name}-{role}")


@contextlib.contextmanager
def scratch(path: Path) -> Iterator[Path]:
    """Whatever is at `path` goes at the end, or when the process is abandoned."""
    with _renaming:
        _scratch_paths.add(path)
    try:
        yield path
    finally:
        remove(path)
        _scratch_paths.discard(path)


@contextlib.contextmanager
def locking(path: Path, *, wait: bool) -> Iterator[None]:
    """Raises `BlockingIOError` if another holds the lock. Its file does not stay."""
    while True:
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                raise
            except OSError:
                pass  # Some network file systems have no locks.
            if os.fstat(file.fileno()).st_nlink:  # Else its last holder has just removed it.
                with scratch(path):
                    yield
                return


def abandon() -> None:
    """For a thread that is about to end the process: no draft stays, and none is begun."""
    _renaming.acquire()
    for path in list(_scratch_paths):
        remove(path)


def remove_drafts(folder: Path) -> None:
    """Clears what killed writers left in `folder`; the caller must be its only writer."""
    for draft in list(folder.rglob(f"{PARTIAL_PREFIX}*")):
        remove(draft)


def remove(path: Path) -> None:
    """A file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
