"""A page as the events of a CommonMark parser, with one more for each extension."""

import bisect
import functools
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark
import regex

from docmt_tf.files.markdown.extensions import ATTRIBUTES
from docmt_tf.files.markdown.masks import Masks
from docmt_tf.files.markdown.unindent import Unindented
from docmt_tf.files.source import Source, offsets_of_bytes
from docmt_tf.files.syntax.templates import masked

_EXTENSIONS = "TABLES FOOTNOTES STRIKETHROUGH TASKLISTS MATH HEADING_ATTRIBUTES"
_OPTIONS = functools.reduce(
    operator.or_, (getattr(pyromark.Options, f"ENABLE_{name}") for name in _EXTENSIONS.split())
)
# What belongs to a link, though the parser leaves it out.
_LINK_TAIL = regex.compile(rf"(?:(?<=\])\[\])?(?:{ATTRIBUTES})?")


class Event(NamedTuple):
    kind: str  # Start, End, or the name of a leaf. An Extension has its mask as details.
    name: str
    details: Any
    span: range


class Page:
    def __init__(self, source: Source, is_mdx: bool) -> None:
        self.source = source
        text, self.body_start = masked(source)
        self.masks = Masks(text, source.with_line_feeds, is_mdx)
        self.text = self.masks.for_markdown()
        self._extensions = [mask for mask in self.masks.all if mask.item]
        self._starts = [mask.span.start for mask in self._extensions]
        self.events = [*self._events()]

    def _events(self) -> Iterator[Event]:
        for event in self._parsed():
            if event.kind == "Text":
                yield from self._split(event)
            elif event.name in ("Link", "Image"):
                end = _LINK_TAIL.match(self.source.text, event.span.stop).end()
                yield event._replace(span=range(event.span.start, end))
            elif event.name == "Heading" and self._is_masked(event.span.start):
                yield event._replace(name="Line")
            else:
                yield event

    def _parsed(self) -> Iterator[Event]:
        lines = Unindented(self.text) if self.masks.is_mdx else None
        text = lines.text if lines else self.text
        offset_of = offsets_of_bytes(text)
        for event, place in pyromark.events_with_range(text, options=_OPTIONS):
            kind, details = _unpacked(event)
            name, details = _unpacked(details) if kind in ("Start", "End") else (kind, details)
            span = range(offset_of(place["start"]), offset_of(place["end"]))
            span = lines.in_original(span) if lines else span
            if kind == "Text" and is_escaped(self.text, span.start):
                span = range(span.start - 1, span.stop)
            yield Event(kind, name, details, span)

    def _is_masked(self, at: int) -> bool:
        index = bisect.bisect_right(self._starts, at) - 1
        return index >= 0 and at in self._extensions[index].span

    def _split(self, text: Event) -> Iterator[Event]:
        """A text that holds a mask holds no entity, so it is as it stands in the file."""
        at, stop = text.span.start, text.span.stop
        first = bisect.bisect_right(self._starts, at) - self._is_masked(at)
        masks = self._extensions[first : bisect.bisect_left(self._starts, stop)]
        if not masks:
            yield text
            return
        for mask in masks:
            yield from self._text_between(at, mask.span.start)
            yield Event("Extension", "Extension", mask, mask.span)
            at = mask.span.stop
        yield from self._text_between(at, stop)

    def _text_between(self, start: int, stop: int) -> Iterator[Event]:
        if start < stop:
            text = self.text[start + is_escaped(self.text, start + 1) : stop]
            yield Event("Text", "Text", text, range(start, stop))


def is_escaped(text: str, at: int) -> bool:
    """The parser leaves the backslash out of a text's range."""
    backslashes = regex.match(r"(?r)\\*", text, endpos=at)
    return len(backslashes[0]) % 2 == 1 and bool(regex.match(r"[!-/:-@\[-`{-~]", text, pos=at))


def _unpacked(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))
