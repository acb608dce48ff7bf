"""Writes a translation as Markdown, so that none of its text becomes markup."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyromark
import regex

from docmt_tf.files.markdown.masks import Kept
from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Part

_SPECIAL = regex.compile(
    r"[`*~]|\\(?![\p{L}\p{N}])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?!\s)|&(?=#?\w+;)"
    r"|(?<!\s)\$|!$|\{|(?<!\S)#(?=\p{L})"
)
_BRACKETS = regex.compile(r"\[(?P<label>[^\[\]^][^\[\]]*)\](?![(\[:])(?!$)|[\[\]]")
_BLOCK_MARKER = regex.compile(
    r"\s*(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|:::|(?:[-+=]+|#{1,6}|:|%|!!!|\?\?\?|///)(?:\s|$)))"
)
_SCRIPT = regex.compile(r"(?:import|export)(?:[ ]|$)")  # MDX takes such a paragraph for code.
_TILDES = pyromark.Options.ENABLE_STRIKETHROUGH
_DEFINITION = regex.compile(r"\[([^\[\]]{1,999})\]:")


class Emphasis(NamedTuple):
    marker: str
    element: str  # Of HTML, for where the marker would not be read as one.


class _Edge(NamedTuple):
    tag: Tag
    opens: bool


_Piece = str | _Edge


class MarkdownWriter:
    def __init__(self, source: Source) -> None:
        self._labels = {_label(text) for text in _DEFINITION.findall(source.text)}

    def __call__(self, content: Sequence[Inline], block: str) -> Part:
        pieces = _merged(_with_text_on_each_line(_merged(_pieces(content))))
        # Whether an asterisk is a delimiter depends on all around it, so the parser is asked.
        as_markers, as_elements = (
            pyromark.html("".join(self._written(pieces, block, _outline, x)), options=_TILDES)
            for x in (False, True)
        )
        first, *rest = [*self._written(pieces, block, _markup, as_markers != as_elements)] or [""]
        if block == "Paragraph" and isinstance(first, str) and _SCRIPT.match(first):
            first = f"&#{ord(first[0])};{first[1:]}"
        return first, *rest

    def _written(
        self, pieces: Sequence[_Piece], block: str, write: Callable[[_Edge], Any], as_html: bool
    ) -> Iterator[Any]:
        opens_line = block not in ("Heading", "Line", "TableCell", "Image")
        for piece, following in itertools.zip_longest(pieces, pieces[1:]):
            if isinstance(piece, str):
                yield self._escaped(piece, block, opens_line, following)
            elif isinstance(emphasis := piece.tag.opening, Emphasis):
                element = f"<{emphasis.element}>" if piece.opens else f"</{emphasis.element}>"
                yield element if as_html else emphasis.marker
            else:
                yield write(piece)
            opens_line = isinstance(piece, _Edge) and piece.tag.kind in (Kind.WRAP, Kind.BREAK)

    def _escaped(self, text: str, block: str, opens_line: bool, following: _Piece | None) -> str:
        def bracket(found: regex.Match) -> str:
            is_text = found["label"] and _label(found["label"]) not in self._labels
            return found[0] if is_text else found[0].replace("[", r"\[").replace("]", r"\]")

        def special(found: regex.Match) -> str:
            may_be_link = (
                isinstance(following, _Edge) and following.opens and _outline(following) != " "
            )
            if found[0] == "<":  # MkDocs would show a backslash before it.
                return "&lt;"
            return "!" if found[0] == "!" and not may_be_link else "\\" + found[0]

        text = _BRACKETS.sub(bracket, _SPECIAL.sub(special, text))
        if opens_line and (marker := _BLOCK_MARKER.match(text)):
            text = f"{marker[0]}\\{text[marker.end() :]}"
        if block == "Heading" and not following:
            text = regex.sub(r"(?<=\s)#+$|\{[^{}]*\K\}$", r"\\\g<0>", text)
        return text.replace("|", r"\|") if block == "TableCell" else text


def _pieces(content: Sequence[Inline], may_wrap: bool = True) -> Iterator[_Piece]:
    """Emphasis of nothing is left out, and a pair that is an extension stays on one line."""
    for inline in content:
        if isinstance(inline, str):
            yield inline
        elif isinstance(inline.opening, Emphasis) and _is_blank(inline.content):
            yield text_of(inline.content)
        elif inline.kind is Kind.WRAP and not may_wrap:
            yield " "
        elif inline.opening:
            yield _Edge(inline, opens=True)
            if inline.kind is Kind.PAIR:
                yield from _pieces(
                    inline.content, may_wrap and not isinstance(inline.opening, Kept)
                )
                yield _Edge(inline, opens=False)


def _with_text_on_each_line(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Alone on its line, an extension would be a block. So that line is joined to a neighbour."""
    joined = list(pieces)
    wraps = [at for at, x in enumerate(pieces) if isinstance(x, _Edge) and x.tag.kind is Kind.WRAP]
    for before, after in itertools.pairwise([-1, *wraps, len(pieces)] if wraps else []):
        line = [x for x in pieces[before + 1 : after] if isinstance(x, _Edge) or x.strip()]
        if line and _would_be_block(line):
            joined[after if before < 0 else before] = " "
    return joined


def _would_be_block(line: Sequence[_Piece]) -> bool:
    """Whether it is one pair that is an extension, or extensions without any text."""
    edges = [x for x in line if isinstance(x, _Edge) and _is_inline_extension(x.tag)]
    is_pair = len(edges) > 1 and line[0] is edges[0] and line[-1] is edges[-1]
    return len(edges) == len(line) or (is_pair and edges[0].tag is edges[-1].tag)


def _is_inline_extension(tag: Tag) -> bool:
    return tag.kind is not Kind.STOP and (isinstance(tag.opening, Kept) or tag.keeps_order)


def _merged(pieces: Iterable[_Piece]) -> list[_Piece]:
    merged: list[Any] = []
    for is_text, run in itertools.groupby(filter(None, pieces), lambda x: isinstance(x, str)):
        own = list(run)
        merged += ["".join(map(str, own))] if is_text else own
    return merged


def _is_blank(content: Sequence[Inline]) -> bool:
    return all(isinstance(inline, str) and not inline.strip() for inline in content)


def _markup(edge: _Edge) -> Part:
    markup = edge.tag.opening if edge.opens else edge.tag.closing
    return markup.span if isinstance(markup, Kept) else markup


def _outline(edge: _Edge) -> str:
    """What does to the emphasis around it as its markup would."""
    if edge.tag.opening == "[":
        return "[" if edge.opens else "](x)"
    is_address = isinstance(edge.tag.opening, str) and edge.tag.opening[:1].isalpha()
    return " " if edge.tag.kind in (Kind.WRAP, Kind.BREAK) else "x" if is_address else "<br>"


def _label(text: str) -> str:
    return " ".join(text.split()).casefold()
