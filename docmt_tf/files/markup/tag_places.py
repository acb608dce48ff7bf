"""Where each tag belongs in a translation: a pair around its words, and a lone one between two."""

import bisect
from collections.abc import Sequence

import numpy as np
import regex

from docmt_tf.files.markup.correspondence import Correspondence
from docmt_tf.files.markup.inline import Kind
from docmt_tf.files.markup.marked_text import Mark
from docmt_tf.files.markup.no_break_spaces import NO_BREAK
from docmt_tf.files.markup.parallel_text import ParallelText

_CERTAIN = 1e3  # Outweighs any words at the edges of a pair.

_SPACE, _LAST_SPACE = (regex.compile(rf"{way}[^\S{NO_BREAK}]") for way in ("", "(?r)"))


class Siblings:
    """Shares out the `room` of their parent, so that no two overlap."""

    def __init__(self, texts: ParallelText, words: Correspondence, room: range) -> None:
        self._texts, self._words, self._room = texts, words, room
        self._is_free = np.ones(len(room), bool)  # For each character.

    def place(self, marks: Sequence[Mark]) -> list[range]:
        """The surest ones choose first."""
        scores, placed = list(map(self._scores, marks)), [range(0)] * len(marks)
        for at in sorted(range(len(marks)), key=lambda at: -scores[at][1].max(initial=-1)):
            start, end = self._choose(marks[at], *scores[at])
            self._is_free[start - self._room.start : end - self._room.start] = False
            placed[at] = range(start, end)
        return placed

    def _scores(self, mark: Mark) -> tuple[int, np.ndarray]:
        """From some target word on: above 0 for those that belong inside the pair."""
        sources = self._words.source.within(mark.start, mark.end)
        if len(sources) == 1 and sources[0] in self._words.first_parts:
            return self._words.first_parts[sources[0]], np.array([_CERTAIN])
        first, scores = self._words.scores(sources)
        if not (sources and (certain := self._certain_words(sources))):
            return first, scores
        start, stop = min(first, certain.start), max(first + len(scores), certain.stop)
        scores = np.pad(scores, (first - start, stop - first - len(scores)), constant_values=-0.5)
        scores[certain.start - start : certain.stop - start] = _CERTAIN
        return start, scores

    def _certain_words(self, sources: range) -> range:
        """Those that a pair must hold: it has their sentence or initial, or runs past its edge."""
        texts, source, target = self._texts, self._words.source, self._words.target
        numbers = [texts.sentence_at(source.starts[word]) for word in (sources[0], sources[-1])]
        first, last = (
            source.within(x.start, x.stop) for x in map(texts.source.spans.__getitem__, numbers)
        )
        opening, closing = (
            target.within(x.start, x.stop) for x in map(texts.spans.__getitem__, numbers)
        )
        from_start, to_end = sources.start == first.start, sources.stop == last.stop
        if numbers[0] == numbers[1] and not (from_start and to_end):
            part = self._words.first_parts.get(sources.start)
            return range(0) if part is None else range(part, part + 1)
        start = opening.start if from_start else max(opening.stop - 1, opening.start)
        return range(start, closing.stop if to_end else min(closing.start + 1, closing.stop))

    def _choose(self, mark: Mark, first: int, scores: np.ndarray) -> tuple[int, int]:
        texts, words = self._texts, self._words.target
        start, end = texts.exact(mark.start), texts.exact(mark.end)
        if start is not None and end is not None and self._fits(start, end):
            return start, end
        if not len(scores):
            return self._around_marks(mark)
        chosen = self._best_stretch(first, scores)
        if not chosen:  # Its words are taken, so a neighbour will have to do.
            texts.misplaced.add(texts.sentence_at(mark.start))
            around = (x for x in (first + len(scores), first - 1) if 0 <= x < len(words))
            word = next((x for x in around if self._fits(words.starts[x], words.ends[x])), None)
            if word is None:
                return self._nowhere(words.ends[first + int(scores.argmax())])
            chosen = range(word, word + 1)
        start, end = words.starts[chosen[0]], words.ends[chosen[-1]]
        wider_start, wider_end = self._with_marks(mark, start, end)
        start = wider_start if self._fits(wider_start, end) else start
        return start, wider_end if self._fits(start, wider_end) else end

    def _best_stretch(self, first: int, scores: np.ndarray) -> range:
        """The free words in a row whose scores add up highest (Kadane's algorithm)."""
        starts, ends = self._words.target.starts, self._words.target.ends
        best, best_total, begun, total = range(0), -np.inf, first, 0.0
        for word, score in enumerate(scores.tolist(), first):
            if not self._fits(starts[word], ends[word]):
                total = 0.0
                continue
            if total <= 0 or not self._fits(ends[word - 1], starts[word]):
                begun, total = word, 0.0
            total += score
            if total > best_total:
                best, best_total = range(begun, word + 1), total
        return best

    def _with_marks(self, mark: Mark, start: int, end: int) -> tuple[int, int]:
        """The punctuation at a pair's edges, and what it holds beyond its sentences."""
        texts, source, target = self._texts, self._words.source, self._words.target
        own = source.within(mark.start, mark.end)
        leading = len(source.text[mark.start : source.starts[own[0]]].strip())
        trailing = len(source.text[source.ends[own[-1]] : mark.end].strip())
        start, end = texts.before_marks(start, leading), texts.after_marks(end, trailing)
        first, last = texts.exact(mark.start), texts.exact(mark.end)
        if first is not None and first <= start and not target.within(first, start):
            start = first if leading or texts.text[first:start].isspace() else start
        if last is not None and last >= end and not target.within(end, last):
            end = last if trailing or texts.text[end:last].isspace() else end
        return start, end

    def _around_marks(self, mark: Mark) -> tuple[int, int]:
        """For a pair that holds only punctuation."""
        marks = self._texts.source.text[mark.start : mark.end].strip()
        near = place_point(mark, self._texts, self._words)
        found = self._texts.text.find(marks, max(near - len(marks), 0), self._room.stop)
        if marks and found >= 0 and self._fits(found, found + len(marks)):
            return found, found + len(marks)
        return self._nowhere(near)

    def _nowhere(self, near: int) -> tuple[int, int]:
        is_free, offset = self._is_free, self._room.start
        at = min(max(near - offset, 0), len(is_free))
        while 0 < at < len(is_free) and not (is_free[at] or is_free[at - 1]):
            at += 1
        return offset + at, offset + at

    def _fits(self, start: int, end: int) -> bool:
        offset = self._room.start
        is_inside = offset <= start <= end <= self._room.stop
        return is_inside and bool(self._is_free[start - offset : end - offset].all())


