"""A translation memory: a sentence that it holds is not translated again, and is context."""

import collections
import difflib
import functools
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex

from docmt_tf.documents import Hint, Mark, Stretch, Translated
from docmt_tf.files.markup.inline import Inline, Kind, nest
from docmt_tf.files.markup.marked_text import STAND_IN, MarkedText
from docmt_tf.files.markup.special_text import Kept
from docmt_tf.files.review.memory_files import Unit, read_units
from docmt_tf.files.syntax.messages import message_items
from docmt_tf.languages.sentences import divided, split_sentences
from docmt_tf.languages.words import as_one_line
from docmt_tf.options import require
from docmt_tf.storage.disk_cache import Cache, entry_name
from docmt_tf.storage.integrity import file_checksum

_INDEX_VERSION = 1
_INDEXES_KEPT = 16
_LEAST_LIKENESS, _FEWEST_WORDS, _MOST_WORDS = 0.7, 5, 100  # Of a close match.
_MOST_WITH_A_WORD, _COMPARED = 1000, 10  # Entries. These bound the time for a sentence.


class _Sentence(NamedTuple):
    """Its stand-ins count from 1. Each of `tags` is a pair's start and end on both sides."""

    source: str
    target: str
    tags: Sequence[Sequence[int]] = ()


# By its first sentence: each unit that starts so, with the sentence before it in the memory.
_Index = dict[str, list[tuple[str, list[Any]]]]


class Memory:
    def __init__(self, indexes: Sequence[_Index], fingerprint: str) -> None:
        self._indexes, self.fingerprint = indexes, fingerprint

    @classmethod
    def load(
        cls, paths: Sequence[Path], source: str | None, target: str | None, cache_dir: Path | None
    ) -> "Memory":
        """Each file is indexed once, if there is a `cache_dir`."""
        cache = cache_dir and Cache(cache_dir / "memories")
        indexes, names = [], []
        for path in paths:
            require(path.is_file(), f"The translation memory {path} is not a file.")
            key = _INDEX_VERSION, file_checksum(path), path.suffix, source, target
            names.append(entry_name(repr(key).encode()))
            content = cache and cache.read(names[-1])
            if not content:
                content = json.dumps(
                    _index(read_units(path, source, target), source, target)
                ).encode()
                if cache:
                    cache.write(names[-1], content)
                    cache.evict(most_entries=_INDEXES_KEPT)
            indexes.append(json.loads(content))
        return cls(indexes, " ".join(names))

    def recalled(self, items: Iterable[str | Mark]) -> Iterator[str | Mark]:
        """The same items, with each sentence that it holds as a `Translated`."""
        before, sentences = "", []
        for item in items:
            if not isinstance(item, Mark):
                sentences.append(item)
                continue
            yield from self._recalled(sentences, before)
            before = "" if item is Mark.END else _key([before, *sentences][-1])
            sentences = []
            yield item
        yield from self._recalled(sentences, before)

    def hinted(self, items: Iterable[str | Mark]) -> Iterator[str | Mark]:
        """As `recalled`, with a close match in front of each other sentence that has one."""
        for item in self.recalled(items):
            if not isinstance(item, Mark | Translated):
                yield from self._close_match(_key(item))
            yield item

    def stretches(self, source: str, target: str) -> list[Stretch]:
        """Where the tags of a sentence stand in its translation, if that is the memory's."""
        key = _key(source)
        for index in self._indexes:
            for _, unit in index.get(key, ()):
                known = _Sentence(*unit[0])
                if _renamed(known.target, source) == target:
                    ends = _moved(known.source, source), _moved(known.target, target)
                    return [
                        Stretch(range(ends[0](a), ends[0](b)), range(ends[1](c), ends[1](d)))
                        for a, b, c, d in known.tags
                    ]
        return []

    def _close_match(self, key: str) -> list[Hint]:
        if not _FEWEST_WORDS <= len(words := key.split()) <= _MOST_WORDS:
            return []
        holders = (self._holders.get(word, ()) for word in dict.fromkeys(words))
        shared = collections.Counter(
            itertools.chain(*(own[-_MOST_WITH_A_WORD:] for own in holders))
        )
        likely = [other.split() for other, _ in shared.most_common(_COMPARED)]
        closest = difflib.get_close_matches(words, likely, 1, _LEAST_LIKENESS)
        units = (self._best(["", " ".join(other)], 1) for other in closest)
        return [Hint(known.source, known.target) for unit in units for known in unit]

    @functools.cached_property
    def _holders(self) -> dict[str, list[str]]:
        """For each word, the sentences with it."""
        holders = collections.defaultdict(list)
        for key in dict.fromkeys(itertools.chain(*self._indexes)):
            if len(words := set(key.split())) >= _FEWEST_WORDS - 1:
                for word in words:
                    holders[word].append(key)
        return holders

    def _recalled(self, sentences: Sequence[str], before: str) -> Iterator[str]:
        keys, at = [before, *map(_key, sentences)], 0
        while at < len(sentences):
            unit = self._best(keys, at + 1)
            for own, known in zip(sentences[at : at + len(unit)], unit, strict=True):
                is_given = isinstance(own, Translated)
                yield own if is_given else Translated(own, _renamed(known.target, own))
            if not unit:
                yield sentences[at]
            at += len(unit) or 1

    def _best(self, keys: Sequence[str], at: int) -> list[_Sentence]:
        """From the first file that has any. "It is old." may stand in it with several genders."""
        for index in self._indexes:
            fitting = [
                (before == keys[at - 1], len(unit), number, unit)
                for number, (before, unit) in enumerate(index.get(keys[at], ()))
                if [source for source, *_ in unit] == keys[at : at + len(unit)]
            ]
            if fitting:
                return [_Sentence(*sentence) for sentence in max(fitting)[-1]]
        return []


