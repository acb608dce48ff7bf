"""Android's strings.xml: strings, string arrays and plurals."""

import functools
from collections.abc import Iterator

import regex

from docmt_tf.files.catalogues.entries import Entry, Member, entries_reader
from docmt_tf.files.catalogues.message import Codes, is_printf
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.markup.inline import Closing, Item, Kind, Opening, Tag
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.messages import tag_item
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml
from docmt_tf.options import require

_SYNTAX = regex.compile(r'(?s)\\u(?P<hex>[0-9a-fA-F]{4})|\\(?P<sign>.)|(?P<quote>")|[ \t\r\n]++')
_ESCAPES = {"n": "\n", "t": "\t"}
# The compiler would join these spaces, or drop them; and would take @ or ? for a reference.
_SPECIAL = regex.compile(r"""[\\'"\n\t]|^[@?]|(?P<coded>^ |(?<= ) | $|[^\S \n\t]|\p{Cf})""")
_REFERENCE = regex.compile(r"\s*[@?][\w+:./*]+\s*")


@entries_reader
def read_android(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    source = Source(data, reading.name, reading.encoding)
    root = parse_xml(source)
    require(
        root.name == "resources",
        f"{source.name} holds no Android resources: its root is <{root.name}>.",
    )
    return source, [entry for node in root.elements for entry in _entries(source, node)]


def _entries(source: Source, resource: Node) -> Iterator[Entry]:
    kind = resource.attributes.get("type") if resource.name == "item" else resource.name
    if kind not in ("string", "string-array", "plurals") or _is_fixed(resource):
        return
    for node in [resource] if kind == "string" else resource.find("item"):
        if _is_fixed(node) or _REFERENCE.fullmatch(node.text):
            continue
        quantity, codes = node.attributes.get("quantity"), Codes()
        keys = resource.attributes.get("name", ""), *filter(None, [quantity])
        text = _unescaped("".join(_with_codes(node, codes)))
        is_format = resource.attributes.get("formatted") != "false" and is_printf(node.text)
        edit = functools.partial(_edit, source, node, codes)
        member = Member(node.span, node.opening) if quantity else None
        yield Entry(keys, text, node.opening.start, edit, member, is_format, codes)


def _is_fixed(node: Node) -> bool:
    return node.attributes.get("translatable") == "false"


def _with_codes(node: Node, codes: Codes) -> Iterator[str]:
    for child in node.children:
        if isinstance(child, str):
            yield child
        elif child.name == "g" or not child.children:  # <xliff:g> marks what is not translated.
            yield codes.add(child.span, functools.partial(_empty_element, child.name))
        else:
            yield codes.add(child.opening, functools.partial(Opening, child))
            yield from _with_codes(child, codes)
            yield codes.add(child.closing, functools.partial(Closing, child))


def _empty_element(name: str, code: str) -> Item:
    return tag_item(f"<{name}/>", code) or Tag(Kind.WORD, code)


def _unescaped(text: str) -> str:
    """As the resource compiler reads it: white space counts only between double quotes."""
    is_quoted = False

    def meaning(found: regex.Match) -> str:
        nonlocal is_quoted
        if found["quote"]:
            is_quoted = not is_quoted
            return ""
        if found["hex"] or found["sign"]:
            return _ESCAPES.get(found["sign"], found["sign"]) or chr(int(found["hex"], 16))
        return found[0] if is_quoted else " "

    return _SYNTAX.sub(meaning, text.strip(" \t\r\n"))


def _edit(source: Source, node: Node, codes: Codes, text: str) -> Edit:
    def escaped(found: regex.Match) -> str:
        if found["coded"] and ord(found[0]) <= 0xFFFF:
            return f"\\u{ord(found[0]):04X}"
        return found[0] if found["coded"] else "\\" + {"\n": "n", "\t": "t"}.get(found[0], found[0])

    text = regex.sub(r"\p{Cs}", lambda x: f"\\u{ord(x[0]):04X}", _SPECIAL.sub(escaped, text))
    if "<![CDATA[" in source[node.inside] and not node.elements and "]]>" not in text:
        return node.filled(f"<![CDATA[{text}]]>")
    return node.filled(codes.written(text, escape))