def place_point(mark: Mark, texts: ParallelText, words: Correspondence) -> int:
    """Beside the translation of the word that it touches. A line end keeps its share instead."""
    if (exact := texts.exact(mark.start)) is not None:
        return exact
    number = texts.sentence_at(mark.start)
    old, new = texts.source.spans[number], texts.spans[number]
    source, target = words.source, words.target
    sources, targets = source.within(old.start, old.stop), target.within(new.start, new.stop)
    following = bisect.bisect_left(source.starts, mark.start, sources.start, sources.stop)
    if mark.is_space or not (sources and targets):
        at = new.start + (mark.start - old.start) * len(new) // len(old)
    elif following == sources.start:
        at = target.starts[targets[0]]
    elif following < sources.stop and source.starts[following] == mark.start:
        at = target.starts[words.counterpart(following)]
    else:
        word = targets[-1] if following == sources.stop else words.counterpart(following - 1)
        marks = source.text[source.ends[following - 1] : mark.start].strip()
        at = texts.after_marks(target.ends[word], len(marks))
    if not (mark.is_space or stands_free(mark, texts)):
        return at
    text = texts.text
    space = _SPACE.search(text, at, new.stop) or _LAST_SPACE.search(text, new.start, at)
    return space.start() if space else new.stop


def stands_free(mark: Mark, texts: ParallelText) -> bool:
    """Whether it has a space on either side within a sentence, whose translation has only one."""
    around = texts.source.text[max(mark.start - 1, 0) : mark.end + 1]
    return mark.tag.kind is not Kind.PAIR and around.isspace() and texts.is_in_sentence(mark.start)
