"""Lays out a page of Markdown or MDX from its events."""

import html
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import regex

from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.html_page import HtmlReader
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markdown.anchors import Anchors
from docmt_tf.files.markdown.events import Event, Page, is_escaped
from docmt_tf.files.markdown.extensions import ADDRESS, EMOJI
from docmt_tf.files.markdown.front_matter import plain_content, read_front_matter
from docmt_tf.files.markdown.writer import Emphasis, MarkdownWriter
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
    text_of,
    with_links_apart,
)
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.html_tags import INLINE, set_ends, tokenize
from docmt_tf.files.syntax.templates import has_templates, masked_items

_EMPHASES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_CONTAINERS = {*_EMPHASES, "Link", "Image"}
_LEAVES = {
    **dict.fromkeys(("Code", "InlineMath", "DisplayMath"), Kind.WORD),
    "FootnoteReference": Kind.POINT,
    "SoftBreak": Kind.WRAP,
    "HardBreak": Kind.BREAK,
}
_INLINE = {*_CONTAINERS, *_LEAVES, "Text", "InlineHtml", "Extension"}
_BADGE = regex.compile(r"(?i)badge|shields\.io|[/.]svg\?|/status\b")
_VERBATIM = regex.compile(f"({ADDRESS}|{EMOJI})")
_LABELS = regex.compile(
    r"alt|title|(?:aria-)?label|placeholder|summary|description|caption|subtitle|heading|tooltip"
)


@ByteReader
def read_markdown(data: bytes, reading: Reading) -> Layout:
    return _layout(data, reading, is_mdx=False)


@ByteReader
def read_mdx(data: bytes, reading: Reading) -> Layout:
    return _layout(data, reading, is_mdx=True)


def _layout(data: bytes, reading: Reading, is_mdx: bool) -> Layout:
    source, flows = Source(data, reading.name, reading.encoding), Flows()
    page = Page(source, is_mdx)
    read_front_matter(source, page.body_start, reading, flows)
    _Reader(page, reading, flows).read()
    return flows.layout(source, reading.language)


