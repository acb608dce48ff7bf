"""A Word paragraph's runs as text with inline markup, and back.

Word cuts text into runs wherever it was edited. Runs that look alike are one stretch here. The
plainest look is the paragraph's own, and each stretch of another is a pair of tags.
"""

import collections
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf.files.formats.docx_direction import directed_properties, directed_stretches
from docmt_tf.files.formats.docx_fields import OWN_TEXT
from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.files.markup.special_text import Initial
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Part
from docmt_tf.files.syntax.xml_tree import Node, escape
from docmt_tf.languages.direction import RIGHT_TO_LEFT

_DROPPED = {"pPr", "rPr", "proofErr", "lastRenderedPageBreak", "softHyphen"}
_UNSEEN = {"lang", "noProof", "bCs", "iCs", "szCs", "rtl", "cs"}
_EMPHATIC = {"b", "i", "u", "strike", "highlight", "vertAlign", "rStyle", "rPrChange", "color"}
_CONTAINERS = {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo", "sdt"}
_KINDS = {
    **dict.fromkeys(("tab", "ptab"), Kind.STOP),
    **dict.fromkeys(("br", "cr"), Kind.BREAK),
    **dict.fromkeys(("sym", "object", "oMath", "oMathPara", "fldSimple", "ruby"), Kind.WORD),
}
_FREE_POINTS = {"footnoteReference", "endnoteReference", "drawing", "pict", "AlternateContent"}
_NO_LOOK = frozenset({("", "")})  # Of a link, whose style must not spread to the text around it.
_COLUMN_GAP = re.compile(r"( {4,})")

IsVerbatim = Callable[[Node], bool]  # Of a run.


class Style(NamedTuple):
    look: frozenset[tuple[str, str]]  # Equal for runs that a reader cannot tell apart.
    model: Node  # A run that has it.

    def run(self, inner: Part, properties: Part | None = None) -> Part:
        if properties is None:
            properties = own.span if (own := self.model.child("rPr")) else ""
        return self.model.opening, properties, inner, f"</{self.model.prefix}r>"


class _Wrapper(NamedTuple):
    """What opens a pair."""

    markup: Part
    style: Style | None  # Of the text inside.


class _Piece(NamedTuple):
    inline: Inline
    original: Part
    style: Style | None = None
    field: str = ""  # begin, separate or end; or a part of the instruction.
    is_verbatim: bool = False


def paragraph_content(
    node: Node, source: Source, is_verbatim: IsVerbatim
) -> tuple[list[Inline], Style | None]:
    """Also returns the style of its unmarked text."""
    content, style = _content(list(_pieces(node, source, is_verbatim)))
    match content:
        case [Tag(opening=_Wrapper("", Style() as own), content=[str(letter)]), *rest]:
            if len(letter) == 1 and "sz" in dict(own.look - (style.look if style else set())):
                content = [drop_cap([letter], own, ""), *rest]
    return content, style


def drop_cap(content: Sequence[Inline], style: Style, closing: Part) -> Tag:
    letters = [Initial(x) if isinstance(x, str) else x for x in content]
    return Tag(Kind.PAIR, _Wrapper("", style), closing, letters)


def text_element(text: str, prefix: str) -> str:
    return f'<{prefix}t xml:space="preserve">{escape(text)}</{prefix}t>'


def runs_of(content: Sequence[Inline], style: Style, direction: str = "") -> Part:
    """`direction` is given if it changes."""
    parts: list[Part] = []
    for inline in content:
        if isinstance(inline, str):
            parts += _text_runs(inline, style, direction)
        elif isinstance(wrapper := inline.opening, _Wrapper):
            parts += [
                wrapper.markup,
                runs_of(inline.content, wrapper.style or style, direction),
                inline.closing,
            ]
        else:
            parts.append(inline.opening)
    return tuple(parts)


def _text_runs(text: str, style: Style, direction: str) -> Iterator[Part]:
    stretches = directed_stretches(text) if direction == RIGHT_TO_LEFT else [(text, False)]
    for stretch, is_right_to_left in stretches:
        properties = directed_properties(style.model, is_right_to_left) if direction else None
        yield style.run(text_element(stretch, style.model.prefix), properties)


def _content(pieces: list[_Piece]) -> tuple[list[Inline], Style | None]:
    return _grouped(_with_fields(list(_with_verbatim_words(pieces))))


def _pieces(node: Node, source: Source, is_verbatim: IsVerbatim) -> Iterator[_Piece]:
    for child in node.elements:
        holder = child.child("sdtContent") if child.name == "sdt" else child
        if child.name == "r":
            yield from _run_pieces(child, source, is_verbatim(child))
        elif holder and holder.closing and _is_container(child):
            settings = [x for x in holder.elements[:1] if x.name.endswith("Pr")]
            start = settings[0].span.stop if settings else holder.inside.start
            inner = [
                piece
                for piece in _pieces(holder, source, is_verbatim)
                if piece.original not in [x.span for x in settings]
            ]
            content, style = _content(inner)
            opening = _Wrapper(range(child.span.start, start), style)
            closing = range(holder.inside.stop, child.span.stop)
            yield _Piece(
                Tag(Kind.PAIR, opening, closing, content),
                child.span,
                style and style._replace(look=_NO_LOOK),
            )
        elif child.name not in _DROPPED:
            yield _Piece(_tag(child, child.span), child.span)


def _is_container(node: Node) -> bool:
    return node.name in _CONTAINERS or bool(OWN_TEXT.match(node.attributes.get("instr", "")))


def _run_pieces(run: Node, source: Source, is_verbatim: bool) -> Iterator[_Piece]:
    properties = run.child("rPr")
    settings = {x.name: x for x in properties.elements} if properties else {}
    look = frozenset(filter(None, (_seen(node, source) for node in settings.values())))
    style = Style(look, run)
    names = {name for name, _ in look}
    own = properties.span if properties else ""
    for child in run.elements:
        original, text = (
            style.run(child.span, own),
            {"t": child.text, "noBreakHyphen": "-"}.get(child.name),
        )
        if child.name in _DROPPED or text == "":
            continue
        if text is None:
            field = child.attributes.get("fldCharType") or (
                child.text if child.name == "instrText" else ""
            )
            yield _Piece(_tag(child, original), original, None, field)
        elif len(text) > 2 and text.isspace() and names & {"u", "highlight", "shd"}:
            yield _Piece(Tag(Kind.STOP, original), original)  # A line to write on.
        elif "vanish" in names or (_is_raised(settings) and not any(map(str.isalpha, text))):
            yield _Piece(Tag(Kind.POINT, original), original)
        elif is_verbatim or not _COLUMN_GAP.search(text):
            yield _Piece(text, original, style, is_verbatim=is_verbatim)
        else:
            yield from _columns(text, style, original)


def _columns(text: str, style: Style, original: Part) -> Iterator[_Piece]:
    """A row of spaces stands for a tab. The first piece has the original of all."""
    for at, part in enumerate(_COLUMN_GAP.split(text)):
        if at % 2:
            yield _Piece(Tag(Kind.STOP, tuple(_text_runs(part, style, ""))), "")
        else:
            yield _Piece(part, "" if at else original, style)


def _with_verbatim_words(pieces: list[_Piece]) -> Iterator[_Piece]:
    """Code is one word, into however many runs it is cut."""
    for is_verbatim, group in itertools.groupby(pieces, lambda piece: piece.is_verbatim):
        alike = list(group)
        if is_verbatim and text_of([piece.inline for piece in alike]).strip():
            original = tuple(piece.original for piece in alike)
            yield _Piece(Tag(Kind.WORD, original), original)
        else:
            yield from alike


def _seen(node: Node, source: Source) -> tuple[str, str] | None:
    """A run's property, unless it does not show."""
    values = {key: value for key, value in node.attributes.items() if key != "hint"}
    is_off = node.name == "vanish" and values.get("val") in ("0", "false", "off")
    if is_off or node.name in _UNSEEN or (node.name == "rFonts" and not values):
        return None
    return node.name, repr(sorted(values.items())) + source[node.inside]


def _is_raised(settings: dict[str, Node]) -> bool:
    return "vertAlign" in settings and settings["vertAlign"].attributes.get("val") == "superscript"


def _tag(node: Node, markup: Part) -> Tag:
    if node.name == "br" and node.attributes.get("type") in ("page", "column"):
        return Tag(Kind.STOP, markup)
    if node.name == "drawing" and node.child("inline"):
        return Tag(Kind.WORD, markup)
    kind = _KINDS.get(node.name, Kind.POINT)
    return Tag(kind, markup, keeps_order=kind is Kind.POINT and node.name not in _FREE_POINTS)


def _with_fields(pieces: list[_Piece]) -> list[_Piece]:
    """Makes one piece of each field that ends in this paragraph. Word computes most results."""
    joined: list[_Piece] = []
    begun: list[int] = []
    for piece in pieces:
        joined.append(piece)
        if piece.field == "begin":
            begun.append(len(joined) - 1)
        elif piece.field == "end" and begun:
            start = begun.pop()
            joined[start:] = [_field(joined[start:])]
    return joined


def _field(pieces: list[_Piece]) -> _Piece:
    marks = [piece.field for piece in pieces]
    original = tuple(piece.original for piece in pieces)
    if "separate" not in marks:  # It shows nothing, like an entry for the index.
        return _Piece(Tag(Kind.POINT, original), original)
    result = marks.index("separate") + 1
    if not OWN_TEXT.match("".join(marks[1:result])):
        return _Piece(Tag(Kind.WORD, original), original)
    content, style = _grouped(pieces[result:-1])
    tag = Tag(Kind.PAIR, _Wrapper(original[:result], style), original[-1], content)
    return _Piece(tag, original, style and style._replace(look=_NO_LOOK))


def _grouped(pieces: list[_Piece]) -> tuple[list[Inline], Style | None]:
    base = _plainest(pieces)
    content: list[Inline] = []
    stretch: list[Inline] = []
    between: list[Inline] = []  # Spaces and tags, which join a stretch only if that goes on.
    current = base
    for piece in [*pieces, None]:
        if piece and not (isinstance(piece.inline, str) and piece.inline.strip()):
            is_pair = isinstance(piece.inline, Tag) and piece.inline.kind in (Kind.PAIR, Kind.STOP)
            if not is_pair:
                between.append(piece.inline)
                continue
        style = piece.style if piece and isinstance(piece.inline, str) else base
        if style and current and style.look == current.look != (base and base.look):
            stretch += between
        else:
            content += [Tag(Kind.PAIR, _Wrapper("", current), "", stretch)] if stretch else []
            content += between
            stretch, current = [], style
        between = []
        if piece:
            is_plain = not (style and base) or style.look == base.look
            (content if is_plain else stretch).append(piece.inline)
    return content, base


def _plainest(pieces: list[_Piece]) -> Style | None:
    styles: dict[frozenset, Style] = {}
    letters: collections.Counter[frozenset] = collections.Counter()
    for piece in pieces:
        if piece.style:
            styles.setdefault(piece.style.look, piece.style)
            letters[piece.style.look] += (
                len(piece.inline.strip()) if isinstance(piece.inline, str) else 0
            )

    def cost(look: frozenset) -> tuple[bool, bool, int, int]:
        emphases = sum(name in _EMPHATIC for name, _ in look)
        return look == _NO_LOOK, not letters[look], emphases, -letters[look]

    return styles[min(styles, key=cost)] if styles else None
