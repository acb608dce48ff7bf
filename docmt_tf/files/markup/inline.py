"""The one representation of text with inline markup, whatever file it came from."""

import dataclasses
import enum
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

_DEEPEST = 64  # Tags further in keep their order, but are no pairs.


class Kind(enum.Enum):
    PAIR = enum.auto()  # Around words, which it follows: emphasis, a link.
    WORD = enum.auto()  # Is read as a word, and never translated: code, a placeholder, an icon.
    POINT = enum.auto()  # Is not read, and stays beside its word: a footnote's mark, a bookmark.
    WRAP = enum.auto()  # A line end that is only a space.
    BREAK = enum.auto()  # A line end that ends the sentence, unless that plainly goes on.
    STOP = enum.auto()  # Always ends the sentence: a tab.


@dataclasses.dataclass(frozen=True, eq=False)
class Tag:
    """What `opening` and `closing` hold is up to the format that will write them again."""

    kind: Kind
    opening: Any
    closing: Any = ""
    content: Sequence["Inline"] = ()
    keeps_order: bool = False  # With the other such tags of its kind, as `%s` and `%d` must.
    reads_as: str = ""  # A number that the model reads in place of this word.


Inline: TypeAlias = str | Tag


class Opening(NamedTuple):
    name: Hashable
    markup: Any


class Closing(NamedTuple):
    name: Hashable
    markup: Any


Item: TypeAlias = Inline | Opening | Closing


class Crossing(enum.Enum):
    """Which tags are pairs where they cross, as in `<b><i></b></i>`."""

    OUTER = enum.auto()  # `</b>` closes `<b>`, and gives `<i>` up.
    INNER = enum.auto()  # `</b>` is passed over, as it comes too early.
    BOTH = enum.auto()


def pair_tags(
    items: Iterable[object], crossing: Crossing, deepest: int = sys.maxsize
) -> dict[int, int]:
    """The index of each opening that is closed, with that of its closing; inner pairs first."""
    ends: dict[int, int] = {}
    opened: list[tuple[int, Hashable]] = []  # The innermost last. For BOTH, only how many counts.
    by_name: dict[Hashable, list[int]] = {}
    for at, item in enumerate(items):
        if isinstance(item, Opening) and len(opened) < deepest:
            opened.append((at, item.name))
            by_name.setdefault(item.name, []).append(at)
        elif isinstance(item, Closing) and (starts := by_name.get(item.name)):
            while crossing is Crossing.OUTER and opened[-1][0] != starts[-1]:
                _, given_up = opened.pop()
                by_name[given_up].pop()
            if crossing is Crossing.BOTH or opened[-1][0] == starts[-1]:
                ends[starts.pop()] = at
                opened.pop()
    return ends


def nest(items: Iterable[Item]) -> list[Inline]:
    """Makes a pair of each opening and its closing. One without a partner becomes a point."""
    flat = list(items)
    ends = pair_tags(flat, Crossing.OUTER, _DEEPEST)
    closings = set(ends.values())
    content: list[Inline] = []
    around: list[tuple[Any, list[Inline]]] = []  # Each open pair's markup, and what precedes it.
    for at, item in enumerate(flat):
        if not isinstance(item, Opening | Closing):
            content.append(item)
        elif at in ends:
            around.append((item.markup, content))
            content = []
        elif at in closings:
            opening, outer = around.pop()
            outer.append(Tag(Kind.PAIR, opening, item.markup, content))
            content = outer
        else:
            content.append(Tag(Kind.POINT, item.markup, keeps_order=True))
    return content


def with_links_apart(items: Sequence[Item], link: Hashable) -> list[Item]:
    """Links with no word between them are a menu, not a sentence."""
    depth = 0
    apart: list[Item] = []
    for item in items:
        if isinstance(item, Opening) and item.name == link:
            depth += 1
            apart += [Tag(Kind.STOP, ""), item]
        elif isinstance(item, Closing) and item.name == link:
            depth -= 1
            apart += [item, Tag(Kind.STOP, "")]
        elif isinstance(item, str) and depth <= 0 and any(map(str.isalpha, item)):
            return list(items)
        else:
            apart.append(item)
    return apart


def flattened(content: Sequence[Inline], escape: Callable[[str], str] = str) -> Iterator[Any]:
    """The text, and the tags' openings and closings, in order."""
    for inline in content:
        if isinstance(inline, str):
            yield escape(inline)
        else:
            yield inline.opening
            yield from flattened(inline.content, escape)
            yield inline.closing


def text_of(content: Sequence[Inline]) -> str:
    return "".join(x if isinstance(x, str) else text_of(x.content) for x in content)
