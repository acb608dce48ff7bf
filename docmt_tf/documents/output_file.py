"""Where results go: checked before the work starts, and never on top of an input."""

import contextlib
import functools
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from docmt_tf import atomic
from docmt_tf.errors import UserError

STANDARD_STREAM = "-"


class ProtectedInputs:
    """Knows the input files under any name, symbolic and hard links included."""

    def __init__(self, inputs: Iterable[str | Path]) -> None:
        self._names: dict[tuple[int, int], str] = {}
        for name in inputs:
            with contextlib.suppress(OSError, ValueError):  # Reading it will say what is wrong.
                is_stdin = name == STANDARD_STREAM
                status = os.fstat(sys.stdin.fileno()) if is_stdin else Path(name).stat()
                if stat.S_ISREG(status.st_mode):
                    label = "on standard input" if is_stdin else str(name)
                    self._names[status.st_dev, status.st_ino] = label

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


def check_output(output: str, inputs: Iterable[str | Path]) -> None:
    """Raises a `UserError` unless `write_output` can write `output` and spare all `inputs`."""
    ProtectedInputs(inputs).check_output(output)


def write_output(output: str, text: str) -> None:
    """Writes UTF-8, whatever the locale: a whole file or none, or standard output for `-`."""
    with open_output(output) as write:
        write(text)


def write_lines(output: str, lines: Iterable[str]) -> None:
    write_output(output, "".join(f"{line}\n" for line in lines))


@contextlib.contextmanager
def open_output(output: str) -> Iterator[Callable[[str | bytes], None]]:
    """Like `write_output`, in parts. Standard output and pipes get each part at once."""
    is_standard = output == STANDARD_STREAM
    name = "standard output" if is_standard else output

    def write(text: str | bytes) -> None:
        with _reported_as(name):  # Here, or another output that is open would take the blame.
            # A file's name need not be Unicode.
            add(text.encode(errors="backslashreplace") if isinstance(text, str) else text)

    with (
        _reported_as(name),
        _standard_output() if is_standard else atomic.writing(Path(output)) as add,
    ):
        yield write


@contextlib.contextmanager
def _standard_output() -> Iterator[Callable[[bytes], object]]:
    if sys.stdout is None:
        raise UserError("Cannot write standard output: it is closed.")
    sys.stdout.flush()
    # What a buffer failed to write, Python would try again at exit, with a traceback.
    yield functools.partial(atomic.write_all, getattr(sys.stdout.buffer, "raw", sys.stdout.buffer))


@contextlib.contextmanager
def _reported_as(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write {name}: {error.strerror or error}.") from error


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
