"""Two files with a sentence a line, plain or with lines of markup between the sentences."""

import dataclasses
import enum
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from docmt_tf.corpora.corpus_file import Boundary, CorpusFile, Format, Item, Pair, one_line
from docmt_tf.errors import UserError
from docmt_tf.storage.text_file import split_chunks


class _Role(enum.Enum):
    TEXT = enum.auto()
    BOUNDARY = enum.auto()
    ANCHOR = enum.auto()  # Means nothing to us, but shows whether the sides are still in step.
    METADATA = enum.auto()  # Publishers don't keep these lines parallel.


@dataclasses.dataclass
class _Tag:
    """A kind of markup line. The pattern's group, if it has one, is a document id."""

    role: _Role
    pattern: str

    def __post_init__(self) -> None:
        self.matches = re.compile(self.pattern, re.IGNORECASE).fullmatch


_TAGS = {
    Format.PLAIN: [],
    Format.D_MARKERS: [_Tag(_Role.BOUNDARY, r"</?d>")],
    Format.TALK_TAGS: [
        _Tag(_Role.BOUNDARY, r"""<doc\s[^>]*?\b(?:doc)?id=["']?([^"'\s>]+)[^>]*>"""),
        _Tag(_Role.BOUNDARY, r"</?doc(?:\s[^>]*)?>|<url[\s/>].*"),
        _Tag(_Role.BOUNDARY, r"<talkid>\s*(.*?)\s*</talkid>"),
        _Tag(
            _Role.METADATA,
            r"<(?:keywords|speaker|title|description|reviewer|translator)[\s/>].*",
        ),
    ],
    Format.EUROPARL: [
        _Tag(_Role.BOUNDARY, r"""<chapter\s+id\s*=\s*["']?([^"'\s>]+)[^>]*>"""),
        _Tag(_Role.ANCHOR, r"<speaker\s.*|<p\s*/?>"),
    ],
}


class _Line(NamedTuple):
    number: int
    text: str
    role: _Role = _Role.TEXT
    document_id: str = ""


def read_aligned_lines(source: CorpusFile, target: CorpusFile, layout: Format) -> Iterator[Item]:
    """Only plain text yields pairs that are blank on both sides: there they mean something."""
    tags = _TAGS[layout]
    for left, right in itertools.zip_longest(_lines(source, tags), _lines(target, tags)):
        if left is None:
            _check_surplus(right, longer=target, shorter=source)
        elif right is None:
            _check_surplus(left, longer=source, shorter=target)
        elif (left.role, left.document_id) != (right.role, right.document_id):
            raise UserError(
                f"The markup of {source.path} and {target.path} disagrees: line {left.number} "
                f"of the first is {left.text[:60]!r}, but line {right.number} of the second "
                f"is {right.text[:60]!r}."
            )
        elif left.role is _Role.BOUNDARY:
            yield Boundary(left.document_id)
        elif left.role is _Role.TEXT and (left.text or right.text or layout is Format.PLAIN):
            yield Pair(left.text, right.text)


def _lines(file: CorpusFile, tags: list[_Tag]) -> Iterator[_Line]:
    lines = split_chunks(file.chunks, str(file.path))
    for number, text in enumerate(map(one_line, lines), start=1):
        line = _classify(number, text, tags) if text.startswith("<") else _Line(number, text)
        if line.role is not _Role.METADATA:
            yield line


def _classify(number: int, text: str, tags: list[_Tag]) -> _Line:
    for tag in tags:
        if match := tag.matches(text):
            return _Line(number, text, tag.role, "".join(match.groups()))
    return _Line(number, text)


def _check_surplus(line: _Line, longer: CorpusFile, shorter: CorpusFile) -> None:
    """Blank lines at the end of one file shift nothing, so they may stay."""
    if line.text:
        raise UserError(
            f"{longer.path} is longer than {shorter.path}: its line {line.number} "
            f"({line.text[:60]!r}) has no counterpart. The files must be aligned line by line."
        )
