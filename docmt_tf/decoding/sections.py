"""Sends documents of any length to a backend, in sections that give the same text as the whole."""

import collections
import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from docmt_tf.config import ModelConfig, RequestOptions
from docmt_tf.decoding import limits
from docmt_tf.decoding.backend import Backend, Reply, in_calls, lacks_options
from docmt_tf.decoding.limits import Status
from docmt_tf.documents.document import Translation
from docmt_tf.errors import UserError
from docmt_tf.progress import progress_bar

Alternatives = Sequence[tuple[str, float]]

# What the graph takes for a blank line. It counts blocks without those, so we must too.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\xad\ufeff\u200b]*")
_TYPICAL_SENTENCE_BYTES = 200
# Blocks count from the start of what is sent, so the lines before a section are filled up to whole
# blocks. A line without words is not translated, and so costs next to nothing.
_FILLER = "."
_USUAL = RequestOptions()

_log = logging.getLogger(__name__)


class _Section(NamedTuple):
    lines: Sequence[str]
    kept: slice  # The lines around it are only context.


class _Found(NamedTuple):
    alternatives: Alternatives
    problems: tuple[str, ...] = ()


def translate_documents(
    backend: Backend,
    documents: Sequence[Sequence[str]],
    request: RequestOptions = _USUAL,
    *,
    report_problems: bool = True,
) -> list[list[str]]:
    found = _search(backend, documents, request, report_problems)
    return [[sentence.alternatives[0][0] for sentence in lines] for lines in found]


def check_documents(
    backend: Backend, documents: Sequence[Sequence[str]], request: RequestOptions = _USUAL
) -> list[list[Translation]]:
    return [
        [Translation(found.alternatives[0][0], found.problems) for found in lines]
        for lines in _search(backend, documents, request)
    ]


def search_documents(
    backend: Backend, documents: Sequence[Sequence[str]], request: RequestOptions = _USUAL
) -> list[list[Alternatives]]:
    """For each sentence, its translations and their ranking scores. Blank stays blank."""
    found = _search(backend, documents, request)
    return [[sentence.alternatives for sentence in lines] for lines in found]


def _search(
    backend: Backend,
    documents: Sequence[Sequence[str]],
    request: RequestOptions,
    report_problems: bool = True,
) -> list[list[_Found]]:
    filled = [_filled_lines(number, document) for number, document in enumerate(documents, 1)]
    sections = [section for lines in filled for section in _cut(lines, backend)]
    results = _run(backend, sections, request.encoded())
    if report_problems:
        _report_problems(results)
    found = iter(results)
    blank = _Found([("", 0.0)])
    return [
        [blank if _BLANK.fullmatch(sentence) else next(found) for sentence in document]
        for document in documents
    ]


def _filled_lines(number: int, document: Sequence[str]) -> list[str]:
    if isinstance(document, str) or not all(isinstance(sentence, str) for sentence in document):
        raise UserError(f"Document {number} is not a list of sentences, each a string.")
    for position, sentence in enumerate(document, 1):
        if (size := len(sentence.encode(errors="replace"))) > limits.MAX_LINE_BYTES:
            raise UserError(
                f"Sentence {position} of document {number} has {size:,} bytes, "
                f"and the limit is {limits.MAX_LINE_BYTES:,}."
            )
    return [
        sentence.replace("\n", " ").encode(errors="replace").decode()
        for sentence in document
        if not _BLANK.fullmatch(sentence)
    ]


def _cut(lines: Sequence[str], backend: Backend) -> Iterator[_Section]:
    config = backend.config
    if config is None or config.search.reads_memory(config.context):
        limits.check_memory_size(len(lines))
        yield from [_Section(lines, slice(None))] if lines else []
        return
    unit, before, after = _margins(config)
    start = 0
    while start < len(lines):
        end = start + unit
        load = _load(lines[start:end])
        while end < len(lines):
            load += _load(lines[end : end + unit])
            if load > backend.sentences_per_call:
                break
            end += unit
        earlier = lines[max(start - before, 0) : start]
        lead = [_FILLER] * (-len(earlier) % unit) + list(earlier)
        yield _Section(
            [*lead, *lines[start : end + after]], slice(len(lead), len(lead) + end - start)
        )
        start = end


def _margins(config: ModelConfig) -> tuple[int, int, int]:
    """Where a section may start, and the lines it needs before and after."""
    context, search = config.context, config.search
    if not search.use_context:
        return 1, 0, 0
    unit = search.block_size if context.target_prev and search.target_context == "force" else 1
    return unit, context.sentences_before, context.source_next


def _load(lines: Iterable[str]) -> float:
    """In sentences; a very long line counts as several."""
    return sum(max(len(line.encode()) / _TYPICAL_SENTENCE_BYTES, 1) for line in lines)


def _run(backend: Backend, sections: Sequence[_Section], options: str) -> list[_Found]:
    found: list[_Found] = []
    is_checked = True
    status = fallbacks = 0
    total = sum(len(section.lines[section.kept]) for section in sections)
    with progress_bar(total, "Translating", "sentence") as bar:
        for call in in_calls(
            sections, lambda section: _load(section.lines), backend.sentences_per_call
        ):
            texts = ["\n".join(section.lines) for section in call]
            # A user's own backend need not take options.
            replies = backend(texts, options) if options else backend(texts)
            for section, reply in zip(call, replies, strict=True):
                found += _lines(section, reply)
                status, fallbacks = status | reply.status, fallbacks + reply.fallbacks
                is_checked &= reply.problems is not None
            bar.update(len(found) - bar.n)
    if status & Status.SPLIT:
        _log.warning(
            "A long line (over %d tokens) was translated in pieces.", limits.MAX_SENTENCE_TOKENS
        )
    if fallbacks:
        _log.warning(
            "%d window(s) came out with the wrong number of BREAKs; as a fallback, their "
            "sentences were translated alone.",
            fallbacks,
        )
    if not is_checked:
        _log.warning("This export does not check its translations. Export the model again.")
    return found


def _report_problems(found: Sequence[_Found]) -> None:
    doubtful = [sentence.problems for sentence in found if sentence.problems]
    kinds = collections.Counter(itertools.chain(*doubtful)).most_common()
    if doubtful:
        counts = ", ".join(f"{kind}: {count:,}" for kind, count in kinds)
        _log.warning("%d of %d translations are doubtful (%s).", len(doubtful), len(found), counts)


def _lines(section: _Section, reply: Reply) -> Sequence[_Found]:
    if reply.status & Status.UNKNOWN_OPTIONS:
        raise lacks_options("The export")
    if reply.status & Status.TOO_LARGE:
        raise UserError(
            f"A document that must be translated whole is over {limits.MAX_DOCUMENT_BYTES:,} "
            f"bytes or {limits.MAX_DOCUMENT_LINES:,} lines. Divide it into chapters."
        )
    lines = reply.alternatives or [[(line, 0.0)] for line in reply.translation.split("\n")]
    if len(lines) != len(section.lines):
        raise UserError(f"{len(section.lines)} lines were sent, but {len(lines)} came back.")
    problems = [""] * len(lines) if reply.problems is None else reply.problems.split("\n")
    if len(problems) != len(lines):
        raise UserError(f"{len(lines)} lines came back, but problems for {len(problems)}.")
    kinds = (tuple(filter(None, names.split(","))) for names in problems)
    return list(map(_Found, lines, kinds))[section.kept]
