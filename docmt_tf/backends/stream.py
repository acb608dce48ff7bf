"""Sends a stream of sentences to a backend, and hands each result on as soon as it is there.

A list of documents is such a stream too.
"""

import collections
import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf import limits
from docmt_tf.backends.backend import BY_LINE, SENTENCES_PER_CALL, Backend, Reply, in_calls
from docmt_tf.backends.section_options import SectionOptions
from docmt_tf.backends.sections import Section, cut_for_workers, cut_sections, has_text
from docmt_tf.documents import Hint, Mark, Translated, Translation, sentence_lists
from docmt_tf.errors import UserError
from docmt_tf.languages.sentences import split_sentences
from docmt_tf.limits import REMARKS, Status
from docmt_tf.options.request import RequestOptions
from docmt_tf.progress import progress_bar

Alternatives = Sequence[tuple[str, float]]
Items = Iterable[str | Mark]

_USUAL = RequestOptions()

_log = logging.getLogger(__name__)


class Found(NamedTuple):
    alternatives: Alternatives  # Best first, with their ranking scores.
    problems: tuple[str, ...] = ()
    remarks: Status = Status.OK
    confidence: float | None = 1.0
    weak_words: tuple[str, ...] = ()
    is_given: bool = False

    @property
    def translation(self) -> Translation:
        details = self.confidence, self.weak_words, self.is_given
        return Translation(self.alternatives[0][0], self.problems, *details)


_BLANK = Found([("", 0.0)])


def translate_documents(
    backend: Backend,
    documents: Iterable[Iterable[str]],
    request: RequestOptions = _USUAL,
    *,
    report_problems: bool = True,
) -> list[list[str]]:
    found = _search_all(backend, documents, request, report_problems)
    return [[sentence.translation.text for sentence in lines] for lines in found]


def check_documents(
    backend: Backend,
    documents: Iterable[Iterable[str]],
    request: RequestOptions = _USUAL,
    *,
    report_problems: bool = True,
) -> list[list[Translation]]:
    found = _search_all(backend, documents, request, report_problems)
    return [[sentence.translation for sentence in lines] for lines in found]


def search_documents(
    backend: Backend, documents: Iterable[Iterable[str]], request: RequestOptions = _USUAL
) -> list[list[Alternatives]]:
    """For each sentence, its translations and their ranking scores. Blank stays blank."""
    return [[x.alternatives for x in lines] for lines in _search_all(backend, documents, request)]


def as_items(documents: Iterable[Sequence[str]], read_ahead: float) -> Iterator[str | Mark]:
    """Pauses after the document that brings the sentences since the last pause to `read_ahead`."""
    count = 0
    for document in documents:
        yield from document
        yield Mark.END
        if (count := count + len(document)) >= read_ahead:
            count = 0
            yield Mark.PAUSE


def as_documents(results: Iterable[Found | Mark]) -> Iterator[list[Found]]:
    document: list[Found] = []
    for result in results:
        if isinstance(result, Found):
            document.append(result)
        else:
            yield document
            document = []


def search_stream(
    backend: Backend,
    items: Items,
    request: RequestOptions,
    preview: Items | None = None,
    report_problems: bool = True,
) -> Iterator[Found | Mark]:
    """A result for each item but the pauses, in order. The last document must have its end mark.

    `preview` has the same items. With it, one past a limit is refused before any is translated.
    """
    if memory := request.translation_memory:
        items = memory.hinted(items)
    total = None if preview is None else _count(cut_sections(preview, backend))
    waiting: collections.deque[str | Mark] = collections.deque()

    def noted() -> Items:
        for item in items:
            if item is not Mark.PAUSE:
                waiting.append(item)
            yield item

    def known() -> Iterator[Found | Mark]:
        while waiting and not has_text(waiting[0]):
            item = waiting.popleft()
            yield item if isinstance(item, Mark) else _unless_given(item, _BLANK)

    options_of = SectionOptions(backend, request)
    sections = cut_sections(noted(), backend, options_of.needs_openings)
    doubts, done = _Doubts(report_problems, backend.config.source_language), 0
    with progress_bar(total, "Translating", "sentence") as bar:
        for call in _calls(sections, backend.sentences_per_call):
            parts = list(cut_for_workers(call, backend))
            results = _run(backend, parts, list(map(options_of, parts)), doubts)
            done += len(results)
            if total is None:  # It may never end.
                doubts.report()
            if total or done > SENTENCES_PER_CALL:  # A bar would garble a dialogue on a terminal.
                bar.update(min(done, total or done) - bar.n)  # Hints are not in the total.
            for found in results:
                yield from known()
                if not isinstance(item := waiting.popleft(), Hint):
                    yield _unless_given(item, found)
            yield from known()
    doubts.report()
    yield from known()


