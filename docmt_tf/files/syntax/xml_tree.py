"""XML as a tree whose nodes know their places in the text. No DTD or entity is ever loaded."""

import dataclasses
import html
import re
from collections.abc import Iterator
from xml.parsers import expat

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.source import Source, offsets_of_bytes
from docmt_tf.files.splice import Edit, Part
from docmt_tf.limits import MAX_NESTING

_START_TAG = regex.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_TAG_NAME = re.compile(r"<[^\s/>]+")
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']*)""")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclasses.dataclass(slots=True, eq=False)
class Node:
    name: str  # Without its prefix, like those of the attributes.
    namespace: str
    prefix: str  # With its colon, if any.
    attributes: dict[str, str]
    opening: range
    closing: range  # Empty for <name/>.
    children: list["Node | str"]

    @property
    def span(self) -> range:
        return range(self.opening.start, self.closing.stop)

    @property
    def inside(self) -> range:
        return range(self.opening.stop, self.closing.start)

    @property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    @property
    def text(self) -> str:
        return "".join(x if isinstance(x, str) else x.text for x in self.children)

    def child(self, name: str) -> "Node | None":
        return next((child for child in self.elements if child.name == name), None)

    def find(self, *names: str) -> Iterator["Node"]:
        """The outermost elements below it with one of these names."""
        for child in self.elements:
            yield from [child] if child.name in names else child.find(*names)

    def filled(self, content: Part) -> Edit:
        if self.closing:
            return Edit(self.inside, content)
        end = self.opening.stop
        return Edit(range(end - 2, end), (">", content, f"</{self.prefix}{self.name}>"))


def parse_xml(source: Source) -> Node:
    declare_utf8(source)
    return _Builder(source).root()


def declare_utf8(source: Source) -> None:
    if (found := _DECLARED_ENCODING.match(source.text)) and found[1].lower() != "utf-8":
        source.settings.append(Edit(range(*found.span(1)), "UTF-8"))


def escape(text: str) -> str:
    return html.escape(_FORBIDDEN.sub("", text), quote=False)


def set_attribute(text: str, opening: range, name: str, value: str) -> Edit:
    """In the start tag at `opening`, of XML or HTML. The name has its prefix."""
    new = '"' + escape(value).replace('"', "&quot;") + '"'
    end = opening.start + len(_TAG_NAME.findall(text, opening.start, opening.stop)[0])
    for found in _ATTRIBUTE.finditer(text, end, opening.stop):
        if found[1].lower() == name.lower():
            return Edit(range(found.end(1), found.end()), f"={new}")
        end = found.end()
    return Edit.inserting(end, f" {name}={new}")


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source, self._offset_of = source, offsets_of_bytes(source.text)
        self._lead = len(source.text) - len(source.text.lstrip())  # No XML, yet people save it.
        self._lead_bytes = len(source.text[: self._lead].encode())
        self._open = [Node("", "", "", {}, range(0), range(0), [])]
        parser = self._parser = expat.ParserCreate("utf-8", " ")
        parser.namespace_prefixes = parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._add_text
        parser.SkippedEntityHandler = lambda name, _: self._add_text(html.unescape(f"&{name};"))
        parser.EntityDeclHandler = self._refuse_entity

    def root(self) -> Node:
        try:
            self._parser.Parse(self._source.text[self._lead :].encode(), True)
        except expat.ExpatError as error:
            where = f"{self._source.name}, {self._source.line_of(self._offset)},"
            reason = expat.ErrorString(error.code)
            raise UserError(f"{where} is not well-formed XML: {reason}.") from error
        return self._open[0].elements[0]

    @property
    def _offset(self) -> int:
        return self._offset_of(max(self._parser.CurrentByteIndex, 0) + self._lead_bytes)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        start = self._offset
        if len(self._open) > MAX_NESTING:
            raise self._source.error(start, f"it is nested over {MAX_NESTING} levels deep")
        end = _START_TAG.match(self._source.text, start).end()
        # One without a prefix wins over another of its name.
        by_length = sorted(attributes.items(), key=lambda item: -len(item[0]))
        own = {_name_parts(key)[0]: value for key, value in by_length}
        node = Node(*_name_parts(name), own, range(start, end), range(end, end), [])
        self._open[-1].children.append(node)
        self._open.append(node)

    def _end(self, _: str) -> None:
        node, text = self._open.pop(), self._source.text
        if text[node.opening.stop - 2] != "/":
            node.closing = range(start := self._offset, text.index(">", start) + 1)

    def _add_text(self, text: str) -> None:
        self._open[-1].children.append(text)

    def _refuse_entity(self, name: str, *_: object) -> None:
        problem = f"custom entities such as &{name}; are not expanded. Write the text itself"
        raise self._source.error(self._offset, problem)


def _name_parts(name: str) -> tuple[str, str, str]:
    namespace, local, *prefix = name.split(" ") if " " in name else ("", name)
    return local, namespace, "".join(f"{text}:" for text in prefix)
