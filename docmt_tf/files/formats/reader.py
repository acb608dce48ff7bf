"""What a reader of a format with markup is given, and how it says that it wants bytes.

A reader without one of these decorators gets a file's decoded lines, as in `subtitles/`.
"""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from docmt_tf.files.layout import Layout


class Reading(NamedTuple):
    name: str
    encoding: str | None = None
    language: str | None = None
    target_language: str | None = None
    skip_keys: tuple[str, ...] = ()  # Globs.
    folder: frozenset[Path] = frozenset()  # All documents that are translated with this one.


@dataclasses.dataclass(frozen=True)
class ByteReader:
    """Decorates a reader that decodes the file itself, and so keeps all that it does not edit."""

    read: Callable[[bytes, Reading], Layout]


class ArchiveReader(ByteReader):
    """Decorates a reader of zip files, which may be larger than a text."""
