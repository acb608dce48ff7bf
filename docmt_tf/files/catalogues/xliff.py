"""XLIFF 1.2 and 2: empty targets are filled, and marked for review. New units are merged in."""

import dataclasses
import functools
import math
from collections.abc import Iterator, Mapping, Sequence

import regex

from docmt_tf.files.catalogues.access_keys import marks_in
from docmt_tf.files.catalogues.bilingual import (
    bilingual_layout,
    check_language,
    is_source_language,
    reused,
)
from docmt_tf.files.catalogues.message import Codes, Dialect, Message
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Closing, Inline, Item, Kind, Opening, Tag, text_of
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit, Part
from docmt_tf.files.syntax.messages import tag_item
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.languages.codes import language_tag
from docmt_tf.options import require

_REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_REVIEW_2 = {"state": "translated", "subState": "docmt:needs-review"}
# The codes that open a stretch, and those that close it with the attribute that names them.
_STARTS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_ENDS = set(_STARTS.values())
_HOLDERS = "trans-unit", "segment"  # Of a source and its target.
_UNTRANSLATED = "new", "needs-translation", "needs-l10n", "needs-adaptation", "initial"


@ByteReader
def read_xliff(data: bytes, reading: Reading) -> Layout:
    source, root = parse_xliff(data, reading)
    if reading.is_output:  # Each message checks itself.
        return Layout([])
    flows, is_new = Flows(), is_version_2(root)
    marks = marks_in(node.text for node in root.find("source"))
    dialect = Dialect(reading.language, reading.target_language, marks)
    for file in root.find("file"):
        holder, name = (root, "trgLang") if is_new else (file, "target-language")
        declared, target = holder.attributes.get(name), language_tag(reading.target_language)
        if is_source_language(reading, declared) and all(map(_is_template, file.find(*_HOLDERS))):
            declared = None
        check_language(source.name, declared, reading.target_language)
        if target and not declared:
            source.settings.append(set_attribute(source.text, holder.opening, name, target))
        flows.aside().extend(
            _Units(source, reading, dialect, file).paragraphs(file, root.attributes)
        )
    return bilingual_layout(flows, source, reading)


def parse_xliff(data: bytes, reading: Reading) -> tuple[Source, Node]:
    source = Source(data, reading.name, reading.encoding)
    root = parse_xml(source)
    require(root.name == "xliff", f"{source.name} is not XLIFF: its root is <{root.name}>.")
    return source, root


def is_version_2(root: Node) -> bool:
    return not root.attributes.get("version", "1").startswith("1")


