"""Lays out a file with markup from its paragraphs, in the flows of text that a person reads."""

import collections
import dataclasses
import functools
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

import regex

from docmt_tf.documents import Translated
from docmt_tf.files.guard import guarded
from docmt_tf.files.layout import FileProblem, Kept, Layout, Piece, Writing
from docmt_tf.files.markup.inline import Inline, text_of
from docmt_tf.files.markup.marked_text import STAND_IN, MarkedText
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit


@dataclasses.dataclass(frozen=True)
class Paragraph:
    content: Sequence[Inline]
    source: Source
    location: str
    write: Callable[[Sequence[Inline]], Iterable[Edit]]
    is_heading: bool = False
    # In a file of two languages: it is written beside its source, even if they are the same.
    is_added: bool = False
    existing: Sequence[Inline] | None = None  # Its translation, which stays.
    # Whether a translation keeps its syntax. Without this, the whole file is read again to see.
    is_sound: Callable[[Sequence[Inline]], bool] | None = None
    is_too_long: Callable[[Sequence[Inline]], bool] | None = None
    # Puts in what an earlier output has in its place, if that takes more than replacing it.
    adopt: Callable[[str], Edit | None] | None = None
    span: range | None = None  # Where it stands, if that is not where it is written.
    key: str = ""  # As in `Piece`.

    def place(self) -> tuple[str, range]:
        return self.source.text, self._span

    def keeping(self, raw: str) -> Edit | None:
        return self.adopt(raw) if self.adopt else Edit(self._span, raw)

    @functools.cached_property
    def _span(self) -> range:
        spans = [self.span] if self.span else [edit.span for edit in self.write(self.content)]
        return range(min(x.start for x in spans), max(x.stop for x in spans))


Flow = list[Paragraph]


def only_escaped(_: Sequence[Inline]) -> bool:
    """As `is_sound`, where no text can become markup, yet the reader picks text by its words."""
    return True


class Flows:
    """The main text, and what stands beside it and must not interrupt it: a table, a footnote."""

    def __init__(self) -> None:
        self.main: Flow = []
        self.all = [self.main]

    def aside(self) -> Flow:
        self.all.append([])
        return self.all[-1]

    def layout(self, source: Source, language: str | None) -> Layout:
        """For a file that is one text."""
        return flows_layout(self.all, language, lambda edits: source.edited(edits.get(source, ())))


# Makes the whole file from the edits of each of its texts.
Assemble = Callable[[Mapping[Source, Sequence[Edit]]], str | bytes]


def flows_layout(flows: Iterable[Flow], language: str | None, assemble: Assemble) -> Layout:
    """Each flow is a document."""
    paragraphs = _Paragraphs(language, assemble)
    documents = [[x for paragraph in flow for x in paragraphs.add(paragraph)] for flow in flows]
    return Layout(
        list(filter(None, documents)),
        locations=paragraphs.locations,
        write=paragraphs.write,
        pieces=paragraphs.pieces,
    )


