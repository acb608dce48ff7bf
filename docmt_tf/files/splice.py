"""Puts new text into old. All that no edit touches is copied as it is."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self, TypeAlias

# New text, or a stretch of the original with whatever edits lie inside it.
Part: TypeAlias = str | range | tuple["Part", ...]


class Edit(NamedTuple):
    span: range
    new: Part

    @classmethod
    def inserting(cls, at: int, new: Part) -> Self:
        return cls(range(at, at), new)


def splice(text: str, edits: Iterable[Edit], span: range | None = None) -> str:
    """`text`, or its `span`, with the edits. They may come in any order, and may repeat."""
    # All empty ranges are equal, so the start tells two insertions apart.
    distinct = {(edit.span.start, edit): edit for edit in edits}.values()
    # An insertion goes first, and an edit before those inside it.
    ordered = sorted(distinct, key=lambda x: (x.span.start, bool(x.span), -x.span.stop))
    starts = [edit.span.start for edit in ordered]
    whole = range(len(text) + 1)  # With room for an insertion at the end.
    return "".join(_pieces(whole if span is None else span, text, ordered, starts))


def _pieces(part: Part, text: str, edits: list[Edit], starts: list[int]) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, tuple):
        for inner in part:
            yield from _pieces(inner, text, edits, starts)
    else:
        copied = part.start
        for index in range(bisect_left(starts, part.start), bisect_left(starts, part.stop)):
            span, new = edits[index]
            if copied <= span.start and span.stop <= part.stop:
                yield text[copied : span.start]
                yield from _pieces(new, text, edits, starts)
                copied = span.stop
        yield text[copied : part.stop]
