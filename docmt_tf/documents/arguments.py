"""What callers of the library pass, read once and checked.

A string, a dict or bytes can be iterated too, and would give a wrong result without an error.
"""

import dataclasses
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from docmt_tf.documents.document import Document, Passage, Translated
from docmt_tf.errors import UserError
from docmt_tf.options import require

_SIDES = "source", "target"


def sentence_lists(documents: Any) -> Iterator[tuple[str, ...]]:
    """Takes each document only when it is asked for."""
    return (
        _sentences(document, f"documents[{index}]")
        for index, document in enumerate(_ordered(documents, "documents", "a list of documents"))
    )


def aligned_documents(documents: Any) -> list[Document]:
    checked = []
    for name, document in _instances(documents, "documents", Document):
        source, target = (_sentences(getattr(document, x), f"{name}.{x}") for x in _SIDES)
        require(
            len(source) == len(target),
            f"{name} has {len(source)} sentence(s) in source and {len(target)} in target: "
            "it needs as many translations as sentences.",
        )
        checked.append(Document(document.id, source, target))
    return checked


def checked_passages(passages: Any) -> list[Passage]:
    checked = []
    for name, passage in _instances(passages, "passages", Passage):
        _expect(isinstance(passage.source, str), f"{name}.source", "a string", passage.source)
        fields = ["source_before", "source_after", "candidates"]
        fields += [] if passage.target_before is None else ["target_before"]
        lists: dict[str, Any] = {x: _sentences(getattr(passage, x), f"{name}.{x}") for x in fields}
        checked.append(Passage(**{"source": passage.source, "target_before": None, **lists}))
    return checked


def _instances(values: Any, name: str, kind: type) -> Iterator[tuple[str, Any]]:
    """Any object with the fields of `kind` will do."""
    what = f"docmt_tf.{kind.__name__}"
    for index, value in enumerate(_ordered(values, name, f"a list of {what} objects")):
        fits = all(hasattr(value, field.name) for field in dataclasses.fields(kind))
        _expect(fits, f"{name}[{index}]", f"a {what}", value)
        yield f"{name}[{index}]", value


def _sentences(value: Any, name: str) -> tuple[str, ...]:
    sentences = tuple(_ordered(value, name, "a list of sentences"))
    for index, sentence in enumerate(sentences):
        if not isinstance(sentence, str):
            _expect(False, f"{name}[{index}]", "a string", sentence)
        if isinstance(sentence, Translated):
            target = sentence.target
            _expect(isinstance(target, str), f"{name}[{index}].target", "a string", target)
    return sentences


def _ordered(value: Any, name: str, what: str) -> Iterable:
    misleads = isinstance(value, str | bytes | bytearray | Mapping | set | frozenset)
    _expect(isinstance(value, Iterable) and not misleads, name, what, value)
    return value


def _expect(condition: bool, name: str, what: str, value: object) -> None:
    if not condition:
        raise UserError(f"{name} is not {what}: it is {reprlib.repr(value)}.")
