"""Lays out a file with markup from its paragraphs, in the flows of text that a person reads."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from docmt_tf.documents import Translated
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.placer import Placer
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
    return Layout(documents, locations=locations, precedents=precedents, write=write)


class _Paragraphs:
    """Takes paragraphs apart into sentences, and writes those that lacked a translation."""

    def __init__(self, language: str | None, assemble: Assemble) -> None:
        self._language, self._assemble = language, assemble
        self._wanted: list[tuple[Paragraph, MarkedText]] = []

    def add(self, paragraph: Paragraph) -> list[tuple[str, str]]:
        """Returns its sentences, each with its location."""
        text = MarkedText(paragraph.content, self._language)
        sentences = text.sentences
        if paragraph.existing is None:
            if sentences or paragraph.is_added:
                self._wanted.append((paragraph, text))
        elif sentences:
            targets = MarkedText(paragraph.existing, None).sentences or [""]
            if len(targets) != len(sentences):
                sentences, targets = [" ".join(sentences)], [" ".join(targets)]
            sentences = list(map(Translated, sentences, targets))
        return [(sentence, paragraph.location) for sentence in sentences]

    def write(self, sources: list[str], texts: list[str], placer: Placer) -> str | bytes:
        new = [at for at, sentence in enumerate(sources) if not isinstance(sentence, Translated)]
        headings = self._headings([texts[at] for at in new])
        contents = placer(
            [text for _, text in self._wanted], (headings.get(sources[at], texts[at]) for at in new)
        )
        placer.misplaced = {new[at] for at in placer.misplaced}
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


def _near_new_ones(
    sentences: list[tuple[str, str]],
) -> Iterator[tuple[bool, list[tuple[str, str]]]]:
    reach = range(-_KNOWN_NEIGHBOURS, _KNOWN_NEIGHBOURS + 1)
    new = (at for at, (text, _) in enumerate(sentences) if not isinstance(text, Translated))
    near = {at + step for at in new for step in reach}
    for is_near, run in itertools.groupby(range(len(sentences)), near.__contains__):
        yield is_near, [sentences[at] for at in run]
