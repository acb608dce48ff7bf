"""The text of a file with markup, with its own encoding and line ends."""

import bisect
import codecs
import contextlib
import functools
import re
from collections.abc import Callable, Sequence

import numpy as np
import regex

from docmt_tf.errors import UserError
from docmt_tf.files.markup.inline import Inline, flattened
from docmt_tf.files.splice import Edit, Part, splice
from docmt_tf.storage.text_file import decode_text

_DECLARATION = re.compile(
    rb"""(?i)(?:(?:<meta\b|content-type)[^>\n]{0,99}?charset"""
    rb"""|<\?xml[^>]{0,99}?encoding)=["']?([\w-]+)"""
)
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARGIN = regex.compile(r"(?r)\s*")
_LONE_RETURN = re.compile(r"\r(?!\n)")


class Source:
    def __init__(self, data: bytes, name: str, encoding: str | None = None) -> None:
        self.data, self.name = data, name
        self.text = decode_text(data, name, encoding or _declared_encoding(data))
        self.settings: list[Edit] = []  # Such as its language. They come with any other change.

    def __getitem__(self, span: range) -> str:
        return self.text[span.start : span.stop]

    @functools.cached_property
    def with_line_feeds(self) -> str:
        """For parsers that take no CR for a line end. Offsets stay."""
        return _LONE_RETURN.sub("\n", self.text)

    @functools.cached_property
    def line_end(self) -> str:
        first = _LINE_END.search(self.text)
        return first[0] if first else "\n"

    @functools.cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]

    def line_of(self, offset: int) -> str:
        return f"line {bisect.bisect_right(self.line_starts, offset)}"

    def margin_before(self, offset: int) -> str:
        return _MARGIN.match(self.text, endpos=offset)[0]

    def stretch(self, span: range, edits: Sequence[Edit]) -> str:
        """A part of the text with its edits, to put elsewhere."""
        return splice(self.text, edits, span)

    def error(self, offset: int, problem: str) -> UserError:
        return UserError(f"{self.name}, {self.line_of(offset)}: {problem}.")

    def edited(self, edits: Sequence[Edit]) -> str | bytes:
        """Text to write in UTF-8. A file in another encoding that has no edits stays its bytes."""
        mark = "\ufeff" * self.data.startswith(codecs.BOM_UTF8)
        if edits:
            return mark + splice(self.text, [*self.settings, *edits])
        return text if (text := mark + self.text).encode() == self.data else self.data


def _declared_encoding(data: bytes) -> str | None:
    """Editors save as UTF-8 whatever a file declares, so that counts only for other bytes."""
    try:
        data.decode()
    except UnicodeError:
        with contextlib.suppress(LookupError):
            found = _DECLARATION.search(data)
            if found and not (name := codecs.lookup(found[1].decode()).name).startswith("utf"):
                return {"iso8859-1": "cp1252", "ascii": None}.get(name, name)  # As browsers do.
    return None


def offsets_of_bytes(text: str) -> Callable[[int], int]:
    """For parsers that count in UTF-8."""
    followers = np.flatnonzero(np.frombuffer(text.encode(), np.uint8) >> 6 == 2)
    return lambda byte: byte - int(followers.searchsorted(byte))


def as_part(content: Sequence[Inline], escape: Callable[[str], str]) -> Part:
    """For tags whose opening and closing are parts."""
    return tuple(flattened(content, escape))
