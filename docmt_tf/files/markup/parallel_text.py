"""A paragraph's plain text beside its translation, between whose sentences all is the same."""

import bisect
from collections.abc import Mapping, Sequence

import regex

from docmt_tf.documents import Link, Stretch
from docmt_tf.files.markup.correspondence import WORD, Correspondence, SentencePair
from docmt_tf.files.markup.inline import Kind
from docmt_tf.files.markup.marked_text import STAND_IN, MarkedText
from docmt_tf.files.markup.no_break_spaces import with_no_break_spaces

Links = Mapping[tuple[str, str], Sequence[Link | Stretch]]  # By a sentence and its translation.

_MARKS_AFTER = regex.compile(r"(?: ?[^\w\s{\p{Ps}])*+")
_MARKS_BEFORE = regex.compile(r"(?r)[^\w\s}\p{Pe},.;:!?]*+")


class ParallelText:
    def __init__(self, source: MarkedText, translations: Sequence[str]) -> None:
        self.source = source
        self.misplaced: set[int] = set()  # The sentences in which a tag could not follow its words.
        self.given: dict[tuple[int, int], tuple[int, int]] = {}  # Pairs' edges, by a memory.
        self.spans: list[range] = []  # Of the translations, in `text`.
        pieces, copied, length = [], 0, 0
        for number, (span, text) in enumerate(zip(source.spans, translations, strict=True)):
            text = with_no_break_spaces(source.text[span.start : span.stop], text)
            pieces += [source.text[copied : span.start], self._with_stand_ins(number, text)]
            start = length + len(pieces[-2])
            copied, length = span.stop, start + len(pieces[-1])
            self.spans.append(range(start, length))
        self.text = "".join(pieces) + source.text[copied:]
        self._starts = [span.start for span in source.spans]

    def unsettled(self) -> list[tuple[str, str]]:
        """The sentences, with their translations, that have a tag between two of their words."""
        text, spans = self.source.text, self.source.spans
        marks = (mark for mark in self.source.all_marks() if mark.tag.kind is not Kind.WRAP)
        numbers = {
            number
            for edge in {edge for mark in marks for edge in (mark.start, mark.end)}
            if self.is_in_sentence(edge)
            and WORD.search(text, spans[number := self.sentence_at(edge)].start, edge)
            and WORD.search(text, edge, spans[number].stop)
        }
        return [pair for pair in map(self._texts, sorted(numbers)) if pair[0] != pair[1]]

    def correspondence(self, links: Links) -> Correspondence:
        sentences = []
        for number, (old, new) in enumerate(zip(self.source.spans, self.spans, strict=True)):
            known = links.get(self._texts(number), ())
            sentences.append(SentencePair(old, new, [x for x in known if isinstance(x, Link)]))
            for own, theirs in (x for x in known if isinstance(x, Stretch)):
                pair = old.start + own.start, old.start + own.stop
                self.given[pair] = new.start + theirs.start, new.start + theirs.stop
        pairs = (mark for mark in self.source.all_marks() if mark.holds_text)
        edges = sorted({edge for mark in pairs for edge in (mark.start, mark.end)})
        return Correspondence(self.source.text, self.text, sentences, edges, self.source.initials)

    def sentence_at(self, offset: int) -> int:
        """The last one that has begun at this offset of the source."""
        return max(bisect.bisect_right(self._starts, offset) - 1, 0)

    def is_in_sentence(self, offset: int) -> bool:
        span = self.source.spans[self.sentence_at(offset)]
        return span.start < offset < span.stop

    def exact(self, offset: int) -> int | None:
        """Where a place of the source is now, if it lies between the sentences."""
        if self.is_in_sentence(offset):
            return None
        number = bisect.bisect_left(self._starts, offset) - 1
        return offset + (self.spans[number].stop - self.source.spans[number].stop) * (number >= 0)

    def before_marks(self, at: int, most: int) -> int:
        """Steps back over at `most` so much punctuation of the translation."""
        return _MARKS_BEFORE.match(self.text, max(at - most, 0), at).start()

    def after_marks(self, at: int, most: int) -> int:
        return _MARKS_AFTER.match(self.text, at, at + most).end()

    def _texts(self, number: int) -> tuple[str, str]:
        source, target = self.source.spans[number], self.spans[number]
        return self.source.text[source.start : source.stop], self.text[target.start : target.stop]

    def _with_stand_ins(self, number: int, translation: str) -> str:
        """Each of the sentence's own, once, and in the source's order where that matters."""
        tags = self.source.stand_ins
        own = [name for name in STAND_IN.findall(self.source.sentences[number]) if name in tags]
        missing, ordered = set(own), (name for name in own if tags[name].keeps_order)

        def checked(found: regex.Match) -> str:
            if (name := found[0]) not in missing:
                return "" if name in tags else name
            missing.remove(name)
            due = next(ordered) if tags[name].keeps_order else name
            if tags[due].opening != tags[name].opening:
                self.misplaced.add(number)
            return due

        written = set(STAND_IN.findall(translation))
        if lost := [name for name in own if name not in written]:
            self.misplaced.add(number)
        return STAND_IN.sub(checked, " ".join([translation, *lost]))