def _unless_given(sentence: object, found: Found) -> Found:
    """What came with its translation is not ours to change or to doubt."""
    return (
        Found([(sentence.target, 0.0)], is_given=True)
        if isinstance(sentence, Translated)
        else found
    )


def _search_all(
    backend: Backend,
    documents: Iterable[Iterable[str]],
    request: RequestOptions,
    report_problems: bool = True,
) -> list[list[Found]]:
    items = list(as_items(sentence_lists(documents), float("inf")))
    return list(as_documents(search_stream(backend, items, request, items, report_problems)))


def _count(sections: Iterable[Section | None]) -> int:
    return sum(len(section.lines[section.kept]) for section in sections if section)


def _calls(sections: Iterable[Section | None], budget: int) -> Iterator[list[Section]]:
    """A pause ends a call at once, and is itself an empty one."""
    for is_section, group in itertools.groupby(sections, key=bool):
        if is_section:
            yield from in_calls(filter(None, group), lambda section: section.load, budget)
        else:
            yield from ([] for _ in group)


class _Doubts:
    """What the user should know of the translations since the last report."""

    def __init__(self, with_problems: bool, language: str | None) -> None:
        self._with_problems, self._language = with_problems, language
        self._counts: collections.Counter[str] = collections.Counter()
        self._kinds: collections.Counter[str] = collections.Counter()

    def note(self, reply: Reply, sources: Sequence[str], found: Sequence[Found]) -> None:
        for source, sentence in zip(sources, found, strict=True):
            if isinstance(source, Translated):
                continue
            self._counts["unchanged"] += Status.IN_TARGET_LANGUAGE in sentence.remarks
            if Status.SEVERAL_SENTENCES in sentence.remarks:  # Two short ones do no harm.
                self._counts["paragraphs"] += len(split_sentences(source, self._language)) > 2
        self._kinds.update(kind for sentence in found for kind in sentence.problems)
        self._counts.update(
            sentences=len(found),
            doubtful=sum(bool(sentence.problems) for sentence in found),
            split=reply.status & Status.SPLIT,
            fallbacks=reply.fallbacks,
        )

    def report(self) -> None:
        counts = self._counts
        if counts["split"]:
            _log.warning(
                "A long line (over %d tokens) was translated in pieces.", limits.MAX_SENTENCE_TOKENS
            )
        if counts["unchanged"]:
            _log.warning(
                "%d of %d sentences are in the target language already, and stay as they are.",
                counts["unchanged"],
                counts["sentences"],
            )
        if counts["paragraphs"] and self._with_problems:
            _log.warning(
                "%d line(s) hold a whole paragraph, and were translated as one sentence. Split "
                "them for a better translation; --input_format=text does.",
                counts["paragraphs"],
            )
        if counts["fallbacks"]:
            _log.warning(
                "%d window(s) came out with the wrong number of BREAKs; as a fallback, their "
                "sentences were translated alone.",
                counts["fallbacks"],
            )
        if counts["doubtful"] and self._with_problems:
            _log.warning(
                "%d of %d translations are doubtful (%s).",
                counts["doubtful"],
                counts["sentences"],
                ", ".join(f"{kind}: {count:,}" for kind, count in self._kinds.most_common()),
            )
        counts.clear()
        self._kinds.clear()


def _run(
    backend: Backend, call: Sequence[Section], options: list[str], doubts: _Doubts
) -> list[Found]:
    if not call:
        return []
    texts = ["\n".join(section.lines) for section in call]
    replies = backend.translate(texts, options)
    results: list[Found] = []
    for section, reply in zip(call, replies, strict=True):
        found = _lines(section, reply)
        doubts.note(reply, section.lines[section.kept], found)
        results += found
    return results


def _lines(section: Section, reply: Reply) -> Sequence[Found]:
    lines = reply.alternatives or [[(line, 0.0)] for line in reply.translation.split("\n")]
    if len(lines) != len(section.lines):
        raise UserError(f"{len(section.lines)} lines were sent, but {len(lines)} came back.")
    columns = []
    for name in BY_LINE:
        columns.append(text.split("\n") if (text := getattr(reply, name)) else [""] * len(lines))
        if len(columns[-1]) != len(lines):
            raise UserError(f"{len(lines)} lines came back, but {name} for {len(columns[-1])}.")
    return list(map(_found, lines, *columns))[section.kept]


def _found(alternatives: Alternatives, problems: str, confidence: str, weak_words: str) -> Found:
    names = list(filter(None, problems.split(",")))
    return Found(
        alternatives,
        problems=tuple(name for name in names if name not in REMARKS),
        remarks=Status(sum(REMARKS.get(name, 0) for name in names)),
        confidence=float(confidence) if confidence else None,
        weak_words=tuple(weak_words.split()),
    )
