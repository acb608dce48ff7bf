"""A paragraph as plain text, with its tags as offsets into that, cut into clean sentences."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.files.markup.names import address_lines, numeral_length, with_companies_kept
from docmt_tf.files.markup.special_text import Initial, Kept
from docmt_tf.languages.codes import base_language
from docmt_tf.languages.sentences import split_sentences
from docmt_tf.languages.words import as_one_line, with_plain_spaces

# The graph hides such a placeholder from the model, and gives it back exactly once.
STAND_IN = regex.compile(r"\{\d+\}")
# Stand for tags that are white space. Python takes them for that too.
_SPACES = {Kind.WRAP: " ", Kind.BREAK: "\x1e", Kind.STOP: "\x1f"}
_HARD_BREAK = regex.compile(r"\x1f|(?<![\p{L}\p{N},;}][^\S\x1e]*)\x1e|\x1e(?![^\S\x1e]*\p{Ll})")
_ENDED = regex.compile(r"(?r)(?:^|[\p{Sentence_Terminal}\x1e\x1f])\s*")
_BEGINS = regex.compile(r"\s*(?:$|[\p{Lu}\x1e\x1f])")
_LETTER = regex.compile(r"\p{L}")
_AS_SPACES = str.maketrans("\x1e\x1f", "  ")


class Mark(NamedTuple):
    tag: Tag
    start: int
    end: int
    inner: Sequence["Mark"] = ()

    @property
    def holds_text(self) -> bool:
        return self.tag.kind is Kind.PAIR and self.end > self.start

    @property
    def is_space(self) -> bool:
        return self.tag.kind in _SPACES

    def with_inner(self) -> Iterator["Mark"]:
        yield self
        for mark in self.inner:
            yield from mark.with_inner()


class MarkedText:
    """What stands between its sentences is kept as it is. `whole` makes it one sentence."""

    def __init__(
        self, content: Sequence[Inline], language: str | None, whole: bool = False
    ) -> None:
        self.content = content
        taken = set(STAND_IN.findall(text_of(content)))
        self._names = (x for n in itertools.count(1) if (x := f"{{{n}}}") not in taken)
        self._at_edges = _words_at_edges(content)
        self._pieces: list[str] = []
        self._length = 0
        self.stand_ins: dict[str, Tag] = {}
        self.initials: set[int] = set()  # The ends of drop caps, in `text`.
        # Where nouns have capitals, nothing shows where a name begins.
        self._finds_companies = not whole and (not language or base_language(language) == "en")
        self.marks = self._flatten(content)
        text = "".join(self._pieces)
        self.text = text.translate(_AS_SPACES)
        self.sentences: list[str] = []
        self.spans: list[range] = []  # Of the sentences, in `text`.
        if whole:
            self._add(0, [" ".join(self.text.split())] if self.marks else [self.text.strip()])
            return
        cuts = [0, *(cut.end() for cut in _HARD_BREAK.finditer(text)), len(text)]
        lines = [self.text[start:end] for start, end in itertools.pairwise(cuts)]
        addresses = address_lines(lines)
        for at, line in enumerate(lines):
            skipped = numeral_length(line)
            if at not in addresses and _LETTER.search(line, skipped):
                self._add(cuts[at] + skipped, _split(line[skipped:], language))

    def all_marks(self) -> Iterator[Mark]:
        return itertools.chain.from_iterable(mark.with_inner() for mark in self.marks)

    def _flatten(self, content: Sequence[Inline]) -> list[Mark]:
        marks = []
        for inline in content:
            start = self._length
            if isinstance(inline, str):
                self._add_text(inline)
            elif inline.kind is Kind.WORD and inline not in self._at_edges:
                self._add_stand_in(inline)
            else:
                self._append(_SPACES.get(inline.kind, ""))
                inner = self._flatten(inline.content)
                marks.append(Mark(inline, start, self._length, inner))
        return marks

    def _add_text(self, text: str) -> None:
        is_searched = self._finds_companies and not isinstance(text, Kept)
        for piece in with_companies_kept(text) if is_searched else [text]:
            if isinstance(piece, Kept):
                self._add_stand_in(Tag(Kind.WORD, piece))
            else:
                self._append(piece.translate(_AS_SPACES))
        if isinstance(text, Initial):
            self.initials.add(self._length)

    def _add_stand_in(self, tag: Tag) -> None:
        self._append(name := next(self._names))
        self.stand_ins[name] = tag

    def _append(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def _add(self, start: int, sentences: Sequence[str]) -> None:
        """They differ from the text that follows `start` in their white space alone."""
        visible = (at for at in range(start, len(self.text)) if not self.text[at].isspace())
        for sentence in sentences:
            own = [*itertools.islice(visible, len("".join(sentence.split())))]
            self.sentences.append(sentence)
            self.spans.append(range(own[0], own[-1] + 1) if own else range(start, start))


def _split(text: str, language: str | None) -> list[str]:
    return list(map(as_one_line, split_sentences(with_plain_spaces(text), language)))


def _words_at_edges(content: Sequence[Inline]) -> set[Tag]:
    """Those before or after a sentence, such as an icon, are no part of it."""
    text, places = [], {}
    length = 0
    for leaf in _leaves(content):
        if not isinstance(leaf, str) and leaf.kind is Kind.WORD:
            places[leaf] = length
        text.append(leaf if isinstance(leaf, str) else _SPACES.get(leaf.kind, ""))
        length += len(text[-1])
    whole = "".join(text)
    return {
        tag for tag, at in places.items() if _ENDED.match(whole, 0, at) and _BEGINS.match(whole, at)
    }


def _leaves(content: Sequence[Inline]) -> Iterator[Inline]:
    for inline in content:
        if isinstance(inline, Tag) and inline.kind is Kind.PAIR:
            yield from _leaves(inline.content)
        else:
            yield inline