class _Paragraphs:
    """Takes paragraphs apart into sentences, and writes those that lacked a translation."""

    def __init__(self, language: str | None, assemble: Assemble) -> None:
        self._language, self._assemble = language, assemble
        self._wanted: list[tuple[Paragraph, MarkedText]] = []
        self.pieces: list[Piece] = []  # Of the same.
        self.locations: list[str] = []

    def add(self, paragraph: Paragraph) -> list[str]:
        text = MarkedText(paragraph.content, self._language)
        sentences = [_with_numbers(sentence, text) for sentence in text.sentences]
        if paragraph.existing is None:
            if sentences or paragraph.is_added or paragraph.key:
                numbers = range(len(self.locations), len(self.locations) + len(sentences))
                self._wanted.append((paragraph, text))
                self.pieces.append(
                    Piece(text_of(paragraph.content), numbers, paragraph.place, paragraph.key)
                )
        elif sentences:
            targets = MarkedText(paragraph.existing, None).sentences or [""]
            if len(targets) != len(sentences):
                sentences, targets = [" ".join(sentences)], [" ".join(targets)]
            sentences = list(map(Translated, sentences, targets))
        self.locations += [paragraph.location] * len(sentences)
        return sentences

    def write(self, texts: list[str], writing: Writing) -> str | bytes:
        paragraphs = [paragraph for paragraph, _ in self._wanted]
        kept = dict(self._keeping(writing.kept))
        contents = self._placed(texts, kept, writing.placer)
        assemble = functools.partial(self._assembled, kept)
        file, unsound = guarded(paragraphs, contents, assemble, writing.reread)
        for index, (paragraph, piece) in enumerate(zip(paragraphs, self.pieces, strict=True)):
            for at in piece.sentences:
                if index in unsound:
                    writing.report(at, FileProblem.SYNTAX)
                elif paragraph.is_too_long and paragraph.is_too_long(contents[index]):
                    writing.report(at, FileProblem.TOO_LONG)
        return file

    def _keeping(self, kept: Iterable[Kept]) -> Iterator[tuple[int, Edit]]:
        for first, last, raw, _ in kept:
            paragraph, end = self._wanted[first][0], self._wanted[last][0].place()[1]
            if edit := paragraph.keeping(raw):
                edit = (
                    edit._replace(span=range(edit.span.start, end.stop)) if last > first else edit
                )
                yield from ((index, edit) for index in range(first, last + 1))

    def _placed(
        self, texts: list[str], kept: Container[int], placer: Placer
    ) -> list[Sequence[Inline]]:
        numbers = [at for piece in self.pieces for at in piece.sentences]
        headings, translations = self._headings([texts[at] for at in numbers]), []
        for index, ((_, text), piece) in enumerate(zip(self._wanted, self.pieces, strict=True)):
            for sentence, at in zip(text.sentences, piece.sentences, strict=True):
                new = _without_numbers(headings.get(sentence, texts[at]), text, sentence)
                translations.append(sentence if index in kept else new)
        contents = placer([text for _, text in self._wanted], translations)
        placer.misplaced = {numbers[at] for at in placer.misplaced}
        return contents

    def _assembled(
        self, kept: Mapping[int, Edit], contents: Sequence[Sequence[Inline]]
    ) -> str | bytes:
        edits: dict[Source, list[Edit]] = collections.defaultdict(list)
        for index, ((paragraph, _), content) in enumerate(zip(self._wanted, contents, strict=True)):
            if index in kept:
                edits[paragraph.source].append(kept[index])
            elif paragraph.is_added or content is not paragraph.content:
                edits[paragraph.source] += paragraph.write(content)
        return self._assemble(edits)

    def _headings(self, translations: Sequence[str]) -> dict[str, str]:
        """A table of contents, or a link, that repeats a heading gets the heading's translation."""
        sentences = ((p.is_heading, s) for p, text in self._wanted for s in text.sentences)
        pairs = zip(sentences, translations, strict=True)
        return dict(reversed([(source, new) for (is_heading, source), new in pairs if is_heading]))


def _numbers(sentence: str, text: MarkedText) -> dict[str, str]:
    """The stand-ins that the model reads as a number, by that number, if it is the only such."""
    names = STAND_IN.findall(sentence)
    tags = {name: text.stand_ins[name] for name in names if name in text.stand_ins}
    taken = {"", *regex.findall(r"\d+", STAND_IN.sub("", sentence))}
    return {tag.reads_as: name for name, tag in tags.items() if tag.reads_as not in taken}


def _with_numbers(sentence: str, text: MarkedText) -> str:
    for number, name in _numbers(sentence, text).items():
        sentence = sentence.replace(name, number)
    return sentence


def _without_numbers(translation: str, text: MarkedText, sentence: str) -> str:
    for number, name in _numbers(sentence, text).items():
        translation = regex.sub(rf"(?<![\d{{]){number}(?!\d)", name, translation, count=1)
    return translation
