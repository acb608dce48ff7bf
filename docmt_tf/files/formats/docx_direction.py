"""Turns a Word file's paragraphs, runs, tables and sections to the other direction of writing."""

from collections.abc import Iterator

import regex

from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit, Part
from docmt_tf.files.syntax.html_tags import names
from docmt_tf.files.syntax.xml_tree import Node

RIGHT_TO_LEFT_MARKS = names("bidi bidiVisual")
# Word refuses properties out of order. Each list has those that come before the new one.
_BEFORE = {
    "pPr": names(
        """pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers
        pBdr shd tabs suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE
        autoSpaceDN"""
    ),
    "tblPr": names("tblStyle tblpPr tblOverlap"),
    "sectPr": names(
        """headerReference footerReference footnotePr endnotePr type pgSz pgMar paperSrc pgBorders
        lnNumType pgNumType cols formProt vAlign noEndnote titlePg textDirection"""
    ),
    "rPr": names(
        """rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint
        noProof snapToGrid vanish webHidden color spacing w kern position sz szCs highlight u effect
        bdr shd fitText vertAlign"""
    ),
}
_WITH_TWIN = names("b i sz")  # In a run from right to left, only bCs, iCs and szCs show.
_RIGHT_LETTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_STRETCH = regex.compile(
    r"(\p{Bidi_Class=L}(?:[^\p{Bidi_Class=R}\p{Bidi_Class=AL}]*\p{Bidi_Class=L})?)"
)


def turned_right_to_left(node: Node, source: Source) -> Edit:
    """Of a paragraph, a table or a section."""
    prefix, name = node.prefix, "bidiVisual" if node.name == "tbl" else "bidi"
    mark = f"<{prefix}{name}/>"
    holder = node if node.name == "sectPr" else node.child(f"{node.name}Pr")
    if not holder:
        properties = f"<{prefix}{node.name}Pr>{mark}</{prefix}{node.name}Pr>"
        return Edit(node.opening, source[node.opening] + properties)
    if old := holder.child(name):
        return Edit(old.span, mark)
    if not holder.closing:
        return holder.filled(mark)
    earlier = [x.span.stop for x in holder.elements if x.name in _BEFORE[holder.name]]
    return Edit.inserting(max(earlier, default=holder.inside.start), mark)


def directed_stretches(text: str) -> Iterator[tuple[str, bool]]:
    """Of right-to-left text, and whether each is that. A Latin name needs a run of its own."""
    for at, stretch in enumerate(_LEFT_STRETCH.split(text)):
        if stretch:
            yield stretch, not at % 2


def has_right_to_left_letters(text: str) -> bool:
    return bool(_RIGHT_LETTER.search(text))


def directed_properties(run: Node, is_right_to_left: bool) -> Part:
    """The run's `rPr`, for text of that direction."""
    properties, prefix = run.child("rPr"), run.prefix
    old = [x for x in properties.elements if x.name not in ("rtl", "cs")] if properties else []
    parts: list[Part] = [node.span for node in old]
    if is_right_to_left:
        present, end = {node.name for node in old}, 0
        for at, node in enumerate(old):
            if node.name in _WITH_TWIN and f"{node.name}Cs" not in present:
                parts[at] = node.span, _twin(node)
            if node.name in _BEFORE["rPr"] and node.prefix == prefix:
                end = at + 1
        parts.insert(end, f"<{prefix}rtl/>")
    return (f"<{prefix}rPr>", *parts, f"</{prefix}rPr>") if parts else ""


def _twin(node: Node) -> str:
    value = node.attributes.get("val", "")
    setting = f' {node.prefix}val="{value}"' if value.isalnum() else ""
    return f"<{node.prefix}{node.name}Cs{setting}/>"
