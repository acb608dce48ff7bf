"""XLIFF 1.2 and 2: empty targets are filled, and marked for review."""

import functools
from collections.abc import Iterator, Mapping, Sequence

from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.bilingual import (
    bilingual_layout,
    has_target_language,
    is_source_language,
)
from docmt_tf.files.formats.messages import message_items, tag_item
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.formats.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Closing, Inline, Item, Kind, Opening, Tag, nest, text_of
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit, Part
from docmt_tf.languages.codes import language_tag
from docmt_tf.options import require

_REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_REVIEW_2 = {"state": "translated", "subState": "docmt:needs-review"}
# The codes that open a stretch, and those that close it with the attribute that names them.
_STARTS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_ENDS = set(_STARTS.values())


@ByteReader
def read_xliff(data: bytes, reading: Reading) -> Layout:
    source, root = parse_xliff(data, reading)
    flows, is_new = Flows(), is_version_2(root)
    fits = functools.cache(functools.partial(has_target_language, reading))
    for file in root.find("file"):
        holder, name = (root, "trgLang") if is_new else (file, "target-language")
        declared, target = holder.attributes.get(name), language_tag(reading.target_language)
        if is_source_language(reading, declared) and not any(x.text for x in file.find("target")):
            declared = None
        if target and not declared:
            source.settings.append(set_attribute(source.text, holder.opening, name, target))
        units = _Units(source, fits(declared))
        flows.aside().extend(units.paragraphs(file, root.attributes))
    return bilingual_layout(flows, source, reading)


def parse_xliff(data: bytes, reading: Reading) -> tuple[Source, Node]:
    source = Source(data, reading.name, reading.encoding)
    root = parse_xml(source)
    require(root.name == "xliff", f"{source.name} is not XLIFF: its root is <{root.name}>.")
    return source, root


def is_version_2(root: Node) -> bool:
    return not root.attributes.get("version", "1").startswith("1")


class _Units:
    def __init__(self, source: Source, is_context: bool) -> None:
        self._source, self._is_context = source, is_context
        # Of the unit that is being read.
        self._native: dict[str | None, str] = {}
        self._location, self._keeps_space = "", False

    def paragraphs(self, node: Node, outer: Mapping[str, str]) -> Iterator[Paragraph]:
        inherited = {**outer, **node.attributes}
        if node.name not in ("trans-unit", "unit"):
            for child in node.elements:
                if child.name not in ("header", "skeleton"):
                    yield from self.paragraphs(child, inherited)
        elif inherited.get("translate") != "no":
            self._native = {x.attributes.get("id"): x.text for x in node.find("data")}
            self._location = (
                f"{self._source.line_of(node.opening.start)}, unit {inherited.get('id')}"
            )
            self._keeps_space = inherited.get("space") == "preserve"
            for holder in [node] if node.name == "trans-unit" else node.find("segment"):
                yield from self._segments(holder)

    def _segments(self, holder: Node) -> Iterator[Paragraph]:
        source, target = (
            holder.child("seg-source") or holder.child("source"),
            holder.child("target"),
        )
        if source is None:
            return
        own, theirs = _marked_segments(source), _marked_segments(target) if target else {}
        if not own.keys() & theirs.keys():
            yield from self._paragraph(holder, source, target)
        for name, segment in own.items():
            if name in theirs:
                yield from self._paragraph(holder, segment, theirs[name])

    def _paragraph(self, holder: Node, source: Node, target: Node | None) -> Iterator[Paragraph]:
        def write(content: Sequence[Inline]) -> list[Edit]:
            new = as_part(content, escape)
            return [
                target.filled(new) if target else self._new_target(holder, source, new),
                *self._for_review(holder),
            ]

        content = self._content(source)
        if target is None or not (target.elements or target.text.strip()):
            if content:
                yield Paragraph(content, self._source, self._location, write, is_added=True)
        elif self._is_context and text_of(existing := self._content(target)) != text_of(content):
            yield Paragraph(content, self._source, self._location, write, existing=existing)

    def _new_target(self, holder: Node, source: Node, content: Part) -> Edit:
        margin = self._source.margin_before(source.opening.start)
        own = {} if holder.name == "segment" else dict(_REVIEW_1)
        own |= {"xml:space": "preserve"} if source.attributes.get("space") == "preserve" else {}
        name = f"{source.prefix}target"
        opening = "".join(["<", name, *(f' {key}="{value}"' for key, value in own.items()), ">"])
        return Edit.inserting(source.span.stop, (margin, opening, content, f"</{name}>"))

    def _for_review(self, holder: Node) -> list[Edit]:
        target = holder.child("target")
        node, values = (holder, _REVIEW_2) if holder.name == "segment" else (target, _REVIEW_1)
        if node is None:
            return []
        edits = [set_attribute(self._source.text, node.opening, *pair) for pair in values.items()]
        if holder.attributes.get("approved") == "yes":
            edits.append(set_attribute(self._source.text, holder.opening, "approved", "no"))
        return edits

    def _content(self, node: Node) -> list[Inline]:
        keeps_space = self._keeps_space or node.attributes.get("space") == "preserve"
        return nest(self._items(node, Kind.BREAK if keeps_space else Kind.WRAP, node.text))

    def _items(self, node: Node, line_end: Kind, whole: str) -> Iterator[Item]:
        for child in node.children:
            if isinstance(child, str):
                yield from message_items(child, escape, line_end, whole=whole)
            elif child.name not in ("g", "pc", "mrk") or _is_protected(child):
                yield self._code(child)
            elif child.attributes.get("mtype") == "seg":
                yield Tag(Kind.STOP, child.opening)
                yield from self._items(child, line_end, whole)
                yield Tag(Kind.STOP, child.closing)
            else:
                yield Tag(
                    Kind.PAIR,
                    child.opening,
                    child.closing,
                    nest(self._items(child, line_end, whole)),
                )

    def _code(self, node: Node) -> Item:
        attributes, span = node.attributes, node.span
        if _is_protected(node):
            return Tag(Kind.WORD, span)
        name = next(filter(None, map(attributes.get, ("startRef", "rid", "id"))), "")
        if node.name in _STARTS:
            return Opening((_STARTS[node.name], name), span)
        if node.name in _ENDS or node.name == "it":
            return Closing((node.name, name), span)
        if "lb" in (attributes.get("ctype"), attributes.get("subType", "").removeprefix("xlf:")):
            return Tag(Kind.BREAK, span)
        native = node.text or self._native.get(attributes.get("dataRef", ""))
        native = native or attributes.get("equiv-text") or attributes.get("disp") or ""
        text = self._source.text
        touches_a_word = text[span.start - 1].isalnum() or text[span.stop].isalnum()
        return tag_item(native, span) or Tag(Kind.POINT if touches_a_word else Kind.WORD, span)


def _marked_segments(node: Node) -> dict[str | None, Node]:
    marks = (mark for mark in node.find("mrk") if mark.attributes.get("mtype") == "seg")
    return {mark.attributes.get("mid"): mark for mark in marks}


def _is_protected(node: Node) -> bool:
    return node.attributes.get("translate") == "no" or node.attributes.get("mtype") == "protected"
