"""Keeps a subtitle's tags in the cue that they style."""

import dataclasses

import regex

from docmt_tf.files.markup.inline import Closing, Crossing, Inline, Item, Opening, nest, pair_tags
from docmt_tf.languages.words import TAG, visible

_OPENING = regex.compile(r"<(?P<element>[A-Za-z]+)[^<>]*>|\{\\(?P<switch>[ibus])1\}")
_LEADING = regex.compile(rf"(?:{TAG.pattern}|[\s♪♫–—-]|#\s|>>+)*")
_TRAILING = regex.compile(rf"(?r)(?:{TAG.pattern}|[\s♪♫]|\s#)*")
_UNFINISHED_TAG = regex.compile(r"\{|</?[A-Za-z][\w.:-]*+(?:\s|$)")
_REOPENED = regex.compile(r"</(?P<element>[ibu])>\n<(?P=element)>|\{\\i0\}\n\{\\i1\}")


@dataclasses.dataclass(frozen=True)
class Framed:
    """Text for the model, and the dashes, notes and tags around it that it need not see."""

    before: str
    text: str
    after: str


def peel(text: str) -> Framed:
    """Takes off what frames the whole of `text`. A tag that styles only a part stays inside."""
    leading, trailing = _LEADING.match(text), _TRAILING.match(text)
    assert leading and trailing, "Both patterns match nothing at the least."
    start = leading.end()
    end = max(trailing.start(), start)
    for opening, closing in _pairs(text)[0]:
        if opening.start() < start <= closing.start() < end:
            start = opening.start()
        elif start <= opening.start() < end <= closing.start():
            end = closing.end()
    return Framed(text[:start], text[start:end], text[end:])


def with_tags(text: str) -> list[Inline]:
    """A sentence's own tags as markup. Words in braces are left for the model to copy."""
    items: list[Item] = []
    start = 0
    for tag in TAG.finditer(text):
        if tag[0].startswith(("<", "{\\")):
            items += [text[start : tag.start()], _as_item(tag[0])]
            start = tag.end()
    return nest([*items, text[start:]])


def merge_line_styles(text: str) -> str:
    """Italics that close at the end of one line and open again on the next become one span."""
    return _REOPENED.sub("\n", text)


def is_movable(text: str) -> bool:
    """Whether the tags all come in pairs. Others, such as karaoke times, belong to their cue."""
    if _UNFINISHED_TAG.search(visible(text)):  # It could swallow the cues up to the next bracket.
        return False
    return len(TAG.findall(text)) == 2 * len(_pairs(text)[0])


def carry_styles(shares: list[str]) -> list[str]:
    """Closes the tags that are open at the end of a cue, and opens them again in the next."""
    carried, reopened = [], ""
    for share in shares:
        text = reopened + share
        still_open = [tag[0] for tag in _pairs(text)[1]]
        carried.append(text + "".join(map(_closing_tag, reversed(still_open))))
        reopened = "".join(still_open)
    return carried


def _pairs(text: str) -> tuple[list[tuple[regex.Match, regex.Match]], list[regex.Match]]:
    """The pairs of an opening and a closing tag, innermost first, and the tags left open."""
    if not (tags := list(TAG.finditer(text))):
        return [], []
    items = [_as_item(tag[0]) for tag in tags]
    ends = pair_tags(items, Crossing.INNER)
    openings = (at for at, item in enumerate(items) if isinstance(item, Opening))
    still_open = [tags[at] for at in openings if at not in ends]
    return [(tags[start], tags[end]) for start, end in ends.items()], still_open


def _as_item(tag: str) -> Opening | Closing:
    """Both are named after the closing tag."""
    closing = _closing_tag(tag).lower()
    return Opening(closing, tag) if closing else Closing(tag.lower(), tag)


def _closing_tag(tag: str) -> str:
    """The tag that undoes `tag`, if it has one."""
    opening = _OPENING.fullmatch(tag)
    if not opening:
        return ""
    return f"</{opening['element']}>" if opening["element"] else rf"{{\{opening['switch']}0}}"