def memory_paths(given: object) -> list[Path]:
    """From a path, a comma list of paths or a list."""
    names = given.split(",") if isinstance(given, str) and not os.path.isfile(given) else given  # noqa: PTH113 - never raises
    names = [names] if isinstance(names, str | os.PathLike) else names
    require(
        isinstance(names, list | tuple) and all(isinstance(x, str | os.PathLike) for x in names),
        f"translation_memory must be a path or a list of paths, not {type(given).__name__}.",
    )
    return [Path(name).expanduser() for name in names if name]  # type: ignore[attr-defined]


def _key(sentence: str) -> str:
    numbers = itertools.count(1)
    return STAND_IN.sub(lambda _: f"{{{next(numbers)}}}", " ".join(sentence.split()))


def _renamed(target: str, source: str) -> str:
    """With the stand-ins of `source` for those that count from 1."""
    names = {f"{{{number}}}": name for number, name in enumerate(STAND_IN.findall(source), 1)}
    return STAND_IN.sub(lambda found: names.get(found[0], found[0]), target)


def _moved(old: str, new: str) -> Any:
    """For an offset in a text, that in the same text with other stand-ins."""
    pairs = list(zip(STAND_IN.finditer(old), STAND_IN.finditer(new), strict=False))
    return lambda at: at + sum(len(b[0]) - len(a[0]) for a, b in pairs if a.end() <= at)


def _index(units: Iterable[Unit], source: str | None, target: str | None) -> _Index:
    """A unit counts both as it is written, and as the clean sentences that a file would give."""
    index: dict[str, dict[tuple[str, ...], tuple[str, list[Any]]]] = {}
    before = ""
    for own, theirs in units:
        if not (own.message.strip() and theirs.message.strip()):
            continue
        whole = [_Sentence(_key(own.text), _numbered(as_one_line(theirs.text), own.text))]
        clean = _clean_units(own.message, theirs.message, source, target)
        for run in [[whole] * bool(own.text and theirs.text), clean]:
            previous = before
            for unit in run:
                key = previous, *(sentence.source for sentence in unit)
                index.setdefault(unit[0].source, {})[key] = previous, unit
                previous = unit[-1].source
        before = clean[-1][-1].source if clean else whole[0].source
    return {key: list(units.values()) for key, units in index.items()}


def _numbered(target: str, source: str) -> str:
    names = {name: f"{{{number}}}" for number, name in enumerate(STAND_IN.findall(source), 1)}
    return STAND_IN.sub(lambda found: names.get(found[0], found[0]), target)


def _clean_units(
    source: str, target: str, source_language: str | None, target_language: str | None
) -> list[list[_Sentence]]:
    """Sentence by sentence if both sides have as many; else the whole is one unit."""
    marked = MarkedText(nest(message_items(source, str)), source_language)
    if not marked.sentences:
        return []
    translation = _Translation(marked)
    translation.add(nest(message_items(target, str)))
    lines = translation.text.split("\n")
    parts = [
        x for line in lines if _WORD.search(line) for x in split_sentences(line, target_language)
    ]
    is_parallel = len(parts) == len(marked.sentences)
    if not is_parallel:
        parts = divided(" ".join(parts), marked.sentences)
    sentences, end = [], 0
    for text, span, part in zip(marked.sentences, marked.spans, parts, strict=True):
        if not part or sorted(STAND_IN.findall(part)) != sorted(STAND_IN.findall(text)):
            return []
        start = translation.text.find(part, end)
        end = max(start, end) + len(part)
        known = _Sentence(_key(text), _numbered(part, text))
        ends = _moved(text, known.source), _moved(part, known.target)
        tags = [
            [*(ends[0](x - span.start) for x in own), *(ends[1](x - start) for x in theirs)]
            for own, theirs in translation.pairs
            if span.start <= own[0] < own[1] <= span.stop
            and 0 <= start <= theirs[0] < theirs[1] <= end
        ]
        sentences.append(known._replace(tags=tags))
    return [[sentence] for sentence in sentences] if is_parallel else [sentences]


_WORD = regex.compile(r"\w")


class _Translation:
    """A translation as plain text, with its source's stand-ins, and the places of shared tags."""

    def __init__(self, source: MarkedText) -> None:
        self.text = ""
        self.pairs: list[tuple[tuple[int, int], tuple[int, int]]] = []
        self._names = [(tag.opening, name) for name, tag in source.stand_ins.items()]
        self._spans = [
            (x.tag.opening, (x.start, x.end)) for x in source.all_marks() if x.holds_text
        ]

    def add(self, content: Sequence[Inline]) -> None:
        for inline in content:
            start = len(self.text)
            if isinstance(inline, str):
                self.text += self._with_names_hidden(regex.sub(r"[ \t]+", " ", inline))
            elif inline.kind is Kind.PAIR:
                own = _take(self._spans, inline.opening)
                self.add(inline.content)
                self.pairs += [(own, (start, len(self.text)))] if own else []
            elif inline.kind is Kind.WORD:
                self.text += _take(self._names, inline.opening) or ""
            elif inline.kind is not Kind.POINT:
                self.text += "\n"

    def _with_names_hidden(self, text: str) -> str:
        for kept in [own for own, _ in self._names if isinstance(own, Kept) and own in text]:
            text = text.replace(kept, _take(self._names, kept), 1)
        return text


def _take(unused: list[tuple[Any, Any]], markup: str) -> Any:
    """What the source has for its first such tag."""
    at = next((at for at, (opening, _) in enumerate(unused) if opening == markup), None)
    return None if at is None else unused.pop(at)[1]
