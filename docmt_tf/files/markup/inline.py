"""The one representation of text with inline markup, whatever file it came from."""

import dataclasses
import enum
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


Inline: TypeAlias = str | Tag


class Opening(NamedTuple):
    name: Hashable
    markup: Any


class Closing(NamedTuple):
    name: Hashable
    markup: Any


Item: TypeAlias = Inline | Opening | Closing


def nest(items: Iterable[Item]) -> list[Inline]:
    """Pairs each closing with its opening. One without a partner becomes a point."""
    levels: list[list[Inline]] = [[]]
    opened: list[Opening] = []

    def give_up(down_to: int) -> None:
        while len(opened) > down_to:
            content = levels.pop()
            levels[-1] += [_lone(opened.pop()), *content]

    for item in items:
        if isinstance(item, Opening) and len(opened) < _DEEPEST:
            opened.append(item)
            levels.append([])
        elif isinstance(item, Closing) and any(x.name == item.name for x in opened):
            give_up(1 + max(at for at, x in enumerate(opened) if x.name == item.name))
            content = levels.pop()
            levels[-1].append(Tag(Kind.PAIR, opened.pop().markup, item.markup, content))
        else:
            levels[-1].append(_lone(item) if isinstance(item, Opening | Closing) else item)
    give_up(0)
    return levels[0]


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


def _lone(item: Opening | Closing) -> Tag:
    return Tag(Kind.POINT, item.markup, keeps_order=True)
