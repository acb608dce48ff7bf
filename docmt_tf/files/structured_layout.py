"""The layout of a file with markup: paragraphs, in the flows of text that a reader follows."""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docmt_tf.documents import Translated
from docmt_tf.files.markup.inline import Inline
from docmt_tf.files.markup.marked_text import MarkedText
from docmt_tf.files.markup.placer import Placer, in_order
from docmt_tf.files.source import Edit, Source

# Of what a file has already translated, only the sentences so near a new one go to the model.
_KNOWN_NEIGHBOURS = 4


class Reading(NamedTuple):
    name: str
    encoding: str | None = None
    language: str | None = None
    target_language: str | None = None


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


Assemble = Callable[[Mapping[Source, Sequence[Edit]]], str | bytes]


class StructuredLayout:
    """Like a `Layout`, but it renders bytes for what is not UTF-8. Each flow is a document."""

    times = ()

    def __init__(self, flows: Iterable[Flow], language: str | None, assemble: Assemble) -> None:
        self.documents: list[list[str]] = []
        self.locations: list[str] = []
        self._assemble, self._language = assemble, language
        self._wanted: list[tuple[Paragraph, MarkedText]] = []
        self.precedents: list[str] = []  # Too far to be context, they still show how to address.
        for flow in flows:
            for is_near, run in _near_new_ones([x for p in flow for x in self._sentences(p)]):
                if is_near:
                    self.documents.append([sentence for sentence, _ in run])
                    self.locations += [location for _, location in run]
                else:
                    self.precedents += [sentence for sentence, _ in run]

    @classmethod
    def of_text(cls, flows: Flows, source: Source, language: str | None) -> "StructuredLayout":
        return cls(flows.all, language, lambda edits: source.edited(edits.get(source, ())))

    def render(self, translations: list[list[str]], placer: Placer | None = None) -> str | bytes:
        placer, sources = placer or Placer(), list(itertools.chain(*self.documents))
        new = [at for at, sentence in enumerate(sources) if not isinstance(sentence, Translated)]
        texts = in_order(self.documents, translations)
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

    def _sentences(self, paragraph: Paragraph) -> list[tuple[str, str]]:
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
