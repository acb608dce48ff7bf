"""Asks a backend which words of sentences and their translations belong together."""

import logging
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from docmt_tf.decoding import limits
from docmt_tf.decoding.backend import Backend, in_calls
from docmt_tf.documents.document import Link

_log = logging.getLogger(__name__)


@runtime_checkable
class Linking(Protocol):
    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> Sequence[str] | None:
        """The output of the signature of that name; None from an export that lacks it."""


def link_words(backend: Backend, pairs: Sequence[tuple[str, str]]) -> list[list[Link]]:
    found: list[list[Link]] = []
    for call in in_calls(pairs, lambda _: 1, backend.sentences_per_call):
        sources, targets = zip(*(map(_sendable, pair) for pair in call), strict=True)
        replies = backend.word_links(sources, targets) if isinstance(backend, Linking) else None
        if not (replies and any(replies)):
            _log.warning(
                "This model does not link words, as a Transformer or its new export would. Inline "
                "tags go by their place in the sentence."
            )
            return found + [[] for _ in pairs[len(found) :]]
        found += map(_parsed, replies, sources, targets)
    return found


def _sendable(text: str) -> str:
    """The same length in characters, or a start of it."""
    return text[: limits.MAX_LINE_BYTES // 4].encode(errors="replace").decode()


def _parsed(triples: str, source: str, target: str) -> list[Link]:
    sources, targets = map(_last_characters, (source, target))
    numbers = (map(int, triple.split(",")) for triple in triples.split())
    return [Link(sources[end], targets[other], weight / 1000) for end, other, weight in numbers]


def _last_characters(text: str) -> list[int]:
    """For each offset in bytes, the character that ends there."""
    return [0, *(at for at, character in enumerate(text) for _ in character.encode())]
