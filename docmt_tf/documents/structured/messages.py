"""The markup inside a program's strings: placeholders, tags and line ends."""

from collections.abc import Callable

import regex

from docmt_tf.documents.markup.inline import Closing, Item, Kind, Opening, Tag
from docmt_tf.documents.structured.html_tags import VOID, names
from docmt_tf.documents.words import ANGLE_TAG, CODE_SPAN

Escape = Callable[[str], str]

_PRINTF_BODY = r"[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLjzt])?[diouxXeEfFgGcspr@]"
_TEMPLATE = r"\{\{\{?[^{}<>`]{1,200}\}?\}\}|\{%[^{}<>`]{1,200}%\}"
_NAMED = rf"%(?:\d+\$|\([^()%]*\)){_PRINTF_BODY}|%L?\d\b|[%$]?\{{\w+\}}|\$t\([^()]*\)"
_PIECE = regex.compile(
    rf"(?P<tag>{ANGLE_TAG.pattern}|</\d+>)|(?P<line>\r\n|[\n\r\t\f\v\x85\u2028\u2029])"
    rf"|(?P<percent>%%)|(?P<ordered>(?<!\d)%{_PRINTF_BODY}|\{{\}})"
    rf"|{_TEMPLATE}|{CODE_SPAN.pattern}|{_NAMED}|&#?\w{{2,8}};"
)
_TAG_NAME = regex.compile(r"</?([^\s/>]+)")
_BLOCKS = names("p div li ul ol h1 h2 h3 h4 h5 h6 table tr td th blockquote dt dd hr title")


def message_items(
    text: str, escape: Escape, line_end: Kind = Kind.BREAK, is_format: bool = False
) -> list[Item]:
    """The tags' markup is escaped already. In a string that `is_format`, %% is a per cent sign."""

    def item(found: regex.Match) -> Item:
        markup = escape(found[0])
        if found["tag"]:
            return tag_item(found[0], markup) or Tag(Kind.WORD, markup)
        if found["line"]:
            return Tag(
                Kind.STOP if found[0] == "\t" and line_end is Kind.BREAK else line_end, markup
            )
        if found["percent"] and is_format:
            return "%"
        return Tag(Kind.WORD, markup, keeps_order=bool(found["ordered"]))

    return _cut(_PIECE, text, item)


def template_items(text: str, escape: Escape) -> list[Item]:
    """For prose, which has at most the placeholders of a site's generator."""
    return _cut(regex.compile(_TEMPLATE), text, lambda found: Tag(Kind.WORD, escape(found[0])))


def tag_item(tag: str, markup: object) -> Item | None:
    """What `markup` does in a sentence, if it stands for this tag of HTML or its like."""
    if not (found := _TAG_NAME.match(tag)):
        return None
    name = found[1].lower()
    if name in _BLOCKS or name == "br":
        return Tag(Kind.BREAK if name == "br" else Kind.STOP, markup)
    if name in VOID - {"link"} or tag.endswith("/>"):
        return Tag(Kind.WORD, markup)
    return (Closing if tag.startswith("</") else Opening)(name, markup)


def _cut(pattern: regex.Pattern, text: str, item: Callable[[regex.Match], Item]) -> list[Item]:
    items: list[Item] = []
    start = 0
    for found in pattern.finditer(text):
        items += [text[start : found.start()], item(found)]
        start = found.end()
    return [x for x in (*items, text[start:]) if x != ""]
