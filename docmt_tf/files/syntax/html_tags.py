"""HTML as a list of tags and text, each with its place."""

import dataclasses
import html.parser
import itertools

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


def tokenize(source: Source, masked: str, span: range) -> list[Token]:
    text = masked[span.start : span.stop]
    parser = _Tokenizer()
    try:
        parser.feed(text)
        parser.close()
    except AssertionError as error:  # How the library refuses a declaration such as <![x.
        raise source.error(span.start, f"this is not HTML: {error}") from error
    lines = [*itertools.accumulate((len(x) + 1 for x in text.split("\n")), initial=span.start)]
    starts = [lines[line - 1] + column for line, column in parser.places]
    for token, start, end in zip(parser.tokens, starts, [*starts[1:], span.stop], strict=False):
        token.span = range(start, end)
    return parser.tokens


def set_ends(tokens: list[Token]) -> None:
    edges = [token for token in tokens if token.kind in ("start", "end")]
    items = ((Opening if x.kind == "start" else Closing)(x.name, x.span) for x in edges)
    for start, end in pair_tags(items, Crossing.BOTH).items():
        edges[start].end = edges[end]


class _Tokenizer(html.parser.HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tokens: list[Token] = []
        self.places: list[tuple[int, int]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("empty" if tag in VOID else "start", tag, attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add("empty", tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._add("end", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def _add(
        self, kind: str, name: str = "", attributes: list[tuple[str, str | None]] | None = None
    ) -> None:
        own = {key: value or "" for key, value in reversed(attributes or [])}
        self.tokens.append(Token(kind, name, own, range(0)))
        self.places.append(self.getpos())
