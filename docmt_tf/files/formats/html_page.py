"""HTML, also that of an EPUB or within Markdown."""

import collections
import html
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from docmt_tf.files.flows import Flow, Flows, Paragraph, only_escaped
from docmt_tf.files.formats.html_elements import Elements, is_address, may_be_drop_cap
from docmt_tf.files.formats.html_text import escaped, text_items, without_templates
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import (
    Closing,
    Inline,
    Item,
    Kind,
    Opening,
    Tag,
    nest,
    text_of,
    with_links_apart,
)
from docmt_tf.files.markup.names import is_only_names
from docmt_tf.files.markup.special_text import Initial, Kept
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.css import StyleSheet
from docmt_tf.files.syntax.html_tags import INLINE, VERBATIM, Token, names, set_ends, tokenize
from docmt_tf.files.syntax.templates import has_templates, masked
from docmt_tf.files.syntax.xml_tree import declare_utf8, set_attribute
from docmt_tf.languages.codes import base_language, language_tag
from docmt_tf.languages.direction import LEFT_TO_RIGHT, RIGHT_TO_LEFT, new_direction

_ASIDES = names("aside button figure footer head nav noscript select table template")
_NOTE_ROLE = re.compile(r"\b(?:foot|end|rear)?notes?\b")
_NOTE_MARK = regex.compile(r"[^\p{L}]{1,8}")
_MAY_BE_INLINE = re.compile(r"[:-]|^(?:button|label)$")
_GOES_ON = regex.compile(r"(?r)[\p{L},]\s+")
_HEADINGS = names("h1 h2 h3 h4 h5 h6")
_LABELS = "alt", "title", "placeholder", "aria-label", "label", "summary"
_DESCRIPTIONS = names("description og:title og:description twitter:title twitter:description")
# The end tags that may be left out, by the start tags that stand for them.
_ENDED_BY = {
    "li": names("li"),
    "option": names("option optgroup"),
    "head": names("body"),
    "tr": names("tr tbody tfoot"),
    **dict.fromkeys(("dt", "dd"), names("dt dd")),
    **dict.fromkeys(("td", "th"), names("td th tr tbody tfoot")),
}
_UNSEEN = names("base head link meta title")
_ONE_CAPITAL = regex.compile(r"\p{Quotation_Mark}?\p{Lu}")
_OPTION_TEXT = re.compile(r"[^<]*+(?=<(?i:/?option|/?optgroup|/select)\b)")
_CHARSET = re.compile(r"(?i)charset\s*=\s*[\"']?([\w:.-]+)")
# Word marks English text with its author's language. So another language must be the exception.
_MOST_FOREIGN = 0.3


class _Block(NamedTuple):
    name: str
    flow: Flow
    translates: bool
    is_heading: bool = False
    keeps_lines: bool = False
    is_address: bool = False


@ByteReader
def read_html(data: bytes, reading: Reading) -> Layout:
    source, flows = Source(data, reading.name, reading.encoding), Flows()
    HtmlReader(source, reading, flows).read_page()
    return flows.layout(source, reading.language)


