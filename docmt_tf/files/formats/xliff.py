"""XLIFF 1.2 and 2: empty targets are filled, and marked for review. New units are merged in."""

import collections
import functools
from collections.abc import Iterator, Mapping, Sequence

import regex

from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.bilingual import (
    bilingual_layout,
    check_merged_language,
    has_target_language,
    is_source_language,
)
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Closing, Inline, Item, Kind, Opening, Tag, nest, text_of
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit, Part
from docmt_tf.files.syntax.messages import message_items, tag_item
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.languages.codes import language_tag
from docmt_tf.options import require

_REVIEW_1 = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_REVIEW_2 = {"state": "translated", "subState": "docmt:needs-review"}
# The codes that open a stretch, and those that close it with the attribute that names them.
_STARTS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_ENDS = set(_STARTS.values())
_UNITS = "trans-unit", "unit", "bin-unit"
_NAMESPACE = regex.compile(r"""\s(xmlns(?::[\w.-]+)?)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


@ByteReader
def read_xliff(data: bytes, reading: Reading) -> Layout:
    source, root = _parse(data, reading)
    flows, is_new = Flows(), _is_version_2(root)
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


def merge_xliff(template: bytes, reading: Reading, data: bytes, own: Reading) -> str | bytes:
    """The file in `data`, with the units that only `template` has, or has with a new source."""
    (source, root), (new_source, new_root) = _parse(data, own), _parse(template, reading)
    require(_is_version_2(root) == _is_version_2(new_root), "Their versions of XLIFF differ.")
    files = list(root.find("file"))
    require(files, f"{source.name} has no <file>.")
    for file in files:
        check_merged_language(source.name, _language(root, file), own.target_language)
    edits: list[Edit] = []
    unmatched = {file: _File(source, file) for file in files}
    for node in new_root.find("file"):
        new = _File(new_source, node)
        if _text(node, "target"):
            wanted = _language(root, files[0]) or own.target_language
            check_merged_language(new_source.name, _language(new_root, node), wanted)
        if old := new.counterpart_among(list(unmatched.values())):
            edits += unmatched.pop(old.node).updates(new, new.body, old.body)
        else:
            edits.append(_behind(files[-1], source, new_source[node.span]))
    if edits:  # What is copied may use prefixes that only the template declares.
        declared = {found[1] for found in _NAMESPACE.finditer(source[root.opening])}
        for name, *value in _NAMESPACE.findall(new_source[new_root.opening]):
            if name not in declared and (":" in name or root.prefix):
                edits.append(set_attribute(source.text, root.opening, name, "".join(value)))
    return source.edited(edits)


def _parse(data: bytes, reading: Reading) -> tuple[Source, Node]:
    source = Source(data, reading.name, reading.encoding)
    root = parse_xml(source)
    require(root.name == "xliff", f"{source.name} is not XLIFF: its root is <{root.name}>.")
    return source, root


def _is_version_2(root: Node) -> bool:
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


class _File:
    """A <file> that is being merged."""

    def __init__(self, source: Source, node: Node) -> None:
        self.source, self.node, self.body = source, node, node.child("body") or node
        self.name = node.attributes.get("id") or node.attributes.get("original")
        self._paths: dict[tuple[str, int], list[Node]] = {}  # A unit's groups, then itself.
        self._keys: dict[Node, tuple[str, int]] = {}
        self._translated: dict[tuple, Node] = {}
        seen: collections.Counter[str] = collections.Counter()  # Some tools repeat ids.
        for path in _paths(_members(self.body)):
            unit = path[-1]
            seen[name := unit.attributes.get("id", "")] += 1
            self._paths[name, seen[name]], self._keys[unit] = path, (name, seen[name])
            if _text(unit, "target"):
                self._translated.setdefault(_wording(unit), unit)
        self._wordings = set(map(_wording, self._keys))

    def counterpart_among(self, files: "list[_File]") -> "_File | None":
        """The file of its name, or else one that shares a text with it."""
        named = next((file for file in files if file.name == self.name), None)
        related = (file for file in files if not self._wordings.isdisjoint(file._wordings))
        return named or next(related, None)

    def updates(self, new: "_File", theirs: Node, ours: Node, depth: int = 0) -> Iterator[Edit]:
        """A new unit or group goes behind its neighbour in the template, its best context."""
        neighbour, first = None, []
        for child in _members(theirs):
            keys = (new._keys[path[-1]] for path in _paths([child]))
            path = next(filter(None, map(self._paths.get, keys)), None)
            if path is None:
                text = self._written(child, new, [])
                if neighbour:
                    yield _behind(neighbour, self.source, text)
                else:
                    first.append(text)
                continue
            neighbour = path[min(depth, len(path) - 1)]
            if child.name in _UNITS:
                yield from self._update(path[-1], child, new)
            elif neighbour.name in _UNITS:
                yield from self.updates(new, child, ours, depth)
            else:
                yield from self.updates(new, child, neighbour, depth + 1)
        if first and (members := _members(ours)):
            margin = self.source.margin_before(members[0].span.start)
            yield Edit.inserting(members[0].span.start, "".join(x + margin for x in first))
        elif first:
            yield ours.filled(self.source[ours.inside] + "\n".join(first))

    def _update(self, old: Node, unit: Node, new: "_File") -> Iterator[Edit]:
        is_same = _wording(old) == _wording(unit)
        if is_same and (_text(old, "target") or not _text(unit, "target")):
            return
        has_moved = not is_same and _wording(old) in new._wordings and _text(old, "target")
        notes = [] if has_moved else [note.text for note in old.find("note")]
        if _text(old, "target") and not has_moved:
            notes.append(f'"{_text(old, "source")}" was translated as "{_text(old, "target")}".')
        yield Edit(old.span, self._written(unit, new, notes))

    def _written(self, node: Node, new: "_File", notes: list[str]) -> str:
        """A unit or group of the template. Ids shift, so a text takes its translation along."""
        if node.name not in _UNITS:
            inner = [Edit(x.span, self._written(x, new, [])) for x in _members(node)]
            return new.source.stretch(node.span, inner)
        unit = None if _text(node, "target") else self._translated.get(_wording(node))
        if unit is None:
            return new.source.stretch(node.span, _with_notes(node, notes))
        names = [name for name in ("id", "resname", "name") if name in node.attributes]
        edits = [
            set_attribute(self.source.text, unit.opening, x, node.attributes[x]) for x in names
        ]
        return self.source.stretch(unit.span, edits + _with_notes(unit, notes))


def _members(node: Node) -> list[Node]:
    return [child for child in node.elements if child.name in ("group", *_UNITS)]


def _paths(nodes: list[Node]) -> Iterator[list[Node]]:
    for node in nodes:
        below = [[]] if node.name in _UNITS else _paths(_members(node))
        yield from ([node, *path] for path in below)


def _sides(node: Node, side: str) -> list[Node]:
    """The sources or targets of a unit or a file, without those of suggestions."""
    parts = node.find(side, "alt-trans", "matches")
    return [part for part in parts if part.name == side]


def _text(node: Node, side: str) -> str:
    return " ".join(" ".join(part.text for part in _sides(node, side)).split())


def _wording(unit: Node) -> tuple[str, ...]:
    """A unit's source with its codes, however a tool has spaced or segmented it."""
    codes = (code for part in _sides(unit, "source") for code in part.find("x", "g", "ph", "pc"))
    return _text(unit, "source").replace(" ", ""), *(x.attributes.get("id", "") for x in codes)


def _language(root: Node, file: Node) -> str | None:
    declared = root.attributes.get("trgLang") or file.attributes.get("target-language")
    return declared or next((x.attributes.get("lang") for x in _sides(file, "target")), None)


def _with_notes(unit: Node, notes: list[str]) -> list[Edit]:
    own, prefix = {note.text for note in unit.find("note")}, unit.prefix
    text = "".join(f"<{prefix}note>{escape(x)}</{prefix}note>" for x in notes if x not in own)
    holder = unit.child("notes") if unit.name == "unit" else unit
    if text and holder:
        return [Edit.inserting(holder.inside.stop, text)]
    after = next(unit.find("originalData", "segment", "ignorable"), None)
    wrapped = f"<{prefix}notes>{text}</{prefix}notes>"
    return [Edit.inserting(after.span.start, wrapped)] if text and after else []


def _behind(node: Node, source: Source, text: str) -> Edit:
    return Edit.inserting(node.span.stop, source.margin_before(node.span.start) + text)
