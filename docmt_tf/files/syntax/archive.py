"""A zip file of which some members are edited. The others, and their order, stay."""

import copy
import io
import shutil
import zipfile
import zlib
from collections.abc import Mapping, Sequence

from docmt_tf import limits
from docmt_tf.errors import UserError
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.options import require

_FAULTS = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError
_ENCRYPTED = 0x1
# Python unpacks the other methods with no bound on one step's output.
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"


class Archive:
    """Nothing is ever unpacked to disk, so a member's name cannot lead anywhere."""

    def __init__(self, data: bytes, name: str, kind: str) -> None:
        self._data, self._name, self._kind = data, name, kind
        self._sources: dict[zipfile.ZipInfo, Source] = {}
        require(
            not data.startswith(_OFFICE_CONTAINER),
            f"{name} has a password, or is an old DOC file. Save it as DOCX, without a password.",
        )
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
            self._check_members()
            if damaged := self._zip.testzip():
                raise zipfile.BadZipFile(f"{damaged} does not match its checksum")
        except UserError:
            raise
        except _FAULTS as error:
            raise UserError(f"{name} is damaged, or is no {kind} file: {error}.") from error
        self._members = {info.filename.lower(): info for info in self._zip.infolist()}
        self._room = limits.MAX_FILE_CHARACTERS

    def __contains__(self, member: str) -> bool:
        return member.lower() in self._members

    def source(self, member: str) -> Source:
        require(member in self, f"{self._name} is no whole {self._kind} file: it lacks {member}.")
        info = self._members[member.lower()]
        if info not in self._sources:
            self._room -= info.file_size
            require(
                self._room >= 0,
                f"{self._name} is over the limit of {limits.MAX_FILE_CHARACTERS:,} characters of "
                "text and markup. Divide it.",
            )
            self._sources[info] = Source(self._zip.read(info), f"{self._name} ({info.filename})")
        return self._sources[info]

    def read(self, member: str) -> bytes:
        """Of one that is only consulted."""
        return self._zip.read(self._members[member.lower()])

    def assemble(self, edits: Mapping[Source, Sequence[Edit]]) -> bytes:
        if not edits:
            return self._data
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as new:
            for info in self._zip.infolist():
                if source := self._sources.get(info):
                    own = edits.get(source) or source.settings
                    new.writestr(copy.copy(info), source.edited(own))
                else:
                    with self._zip.open(info) as old, new.open(copy.copy(info), "w") as member:
                        shutil.copyfileobj(old, member)
        return output.getvalue()

    def _check_members(self) -> None:
        members = self._zip.infolist()
        size = sum(info.file_size for info in members)
        allowed = max(limits.MAX_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * len(self._data))
        require(
            size <= (most := min(allowed, 2 * limits.MAX_ARCHIVE_BYTES)),
            f"{self._name} is over the limit for an archive of its size: it unpacks to over "
            f"{most:,} bytes.",
        )
        for info in members:
            require(not info.flag_bits & _ENCRYPTED, f"{self._name} has a password. Remove it.")
            if info.compress_type not in _METHODS:
                raise NotImplementedError(f"{info.filename} is not packed with Deflate")
