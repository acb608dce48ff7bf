"""What goes into a translator and what comes out, as plain data."""

import dataclasses
import enum
from typing import NamedTuple, Self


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


class Translation(NamedTuple):
    text: str
    problems: tuple[str, ...] = ()  # Values of `Problem`; a newer server may know more.


class Translated(str):
    """A sentence that has its translation already, and is only context for the others."""

    target: str

    def __new__(cls, source: str, target: str) -> Self:
        sentence = super().__new__(cls, source)
        sentence.target = target
        return sentence

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return str(self), self.target


class Link(NamedTuple):
    """A character of a sentence, and one of its translation that stands for it."""

    source: int
    target: int
    weight: float