class _Units:
    """Of one <file>."""

    def __init__(self, source: Source, reading: Reading, dialect: Dialect, file: Node) -> None:
        self._source, self._reading, self._dialect = source, reading, dialect
        self._locked = _locked_segments(file)
        self._known: dict[str, set[str]] = {}  # The translations of each source, as written.
        for holder in file.find(*_HOLDERS):
            own, target = holder.child("source"), holder.child("target")
            if own and target and _is_reviewed(holder) and not _marked_segments(target):
                self._known.setdefault(source[own.inside], set()).add(source[target.inside])
        # Of the unit that is being read.
        self._native: dict[str | None, str] = {}
        self._attributes: Mapping[str, str] = {}
        self._unit = file

    def paragraphs(self, node: Node, outer: Mapping[str, str]) -> Iterator[Paragraph]:
        inherited = {**outer, **node.attributes}
        if node.name not in ("trans-unit", "unit"):
            for child in node.elements:
                if child.name not in ("header", "skeleton"):
                    yield from self.paragraphs(child, inherited)
            return
        names = (node.attributes.get(name, "") for name in ("id", "resname", "name"))
        if _is_locked(inherited) or any(map(self._reading.skips, names)):
            return
        self._native = {x.attributes.get("id"): x.text for x in node.find("data")}
        self._unit, self._attributes = node, inherited
        for holder in [node] if node.name == "trans-unit" else node.find("segment"):
            if not _is_locked(holder.attributes):
                yield from self._segments(holder)

    def _segments(self, holder: Node) -> Iterator[Paragraph]:
        source = holder.child("seg-source") or holder.child("source")
        if source is None:
            return
        target = holder.child("target")
        own, theirs = _marked_segments(source), _marked_segments(target) if target else {}
        if not own.keys() & theirs.keys():
            yield from self._paragraph(holder, source, target)
        for name, segment in own.items():
            if name in theirs and (holder, name) not in self._locked:
                yield from self._paragraph(holder, segment, theirs[name])

    def _paragraph(self, holder: Node, source: Node, target: Node | None) -> Iterator[Paragraph]:
        def edits(new: Part) -> list[Edit]:
            filled = target.filled(new) if target else self._new_target(holder, source, new)
            return [filled, *self._for_review(holder)]

        attributes, message = self._attributes, self._message(source)
        location = f"{self._source.line_of(self._unit.opening.start)}, unit {attributes.get('id')}"
        paragraph = message.paragraph(
            self._source, location, lambda text: edits(message.codes.written(text, escape))
        )
        if not _is_open(holder, source, target):
            assert target
            if text_of(existing := self._message(target).content) != text_of(message.content):
                yield dataclasses.replace(paragraph, existing=existing)
        elif not message.content or (attributes.get("translate") == "no" and not _allows(source)):
            return
        elif len(known := self._known.get(self._source[source.inside], set())) == 1:
            yield reused(self._source, location, edits(*known))
        else:
            is_too_long = functools.partial(_is_too_long, _most_characters(attributes))
            yield dataclasses.replace(paragraph, is_added=True, is_too_long=is_too_long)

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

    def _message(self, node: Node) -> Message:
        keeps_space = "preserve" in (self._attributes.get("space"), node.attributes.get("space"))
        dialect = dataclasses.replace(
            self._dialect, line_end=Kind.BREAK if keeps_space else Kind.WRAP
        )
        codes, is_wanted = Codes(), self._attributes.get("translate") != "no"
        return Message("".join(self._with_codes(node, codes, is_wanted)), dialect, codes=codes)

    def _with_codes(self, node: Node, codes: Codes, is_wanted: bool) -> Iterator[str]:
        """Text that is not wanted becomes a code too."""
        unwanted_until = None  # The id of an open <sm translate="no"/>.
        for child in node.children:
            is_open = is_wanted and unwanted_until is None
            if isinstance(child, str):
                is_text = is_open or not child.strip()
                yield (
                    child
                    if is_text
                    else codes.add(escape(child), functools.partial(Tag, Kind.WORD))
                )
            elif child.name in ("g", "pc", "mrk") and (not _is_protected(child) or _allows(child)):
                is_segment = child.attributes.get("mtype") == "seg"
                opening, closing = (
                    functools.partial(Tag, Kind.STOP) if is_segment else functools.partial(x, child)
                    for x in (Opening, Closing)
                )
                wish = child.attributes.get("translate", "yes" if is_open else "no")
                yield codes.add(child.opening, opening)
                yield from self._with_codes(child, codes, wish == "yes")
                yield codes.add(child.closing, closing)
            else:
                if child.name == "sm" and _is_protected(child):
                    unwanted_until = unwanted_until or child.attributes.get("id")
                elif child.name == "em" and child.attributes.get("startRef") == unwanted_until:
                    unwanted_until = None
                yield codes.add(child.span, functools.partial(self._code, child))

    def _code(self, node: Node, code: str) -> Item:
        attributes, span = node.attributes, node.span
        if _is_protected(node) and node.name != "sm":
            return Tag(Kind.WORD, code)
        name = next(filter(None, map(attributes.get, ("startRef", "rid", "id"))), "")
        if node.name in _STARTS:
            return Opening((_STARTS[node.name], name), code)
        if node.name in _ENDS or node.name == "it":
            return Closing((node.name, name), code)
        if "lb" in (attributes.get("ctype"), attributes.get("subType", "").removeprefix("xlf:")):
            return Tag(Kind.BREAK, code)
        native = node.text or self._native.get(attributes.get("dataRef", ""))
        native = native or attributes.get("equiv-text") or attributes.get("disp") or ""
        text = self._source.text
        touches_a_word = text[span.start - 1].isalnum() or text[span.stop].isalnum()
        return tag_item(native, code) or Tag(Kind.POINT if touches_a_word else Kind.WORD, code)


def _marked_segments(node: Node) -> dict[str | None, Node]:
    marks = (mark for mark in node.find("mrk") if mark.attributes.get("mtype") == "seg")
    return {mark.attributes.get("mid"): mark for mark in marks}


def _is_protected(node: Node) -> bool:
    return node.attributes.get("translate") == "no" or node.attributes.get("mtype") == "protected"


def _allows(node: Node) -> bool:
    """Whether a part of what is not to be translated is marked as an exception."""
    return any(x.attributes.get("translate") == "yes" or _allows(x) for x in node.elements)


def _is_locked(attributes: Mapping[str, str]) -> bool:
    """XLIFF has no word for it, so memoQ, Phrase and others each add an attribute."""
    is_final = "final" in (attributes.get("state"), attributes.get("subState"))
    return is_final or attributes.get("locked", "false") not in ("false", "no", "0")


def _locked_segments(file: Node) -> set[tuple[Node, str | None]]:
    """As Trados lists them."""
    segments = ((unit, seg) for unit in file.find("trans-unit") for seg in unit.find("seg"))
    return {
        (unit, seg.attributes.get("id")) for unit, seg in segments if _is_locked(seg.attributes)
    }


def _state(holder: Node) -> str:
    node = holder if holder.name == "segment" else holder.child("target")
    return node.attributes.get("state", "") if node else ""


def _is_open(holder: Node, source: Node, target: Node | None) -> bool:
    """Tools start a target as a copy of its source, and say so in its state."""
    if target is None or not (target.elements or target.text.strip()):
        return True
    return _state(holder) in _UNTRANSLATED and target.text.split() == source.text.split()


def _is_template(holder: Node) -> bool:
    source, target = holder.child("source"), holder.child("target")
    return not (source and target) or target.text.split() in ([], source.text.split())


def _is_reviewed(holder: Node) -> bool:
    is_draft = _state(holder).startswith("needs-") or "subState" in holder.attributes
    return not (is_draft or _is_template(holder))


def _most_characters(attributes: Mapping[str, str]) -> float:
    """By the standard a width without a unit is in pixels, but tools mean characters."""
    in_characters = attributes.get("size-unit", "char") == "char"
    most = (
        attributes.get("maxwidth", "") if in_characters else attributes.get("sizeRestriction", "")
    )
    return int(found[0]) if (found := regex.search(r"[0-9]{1,9}$", most)) else math.inf


def _is_too_long(most: float, content: Sequence[Inline]) -> bool:
    return len(text_of(content)) > most
