"""Which of Word's fields show text to translate. It computes the others, such as page numbers."""

import dataclasses
import re
from collections.abc import Iterator
from typing import NamedTuple

from docmt_tf.files.syntax.xml_tree import Node

# Their result is a part of the sentence.
OWN_TEXT = re.compile(r"(?i)\s*(?:HYPERLINK|FORMTEXT|TOC)\b")
# Their result quotes a heading or a caption, unless a switch asks for its number.
_REFERENCE = re.compile(r"(?is)\s*(?:STYLE)?REF\b(?!.*\\[nrstw]\b)")


class Quoted(NamedTuple):
    run: Node
    text: Node


@dataclasses.dataclass
class _Field:
    instruction: list[str] = dataclasses.field(default_factory=list)
    stretches: list[list[Quoted]] = dataclasses.field(default_factory=lambda: [[]])


def cross_references(paragraph: Node) -> Iterator[list[Quoted]]:
    """Each unbroken stretch of text in their results."""
    fields: list[_Field] = []
    for mark, run, node in _marks(paragraph):
        if mark == "begin":
            if fields:
                fields[-1].stretches.append([])
            fields.append(_Field([node.attributes.get("instr", "")]))
        elif not fields:
            continue
        elif mark == "instrText":
            fields[-1].instruction.append(node.text)
        elif mark == "t":
            fields[-1].stretches[-1].append(Quoted(run, node))
        elif mark == "end":
            field = fields.pop()
            if _REFERENCE.match("".join(field.instruction)):
                yield from filter(None, field.stretches)
        elif mark not in ("rPr", "lastRenderedPageBreak"):
            fields[-1].stretches.append([])


def _marks(parent: Node) -> Iterator[tuple[str, Node, Node]]:
    """What each run holds, by name. A simple field is told like a complex one."""
    for child in parent.elements:
        if child.name == "r":
            yield from ((x.attributes.get("fldCharType", x.name), child, x) for x in child.elements)
        elif child.name == "fldSimple":
            yield from [("begin", child, child), *_marks(child), ("end", child, child)]
        elif child.name not in ("del", "moveFrom"):
            yield from _marks(child)
