"""Keeps a subtitle's tags in the cue that they style."""

import dataclasses

import regex

from docmt_tf.files.markup.inline import Closing, Inline, Item, Opening, nest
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
    for opening, closing in _pair_tags(text)[0]:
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
            closing = _closing_tag(tag[0]).lower()
            item = Opening(closing, tag[0]) if closing else Closing(tag[0].lower(), tag[0])
            items += [text[start : tag.start()], item]
            start = tag.end()
    return nest([*items, text[start:]])


def merge_line_styles(text: str) -> str:
    """Italics that close at the end of one line and open again on the next become one span."""
    return _REOPENED.sub("\n", text)


def is_movable(text: str) -> bool:
    """Whether the tags all come in pairs. Others, such as karaoke times, belong to their cue."""
    if _UNFINISHED_TAG.search(visible(text)):  # It could swallow the cues up to the next bracket.
        return False
    return len(TAG.findall(text)) == 2 * len(_pair_tags(text)[0])


def carry_styles(shares: list[str]) -> list[str]:
    """Closes the tags that are open at the end of a cue, and opens them again in the next."""
    carried, reopened = [], ""
    for share in shares:
        text = reopened + share
        still_open = [tag[0] for tag in _pair_tags(text)[1]]
        carried.append(text + "".join(map(_closing_tag, reversed(still_open))))
        reopened = "".join(still_open)
    return carried


def _pair_tags(text: str) -> tuple[list[tuple[regex.Match, regex.Match]], list[regex.Match]]:
    """The pairs of an opening and a closing tag, innermost first, and the tags left open."""
    pairs = []
    still_open: list[regex.Match] = []
    for tag in TAG.finditer(text):
        if still_open and tag[0].lower() == _closing_tag(still_open[-1][0]).lower():
            pairs.append((still_open.pop(), tag))
        elif _closing_tag(tag[0]):
            still_open.append(tag)
    return pairs, still_open


def _closing_tag(tag: str) -> str:
    """The tag that undoes `tag`, if it has one."""
    opening = _OPENING.fullmatch(tag)
    if not opening:
        return ""
    return f"</{opening['element']}>" if opening["element"] else rf"{{\{opening['switch']}0}}"
