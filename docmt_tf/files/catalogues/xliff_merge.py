"""Brings an XLIFF file's units up to date with a template's, and keeps its translations."""

import collections
from collections.abc import Iterator

import regex

from docmt_tf.files.catalogues.bilingual import check_language
from docmt_tf.files.catalogues.xliff import is_version_2, parse_xliff
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.xml_tree import Node, escape, set_attribute
from docmt_tf.options import require

_UNITS = "trans-unit", "unit", "bin-unit"
_NAMESPACE = regex.compile(r"""\s(xmlns(?::[\w.-]+)?)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


def merge_xliff(template: bytes, reading: Reading, data: bytes, own: Reading) -> str | bytes:
    """The file in `data`, with the units that only `template` has, or has with a new source."""
    (source, root), (new_source, new_root) = parse_xliff(data, own), parse_xliff(template, reading)
    require(is_version_2(root) == is_version_2(new_root), "Their versions of XLIFF differ.")
    files = list(root.find("file"))
    require(files, f"{source.name} has no <file>.")
    for file in files:
        check_language(source.name, _language(root, file), own.target_language)
    edits: list[Edit] = []
    unmatched = {file: _File(source, file) for file in files}
    for node in new_root.find("file"):
        new = _File(new_source, node)
        if _text(node, "target"):
            wanted = _language(root, files[0]) or own.target_language
            check_language(new_source.name, _language(new_root, node), wanted)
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