class _Reader:
    def __init__(self, page: Page, reading: Reading, flows: Flows) -> None:
        self._events, self._source, self._text = page.events, page.source, page.text
        self._flows = flows
        self._html = HtmlReader(page.source, reading, flows)
        self._html.text = page.masks.for_html()
        self._writer = MarkdownWriter(page.source)
        self._anchors = Anchors(page, reading)

    def read(self) -> None:
        flows, block = [self._flows.main], None
        for group, run in itertools.groupby(self._events, _group_of):
            events = list(run)
            if group == "html":
                self._read_html(events)
            elif group == "inline":
                if self._translates(block):
                    flows[-1].append(self._paragraph(events, block))
            else:
                for event in events:
                    block = event if event.kind == "Start" else None
                    if event.name in ("Table", "FootnoteDefinition"):
                        flows = [*flows, self._flows.aside()] if block else flows[:-1]

    def _translates(self, block: Event | None) -> bool:
        if block and block.name == "Heading" and block.span.start in self._anchors.named_by_text:
            return False
        return self._html.translates and not (block and block.name == "CodeBlock")

    def _read_html(self, lines: Sequence[Event]) -> None:
        """In a quotation, marks stand between the lines, so each is read by itself."""
        gaps = (range(a.span.stop, b.span.start) for a, b in itertools.pairwise(lines))
        is_quoted = any(self._source[gap].strip() for gap in gaps)
        whole = range(lines[0].span.start, lines[-1].span.stop)
        if not is_quoted:
            self._html.read(whole)
        elif not regex.search(r"(?i)<(?:pre|script|style|!--)", self._source[whole]):
            for line in lines:
                self._html.read(line.span)

    def _paragraph(self, events: Sequence[Event], block: Event | None) -> Paragraph:
        span = range(events[0].span.start, events[-1].span.stop)
        name = block.name if block else ""
        content = nest(with_links_apart([*self._items(events)], "Link"))
        is_heading, anchor = name == "Heading", ""
        if block and is_heading:
            anchor = self._anchors.suffix(block, self._source[block.span])
            if anchor and block.span.start in self._anchors.repeating:
                self._source.settings.append(Edit.inserting(span.stop, anchor))
                anchor = ""

        def write(new: Sequence[Inline]) -> list[Edit]:
            keeps_id = not anchor or text_of(new).lower() == text_of(content).lower()
            return [Edit(span, (self._writer(new, name), "" if keeps_id else anchor))]

        def adopt(raw: str) -> Edit:
            keeps_id = anchor.strip() in raw or raw == self._source[span]
            return Edit(span, raw if keeps_id else raw + anchor)

        location = self._source.line_of(span.start)
        return Paragraph(content, self._source, location, write, is_heading, adopt=adopt)

    def _items(self, events: Sequence[Event]) -> Iterator[Item]:
        source, ends = self._source, _ends(events)
        tags = {
            at: tokenize(source, self._html.text, event.span)[0]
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
                start = span.start + is_escaped(self._text, span.start + 1)
                for item in masked_items(self._text, range(start, span.stop)):
                    yield from _text_items(item) if isinstance(item, str) else [item]
            elif kind == "Extension":
                self._read_labels(details.values or {})
                yield details.item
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
                skipped = max(skipped, span.stop)
                yield Closing(name, closings.pop(at)[1])
            elif name == "Image" or _is_verbatim_link(events[at : ends[at]]):
                self._read_description(events[at : ends[at] + 1], is_linked=bool(closings))
                skipped = span.stop
                yield Tag(Kind.WORD, span)
            else:
                opening, closings[ends[at]] = self._markup(events[at], events[ends[at] - 1])
                yield Opening(name, opening)
        yield from _text_items("".join(text))

    def _start_of(self, events: Sequence[Event], at: int, closings: dict[int, Any]) -> int:
        return closings[at][0] if at in closings else events[at].span.start

    def _markup(self, event: Event, last: Event) -> tuple[Any, tuple[int, Any]]:
        """What opens it; and where it closes, with what."""
        span, text = event.span, self._source.text
        if event.name in _EMPHASES:
            size = 1 + (event.name != "Emphasis" and text[span.start + 1] == text[span.start])
            marker, element = text[span.start] * size, _EMPHASES[event.name]
            return Emphasis(marker, element), (span.stop - size, marker)
        inner_end = self._text.index("]", last.span.stop)
        closing: Any = range(inner_end, span.stop)
        if event.details["link_type"] in ("Shortcut", "Collapsed"):  # Its text was its label.
            label = " ".join(text[span.start + 1 : inner_end].split())
            closing = f"][{label}]" + text[inner_end + 1 : span.stop].removeprefix("[]")
        return "[", (inner_end, closing)

    def _read_description(self, events: Sequence[Event], is_linked: bool) -> None:
        """That of an image, unless it is a badge."""
        image, inner = events[0], events[1:-1]
        if image.name != "Image" or is_linked or not inner:
            return
        is_plain = all(event.kind == "Text" for event in inner)
        has_own_target = image.details["link_type"] in ("Inline", "Reference")
        if is_plain and has_own_target and not _BADGE.search(image.details["dest_url"]):
            self._flows.aside().append(self._paragraph(inner, image))

    def _read_labels(self, values: Mapping[str, range]) -> None:
        """Those of a component. Its other properties are for the program."""
        for name, span in values.items():
            if _LABELS.fullmatch(name):
                self._flows.aside().append(self._label(name, span))

    def _label(self, name: str, span: range) -> Paragraph:
        source = self._source
        quote = source.text[span.stop]

        def escaped(text: str) -> str:
            return html.escape(text, quote=False).replace(quote, html.escape(quote))

        def write(content: Sequence[Inline]) -> list[Edit]:
            return [Edit(span, as_part(content, escaped))]

        content = plain_content(html.unescape(source[span]))
        return Paragraph(content, source, f"{source.line_of(span.start)}, {name}", write)


def _text_items(text: str) -> Iterator[Item]:
    for index, piece in enumerate(_VERBATIM.split(text)):
        yield Tag(Kind.WORD, piece) if index % 2 else piece


def _group_of(event: Event) -> str:
    return "inline" if event.name in _INLINE else "html" if event.kind == "Html" else "block"


def _ends(events: Sequence[Event]) -> dict[int, int]:
    edges = {"Start": Opening(None, None), "End": Closing(None, None)}
    return pair_tags((edges.get(event.kind) for event in events), Crossing.BOTH)


def _is_verbatim_link(events: Sequence[Event]) -> bool:
    """An address, or one without text."""
    link = events[0]
    return link.name == "Link" and (
        len(events) == 1 or link.details["link_type"] in ("Autolink", "Email")
    )
