"""Markdown: CommonMark, with GitHub's tables, footnotes and alerts, and front matter."""

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyromark
import regex

from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.html_page import HtmlReader
from docmt_tf.files.formats.markdown_writer import Emphasis, MarkdownWriter
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import (
    Closing,
    Crossing,
    Inline,
    Item,
    Kind,
    Opening,
    Tag,
    nest,
    pair_tags,
    with_links_apart,
)
from docmt_tf.files.source import Source, offsets_of_bytes
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.html_tags import INLINE, set_ends, tokenize
from docmt_tf.files.syntax.templates import STOP_FILLER, WORD_FILLER, has_templates, masked_items

_EXTENSIONS = "TABLES FOOTNOTES STRIKETHROUGH TASKLISTS GFM MATH HEADING_ATTRIBUTES"
_OPTIONS = functools.reduce(
    operator.or_, (getattr(pyromark.Options, f"ENABLE_{name}") for name in _EXTENSIONS.split())
)
_EMPHASES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_CONTAINERS = {*_EMPHASES, "Link", "Image"}
_LEAVES = {
    **dict.fromkeys(("Code", "InlineMath", "DisplayMath"), Kind.WORD),
    "FootnoteReference": Kind.POINT,
    "SoftBreak": Kind.WRAP,
    "HardBreak": Kind.BREAK,
}
_INLINE = {*_CONTAINERS, *_LEAVES, "Text", "InlineHtml"}
_BADGE = regex.compile(r"(?i)badge|shields\.io|[/.]svg\?|/status\b")
# An address that GitHub links, and an emoji's name.
_VERBATIM = regex.compile(
    r"""((?i:https?://|www\.)[^\s<>\[\]`|]*[^\s<>\[\]`|.,;:!?)*_~"'”’]|\B:[a-z0-9_+-]+:\B)"""
)
# Of MkDocs, Docusaurus, MDX and kramdown; and HTML that a blank line would cut.
_EXTENSION = regex.compile(
    r"""(?m)(?=[!?=:{*i])(?<=^[ \t]*)(?:
        (?P<indents>(?:!!!|\?\?\?\+?|===)[ ])[^"\r\n]*(?:"(?P<title>[^\r\n]*)")?
        | :::+[ ]?\w*(?:\[(?P<title>[^\r\n]*)\])?
        | (?:\{:|\*\[[^\]\n]*\]:|import[ ].*[ ]from[ ]['"])[^\r\n]*)
    | (?P<inline>\\\([^`\n]{1,300}?\\\)|\{:[^`{}\n]*\})
    | (?=<[!p])(?<=\S[ \t\r]*\n?[ \t]*)
      (?:<!--[^`]{0,5000}?-->|<pre\b[^`]{0,5000}?</pre>)(?P<html>)""",
    regex.VERBOSE,
)


class _Event(NamedTuple):
    kind: str  # Start, End, or the name of a leaf.
    name: str
    details: Any
    span: range


@ByteReader
def read_markdown(data: bytes, reading: Reading) -> Layout:
    source, flows = Source(data, reading.name, reading.encoding), Flows()
    _Reader(source, reading, flows).read()
    return flows.layout(source, reading.language)


