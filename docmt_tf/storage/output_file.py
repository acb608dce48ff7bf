"""Where results go: checked before the work starts, and never at the cost of anybody's file."""

import contextlib
import contextvars
import functools
import itertools
import operator
import os
import select
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from docmt_tf.errors import UserError
from docmt_tf.storage import atomic
from docmt_tf.storage.backups import move_aside, sparing

STANDARD_STREAM = "-"

Write = Callable[[str | bytes], None]
Inputs = Iterable[str | Path]


class _Claim(NamedTuple):
    locks: frozenset[Path] = frozenset()
    permissions: int = 0o777  # The most that an output may have.


_claim = contextvars.ContextVar("claim", default=_Claim())  # noqa: B039 - it is immutable


class ProtectedInputs:
    """Knows the input files under any name, symbolic and hard links included."""

    def __init__(self, inputs: Inputs) -> None:
        self._names = {(x.st_dev, x.st_ino): name for name, x in _regular_files(inputs)}

    def check_output(self, output: str) -> None:
        """Refuses an `output` that is one of the inputs, or that cannot be written."""
        if output == STANDARD_STREAM:
            return
        if not output:
            raise UserError("--output is empty. Name a file, or - for standard output.")
        # The writer resolves "missing/../file" to a file that the system would not find.
        status = _status(Path(output)) or _status(real_path(output))
        if output.endswith(os.sep) or (status and stat.S_ISDIR(status.st_mode)):
            raise UserError(f"The output {output} is a folder. Name a file in it.")
        if status and (name := self._names.get((status.st_dev, status.st_ino))):
            raise UserError(f"The output {output} would overwrite the input {name}.")
        if status and not os.access(output, os.W_OK):
            raise UserError(f"Cannot write {output}: it is read-only.")
        if not status or stat.S_ISREG(status.st_mode):  # A pipe or device is written in place.
            check_writable_folder(real_path(output).parent, output)


def check_output(output: str, inputs: Inputs) -> None:
    """Raises a `UserError` unless `write_output` can write `output` and spare all `inputs`."""
    ProtectedInputs(inputs).check_output(output)


@contextlib.contextmanager
def claiming(outputs: Iterable[str], inputs: Inputs) -> Iterator[None]:
    """Keeps other commands from these files or folders; what is written is as private as `inputs`.

    The name of a folder ends in a slash.
    """
    locks, inputs = set(), list(inputs)
    modes = [Path(name).stat().st_mode for name in filter(os.path.isdir, inputs)]
    with contextlib.ExitStack() as stack:
        for output in filter(is_replaced, outputs):
            is_folder = output.endswith(os.sep)
            locks.add(lock := atomic.beside(real_path(output) / ("all" * is_folder), "lock"))
            mode = functools.reduce(operator.and_, modes * is_folder, 0o777) | stat.S_IRWXU
            with _reported_as(output):
                stack.enter_context(_folder_on_demand(lock.parent, mode))
                stack.enter_context(atomic.locking(lock, wait=False))
        stack.callback(_claim.reset, _claim.set(_Claim(frozenset(locks), _permissions(inputs))))
        yield


def write_output(output: str, text: str) -> None:
    """Writes UTF-8, whatever the locale: a whole file or none, or standard output for `-`."""
    with open_output(output) as write:
        write(text)


def write_lines(output: str, lines: Iterable[str]) -> None:
    write_output(output, "".join(f"{line}\n" for line in lines))


@contextlib.contextmanager
def open_output(output: str, inputs: Inputs = ()) -> Iterator[Write]:
    """Like `write_output`, in parts. Standard output and pipes get each part at once."""
    with open_outputs([output], inputs) as (write,):
        yield write


@contextlib.contextmanager
def open_outputs(outputs: Sequence[str], inputs: Inputs = ()) -> Iterator[list[Write]]:
    """Files that appear all together or not at all, gzipped if their names say so."""
    with _replacing(outputs, _permissions(inputs)) as adders, contextlib.ExitStack() as stack:
        yield [stack.enter_context(_encoding(*x)) for x in zip(outputs, adders, strict=True)]


def copy_file(file: Path, output: str) -> None:
    """The bytes as they are. A script stays executable."""
    usual = 0o666 | file.stat().st_mode & 0o111
    with file.open("rb") as stream, _replacing([output], _permissions([file]), usual) as (add,):
        while block := stream.read(1 << 20):
            add(block)


def write_link(output: Path, target: str) -> None:
    if output.is_symlink() and str(output.readlink()) == target:
        return
    if output.is_symlink() or output.is_file():
        move_aside(output)
    with _reported_as(str(output)):
        output.symlink_to(target)


@contextlib.contextmanager
def _encoding(output: str, add: Callable[[bytes], object]) -> Iterator[Write]:
    # Unlike the gzip module, this writes no time, so that the same text gives the same bytes.
    packer = zlib.compressobj(wbits=31) if output.lower().endswith(".gz") else None

    def write(text: str | bytes) -> None:
        # A file's name need not be Unicode.
        data = text.encode(errors="backslashreplace") if isinstance(text, str) else text
        with _reported_as(output):  # Here, or another output that is open would take the blame.
            add(packer.compress(data) if packer else data)

    yield write
    if packer:
        with _reported_as(output):
            add(packer.flush())


