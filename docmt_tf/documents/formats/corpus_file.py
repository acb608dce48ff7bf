"""An open corpus file, and the format that its first lines show."""

import dataclasses
import enum
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.documents.text_file import read_chunks
from docmt_tf.errors import UserError


class Format(enum.Enum):
    PLAIN = "plain text"
    D_MARKERS = "text with <d> markers"
    TALK_TAGS = "IWSLT tagged text"
    EUROPARL = "Europarl tagged text"
    SEGMENTS = "<doc>/<seg> markup"
    WMT_XML = "WMT XML"
    TMX = "TMX"


@dataclasses.dataclass(frozen=True)
class CorpusFile:
    path: Path
    format: Format
    chunks: Iterator[str]


_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!doctype[^\[>]*(?:\[.*?\]\s*)?>)*+"
_LINE_START = r"(?:\A|[\r\n])[ \t]*"

# The first that is found wins.
_SIGNATURES = {
    Format.TMX: rf"\A{_PROLOG}<tmx[\s>]",
    Format.WMT_XML: rf"\A{_PROLOG}<dataset[\s>]",
    Format.SEGMENTS: rf"\A{_PROLOG}<(?:(?:mteval|srcset|refset|tstset)[\s>]|doc[\s>].*?<seg[\s>])",
    Format.TALK_TAGS: r"\A\s*<(?:doc|url|talkid)[\s>]",
    Format.EUROPARL: rf"{_LINE_START}<(?:chapter|speaker)\s+id\s*=",
    Format.D_MARKERS: rf"{_LINE_START}<d>[ \t]*(?:[\r\n]|\Z)",
}

# Read as plain text, these would pass their markup off as sentences.
_UNSUPPORTED = {
    "XML of an unknown kind": r"\A\s*<(?:\?xml|xliff)\s",
    "a subtitle file": r"\A\s*(?:WEBVTT\s|\[Script Info\]|\d+\s+[\d:,.]+ --> \d)",
}


def open_corpus_file(path: Path, encoding: str | None) -> CorpusFile:
    chunks = read_chunks(path, encoding)
    head = next(chunks, "")
    if not head:
        raise UserError(f"{path} is empty.")
    return CorpusFile(path, _recognise(head, path), itertools.chain([head], chunks))


def _recognise(head: str, path: Path) -> Format:
    for candidate, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.DOTALL):
            return candidate
    for kind, signature in _UNSUPPORTED.items():
        if re.search(signature, head):
            known = ", ".join(candidate.value for candidate in Format)
            raise UserError(f"{path} is {kind}, not a corpus. The corpus formats are: {known}.")
    return Format.PLAIN
