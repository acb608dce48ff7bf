"""Two files of <doc> and <seg> elements: WMT's SGML and IWSLT's XML.

Both are published with bare `&` and `<` in their sentences, so a tolerant parser reads both.
"""

import dataclasses
import html
import html.parser
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.corpora.corpus_file import Boundary, CorpusFile, Item, Pair, one_line
from docmt_tf.errors import UserError
from docmt_tf.storage.text_file import split_chunks

# Entities need their semicolon here: HTML's rules would find a "®" in "?page=1&region=2".
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)\]\]>|&#?\w+;", re.DOTALL)
_STRUCTURE = re.compile(r"<seg[\s>]|</doc>", re.IGNORECASE)


@dataclasses.dataclass
class _Side:
    """One language of a document."""

    id: str
    line: int
    sentences: list[str] = dataclasses.field(default_factory=list)

    def __str__(self) -> str:
        return f"document {self.id!r} with {len(self.sentences)} segments at line {self.line}"


def read_segments(source: CorpusFile, target: CorpusFile) -> Iterator[Item]:
    for left, right in itertools.zip_longest(_sides(source), _sides(target)):
        if not (
            left and right and left.id == right.id and len(left.sentences) == len(right.sentences)
        ):
            raise UserError(
                f"The documents disagree: {source.path} has {left or 'no more documents'}, "
                f"where {target.path} has {right or 'no more documents'}."
            )
        yield Boundary(left.id)
        yield from map(Pair, left.sentences, right.sentences)


def _sides(file: CorpusFile) -> Iterator[_Side]:
    parser = _SegmentParser(file.path)
    for line in split_chunks(file.chunks, str(file.path)):
        parser.feed(line + "\n")
        yield from parser.finished
        parser.finished.clear()
    if parser.document:
        raise UserError(f"{file.path} ends inside {parser.document}. Is it truncated?")


class _SegmentParser(html.parser.HTMLParser):
    """Collects documents. It knows no DTDs, so no entity can be declared or fetched."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.document: _Side | None = None
        self.finished: list[_Side] = []
        self._path = path
        self._segment: list[str] | None = None
        self._segment_line = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        line, _ = self.getpos()
        if tag == "doc":
            self._end_document()
            attributes = dict(attrs)
            self.document = _Side(attributes.get("docid") or attributes.get("id") or "", line)
        elif tag == "seg":
            self._segment, self._segment_line = [], line
            self.set_cdata_mode(tag)  # Up to </seg>, a "<" is text.

    def handle_data(self, data: str) -> None:
        if self._segment is not None:
            self._segment.append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "doc":
            self._end_document()
        elif tag == "seg" and self._segment is not None:
            self._end_segment("".join(self._segment))

    def _end_document(self) -> None:
        if self.document:
            self.finished.append(self.document)
        self.document = None

    def _end_segment(self, text: str) -> None:
        place = f"{self._path}, line {self._segment_line}"
        if self.document is None:
            raise UserError(f"{place}: this <seg> is outside any <doc>.")
        if _STRUCTURE.search(text):
            raise UserError(f"{place}: this <seg> is never closed.")
        self.document.sentences.append(one_line(_ESCAPE.sub(_unescape, text)))
        self._segment = None
        self.clear_cdata_mode()  # The parser doesn't after an empty <seg/>.


def _unescape(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match[1] is None else match[1]
