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
        placeholders.BRACES,
        placeholders.REFERENCE,
        placeholders.VARIABLE,
        r"(?<![^\s(\"'“‘’/#-]):[A-Za-z_]\w*+:?",  # Laravel's, or an emoji's name.
        r"'[{}#][^'{}]*'",  # Signs that ICU would take for syntax.
        placeholders.ENTITY,
        r"\p{Cs}",
    ]
)
_CODE_ELEMENT = r"<(?P<element>code|kbd|tt|samp|var)\b[^<>]*+>[^<]*+</(?P=element)>"
_LINE = r"\r\n|[\n\r\t\f\v\x85\u2028\u2029]"
_NAMED_BREAK = r"(?i:\{\{?(?:br|newline|line_?break)\d?\}\}?)"
# What stands between the parts of a message, and between the columns of a command's help.
_OPTION = r"-[-\w?]++(?<=[\w?])(?:\[?[= ]\[?(?:<[^<>\n]++>|[A-Z][A-Z_.:-]*+)\]?)?"
_COUNTS = r"\{[\d,]++\}|[\[\]]-?\w++,\s?[\w*+]++[\[\]]"  # Of Laravel's and Symfony's plurals.
_STOP = "|".join(
    [
        rf"(?m:^)[ ]*+{_OPTION}(?:,[ ]{_OPTION})*+(?:[ ]{{2,}}|(?=\t|(?m:$)))|[ ]{{3,}}",
        rf"\|(?:[ ]?(?:{_COUNTS})|\d++[#<≤])?|^(?:{_COUNTS})(?=[^|]*+\|)",
        r"\{\d++,\s?choice,\s?\d++[#<≤]",
    ]
)
_ROLE = r"(?<![\w:]):[\w:-]++(?<=:)`"
_LINK_TEXT = r"(?P<inside>[^`<]*[^`<\s])"
# Markup around words, in BBCode, Markdown and Sphinx. Each has a `head`, an `inside` and a `tail`.
_PAIRS = "|".join(
    [
        r"(?P<head>\[(?P<name>[a-z]++)(?:[= ][^\[\]]*+)?\])(?P<inside>.{1,500}?)"
        r"(?P<tail>\[/(?P=name)\])",
        r"(?P<head>!?\[)(?P<inside>[^\[\]\n]++)(?P<tail>\]\([^()\n]*+(?:\([^()]*+\)[^()\s]*+)?\))",
        r"(?<![\w*])(?P<head>\*\*?+)(?P<inside>[\w%{](?:[^*\n]*[^*\s])?)(?P<tail>(?P=head))(?![\w*])",
        rf"(?P<head>{_ROLE}){_LINK_TEXT}(?P<tail>\s++<[^`<>]++>`)",
        rf"(?<![\w`])(?P<head>`){_LINK_TEXT}(?P<tail>\s++<[^`<>]++>`__?)",
        r"(?P<head>:(?:guilabel|menuselection|dfn|emphasis|strong):`)(?P<inside>[^`]++)(?P<tail>`)",
    ]
)
_SPHINX_NAME = rf"{_ROLE}[^`]++`|`[^`]++`__?|``[^`]++``|(?<!\S)\|\w[\w-]*+\|"
_KEY_NAME = regex.compile(r"<(?!(?i:br|hr|p|li)>)\w+>")  # Never closed, as in "Press <Enter>".
_CLOSING = regex.compile(r"</\w+>")
_TAG_NAME = regex.compile(r"</?([^\s/>]+)")
_BLOCKS = names("p div li ul ol h1 h2 h3 h4 h5 h6 table tr td th blockquote dt dd hr title")
_ENDS_SENTENCE = regex.compile(r"(?r)\p{Ll}[.!?]")


def message_items(
    text: str, escape: Escape, line_end: Kind = Kind.BREAK, is_printf: bool = False
) -> list[Item]:
    """The tags' markup is escaped already.

    In one that `is_printf`, %% is a per cent sign, and any other % begins a directive.
    """

    closings = set(_CLOSING.findall(text))

    def items_of(found: regex.Match) -> list[Item]:
        markup = escape(found[0])
        match found.lastgroup:
            case "pair":
                head, tail = escape(found["head"]), escape(found["tail"])
                inside = message_items(found["inside"], escape, line_end, is_printf)
                return [Opening(head, head), *inside, Closing(head, tail)]
            case "tag":
                is_key = (
                    _KEY_NAME.fullmatch(found[0]) and found[0].replace("<", "</") not in closings
                )
                return [(not is_key and tag_item(found[0], markup)) or Tag(Kind.WORD, markup)]
            case "line" if found[0] != "\t" or line_end is not Kind.BREAK:
                return [Tag(line_end, markup)]
            case "break":
                return [Tag(Kind.BREAK, markup)]
            case "line" | "stop" | "stray":
                return [Tag(Kind.STOP, markup)]
            case "percent" if is_printf:
                return ["%"]
        parts_sentences = _ENDS_SENTENCE.match(text, 0, found.start()) and (
            text[found.end() : found.end() + 1].isupper()
        )
        kind = Kind.STOP if parts_sentences else Kind.WORD
        return [Tag(kind, markup, keeps_order=found.lastgroup == "ordered")]

    items: list[Item] = []
    start = 0
    for found in _pattern(is_printf).finditer(text):
        items += [text[start : found.start()], *items_of(found)]
        start = found.end()
    return [x for x in (*items, text[start:]) if x != ""]


@functools.cache
def _pattern(is_printf: bool) -> regex.Pattern:
    directive = placeholders.ANY_DIRECTIVE if is_printf else rf"(?<!\d){placeholders.PRINTF}|%n\b"
    kinds = [
        rf"(?P<break>{_NAMED_BREAK})|(?P<pair>{_PAIRS})|{_SPHINX_NAME}|(?P<stop>{_STOP})",
        rf"{placeholders.TEMPLATE}|{_CODE_ELEMENT}|(?P<tag>{ANGLE_TAG.pattern}|</\d+>|<\d+/>)",
        rf"(?P<line>{_LINE})|(?P<percent>%%)|{CODE_SPAN.pattern}",
        *([] if is_printf else [rf"(?<!\d){placeholders.STRFTIME}"]),
        rf"{_NAMED}|(?P<ordered>{directive}|\{{\}}|\x1b\[[\d;]*m|[\x00-\x08])|(?P<stray>[{{}}])",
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
