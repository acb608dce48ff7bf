"""Checksums, by which a stored file shows that it is no longer what was written."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from docmt_tf.errors import UserError


class DamagedFileError(UserError):
    @classmethod
    def at(cls, path: Path, reason: object) -> "DamagedFileError":
        return cls(f"{path} is damaged ({reason}).")


def checksum(*buffers: Any) -> str:
    """Of bytes or contiguous arrays."""
    digest = hashlib.sha256()
    for buffer in buffers:
        digest.update(buffer)
    return digest.hexdigest()


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_checksums(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    """By each file's place in `folder`."""
    return {file.relative_to(folder).as_posix(): file_checksum(file) for file in sorted(files)}


def verify_files(folder: Path, checksums: Mapping[str, str]) -> None:
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            raise DamagedFileError.at(folder / name, "it is missing")
        if file_checksum(folder / name) != expected:
            raise DamagedFileError.at(folder / name, "it does not match its checksum")
