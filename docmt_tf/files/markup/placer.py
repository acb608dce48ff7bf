"""Puts the tags of a file's paragraphs back, and asks the model about all of them at once."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from docmt_tf.documents import Link
from docmt_tf.files.markup.inline import Inline, Kind
from docmt_tf.files.markup.marked_text import STAND_IN, Mark, MarkedText
from docmt_tf.files.markup.parallel_text import Links, ParallelText
from docmt_tf.files.markup.special_text import Kept
from docmt_tf.files.markup.tag_places import Siblings, place_point, stands_free

LinkWords = Callable[[Sequence[tuple[str, str]]], Sequence[Sequence[Link]]]


class Placer:
    """Without `link_words`, tags go by spelling and by their place in the sentence."""

    def __init__(self, link_words: LinkWords | None = None) -> None:
        self._link_words = link_words
        self.misplaced: set[int] = set()  # The sentences in which a tag could not follow its words.

    def __call__(
        self, texts: Sequence[MarkedText], translations: Iterable[str]
    ) -> list[Sequence[Inline]]:
        """One that came back unchanged keeps its very `content`."""
        remaining, changed, count = iter(translations), {}, 0
        for index, text in enumerate(texts):
            own = [*itertools.islice(remaining, len(text.sentences))]
            if own != text.sentences:
                changed[index] = count, ParallelText(text, own)
            count += len(own)
        pairs = [*dict.fromkeys(p for _, one in changed.values() for p in one.unsettled())]
        links = {}
        if pairs and self._link_words:
            links = dict(zip(pairs, self._link_words(pairs), strict=True))
        contents = [text.content for text in texts]
        for index, (first, parallel) in changed.items():
            contents[index] = _restored(parallel, links)
            self.misplaced |= {first + number for number in parallel.misplaced}
        return contents


class _Placed(NamedTuple):
    start: int
    end: int
    number: int  # Among its siblings in the source, which breaks a tie.


def _restored(texts: ParallelText, links: Links) -> list[Inline]:
    if not texts.source.marks:
        return _plain(texts, 0, len(texts.text))
    return _Tree(texts, links).content(texts.source.marks, 0, len(texts.text))


class _Tree:
    """Builds one paragraph's translation as a tree, so its tags always come out well nested."""

    def __init__(self, texts: ParallelText, links: Links) -> None:
        self._texts, self._words = texts, texts.correspondence(links)
        self._ordered = (mark.tag for mark in texts.source.all_marks() if _is_ordered(mark))

    def content(self, marks: Sequence[Mark], start: int, end: int) -> list[Inline]:
        texts, content = self._texts, []
        for first, last, number in self._places(marks, range(start, end)):
            content += _plain(texts, start, first)
            start, mark = max(start, first), marks[number]
            if mark.tag.kind is Kind.PAIR:
                inner = self.content(mark.inner, start, max(start, last))
                content.append(dataclasses.replace(mark.tag, content=inner))
                start = max(start, last)
            elif mark.is_space:  # It takes the place of one.
                has_space = start < end and texts.text[start].isspace()
                content += [mark.tag] if has_space or mark.tag.kind is not Kind.WRAP else []
                start += has_space
            else:
                content += [" "] * stands_free(mark, texts)
                content.append(next(self._ordered) if _is_ordered(mark) else mark.tag)
        return content + _plain(texts, start, end)

    def _places(self, marks: Sequence[Mark], room: range) -> list[_Placed]:
        numbers = [number for number, mark in enumerate(marks) if mark.holds_text]
        spans = Siblings(self._texts, self._words, room).place([marks[n] for n in numbers])
        pairs = sorted(_Placed(x.start, x.stop, n) for x, n in zip(spans, numbers, strict=True))
        points = []
        for number, mark in enumerate(marks):
            if not mark.holds_text:
                at = min(max(place_point(mark, self._texts, self._words), room.start), room.stop)
                around = bisect.bisect_left(pairs, (at,)) - 1
                at = max(at, pairs[around].end) if around >= 0 else at
                points.append(_Placed(at, at, number))
        return sorted([*pairs, *points])


def _plain(texts: ParallelText, start: int, end: int) -> list[Inline]:
    content: list[Inline] = []
    for found in STAND_IN.finditer(texts.text, start, max(start, end)):
        if tag := texts.source.stand_ins.get(found[0]):
            is_text = isinstance(tag.opening, Kept)
            content += [texts.text[start : found.start()], tag.opening if is_text else tag]
            start = found.end()
    return list(filter(None, [*content, texts.text[start:end]]))


def _is_ordered(mark: Mark) -> bool:
    return mark.tag.keeps_order and mark.tag.kind is Kind.POINT
