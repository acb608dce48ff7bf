"""Lays out a file with markup from its paragraphs, in the flows of text that a person reads."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import regex

from docmt_tf.documents import Translated
from docmt_tf.files.guard import guarded
from docmt_tf.files.layout import FileProblem, Layout, Writing
from docmt_tf.files.markup.inline import Inline
from docmt_tf.files.markup.marked_text import STAND_IN, MarkedText
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit

# Of what a file has already translated, only the sentences so near a new one go to the model.
_KNOWN_NEIGHBOURS = 4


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


Flow = list[Paragraph]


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
    """Each flow is a document, or several where long stretches of it are translated already."""
    paragraphs = _Paragraphs(language, assemble)
    documents: list[list[str]] = []
    locations: list[str] = []
    precedents: list[str] = []  # Too far to be context, they still show how to address.
    for flow in flows:
        for is_near, run in _near_new_ones([x for p in flow for x in paragraphs.add(p)]):
            if is_near:
                documents.append([sentence for sentence, _ in run])
                locations += [location for _, location in run]
            else:
                precedents += [sentence for sentence, _ in run]
    write = functools.partial(paragraphs.write, [*itertools.chain(*documents)])
    return Layout(
        documents,
        locations=locations,
        precedents=precedents,
        write=write,
        paragraphs=paragraphs.contents,
    )


class _Paragraphs:
    """Takes paragraphs apart into sentences, and writes those that lacked a translation."""

    def __init__(self, language: str | None, assemble: Assemble) -> None:
        self._language, self._assemble = language, assemble
        self._wanted: list[tuple[Paragraph, MarkedText]] = []
        self.contents: list[Sequence[Inline]] = []

    def add(self, paragraph: Paragraph) -> list[tuple[str, str]]:
        """Returns its sentences, each with its location."""
        text = MarkedText(paragraph.content, self._language)
        sentences = [_with_numbers(sentence, text) for sentence in text.sentences]
        self.contents.append(paragraph.content)
        if paragraph.existing is None:
            if sentences or paragraph.is_added:
                self._wanted.append((paragraph, text))
        elif sentences:
            targets = MarkedText(paragraph.existing, None).sentences or [""]
            if len(targets) != len(sentences):
                sentences, targets = [" ".join(sentences)], [" ".join(targets)]
            sentences = list(map(Translated, sentences, targets))
        return [(sentence, paragraph.location) for sentence in sentences]

    def write(self, sources: list[str], texts: list[str], writing: Writing) -> str | bytes:
        new = [at for at, sentence in enumerate(sources) if not isinstance(sentence, Translated)]
        headings = self._headings([texts[at] for at in new])
        owners = [(text, sentence) for _, text in self._wanted for sentence in text.sentences]
        translations = (
            _without_numbers(headings.get(sources[at], texts[at]), *owner)
            for at, owner in zip(new, owners, strict=True)
        )
        contents = writing.placer([text for _, text in self._wanted], translations)
        writing.placer.misplaced = {new[at] for at in writing.placer.misplaced}
        paragraphs = [paragraph for paragraph, _ in self._wanted]
        file, unsound = guarded(paragraphs, contents, self._assembled, writing.reread)
        firsts = itertools.accumulate((len(text.sentences) for _, text in self._wanted), initial=0)
        for index, (first, end) in enumerate(itertools.pairwise(firsts)):
            is_too_long = paragraphs[index].is_too_long
            for at in new[first:end]:
                if index in unsound:
                    writing.report(at, FileProblem.SYNTAX)
                elif is_too_long and is_too_long(contents[index]):
                    writing.report(at, FileProblem.TOO_LONG)
        return file

    def _assembled(self, contents: Sequence[Sequence[Inline]]) -> str | bytes:
        edits: dict[Source, list[Edit]] = collections.defaultdict(list)
        for (paragraph, _), content in zip(self._wanted, contents, strict=True):
            if paragraph.is_added or content is not paragraph.content:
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


def _near_new_ones(
    sentences: list[tuple[str, str]],
) -> Iterator[tuple[bool, list[tuple[str, str]]]]:
    reach = range(-_KNOWN_NEIGHBOURS, _KNOWN_NEIGHBOURS + 1)
    new = (at for at, (text, _) in enumerate(sentences) if not isinstance(text, Translated))
    near = {at + step for at in new for step in reach}
    for is_near, run in itertools.groupby(range(len(sentences)), near.__contains__):
        yield is_near, [sentences[at] for at in run]
