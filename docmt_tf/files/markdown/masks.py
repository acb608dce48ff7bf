"""Finds the extensions in a page, and hides each from the parser behind a mask of its length."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import regex

from docmt_tf.files.markdown.extensions import (
    ATTRIBUTES,
    CODE_END,
    EXTENSION,
    LINE_END,
    LINE_START,
    Role,
    role_of,
)
from docmt_tf.files.markdown.jsx import JsxTag, Scripts
from docmt_tf.files.markup.inline import Closing, Item, Kind, Opening, Tag
from docmt_tf.files.syntax.html_tags import INLINE, VERBATIM, Token, set_ends
from docmt_tf.files.syntax.templates import LOGIC_FILLER, STOP_FILLER, WORD_FILLER

# It is punctuation, like the ends of what it hides, so emphasis beside it stays emphasis.
_FILLER = "\u2e2c"
# How a mask starts, to be parsed as a heading, which no line continues, or as an item of a list.
_AS_BLOCK, _AS_INDENTING, _AS_ITEM = "# ", "-   ", "-"
_CODE_INDENT = 4
_COMPONENT = regex.compile(r"[A-Z].*[a-z]")
_CODE_ELEMENTS = {*VERBATIM, "Code", "CodeBlock"}
_BRACES = regex.compile(rf"{ATTRIBUTES}|\{{/\*(?:(?!\{{/\*)[^`])*?\*/\}}")
_RAW_HTML = regex.compile(
    r"(?s)<!--(?:(?!<!--).)*?-->"
    r"|<(?P<name>pre|script|style)\b(?:(?!<(?P=name)).)*?</(?P=name)>"
)
_BLANK_LINE = regex.compile(r"\n[ \t\r]*\n")


@dataclasses.dataclass(frozen=True)
class Kept:
    """The markup of a tag that is an extension."""

    span: range


class Mask(NamedTuple):
    span: range
    item: Item | None  # Without one, the parser sees `opening` and spaces, or else the text itself.
    opening: str = ""
    values: Mapping[str, range] | None = None  # Of the attributes, if it is JSX.


class Masks:
    """`text` has its templates filled in. JavaScript, whose braces look alike, is read in `raw`."""

    def __init__(self, text: str, raw: str, is_mdx: bool) -> None:
        self.is_mdx = is_mdx  # A page also shows it by an import, or by code in an attribute.
        self._text, self._scripts = text, Scripts(raw)
        self._masks: list[Mask] = []
        self._tags: list[JsxTag] = []
        self._box_fences: list[str] = []
        self._scan(0, len(text))
        set_ends([tag.token for tag in self._tags])
        self.all = [*_outermost([*self._masks, *self._jsx_masks()])]

    def for_markdown(self) -> str:
        def cover(mask: Mask) -> str:
            if mask.item or mask.opening:
                return mask.opening.ljust(len(mask.span), _FILLER if mask.item else " ")
            return self._text[mask.span.start : mask.span.stop]

        return self._covered(cover)

    def for_html(self) -> str:
        def cover(mask: Mask) -> str:
            kind = mask.item.kind if isinstance(mask.item, Tag) else None
            if kind is Kind.POINT:  # A comment, which HTML knows.
                return self._text[mask.span.start : mask.span.stop]
            is_edge = isinstance(mask.item, Opening | Closing)
            inline = LOGIC_FILLER if is_edge else WORD_FILLER
            filler = STOP_FILLER if kind is Kind.STOP or mask.opening else inline
            return filler * len(mask.span)

        return self._covered(cover)

    def _covered(self, cover: Callable[[Mask], str]) -> str:
        pieces, at = [], 0
        for mask in self.all:
            pieces += [self._text[at : mask.span.start], cover(mask)]
            at = mask.span.stop
        return "".join([*pieces, self._text[at:]])

    def _scan(self, at: int, stop: int) -> None:
        while at < stop and (found := EXTENSION.search(self._text, at, stop)):
            at = max(self._pass(found), found.start() + 1)

    def _pass(self, found: regex.Match) -> int:
        """Returns where to go on."""
        role, span = role_of(found), range(*found.span())
        if role is Role.TAG:
            return self._pass_tag(span.start)
        if role is Role.BRACE:
            return self._pass_braces(span.start)
        if role is Role.FENCE:
            return self._pass_fence(range(*found.span("fence")))
        if role is Role.SCRIPT:
            self.is_mdx = True
            return self._add(
                range(span.start, self._scripts.statements_end(span.start)), Role.BLOCK
            )
        if found["box"] and found["box"][0] != ":":
            self._box_fences.append(found["box"])
        if not found["text"]:
            return self._add(span, role)
        start, stop = found.span("text")
        before, after = range(span.start, start), range(stop, span.stop)
        if role is Role.PAIR:
            self._masks.append(Mask(before, Opening(span, Kept(before))))
            self._masks.append(Mask(after, Closing(span, Kept(after))))
        else:
            self._add(before, role)
            self._add(after, Role.STOP)
        self._scan(start, stop)
        return span.stop

    def _pass_fence(self, span: range) -> int:
        text, fence = self._text, self._text[span.start : span.stop]
        closes_box = self._box_fences and fence.startswith(self._box_fences[-1])
        if closes_box and LINE_END.match(text, span.stop):
            self._box_fences.pop()
            return self._add(span, Role.BLOCK)
        block = range(span.start, self._code_end(span))
        return self._add(block, Role.BLOCK if fence[0] == ":" else Role.PLAIN)

    def _code_end(self, opening: range) -> int:
        text, fence = self._text, self._text[opening.start : opening.stop]
        column = opening.start - text.rfind("\n", 0, opening.start) - 1
        for found in CODE_END.finditer(text, opening.stop):
            if not found["fence"]:
                if column >= _CODE_INDENT and not self.is_mdx:  # It ends with what holds it.
                    return found.start()
            elif found["fence"].startswith(fence) and (
                self.is_mdx or len(found["margin"]) < column + _CODE_INDENT
            ):
                return found.end()
        return len(text)

    def _add(self, span: range, role: Role) -> int:
        if span and role is not Role.PLAIN:
            self._masks.append(_mask(span, role))
        return span.stop

    def _pass_braces(self, start: int) -> int:
        end = self._scripts.expression_end(start) if self.is_mdx else None
        if not end and (found := _BRACES.match(self._text, start)):
            end = found.end()
        span = range(start, end or start)
        return self._add(span, Role.BLOCK if self._fills_lines(span) else Role.WORD)

    def _pass_tag(self, start: int) -> int:
        if raw := _RAW_HTML.match(self._text, start):
            return self._pass_raw_html(raw)
        if not (tag := self._scripts.tag_at(start)):
            return start
        token = tag.token
        self.is_mdx |= tag.has_code and self._is_expression(tag)
        if self.is_mdx or _COMPONENT.match(token.name) or "markdown" in token.attributes:
            self._tags.append(tag)
        return token.span.stop

    def _pass_raw_html(self, found: regex.Match) -> int:
        span = range(*found.span())
        # To the parser, a comment before a line's text would make HTML of that text.
        if not (found["name"] or LINE_END.match(self._text, span.stop)):
            return self._add(span, Role.POINT)
        # Within a paragraph or other HTML, the parser would end it at a blank line.
        if self.is_mdx or _BLANK_LINE.search(found[0]):
            return self._add(span, Role.BLOCK if self._fills_lines(span) else Role.STOP)
        return span.stop

    def _is_expression(self, tag: JsxTag) -> bool:
        """As opposed to a template's `href={{ url }}`. `style={{…}}` only looks like one."""
        span = tag.token.span
        return "{" in self._text[span.start : span.stop] or "style" in tag.token.attributes

    def _jsx_masks(self) -> Iterator[Mask]:
        roles: dict[Token, Role] = {}  # Of end tags, which follow their start tags.
        for token, values, _ in self._tags:
            name, span = token.name, token.span
            is_kept = name in _CODE_ELEMENTS or token.attributes.get("translate") == "no"
            is_html_block = name.islower() and name not in INLINE
            if is_kept:
                span, values = token.element, {}
            if self._fills_lines(span):
                role = Role.BLOCK
            elif is_html_block or name == "br":
                role = Role.STOP
            elif token in roles:
                role = roles[token]
            elif token.end and not is_kept:
                is_box = name not in INLINE and self._fills_lines(token.element)
                role = Role.STOP if is_box else Role.PAIR
            else:
                role = Role.WORD
            if token.end:
                roles[token.end] = Role.PAIR if role is Role.PAIR else Role.STOP
            if role is Role.PAIR:
                edge = Opening if token.end else Closing
                yield Mask(span, edge(name, Kept(span)), values=values)
            else:
                yield _mask(span, role)._replace(values=values)

    def _fills_lines(self, span: range) -> bool:
        text = self._text
        return bool(LINE_START.match(text, span.start) and LINE_END.match(text, span.stop))


def _mask(span: range, role: Role) -> Mask:
    if role in (Role.CODE, Role.SUFFIX, Role.DEFINITION):
        return Mask(span, None, {Role.SUFFIX: " ", Role.DEFINITION: _AS_ITEM}.get(role, ""))
    opening = {Role.BLOCK: _AS_BLOCK, Role.INDENTING: _AS_INDENTING}.get(role, "")
    tag = Tag({Role.WORD: Kind.WORD, Role.POINT: Kind.POINT}.get(role, Kind.STOP), Kept(span))
    return Mask(span, tag, opening if len(opening) < len(span) else "")


def _outermost(masks: Iterable[Mask]) -> Iterator[Mask]:
    covered = 0
    for mask in sorted(masks, key=lambda mask: mask.span.start):
        if mask.span.start >= covered:
            covered = mask.span.stop
            yield mask
