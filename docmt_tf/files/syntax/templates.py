"""What a site's generator reads before the page is HTML or Markdown, and a parser must not see."""

from collections.abc import Callable, Iterator

import regex

from docmt_tf.files.markup.inline import Item, Kind, Tag
from docmt_tf.files.source import Source
from docmt_tf.languages.placeholders import TEMPLATE

# Noncharacters. They stand for a value, for logic that must keep its order, and for a block.
WORD_FILLER, LOGIC_FILLER, STOP_FILLER = "\ufdd2", "\ufdd3", "\ufdd4"
_LIQUID_CODE = r"\{%-?\s*(?P<tag>highlight|comment)\b.{0,10000}?\{%-?\s*end(?P=tag)\s*-?%\}"
SHORTCODE = r"\{\{[<%](?:(?!\{\{).)*?[>%]\}\}"  # Of Hugo. It may span lines.
_CODE_NAMES = r"(?:highlight|code|mermaid|katex|math|chart|goat|plantuml|terminal|comment)[\w-]*+"
_SHORTCODE_WITH_CODE = (
    rf"(?<!`)(?=\{{\{{[<%]\s*(?P<name>{_CODE_NAMES}))(?>{SHORTCODE})(?<!/\s*...)"
    r"(?:(?!\{\{[<%]\s*(?:/\s*)?(?P=name)).){0,20000}+\{\{[<%]\s*/\s*(?P=name)\s*[>%]\}\}"
)
_HIDDEN = regex.compile(
    rf"(?s)(?P<stop>{_LIQUID_CODE}|{_SHORTCODE_WITH_CODE})"
    rf"|{SHORTCODE}|{TEMPLATE}|<\?(?:php|=)[^`]{{0,5000}}?\?>|<%[^`]{{0,500}}?%>"
)
_FRONT_MATTER = regex.compile(
    r"(?m)(---|\+\+\+)[ \t\r]*\n(?!\s*\n)(?:.*\n)*?(?:\1|\.\.\.)[ \t\r]*$"
)
_VALUE = regex.compile(r"\{\{(?![#/^<%]|\s*(?:if|else|end|range)\b)|<[?%]=")
_FILLERS = regex.compile(f"{WORD_FILLER}+|{LOGIC_FILLER}+|{STOP_FILLER}+")


def masked(source: Source) -> tuple[str, int]:
    """The text at the same offsets, with templates filled in; and where its front matter ends."""
    front = _FRONT_MATTER.match(source.with_line_feeds)
    start = front.end() if front else 0

    def filler(found: regex.Match) -> str:
        inline = WORD_FILLER if _VALUE.match(found[0]) else LOGIC_FILLER
        return (STOP_FILLER if found["stop"] else inline) * len(found[0])

    return "\n" * start + _HIDDEN.sub(filler, source.with_line_feeds[start:]), start


def has_templates(masked_text: str) -> bool:
    return bool(_FILLERS.search(masked_text))


def masked_items(text: str, span: range, decode: Callable[[str], str] = str) -> Iterator[Item]:
    """Of a stretch of masked text."""
    start = span.start
    for found in _FILLERS.finditer(text, span.start, span.stop):
        yield decode(text[start : found.start()])
        kind = Kind.STOP if found[0][0] == STOP_FILLER else Kind.WORD
        yield Tag(kind, range(*found.span()), keeps_order=found[0][0] == LOGIC_FILLER)
        start = found.end()
    yield decode(text[start : span.stop])