class HtmlReader:
    def __init__(self, source: Source, reading: Reading, flows: Flows, member: str = "") -> None:
        self._source, self._reading, self._flows = source, reading, flows
        self._member = member and f"{member}, "
        self._blocks = [_Block("", flows.main, translates=True)]
        self._open: collections.Counter[str] = collections.Counter()
        self._items: list[Item] = []
        self._foreign: set[Token] = set()
        self._inline_ends: set[Token | None] = set()
        self._elements = Elements()
        self._lines_until = 0  # The end of an inline element whose line ends show.
        self._drop_cap = range(0)
        self._direction = ""  # If it changes.
        self.text, self._start = masked(source)

    @property
    def translates(self) -> bool:
        return self._blocks[-1].translates

    def read_page(self, sheet: StyleSheet | None = None) -> None:
        self._elements = Elements(sheet)
        self._direction = new_direction(self._reading.language, self._reading.target_language)
        declare_utf8(self._source)
        self.read(range(self._start, len(self.text)))

    def read(self, span: range) -> None:
        """Blocks stay open from one call to the next."""
        tokens = tokenize(self._source, self.text, span)
        set_ends(tokens)
        for style in (token.inside for token in tokens if token.name == "style"):
            self._elements.sheet.add(self._source[style])
        foreign = [token for token in tokens if token.end and self._is_foreign(token)]
        is_rare = sum(len(token.element) for token in foreign) < _MOST_FOREIGN * len(span)
        self._foreign = set(foreign) if is_rare else set()
        start = skipped = span.start
        for token in tokens:
            if token.span.start < skipped:
                continue
            if self._is_inline(token):
                items, skipped = self.inline_items(token)
                self._items += items
            else:
                self._end_paragraph(range(start, token.span.start))
                start = skipped = self._pass_block(token)
        self._end_paragraph(range(start, span.stop))

    def inline_items(self, token: Token) -> tuple[list[Item], int]:
        """Also returns the offset at which reading goes on."""
        span, name = token.span, token.name
        if token.kind == "text":
            return self._text_items(span), span.stop
        if token.kind == "other":
            return [Tag(Kind.POINT, span, keeps_order=True)], span.stop
        if token.kind == "end":
            return [Closing(name, span)], span.stop
        if self._skips(token) or self._wish(token) is False:
            return [Tag(Kind.WORD, token.element)], token.element.stop
        self._read_attributes(token)
        if self._is_note_mark(token):
            return [Tag(Kind.POINT, token.element)], token.element.stop
        if token.kind == "start":
            if self._elements.keeps_lines(token):
                self._lines_until = max(self._lines_until, token.element.stop)
            if may_be_drop_cap(token):
                self._drop_cap = token.inside
            return [Opening(name, span)], span.stop
        kind = {"br": Kind.BREAK, "img": Kind.WORD, "input": Kind.WORD}.get(name, Kind.POINT)
        return [Tag(kind, span)], span.stop

    def _text_items(self, span: range) -> list[Item]:
        keeps_lines = self._blocks[-1].keeps_lines or span.start < self._lines_until
        items = [*text_items(self.text, span, keeps_lines)]
        if span == self._drop_cap and _ONE_CAPITAL.fullmatch(
            text := html.unescape(self._source[span])
        ):
            before = (x for x in reversed(self._items) if isinstance(x, str))
            if not any(x.strip(" \t\r\n“‘\"'") for x in before):
                return [Initial(text)]
        return items

    def _skips(self, token: Token) -> bool:
        """Code that is passed over keeps its direction."""
        is_code = token.name in ("pre", "code", "kbd", "samp", "tt")
        is_verbatim = self._elements.is_verbatim(token, self.text)
        is_turned = self._direction == RIGHT_TO_LEFT and "dir" not in token.attributes
        if is_verbatim and is_code and is_turned:
            self._set(token, "dir", LEFT_TO_RIGHT)
        return is_verbatim

    def _is_inline(self, token: Token) -> bool:
        """A control, or an element that we do not know, is inline in mid-sentence."""
        if token.kind in ("text", "other") or token.name in INLINE or token in self._inline_ends:
            return True
        last = self._items[-1] if self._items else None
        is_amid = isinstance(last, Opening) or (isinstance(last, str) and _GOES_ON.match(last))
        if is_amid and token.end and _MAY_BE_INLINE.search(token.name):
            self._inline_ends.add(token.end)
        return bool(token.end) and token.end in self._inline_ends

    def _pass_block(self, token: Token) -> int:
        blocks, name = self._blocks, token.name
        if token.kind == "end":
            while self._open[name] and self._close() != name:
                pass
            return token.span.stop
        while (last := blocks[-1].name) == "p" or name in _ENDED_BY.get(last, ()):
            if last == "p" and name in ("button", "label", "select", *VERBATIM):
                break
            self._close()
        if self._skips(token):
            return token.element.stop
        outer, wish, keeps_lines = blocks[-1], self._wish(token), self._elements.keeps_lines(token)
        roles = " ".join(token.attributes.get(x, "") for x in ("role", "epub:type"))
        block = _Block(
            name,
            self._flows.aside() if name in _ASIDES or _NOTE_ROLE.search(roles) else outer.flow,
            outer.translates if wish is None else wish,
            outer.is_heading or name in _HEADINGS,
            outer.keeps_lines if keeps_lines is None else keeps_lines,
            outer.is_address or is_address(token),
        )
        blocks.append(block)
        self._open[name] += 1
        self._read_attributes(token, is_outermost=len(blocks) == 2 and name not in _UNSEEN)
        if token.kind == "empty":
            self._close()
        return token.span.stop

    def _close(self) -> str:
        name = self._blocks.pop().name
        self._open[name] -= 1
        return name

    def _end_paragraph(self, span: range) -> None:
        items, self._items, block = self._items, [], self._blocks[-1]
        if block.translates and any(isinstance(item, str) and item.strip() for item in items):
            text = self._source[span]
            items = _with_names_kept(items) if block.is_address else items
            paragraph = Paragraph(
                nest(with_links_apart(items, "a")),
                self._source,
                self._location(span.stop - len(text.lstrip())),
                lambda content: [Edit(span, as_part(content, escaped))],
                block.is_heading,
                is_sound=only_escaped if self._open["pre"] else None,
            )
            block.flow.append(paragraph)

    def _wish(self, token: Token) -> bool | None:
        """Whether it asks to be translated."""
        asked = token.attributes.get("translate", "").lower()
        is_marked = "notranslate" in token.attributes.get("class", "").split()
        if asked == "no" or is_marked or token in self._foreign:
            return False
        return True if asked == "yes" else None

    def _is_foreign(self, token: Token) -> bool:
        own = base_language(token.attributes.get("lang") or token.attributes.get("xml:lang"))
        usual = base_language(self._reading.language)
        return bool(own and usual) and own != usual and token.name not in ("html", "body")

    def _is_note_mark(self, token: Token) -> bool:
        """Or an exponent, or a verse's number. The model would join it to the word before."""
        before = self._source.text[token.span.start - 1 : token.span.start]
        if not token.end or len(token.element) > 1000 or token.name not in ("sup", "a", "span"):
            return False
        text = html.unescape(re.sub("<[^>]*>", "", self._source[token.element]))
        is_raised = token.name == "sup" or before.isalpha() or before in set(".,;:!?)”’")
        return is_raised and bool(_NOTE_MARK.fullmatch(text))

    def _read_attributes(self, token: Token, is_outermost: bool = False) -> None:
        source, attributes = self._source, token.attributes
        charset = _CHARSET.search(source.text, token.span.start, token.span.stop)
        if token.name == "meta" and charset and charset[1].lower() != "utf-8":
            source.settings.append(Edit(range(*charset.span(1)), "utf-8"))
        if not self.translates:
            return
        if language := language_tag(self._reading.target_language):
            own: list[str] = [name for name in ("lang", "xml:lang") if name in attributes]
            for name in own or ["lang"] * (token.name == "html"):
                if not has_templates(attributes.get(name, "")):
                    self._set(token, name, language)
        direction = attributes.get("dir", LEFT_TO_RIGHT if is_outermost else "").lower()
        if {direction, self._direction} == {LEFT_TO_RIGHT, RIGHT_TO_LEFT}:
            self._set(token, "dir", self._direction)
        if token.name == "option" and "value" not in attributes:
            self._keep_value(token)
        for name in _labels_of(token):
            value = attributes.get(name, "")
            if value.strip() and not has_templates(value):
                self._add_label(token, name)

    def _keep_value(self, option: Token) -> None:
        """Without a value, a form sends an option's text, which its server knows."""
        found = _OPTION_TEXT.match(self.text, option.span.stop)
        if found and found[0].strip() and not has_templates(found[0]):
            self._set(option, "value", " ".join(html.unescape(found[0]).split()))

    def _set(self, token: Token, name: str, value: str) -> None:
        self._source.settings.append(self._with_attribute(token, name, value))

    def _with_attribute(self, token: Token, name: str, value: str) -> Edit:
        edit = set_attribute(self.text, token.span, name, value)
        return edit._replace(new=without_templates(str(edit.new)))

    def _add_label(self, token: Token, name: str) -> None:
        def write(content: Sequence[Inline]) -> list[Edit]:
            return [self._with_attribute(token, name, text_of(content))]

        content = [token.attributes[name]]
        location = f"{self._location(token.span.start)}, {name}"
        self._flows.aside().append(Paragraph(content, self._source, location, write))

    def _location(self, offset: int) -> str:
        return self._member + self._source.line_of(offset)


def _with_names_kept(items: list[Item]) -> list[Item]:
    """In an address, Reading is a town."""
    kept: list[Item] = []
    for _, group in itertools.groupby(items, lambda x: isinstance(x, Tag) and x.kind is Kind.BREAK):
        line = list(group)
        is_kept = is_only_names("".join(x for x in line if isinstance(x, str)))
        kept += [Kept(x) if is_kept and type(x) is str and x.strip() else x for x in line]
    return kept


def _labels_of(token: Token) -> Sequence[str]:
    attributes = {key: value.lower() for key, value in token.attributes.items()}
    if token.name == "meta":
        return ["content"] * bool({attributes.get(x) for x in ("name", "property")} & _DESCRIPTIONS)
    kind = attributes.get("type") if token.name == "input" else ""
    # A form sends the value of a submit button that has a name.
    is_button = kind in ("reset", "button") or (kind == "submit" and "name" not in attributes)
    # The title of a style sheet is its name.
    return [] if token.name == "link" else [*_LABELS, *["value"] * is_button]
