"""The text between HTML's tags: how it is read, and written so that it stays mere text."""

import html
import re
from collections.abc import Iterator

from docmt_tf.files.markup.inline import Item, Kind, Tag
from docmt_tf.files.markup.special_text import Kept
from docmt_tf.files.syntax.templates import masked_items
from docmt_tf.files.syntax.xml_tree import escape

_OPEN = r"(?:\{|&\#0*123;|&\#x0*7b;|&lbrace;|&lcub;)"
_CLOSE = r"(?:\}|&\#0*125;|&\#x0*7d;|&rbrace;|&rcub;)"
_BRACES = re.compile(rf"(?is)((?:\$|&\#36;)?{_OPEN}{{1,3}}+(?:(?!{_OPEN}).){{0,300}}?{_CLOSE}+)")
# A brace at the end could meet a template that follows.
_LIKE_A_TEMPLATE = re.compile(r"\{\{+|\{(?=[%#]|\Z)|\}\}+|(?<=[%#])\}")
_SPACES = re.compile(r"[ \t\r\n]+")
_COLUMN_GAP = 4


class _Spelt(Kept):
    """Keeps its spelling too: what is escaped stays so, and what is live stays live."""

    __slots__ = ("spelling",)
    spelling: str


def text_items(masked: str, span: range, keeps_lines: bool) -> Iterator[Item]:
    start = span.start
    for gap in _SPACES.finditer(masked, span.start, span.stop) if keeps_lines else ():
        line_ends = gap[0].count("\n")
        if line_ends or "\t" in gap[0] or len(gap[0]) >= _COLUMN_GAP:
            yield from _running_text(masked, range(start, gap.start()))
            yield Tag(Kind.BREAK if line_ends == 1 else Kind.STOP, range(*gap.span()))
            start = gap.end()
    yield from _running_text(masked, range(start, span.stop))


def escaped(text: str) -> str:
    if isinstance(text, _Spelt):
        return text.spelling
    return without_templates(escape(text)).replace("\xa0", "&#160;")


def without_templates(markup: str) -> str:
    return _LIKE_A_TEMPLATE.sub(lambda found: "".join(f"&#{ord(x)};" for x in found[0]), markup)


def _running_text(masked: str, span: range) -> Iterator[Item]:
    for item in masked_items(masked, span):
        if not isinstance(item, str):
            yield item
            continue
        for at, piece in enumerate(_BRACES.split(item)):
            if at % 2:
                braces = _Spelt(html.unescape(piece))
                braces.spelling = piece
                yield braces
            elif piece:
                yield html.unescape(piece)
