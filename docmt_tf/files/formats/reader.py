"""What a reader of a format with markup is given, and how it says that it wants bytes.

A reader without one of these decorators gets a file's decoded lines, as in `subtitles/`.
"""

import dataclasses
import fnmatch
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from docmt_tf.files.layout import Layout


@dataclasses.dataclass(frozen=True, eq=False)
class Folder:
    """The documents of one job. A reader may keep what it learns of them while this lives."""

    documents: Sequence[Path]


class Reading(NamedTuple):
    name: str
    encoding: str | None = None
    language: str | None = None
    target_language: str | None = None
    skip_keys: tuple[str, ...] = ()  # Globs.
    folder: Folder | None = None
    is_output: bool = False  # It is what we have just made, and is read to check it.

    def skips(self, *path: str) -> bool:
        """Whether `--skip_keys` names one of these nested keys, or some of them joined by dots."""
        if not self.skip_keys:
            return False
        stretches = itertools.combinations(range(len(path) + 1), 2)
        names = (".".join(path[start:end]) for start, end in stretches)
        return any(fnmatch.fnmatchcase(name, glob) for name in names for glob in self.skip_keys)


@dataclasses.dataclass(frozen=True)
class ByteReader:
    """Decorates a reader that decodes the file itself, and so keeps all that it does not edit."""

    parse: Callable[[bytes, Reading], Layout]

    def read(self, data: bytes, reading: Reading) -> Layout:
        def reread(output: str | bytes, as_source: bool = False, name: str = "") -> Layout:
            language = (
                reading.language if as_source else reading.target_language or reading.language
            )
            own = reading._replace(name=name or reading.name, language=language, is_output=True)
            if isinstance(output, str):
                return self.parse(output.encode(), own._replace(encoding="utf-8"))
            return self.parse(output, own._replace(encoding=None))

        return dataclasses.replace(self.parse(data, reading), reread=reread)


class ArchiveReader(ByteReader):
    """Decorates a reader of zip files, which may be larger than a text."""
