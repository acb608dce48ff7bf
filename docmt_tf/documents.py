"""What goes into a translator and what comes out, as plain data, and the checks on it."""

import dataclasses
import enum
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from docmt_tf.errors import UserError
from docmt_tf.options import require

_SIDES = "source", "target"


@dataclasses.dataclass(frozen=True)
class Document:
    """Sentences and their translations, aligned by position.

    A pair with a blank side keeps its place, so its neighbours never look adjacent.
    """

    id: str
    source: tuple[str, ...]
    target: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Passage:
    """What a model needs to score `candidates` as translations of `source`.

    Where `target_before` is None, a model that needs it translates `source_before`.
    """

    source_before: tuple[str, ...]
    source: str
    source_after: tuple[str, ...]
    target_before: tuple[str, ...] | None
    candidates: tuple[str, ...]


class Problem(enum.StrEnum):
    LOOP = "loop"  # It repeats itself where the source does not.
    COPY = "copy"  # All or part of it is still in the source language.
    CUT_OFF = "cut_off"  # It stops in mid-sentence.
    LENGTH = "length"  # It is far shorter or longer than the source.
    NUMBER = "number"  # A number was lost, added or changed.
    PLACEHOLDER = "placeholder"  # A placeholder, tag or path lost its place, and was put back.
    TERM = "term"  # A glossary's term or a name could not be placed.
    FORMALITY = "formality"  # It has another form of address than was asked for.


class Mark(enum.Enum):
    """What stands between the sentences of a stream."""

    END = enum.auto()  # Of a document. It comes back in its place among the translations.
    PAUSE = enum.auto()  # No more is at hand: all that can be translated yet is wanted now.


class _Checked(NamedTuple):
    text: str
    problems: tuple[str, ...]  # Values of `Problem`; a newer server may know more.


class Translation(_Checked):
    """It unpacks into, and compares by, its text and problems."""

    confidence: float | None  # From 0 to 1; None from an export that predates it.
    weak_words: tuple[str, ...]  # Those of the text that the model was unsure of.
    is_given: bool  # It came with its sentence, or from a memory.

    def __new__(
        cls,
        text: str,
        problems: tuple[str, ...] = (),
        confidence: float | None = None,
        weak_words: tuple[str, ...] = (),
        is_given: bool = False,
    ) -> Self:
        self = super().__new__(cls, text, problems)
        self.confidence, self.weak_words, self.is_given = confidence, weak_words, is_given
        return self

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**(self._asdict() | vars(self) | changes))


class Translated(str):
    """A sentence that has its translation already, and is only context for the others."""

    target: str

    def __new__(cls, source: str, target: str) -> Self:
        sentence = super().__new__(cls, source)
        sentence.target = target
        return sentence

    @property
    def translation(self) -> Translation:
        return Translation(self.target, confidence=1.0, is_given=True)

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.target


class Hint(Translated):
    """No part of the text: a like sentence that the next one is to follow. It gets no result."""


class Link(NamedTuple):
    """A character of a sentence, and one of its translation that stands for it."""

    source: int
    target: int
    weight: float


class Stretch(NamedTuple):
    """Characters of a sentence, and exactly those of its translation that stand for them."""

    source: range
    target: range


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
    """A string, a dict or bytes can be iterated too, and would give a wrong result in silence."""
    misleads = isinstance(value, str | bytes | bytearray | Mapping | set | frozenset)
    _expect(isinstance(value, Iterable) and not misleads, name, what, value)
    return value


def _expect(condition: bool, name: str, what: str, value: object) -> None:
    if not condition:
        raise UserError(f"{name} is not {what}: it is {reprlib.repr(value)}.")
