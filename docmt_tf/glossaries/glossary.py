"""A user's terms, and which of them a text may hold. The graph does the matching itself."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import regex

from docmt_tf.errors import UserError
from docmt_tf.languages.record import source_language_of
from docmt_tf.limits import MAX_TERM_BYTES, MAX_TERM_WORDS
from docmt_tf.options import require

# These patterns serve both Python and the graph's RE2.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
WORD = rf"[{_UNSPACED}]|(?:[^\PL{_UNSPACED}]|[\pM\pN])+"
_Index = Mapping[str, list[tuple[int, set[str]]]]  # By its longest word: a term, and all its words.

_words = regex.compile(WORD).findall

_log = logging.getLogger(__name__)


class Term(NamedTuple):
    source: str
    target: str = ""  # Without one, the term stays as it is.


class Glossary:
    """Of two entries for a term, the first counts, unless only the second has the text's case."""

    def __init__(self, terms: Iterable[tuple[str, str | None]]) -> None:
        self.terms = list(dict.fromkeys(checked_term(*term) for term in terms))
        self._indexes: dict[str | None, _Index] = {}

    @classmethod
    def load(
        cls,
        path: str | Path,
        source_language: str | None = None,
        target_language: str | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Reads TSV, CSV or TBX. The languages choose from a file that has several."""
        from docmt_tf.glossaries.term_files import read_terms

        return cls(read_terms(Path(path).expanduser(), source_language, target_language, encoding))

    @classmethod
    def of(cls, given: Any, *languages: str | None, encoding: str | None = None) -> "Glossary":
        """From a path, a mapping or a glossary, as translation takes it."""
        if isinstance(given, Glossary):
            return given
        if isinstance(given, Mapping):
            return cls(given.items())
        require(
            isinstance(given, str | os.PathLike),
            f"glossary must be a dict, a path or a Glossary, not {type(given).__name__}.",
        )
        glossary = cls.load(given, *languages, encoding=encoding)  # type: ignore[misc]
        first = {term.source: term for term in reversed(glossary.terms)}
        if unused := [term.source for term in glossary.terms if first[term.source] != term]:
            message = "%s: %d term(s) have several targets, such as %r. The first of each is used."
            _log.warning(message, given, len(set(unused)), unused[0])
        return glossary

    def __len__(self) -> int:
        return len(self.terms)

    def candidates(self, text: str, language: str | None) -> list[Term]:
        """In their order, the terms that have all their words in `text`, or those of a plural."""
        if language not in self._indexes:
            self._indexes[language] = self._index(language)
        words, index = {"", *_words(_folded(text))}, self._indexes[language]
        found = {at for word in words for at, needed in index.get(word, ()) if needed <= words}
        return [self.terms[at] for at in sorted(found)]

    def _index(self, language: str | None) -> _Index:
        rules = [
            (re.compile(pattern), ending)
            for pattern, ending in source_language_of(language).plurals
        ]
        index = defaultdict(list)
        for at, term in enumerate(self.terms):
            source = _folded(term.source)
            for form in {
                source,
                *(x.sub(ending, source) for x, ending in rules if x.search(source)),
            }:
                words = set(_words(form))
                index[max(words, key=len, default="")].append((at, words))
        return index


def checked_term(source: Any, target: Any = None) -> Term:
    if not (isinstance(source, str) and isinstance(target, str | None)):
        raise UserError(
            f"glossary must map strings to strings or None, not {source!r}: {target!r}."
        )
    term = Term(
        *(" ".join(x.encode(errors="replace").decode().split()) for x in (source, target or ""))
    )
    require(term.source, f"The glossary's target {term.target!r} has no source term.")
    if len(term.source) > MAX_TERM_WORDS and len(_parts(term.source)) > MAX_TERM_WORDS:
        raise UserError(f"The term {term.source[:60]!r} is over {MAX_TERM_WORDS} words and marks.")
    if len("".join(term).encode()) > MAX_TERM_BYTES:
        raise UserError(f"The entry for {term.source[:60]!r} is over {MAX_TERM_BYTES} bytes.")
    return term


_parts = regex.compile(rf"{WORD}|[^\s-]").findall


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper().casefold().replace("\xad", "")
