"""The options that go with each section: its terms, and what only the whole document can tell."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence

from docmt_tf.backends.backend import Backend
from docmt_tf.backends.sections import Section, has_text, sendable, size_of
from docmt_tf.config import FORMAL, INFORMAL
from docmt_tf.documents import Translated
from docmt_tf.glossaries.glossary import Glossary
from docmt_tf.languages.record import language_of
from docmt_tf.limits import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_LINES, MAX_LINE_BYTES
from docmt_tf.options.request import AUTO, FREE, RequestOptions

_BYTES_BESIDE_A_LINE = 16  # Its end, and what opens its `target` option.


@dataclasses.dataclass
class _Survey:
    opening: Sequence[str] = ()
    names: Sequence[str] = ()
    formality: str | None = None


class SectionOptions:
    def __init__(self, backend: Backend, request: RequestOptions) -> None:
        config, known = backend.config, backend.option_names
        self._backend, self._request = backend, request
        self._language = config.source_language
        self._glossary = None if request.glossary is None else Glossary.of(request.glossary)
        self._formality = AUTO if request.settles_form(config) else request.formality
        if self._formality == FREE and FREE not in known:  # An older export's default.
            self._formality = None
        self._asks_for_remarks = "remarks" in known
        self._sends_names = config.keeps_names and "name" in known
        reads_targets = config.search.forces(config.context) or self._formality == AUTO
        self._sends_targets = reads_targets and "target" in known
        self._survey = _Survey()

    @property
    def needs_openings(self) -> bool:
        return self._sends_names or self._formality == AUTO

    def __call__(self, section: Section) -> str:
        """Of a document that is one section, the graph makes its own survey."""
        if not section.opening:
            return self._encoded(section.lines, _Survey(formality=self._formality))
        if section.opening is not self._survey.opening:
            self._survey = self._surveyed(section.opening)
        return self._encoded(section.lines, self._survey)

    def settled_formality(self, sentences: Iterable[str]) -> str:
        # One that is too long is refused by its number when it is to be translated.
        texts = map(sendable, filter(has_text, sentences))
        lines = (line for line in texts if len(line.encode()) <= MAX_LINE_BYTES)
        return self._polled([*itertools.islice(lines, MAX_DOCUMENT_LINES)])

    def _encoded(self, lines: Sequence[str], survey: _Survey) -> str:
        text = "\n".join(lines)
        terms = self._glossary.candidates(text, self._language) if self._glossary else ()
        parts = [
            self._request.encoded(formality=survey.formality),
            "remarks=true" if self._asks_for_remarks else "",
            *(f"term={term.source}\t{term.target}" for term in terms),
            *(f"name={name}" for name in survey.names if name in text),
            *(
                f"target={number}\t{line.target}"
                for number, line in enumerate(lines, 1)
                if self._sends_targets and isinstance(line, Translated)
            ),
        ]
        return "\n".join(filter(None, parts))

    def _surveyed(self, opening: Sequence[str]) -> _Survey:
        rules = language_of(self._language).names if self._sends_names else None
        names = sorted(set().union(*map(rules.found_in, opening))) if rules else []
        formality = self._polled(opening) if self._formality == AUTO else self._formality
        return _Survey(opening, names, formality)

    def _polled(self, opening: Sequence[str]) -> str:
        """The graph finds the names and draws the sample, as it does in a whole document."""
        sizes = itertools.accumulate(size_of(line) + _BYTES_BESIDE_A_LINE for line in opening)
        lines = opening[: sum(size <= MAX_DOCUMENT_BYTES for size in sizes)]
        options = self._encoded(lines, _Survey(formality="poll"))
        (reply,) = self._backend.translate(["\n".join(lines)], [options])
        return FORMAL if reply.score >= 0 else INFORMAL
