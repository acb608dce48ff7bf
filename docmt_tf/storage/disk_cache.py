"""Results that are costly to work out, kept on disk: graphs, replies, token ids and dev scores.

An entry appears whole and carries its checksum. One that is missing or damaged only costs time.
"""

import contextlib
import json
import logging
import math
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docmt_tf.storage import atomic
from docmt_tf.storage.integrity import checksum, file_checksums, verify_files
from docmt_tf.storage.json_text import parse_json

_CHECKSUMS = "checksums.json"
_SECONDS_A_DAY = 24 * 3600

_log = logging.getLogger(__name__)


def entry_name(key: bytes) -> str:
    """`key` must cover all that the entry depends on."""
    return checksum(key)[:32]


class Cache:
    """A folder of entries. It is made for its user alone, since entries may hold their text."""

    def __init__(self, folder: Path, warning: str = "") -> None:
        """`warning` is logged when a write first fails, with the error in place of its %s."""
        self._folder, self._warning = folder, warning
        self.is_working = True

    def read(self, name: str) -> bytes | None:
        path = self._folder / name
        try:
            expected, _, content = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)  # `evict` spares what was used last.
        return content if checksum(content).encode() == expected else None

    def write(self, name: str, content: bytes) -> None:
        try:
            atomic.write_bytes(self._place_for(name), checksum(content).encode() + b"\n" + content)
        except OSError as error:
            if self.is_working and self._warning:
                _log.warning(self._warning, error)
            self.is_working = False

    def files(
        self, name: str, fill: Callable[[Path], None], what: str, level: int = logging.INFO
    ) -> Path:
        """An entry that is a folder, which `fill` makes if it is missing or damaged.

        Its files may be too large for memory, so here a failure to write is an error.
        """
        folder = self._place_for(name)
        if folder.is_dir():
            try:
                verify_files(folder, parse_json((folder / _CHECKSUMS).read_bytes()))
                _log.log(level, "Reusing the cached %s.", what)
                return folder
            except (OSError, ValueError) as error:
                _log.warning("The cached %s must be made again: %s", what, error)
                shutil.rmtree(folder)
        _log.log(level, "Preparing the %s.", what)
        try:
            with atomic.publishing(folder) as draft:
                draft.mkdir()
                fill(draft)
                (draft / _CHECKSUMS).write_text(json.dumps(file_checksums(draft, draft.iterdir())))
        except OSError:
            if not folder.is_dir():  # Otherwise another process has just made the same.
                raise
        return folder

    def evict(self, *, most_entries: float = math.inf, most_days: float = math.inf) -> None:
        """Removes the entries that have gone unused for longest."""
        with contextlib.suppress(OSError):
            ages = {x: time.time() - x.stat().st_mtime for x in self._folder.glob("[!.]*")}
            for newer, entry in enumerate(sorted(ages, key=ages.__getitem__)):
                if newer >= most_entries or ages[entry] > most_days * _SECONDS_A_DAY:
                    atomic.remove(entry)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _place_for(self, name: str) -> Path:
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        return self._folder / name


class Kept:
    """JSON under a fixed name in a run folder. It counts only for the same `inputs`."""

    def __init__(self, path: Path, *inputs: object) -> None:
        self._cache = Cache(path.parent, f"The run's {path.name} was not stored (%s).")
        self._name, self._key = path.name, checksum(json.dumps(inputs).encode())

    def read(self) -> Any:
        content = self._cache.read(self._name)
        key, result = json.loads(content) if content else (None, None)
        return result if key == self._key else None

    def write(self, result: object) -> None:
        self._cache.write(self._name, json.dumps([self._key, result]).encode())
