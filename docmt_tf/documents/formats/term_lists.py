"""Glossaries: TBX, and tables as a spreadsheet saves them."""

import collections
import csv
import functools
import io
import itertools
import logging
from collections.abc import Iterator
from pathlib import Path

import regex
from langcodes.registry_parser import parse_registry

from docmt_tf.documents.formats.corpus_file import CorpusFile, Format
from docmt_tf.documents.formats.languages import Unit, choose_sides, language_code
from docmt_tf.documents.formats.xml_stream import (
    XML_LANG,
    Element,
    descendants,
    name_of,
    stream_elements,
    text_of,
)
from docmt_tf.documents.glossary import Term, checked_term
from docmt_tf.documents.text_file import read_text, split_lines
from docmt_tf.errors import UserError
from docmt_tf.languages import base_language, same_language
from docmt_tf.options import require

_SEPARATORS = "\t;,"
_SEPARATOR_LINE = regex.compile(r'(?i)"?sep=(.)"?')  # Excel's.
_ROWS_BEFORE_HEADER = 5
_SOURCE_HEADING = regex.compile(r"(?:source|src|original)(?:[ _-]?(?:term|text|word)s?)?|terms?")
_TARGET_HEADING = regex.compile(r"(?:target|tgt|trg)(?:[ _-]?(?:term|text|word)s?)?|translations?")
_OWN_NAMES = {
    "en": "englisch anglais inglés inglese",
    "de": "deutsch allemand",
    "fr": "französisch français francais",
    "es": "español",
    "it": "italiano",
    "pt": "português",
    "nl": "nederlands",
}
_SHUNNED = regex.compile(r"(?i)deprecated|superseded|notRecommended|obsolete|forbidden")

_Row = tuple[int, list[str]]  # With the number of its line.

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
    terms = list((_tbx_terms if is_xml else _table_terms)(text, path, source, target))
    if not terms:
        _log.warning("The glossary %s has no terms.", path)
    return terms


def _tbx_terms(text: str, path: Path, source: str | None, target: str | None) -> Iterator[Term]:
    """Every source term of a concept gets its preferred target term."""
    file = CorpusFile(path, Format.PLAIN, iter([text]))
    concepts = map(_concept, stream_elements(file, "termentry", "conceptentry"))
    first = list(itertools.islice(concepts, 1))
    require(first, f"{path} is XML, but has no entries of TBX.")
    untranslated = 0
    for _, sources, targets in choose_sides(itertools.chain(first, concepts), path, source, target):
        usable = [term for term, status in (targets or {}).items() if not _SHUNNED.search(status)]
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


def _table_terms(text: str, path: Path, source: str | None, target: str | None) -> Iterator[Term]:
    rows = _rows(split_lines(text, str(path)), path)
    start, columns = _header(rows, path, source, target)
    if columns is None:
        margin = min((next(i for i, x in enumerate(cells) if x) for _, cells in rows), default=0)
        columns = margin, margin + 1
    for number, cells in rows[start:]:
        pair = [cells[column] if column < len(cells) else "" for column in columns]
        try:
            yield from [checked_term(*pair)] if any(pair) else []
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from error


def _rows(lines: list[str], path: Path) -> list[_Row]:
    """Those that are not blank."""
    stated = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    separator = stated[1] if stated else _separator(lines, path)
    body = "\n".join(["", *lines[1:]] if stated else lines)
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        if separator != "\t":
            raise UserError(
                f"{path}, line {reader.line_num}: a quote is out of place ({error})."
            ) from error
        rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in stripped if any(cells)]


def _separator(lines: list[str], path: Path) -> str:
    """The commonest. Outside a CSV file, a comma may also be part of a name: Acme, Inc."""
    unquoted = regex.sub(r'(?<![^\n\t;, ])"[^"]*"', "x", "\n".join(lines)).split("\n")
    rows = list(filter(str.strip, unquoted))
    counts = collections.Counter({x: sum(x in row for row in rows) for x in _SEPARATORS})
    commonest, count = counts.most_common(1)[0]
    is_csv = ".csv" in map(str.lower, path.suffixes) or 2 * count > len(rows) > 1
    return commonest if is_csv and 2 * counts["\t"] < count else "\t"


def _header(
    rows: list[_Row], path: Path, source: str | None, target: str | None
) -> tuple[int, tuple[int, int] | None]:
    """The index of the first row of terms, and the two columns if a header names them."""
    for index, (number, cells) in enumerate(rows[:_ROWS_BEFORE_HEADER]):
        headings = [cell.casefold() for cell in cells]
        codes = {at: _language(heading, source, target) for at, heading in enumerate(headings)}
        languages = {at: code for at, code in codes.items() if code}
        if len(cells) == 4 and [*languages] == [2, 3] and all(len(x) == 2 for x in cells[2:]):
            break  # DeepL's format ends each row with its languages.
        first = _column(headings, languages, source, _SOURCE_HEADING)
        second = _column(headings, languages, target, _TARGET_HEADING)
        if first is not None and second is not None and first != second:
            return index + 1, (first, second)
        is_known = source and target
        if len(set(languages.values())) > 1 and not (is_known and first is second is None):
            require(
                not is_known and len(languages) == 2,
                f"{path}, line {number}: the columns are {', '.join(languages.values())}, but "
                f"--source_language is {source} and --target_language is {target}.",
            )
            return index + 1, (min(languages), max(languages))
        if sum(map(bool, cells)) > 1:  # Only a title may stand above a header.
            break
    return 0, None


def _column(
    headings: list[str], languages: dict[int, str], language: str | None, usual: regex.Pattern
) -> int | None:
    by_name = (at for at, heading in enumerate(headings) if usual.fullmatch(_without_note(heading)))
    by_language = (
        at
        for at, code in languages.items()
        if language and same_language(code, base_language(language))
    )
    return next(itertools.chain(by_language, by_name), None)


def _without_note(heading: str) -> str:
    return regex.sub(r"\s*\(.*\)$| term$", "", heading) or heading


def _language(heading: str, *wanted: str | None) -> str | None:
    """`de-DE`, `German` and `Deutsch` give de. Most short words are some language's code."""
    codes = tuple(dict.fromkeys([*filter(None, map(base_language, wanted)), *_OWN_NAMES]))
    name = _without_note(heading)
    if regex.fullmatch(r"[a-z]{2,3}(?:[-_]\w{2,4})?", name):
        return base_language(name) if base_language(name) in codes else None
    return _language_names(codes).get(name)


@functools.cache
def _language_names(codes: tuple[str, ...]) -> dict[str, str]:
    entries = (x for x in parse_registry() if x.get("Type") == "language" and x["Subtag"] in codes)
    english = {name.casefold(): x["Subtag"] for x in entries for name in x["Description"]}
    return english | {name: code for code, names in _OWN_NAMES.items() for name in names.split()}