class _Reader:
    def __init__(self, source: Source, reading: Reading, flows: Flows) -> None:
        self._source, self._flows = source, flows
        self._html = HtmlReader(source, reading, flows)
        self._text = self._html.text = _without_extensions(self._html.text)
        self._writer = MarkdownWriter(source)

    def read(self) -> None:
        flows, block = [self._flows.main], ""
        for group, run in itertools.groupby(self._events(), _group_of):
            events = list(run)
            if group == "html":
                self._read_html(events)
            elif group == "inline":
                if block != "CodeBlock" and self._html.translates:
                    flows[-1].append(self._paragraph(events, block))
            else:
                for event in events:
                    block = event.name if event.kind == "Start" else ""
                    if event.name in ("Table", "FootnoteDefinition"):
                        flows = [*flows, self._flows.aside()] if block else flows[:-1]

    def _events(self) -> Iterator[_Event]:
        source, offset_of = self._source, offsets_of_bytes(self._text)
        for event, place in pyromark.events_with_range(self._text, options=_OPTIONS):
            kind, details = _unpacked(event)
            name, details = _unpacked(details) if kind in ("Start", "End") else (kind, details)
            start, end = (offset_of(place[x]) for x in ("start", "end"))
            if kind == "Text" and _is_escaped(source.text, start):
                start -= 1
            is_collapsed = name in ("Link", "Image") and source.text.startswith("[]", end)
            yield _Event(
                kind,
                name,
                details,
                range(start, end + 2 * (is_collapsed and source.text[end - 1] == "]")),
            )

    def _read_html(self, lines: Sequence[_Event]) -> None:
        """In a quotation, marks stand between the lines, so each is read by itself."""
        gaps = (range(a.span.stop, b.span.start) for a, b in itertools.pairwise(lines))
        is_quoted = any(self._source[gap].strip() for gap in gaps)
        whole = range(lines[0].span.start, lines[-1].span.stop)
        if not is_quoted:
            self._html.read(whole)
        elif not regex.search(r"(?i)<(?:pre|script|style|!--)", self._source[whole]):
            for line in lines:
                self._html.read(line.span)

    def _paragraph(self, events: Sequence[_Event], block: str) -> Paragraph:
        span = range(events[0].span.start, events[-1].span.stop)

        def write(content: Sequence[Inline]) -> list[Edit]:
            return [Edit(span, self._writer(content, block))]

        content = nest(with_links_apart([*self._items(events)], "Link"))
        location = self._source.line_of(span.start)
        return Paragraph(content, self._source, location, write, is_heading=block == "Heading")

    def _items(self, events: Sequence[_Event]) -> Iterator[Item]:
        source, ends = self._source, _ends(events)
        tags = {
            at: tokenize(source, self._text, event.span)[0]
            for at, event in enumerate(events)
            if event.kind == "InlineHtml"
        }
        set_ends(list(tags.values()))
        closings: dict[int, Any] = {}
        text, skipped = [], 0
        for at, (kind, name, details, span) in enumerate(events):
            if span.start < skipped and at not in closings:
                continue
            if kind == "Text" and not has_templates(details):
                text.append(details)
                continue
            yield from _text_items("".join(text))
            text = []
            if kind == "Text":
                start = span.start + _is_escaped(source.text, span.start + 1)
                for item in masked_items(self._text, range(start, span.stop)):
                    yield from _text_items(item) if isinstance(item, str) else [item]
            elif kind == "InlineHtml":
                is_block = tags[at].name and tags[at].name not in INLINE
                items, skipped = self._html.inline_items(tags[at])
                yield from [Tag(Kind.STOP, range(span.start, skipped))] if is_block else items
            elif kind in _LEAVES:
                # A line end takes along the margin of the next line.
                is_line_end = kind.endswith("Break") and at + 1 < len(events)
                stop = self._start_of(events, at + 1, closings) if is_line_end else span.stop
                yield Tag(_LEAVES[kind], range(span.start, stop))
            elif kind == "End":
                yield Closing(name, closings.pop(at)[1])
            elif name == "Image" or _is_verbatim_link(events[at : ends[at]]):
                self._read_description(events[at : ends[at] + 1], is_linked=bool(closings))
                skipped = span.stop
                yield Tag(Kind.WORD, span)
            else:
                opening, closings[ends[at]] = self._markup(events[at], events[ends[at] - 1])
                yield Opening(name, opening)
        yield from _text_items("".join(text))

    def _start_of(self, events: Sequence[_Event], at: int, closings: dict[int, Any]) -> int:
        return closings[at][0] if at in closings else events[at].span.start

    def _markup(self, event: _Event, last: _Event) -> tuple[Any, tuple[int, Any]]:
        """What opens it; and where it closes, with what."""
        span, text = event.span, self._source.text
        if event.name in _EMPHASES:
            size = 1 + (event.name != "Emphasis" and text[span.start + 1] == text[span.start])
            marker, element = text[span.start] * size, _EMPHASES[event.name]
            return Emphasis(marker, element), (span.stop - size, marker)
        inner_end = self._text.index("]", last.span.stop)
        closing: Any = range(inner_end, span.stop)
        if event.details["link_type"] in ("Shortcut", "Collapsed"):  # Its text was its label.
            closing = f"][{' '.join(text[span.start + 1 : inner_end].split())}]"
        return "[", (inner_end, closing)

    def _read_description(self, events: Sequence[_Event], is_linked: bool) -> None:
        """That of an image, unless it is a badge."""
        image, inner = events[0], events[1:-1]
        if image.name != "Image" or is_linked or not inner:
            return
        is_plain = all(event.kind == "Text" for event in inner)
        has_own_target = image.details["link_type"] in ("Inline", "Reference")
        if is_plain and has_own_target and not _BADGE.search(image.details["dest_url"]):
            self._flows.aside().append(self._paragraph(inner, "Image"))


def _without_extensions(text: str) -> str:
    """Fills in, at the same offsets, the syntax that CommonMark would take for text."""

    def filled(found: regex.Match) -> str:
        if found["html"] is not None and not regex.search(r"\n\s*\n", found[0]):
            return found[0]
        mask = (WORD_FILLER if found["inline"] else STOP_FILLER) * len(found[0])
        if found["title"]:
            start, end = (at - found.start() for at in found.span("title"))
            mask = mask[:start] + found["title"] + mask[end:]
        # As an item of a list, its indented body is no code.
        return "-   " + mask[4:] if found["indents"] else mask

    return _EXTENSION.sub(filled, text)


def _text_items(text: str) -> Iterator[Item]:
    for index, piece in enumerate(_VERBATIM.split(text)):
        yield Tag(Kind.WORD, piece) if index % 2 else piece


def _unpacked(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _group_of(event: _Event) -> str:
    return "inline" if event.name in _INLINE else "html" if event.kind == "Html" else "block"


def _is_escaped(text: str, at: int) -> bool:
    """The parser leaves the backslash out of a text's range."""
    backslashes = regex.match(r"(?r)\\*", text, endpos=at)
    return bool(backslashes and len(backslashes[0]) % 2) and not text[at : at + 1].isalnum()


def _ends(events: Sequence[_Event]) -> dict[int, int]:
    edges = {"Start": Opening(None, None), "End": Closing(None, None)}
    return pair_tags((edges.get(event.kind) for event in events), Crossing.BOTH)


def _is_verbatim_link(events: Sequence[_Event]) -> bool:
    """An address, or one without text."""
    link = events[0]
    return link.name == "Link" and (
        len(events) == 1 or link.details["link_type"] in ("Autolink", "Email")
    )
