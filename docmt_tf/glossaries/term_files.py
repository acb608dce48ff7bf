"""Glossaries: which kind a file is, and TBX."""

import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

import regex

from docmt_tf.corpora.corpus_file import CorpusFile, Format
from docmt_tf.corpora.sides import Unit, choose_sides, language_code
from docmt_tf.corpora.xml_stream import (
    XML_LANG,
    Element,
    descendants,
    name_of,
    stream_elements,
    text_of,
)
from docmt_tf.errors import UserError
from docmt_tf.glossaries.glossary import Term, checked_term
from docmt_tf.glossaries.term_tables import SHUNNED, table_terms
from docmt_tf.options import require
from docmt_tf.storage.text_file import read_text

_log = logging.getLogger(__name__)


def read_terms(
    path: Path, source: str | None, target: str | None, encoding: str | None = None
) -> list[Term]:
    """`encoding` is also that of other files, so it counts only if this one is not UTF-8."""
    try:
        text = read_text(path, encoding and "utf-8")
    except UserError:
        text = read_text(path, encoding)
    is_xml = regex.match(r"(?i)\s*<(?:\?xml|!doctype|!--|martif|tbx)", text)
    terms = list((_tbx_terms if is_xml else table_terms)(text, path, (source, target)))
    if not terms:
        _log.warning("The glossary %s has no terms.", path)
    return terms


def _tbx_terms(text: str, path: Path, languages: tuple[str | None, str | None]) -> Iterator[Term]:
    """Every source term of a concept gets its preferred target term."""
    file = CorpusFile(path, Format.PLAIN, iter([text]))
    concepts = map(_concept, stream_elements(file, "termentry", "conceptentry"))
    first = list(itertools.islice(concepts, 1))
    require(first, f"{path} is XML, but has no entries of TBX.")
    untranslated = 0
    for _, sources, targets in choose_sides(itertools.chain(first, concepts), path, *languages):
        usable = [term for term, status in (targets or {}).items() if not SHUNNED.search(status)]
        usable.sort(key=lambda term: "preferred" not in (targets or {})[term].lower())
        untranslated += bool(sources and not usable)
        yield from (checked_term(term, best) for best in usable[:1] for term in sources or ())
    if untranslated:  # In a termbase that means "not yet", not "keep it".
        _log.warning("%s: %d entries have no target term, and are left out.", path, untranslated)


def _concept(entry: Element) -> Unit:
    """For each language, its terms with their notes of status."""
    versions: dict[str, dict[str, str]] = {}
    for language in descendants(entry, "langset") + descendants(entry, "langsec"):
        terms = versions.setdefault(language_code(language.get(XML_LANG, "")), {})
        for term in descendants(language, "term"):
            notes = (x for x in term.getparent() if name_of(x) != "term")
            status = (
                x
                for x in notes
                if "status" in f"{name_of(x)}{x.get('type')}".lower()
                or "authorization" in x.get("type", "").lower()
            )
            if name := text_of(term).strip():
                terms[name] = " ".join(map(text_of, status))
    return Unit("", next(iter(versions), ""), versions)
