"""The markup inside a program's strings: placeholders, tags and line ends."""

import functools
from collections.abc import Callable

import regex

from docmt_tf.files.markup.inline import Closing, Item, Kind, Opening, Tag
from docmt_tf.files.syntax.html_tags import VOID, names
from docmt_tf.languages import placeholders
from docmt_tf.languages.words import ANGLE_TAG, CODE_SPAN

Escape = Callable[[str], str]

# These name what they stand for, so a translation may reorder them.
_NAMED = "|".join(
    [
        placeholders.NAMED_PRINTF,
        rf"{placeholders.QT_ARGUMENT}(?!\$|\.\d)",
        placeholders.VARIABLE,
        placeholders.ICU_ARGUMENT,
    ]
)
_TAG_NAME = regex.compile(r"</?([^\s/>]+)")
_BLOCKS = names("p div li ul ol h1 h2 h3 h4 h5 h6 table tr td th blockquote dt dd hr title")


def message_items(
    text: str,
    escape: Escape,
    line_end: Kind = Kind.BREAK,
    is_format: bool = False,
    whole: str | None = None,
) -> list[Item]:
    """The tags' markup is escaped already. `text` may be a part of a `whole` message.

    In one that `is_format`, %% is a per cent sign, and any other % begins a directive.
    """
    whole = (text if whole is None else whole).strip()
    icu = regex.search(placeholders.ICU_OPENING, whole)
    # Its branches are whole sentences, unless they stand inside one.
    icu_kind = Kind.STOP if icu and not icu.start() and whole.endswith("}") else Kind.WORD

    def item(found: regex.Match) -> Item:
        markup = escape(found[0])
        match found.lastgroup:
            case "tag":
                return tag_item(found[0], markup) or Tag(Kind.WORD, markup)
            case "line":
                is_tab = found[0] == "\t" and line_end is Kind.BREAK
                return Tag(Kind.STOP if is_tab else line_end, markup)
            case "percent" if is_format:
                return "%"
            case "icu":
                return Tag(icu_kind, markup, keeps_order=True)
        return Tag(Kind.WORD, markup, keeps_order=found.lastgroup == "ordered")

    items: list[Item] = []
    start = 0
    for found in _pattern(is_format, bool(icu)).finditer(text):
        items += [text[start : found.start()], item(found)]
        start = found.end()
    return [x for x in (*items, text[start:]) if x != ""]


@functools.cache
def _pattern(is_format: bool, is_icu: bool) -> regex.Pattern:
    directive = placeholders.ANY_DIRECTIVE if is_format else rf"(?<!\d){placeholders.PRINTF}"
    kinds = [
        rf"(?P<icu>{placeholders.ICU_SYNTAX})|\#" if is_icu else placeholders.TEMPLATE,
        rf"(?P<tag>{ANGLE_TAG.pattern}|</\d+>)",
        r"(?P<line>\r\n|[\n\r\t\f\v\x85\u2028\u2029])|(?P<percent>%%)",
        rf"{_NAMED}|{CODE_SPAN.pattern}|{placeholders.ENTITY}|\p{{Cs}}",
        rf"(?P<ordered>{directive}|\{{\}}|\x1b\[[\d;]*m|[\x00-\x08])",
    ]
    return regex.compile("|".join(kinds))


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