@contextlib.contextmanager
def _replacing(
    outputs: Sequence[str], permissions: int, usual: int = 0o666
) -> Iterator[list[Callable[[bytes], object]]]:
    """Yields, for each output, a function that adds to it. `usual` is a new file's mode."""
    drafts: dict[Path, Path] = {}
    with _reported_as(" and ".join(outputs)), contextlib.ExitStack() as stack:
        streams = []
        for output in outputs:
            if output == STANDARD_STREAM:
                streams.append(_standard_output())
            elif is_replaced(output):
                place = real_path(output)
                drafts[place] = atomic.beside(place, "draft")
                streams.append(
                    stack.enter_context(_draft(place, drafts[place], permissions, usual))
                )
            else:
                streams.append(stack.enter_context(Path(output).open("wb", buffering=0)))
        yield [functools.partial(_write_all, stream) for stream in streams]
        for destination, draft in drafts.items():
            stack.enter_context(sparing(destination, draft))
        atomic.publish(drafts)


@contextlib.contextmanager
def _draft(destination: Path, draft: Path, permissions: int, usual: int) -> Iterator[BinaryIO]:
    lock = atomic.beside(destination, "lock")
    with (
        _folder_on_demand(destination.parent),
        contextlib.nullcontext() if lock in _claim.get().locks else atomic.locking(lock, wait=True),
        atomic.scratch(draft),
    ):
        draft.unlink(missing_ok=True)  # A killed writer's.
        old = _status(destination)
        mode = (old.st_mode if old else usual) & permissions
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb", 0) as file:
            if old:
                with contextlib.suppress(OSError):  # Whom the old file let in, as far as we may.
                    os.fchmod(file.fileno(), mode)
                    os.fchown(file.fileno(), -1, old.st_gid)
            yield file


@contextlib.contextmanager
def _folder_on_demand(folder: Path, mode: int = 0o777) -> Iterator[None]:
    """Makes it, and takes it away again if nothing has come of it."""
    missing = list(itertools.takewhile(lambda x: not x.exists(), [folder, *folder.parents]))
    folder.mkdir(mode, parents=True, exist_ok=True)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            for made in missing:
                made.rmdir()


def is_replaced(output: str) -> bool:
    """A pipe or a device such as /dev/stdout must be written to instead."""
    status = _status(Path(output))
    is_stored = not status or stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return output != STANDARD_STREAM and is_stored


def _permissions(inputs: Inputs) -> int:
    """Who may not read an input gets no right to an output."""
    permissions = _claim.get().permissions
    for _, status in _regular_files(inputs):
        for may_read, rights in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if not status.st_mode & may_read:
                permissions &= ~rights
    return permissions


def _regular_files(inputs: Inputs) -> Iterator[tuple[str, os.stat_result]]:
    for name in inputs:
        # Reading it will say what is wrong.
        with contextlib.suppress(OSError, ValueError, AttributeError):
            is_stdin = name == STANDARD_STREAM
            status = os.fstat(sys.stdin.fileno()) if is_stdin else Path(name).stat()
            if stat.S_ISREG(status.st_mode):
                yield "on standard input" if is_stdin else str(name), status


def _standard_output() -> BinaryIO:
    if sys.stdout is None:
        raise UserError("Cannot write standard output: it is closed.")
    sys.stdout.flush()
    # What a buffer failed to write, Python would try again at exit, with a traceback.
    return getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)


def _write_all(stream: BinaryIO, content: bytes) -> None:
    """An unbuffered stream may take only a part, and reports why only at the next write."""
    rest = memoryview(content)
    while rest:
        if (count := stream.write(rest)) is None:  # A pipe that does not block is full.
            select.select([], [stream], [])
        rest = rest[count:]


@contextlib.contextmanager
def _reported_as(output: str) -> Iterator[None]:
    name = "standard output" if output == STANDARD_STREAM else output
    try:
        yield
    except BrokenPipeError:
        raise
    except BlockingIOError as error:
        raise UserError(f"Another command is already writing {name}. Wait for it.") from error
    except OSError as error:
        raise UserError(f"Cannot write {name}: {error.strerror or error}.") from error


def check_output_folder(output: str, folder: str) -> None:
    """For the input `folder`."""
    if output in ("", STANDARD_STREAM):
        raise UserError(f"The input {folder} is a folder, so --output must name a folder too.")
    if real_path(output).is_relative_to(real_path(folder)):
        raise UserError(f"The output folder {output} must be outside the input folder {folder}.")
    check_writable_folder(real_path(output), output)


def check_writable_folder(folder: Path, output: str) -> None:
    """Refuses a folder that takes no new files, or that is missing and cannot be made."""
    nearest = next(path for path in (folder, *folder.parents) if _status(path))
    if not nearest.is_dir():
        raise UserError(f"Cannot write {output}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise UserError(f"Cannot write {output}: the folder {nearest} is read-only.")


def real_path(path: str | Path) -> Path:
    """Like `Path.resolve`, but a loop of links is left for the next access to report."""
    return Path(os.path.realpath(path))


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
