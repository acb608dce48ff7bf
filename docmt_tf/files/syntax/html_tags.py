"""HTML as a list of tags and text, each with its place.

Python's own parser takes quadratic time on tags that never end, and differs between its releases.
"""

import dataclasses
import html

import regex

from docmt_tf.files.markup.inline import Closing, Crossing, Opening, pair_tags
from docmt_tf.files.source import Source


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = names("area base br col embed hr img input link meta param source track wbr")
INLINE = names(
    """a abbr acronym b bdi bdo big br cite code data del dfn em font i img input ins kbd mark math
    nobr output picture q rb ruby s samp small span strike strong sub sup svg time tt u var wbr"""
)
VERBATIM = names("code kbd samp tt var math svg pre listing xmp script style textarea")

# As in browsers, what is never closed runs to the end. So no stretch is searched twice.
_ATTRIBUTE = regex.compile(
    r"""([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?"""
)
_MARKUP = regex.compile(
    rf"""<!--(?:-?>|.*?(?:--!?>|\Z))
    | <!\[CDATA\[.*?(?:\]\]>|\Z)
    | <(?:[!?]|/(?![A-Za-z]))[^>]*+>?
    | <(?P<slash>/?)(?P<name>[A-Za-z][^\s/>]*+)
      (?P<attributes>(?>\s++|/(?!>)|{_ATTRIBUTE.pattern})*+)(?P<close>/?>)?""",
    regex.VERBOSE | regex.DOTALL,
)
_END_OF_RAW_TEXT = {
    name: regex.compile(rf"(?i)</{name}(?=[\s/>])|\Z")
    for name in names("script style textarea xmp")
}


@dataclasses.dataclass(slots=True, eq=False)
class Token:
    kind: str  # start, end, empty, text or other
    name: str
    attributes: dict[str, str]
    span: range
    end: "Token | None" = None  # The next end tag of its name that no later start tag takes.

    @property
    def element(self) -> range:
        return range(self.span.start, (self.end or self).span.stop)

    @property
    def inside(self) -> range:
        return range(self.span.stop, self.end.span.start if self.end else self.span.stop)


def tokenize(_: Source, masked: str, span: range) -> list[Token]:
    tokens, at = [], span.start
    while (found := _MARKUP.search(masked, at, span.stop)) and (
        found["close"] or not found["name"]
    ):
        if at < found.start():
            tokens.append(Token("text", "", {}, range(at, found.start())))
        tokens.append(token := _token(found))
        at = found.end()
        if token.kind == "start" and token.name in _END_OF_RAW_TEXT:
            end = next(_END_OF_RAW_TEXT[token.name].finditer(masked, at, span.stop)).start()
            tokens.append(Token("other", "", {}, range(at, end)))
            at = end
    return tokens + [Token("text", "", {}, range(at, span.stop))] * (at < span.stop)


def set_ends(tokens: list[Token]) -> None:
    edges = [token for token in tokens if token.kind in ("start", "end")]
    items = ((Opening if x.kind == "start" else Closing)(x.name, x.span) for x in edges)
    for start, end in pair_tags(items, Crossing.BOTH).items():
        edges[start].end = edges[end]


def _token(found: regex.Match) -> Token:
    span, name = range(*found.span()), (found["name"] or "").lower()
    if not name or found["slash"]:
        return Token("end" if name else "other", name, {}, span)
    attributes = {
        key.lower(): html.unescape("".join(values))
        for key, *values in reversed(_ATTRIBUTE.findall(found["attributes"]))
    }
    is_empty = name in VOID or found["close"] == "/>"
    return Token("empty" if is_empty else "start", name, attributes, span)
