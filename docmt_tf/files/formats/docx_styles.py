"""What a Word file's styles and fonts say of its text: that it is code, symbols or a heading."""

import itertools
import re
from collections.abc import Iterator

from docmt_tf.files.kinds import code_share
from docmt_tf.files.syntax.xml_tree import Node

_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE_NAME = re.compile(r"\b(?:(?:source|html|inline)?code(?:block)?|verbatim|preformatted)\b")
_PROSE_NAME = re.compile(r"\b(?:caption|heading|title|note|of)\b")  # As in "Code Caption".
_HEADING_NAME = re.compile(r"(?:heading|title)\b")
_MONOSPACE = re.compile(
    r"(?i)\bmono(?:space)?\b|courier|consol|menlo|monaco|typewriter|\bcode\b|cascadia|fixedsys"
)
_SYMBOLS = re.compile(r"(?i)symbol(?: ?mt)?$|.*(?:dings|dingbats)|marlett|mt extra|monotype sorts")
_DEEPEST = 20  # Styles may be based on each other in a circle.
_MOST_CODE = 0.2


class Styles:
    def __init__(self, styles: Node | None, document: Node) -> None:
        nodes = [*styles.find("style")] if styles else []
        self._by_id = {node.attributes.get("styleId", ""): node for node in nodes}
        self._looks: dict[tuple[str, str], str] = {}
        self._monospace_is_code = not self._is_typewritten(document)

    def is_verbatim(self, run: Node, paragraph_style: str) -> bool:
        look = self._look(run, paragraph_style)
        return look in ("code", "symbols") or (look == "monospace" and self._monospace_is_code)

    def is_heading(self, style: str) -> bool:
        """By its name, which is English whatever the language of Word's menus and of its id."""
        return any(_HEADING_NAME.match(name) for name, _ in self._lineage(style))

    def _look(self, run: Node, paragraph_style: str) -> str:
        """A run's own font comes first, but code in a proportional font is still code."""
        key = _value(run, "rPr", "rStyle"), paragraph_style
        if key not in self._looks:
            self._looks[key] = self._style_look(key[0]) or self._style_look(key[1])
        inherited = self._looks[key]
        return inherited if inherited == "code" else _font_look(run) or inherited

    def _style_look(self, style: str) -> str:
        font = ""
        for name, node in self._lineage(style):
            if _PROSE_NAME.search(name):
                return "prose"
            if _CODE_NAME.search(name):
                return "code"
            if (font := font or (_font_look(node) if node else "")) == "prose":
                break
        return font

    def _lineage(self, style: str) -> Iterator[tuple[str, Node | None]]:
        """It and those that it is based on, each with the words of its name."""
        for _ in range(_DEEPEST):
            if not style:
                return
            node = self._by_id.get(style)
            name = (node and _value(node, "name")) or style
            yield " ".join(_NAME_PART.findall(name)).lower(), node
            style = _value(node, "basedOn") if node else ""

    def _is_typewritten(self, document: Node) -> bool:
        """A screenplay or a manuscript is prose in Courier throughout."""
        lines, others = [], 0
        for paragraph in document.find("p"):
            style, runs = style_of(paragraph), [*paragraph.find("r")]
            is_typed = [self._look(run, style) == "monospace" for run in runs]
            lines.append("".join(run.text for run in itertools.compress(runs, is_typed)))
            others += sum(len(run.text) for run in runs) - len(lines[-1])
        return sum(map(len, lines)) > 2 * others and code_share(lines) <= _MOST_CODE


def style_of(paragraph: Node) -> str:
    return _value(paragraph, "pPr", "pStyle")


def _font_look(node: Node) -> str:
    properties = node.child("rPr")
    fonts = properties and properties.child("rFonts")
    named = fonts.attributes if fonts else {}
    if not (font := named.get("asciiTheme") or named.get("ascii") or named.get("hAnsi")):
        return ""
    return (
        "symbols" if _SYMBOLS.match(font) else "monospace" if _MONOSPACE.search(font) else "prose"
    )


def _value(node: Node, *path: str) -> str:
    for name in path:
        if not (child := node.child(name)):
            return ""
        node = child
    return node.attributes.get("val", "")
