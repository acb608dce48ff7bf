"""A glossary as a spreadsheet saves it. A table whose columns are unclear is refused."""

import collections
import csv
import functools
import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import babel
import regex

from docmt_tf.errors import UserError
from docmt_tf.glossaries.glossary import Term, checked_term
from docmt_tf.languages.codes import base_language, language_tag, same_language
from docmt_tf.options import require
from docmt_tf.storage.text_file import split_lines

SHUNNED = regex.compile(r"(?i)deprecated|superseded|not ?recommended|obsolete|forbidden|rejected")

_SEPARATORS = "\t;,"
_SEPARATOR_LINE = regex.compile(r'(?i)"?sep=(.)"?')  # Excel's.
# What people type between a term and its target. A name can hold one of the second kind.
_ARROW, _DIVIDER = regex.compile(r" = |[-=]>|[→⇒]"), regex.compile(r"[=|]|[:,] | [-–—/] |   ")
_ROWS_BEFORE_HEADER = 5
_SOURCE = {"source", "src", "original", "from", "quelle", "ausgangssprache"}
_TARGET = {"target", "tgt", "trg", "translation", "to", "ziel", "zielsprache"}
_TARGET |= {"übersetzung", "traduction", "cible"}
_TERM = {"term", "text", "word", "phrase", "begriff", "terme", "preferred", "approved", "in"}
_NOTE = regex.compile(
    rf"descri|defini|note|comment|context|example|meaning|synonym|{SHUNNED.pattern[4:]}"
)
_CODE = r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl|\d{3})\b)?"
_YES = {"yes", "y", "true", "1", "x"}
_LAYOUT = "Give each term a line, with a tab or a comma before its target."

_Row = tuple[int, list[str]]  # With the number of its line.
_Pair = tuple[str | None, str | None]

_log = logging.getLogger(__name__)


class _Heading(NamedTuple):
    """Of a column of terms."""

    language: str
    is_source: bool
    is_target: bool


class _Columns(NamedTuple):
    source: int
    target: int
    other_languages: Sequence[int] = ()
    pair: Sequence[int] = ()  # These two name each row's languages, as in DeepL's format.
    header: Sequence[str] = ()


def table_terms(text: str, path: Path, languages: _Pair) -> Iterator[Term]:
    require(not regex.match(r'\s*[{\[]\s*["{\[]', text), f"{path} is JSON. {_LAYOUT}")
    rows = _rows(split_lines(text, str(path)), path)
    start, columns = _header(rows, path, languages) or (0, _unnamed_columns(rows, path))
    gaps = 0
    for number, cells in _rows_in(languages, rows[start:], columns.pair, path):
        pair = cells[columns.source], cells[columns.target]
        if not all(pair) and any(cells[at] for at in columns.other_languages):
            gaps += bool(pair[0])  # Among other languages, a blank means "not yet".
        elif any(pair) and not _is_shunned(cells, columns.header):
            try:
                yield checked_term(*pair)
            except UserError as error:
                raise UserError(f"{path}, line {number}: {error}") from error
    if gaps:
        _log.warning("%s: %d entries have no target term, and are left out.", path, gaps)


def _rows(lines: list[str], path: Path) -> list[_Row]:
    """Those that are not blank, all of one width and with a blank cell at the end."""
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
    rows = [(number, cells) for number, cells in stripped if any(cells)]
    filled = {at for _, cells in rows for at, cell in enumerate(cells) if cell} or {0}
    columns = range(min(filled), max(filled) + 2)
    require(len(columns) <= 1000, f"{path} has 1,000 columns or more. {_LAYOUT}")
    return [(n, [cells[at] if at < len(cells) else "" for at in columns]) for n, cells in rows]


def _separator(lines: list[str], path: Path) -> str:
    """The commonest. Outside a CSV file, a comma may also be part of a name: Acme, Inc."""
    unquoted = regex.sub(r'(?<![^\n\t;, ])"[^"]*"', "x", "\n".join(lines)).split("\n")
    rows = list(filter(str.strip, unquoted))
    counts = collections.Counter({x: sum(x in row for row in rows) for x in _SEPARATORS})
    commonest, count = counts.most_common(1)[0]
    is_csv = ".csv" in map(str.lower, path.suffixes) or 2 * count > len(rows) > 1
    is_csv |= any(regex.search(rf"\D{commonest}\S", row) for row in rows)
    return commonest if is_csv and 2 * counts["\t"] < count else "\t"


def _header(rows: list[_Row], path: Path, languages: _Pair) -> tuple[int, _Columns] | None:
    """The index of the first row of terms, and the columns. A title may stand above a header."""
    is_first = True
    for index, (number, cells) in enumerate(rows[:_ROWS_BEFORE_HEADER]):
        if _has_pair_at_end(cells):
            break
        found = {at: x for at, cell in enumerate(cells) if (x := _heading(cell, languages))}
        sources, targets = (_columns_of(side, found, languages) for side in (0, 1))
        if len(sources) == len(targets) == 1 and sources != targets:
            others = [at for at in found if found[at].language and at not in sources + targets]
            pair = [at for at, cell in enumerate(cells) if regex.search(r"(?i)lang|locale", cell)]
            pair = [at for at in pair if at not in sources + targets]
            return index + 1, _Columns(sources[0], targets[0], others, pair, cells)
        if is_first and _is_unfit_header(cells, found, bool(sources), bool(targets)):
            raise _unclear(path, number, cells, languages)
        is_first = is_first and sum(map(bool, cells)) < 2
    return None


def _heading(cell: str, languages: _Pair) -> _Heading | None:
    """Reads such as `de-DE`, `German translation`, `Term [de]` and `Portuguese (Brazil)`."""
    text, names = cell.casefold(), _language_names(tuple(map(base_language, languages)))
    if _NOTE.search(text):
        return None
    rest, _, remark = regex.sub(r"[)\]]", "", text.replace("[", "(")).partition("(")
    words = [names[text]] if text in names else regex.findall(rf"{_CODE}(?![^\W_])|[^\W_]+", rest)
    roles = {word.removesuffix("s") for word in words} & (_SOURCE | _TARGET | _TERM)
    others = [word for word in words if word.removesuffix("s") not in roles and word != "language"]
    tags = [_language(word, names) for word in others]
    if len(tags) > 1 or not all(tags) or not (tags or roles) or ("language" in words and not tags):
        return None
    tag = tags[0] if tags else _language(remark.strip(), names)
    if tags and regex.fullmatch(r"[a-z]{2}", remark) and remark != tag:
        tag = f"{tag}-{remark}"  # English (US)
    return _Heading(tag, bool(roles & _SOURCE), bool(roles & _TARGET))


def _language(word: str, names: dict[str, str]) -> str:
    if word in names or not regex.fullmatch(_CODE, word):
        return names.get(word, "")
    return language_tag(word).lower() if base_language(word) in names.values() else ""


@functools.cache
def _language_names(wanted: tuple[str, ...]) -> dict[str, str]:
    """CLDR's names, in English and the wanted languages, and some languages' own."""
    english = babel.Locale("en")
    known = [code for code in wanted if babel.localedata.exists(code)]
    tables: list[Mapping[str, str]] = [
        babel.Locale(code).languages for code in ("en", "de", "fr", *known)
    ]
    tables += [{x: babel.Locale(x).language_name or x for x in ("es", "it", "pt", "nl", "pl")}]
    tables += [
        {f"{code}_{region}": f"{english.languages[code]} ({name})"}
        for code in known
        for region, name in english.territories.items()
        if code in english.languages and babel.localedata.exists(f"{code}_{region}")
    ]
    # "ID" and "No" head a column of numbers far more often than one of terms.
    return {
        name.casefold(): code.lower().replace("_", "-")
        for table in tables
        for code, name in table.items()
        if (base := code.partition("_")[0]) in wanted
        or (len(base) == 2 and base not in ("id", "no"))
    }


def _columns_of(side: int, headings: dict[int, _Heading], languages: _Pair) -> list[int]:
    """Those that may hold the source (0) or the target (1), by the best evidence that there is."""
    wanted, other = (language_tag(languages[x]).lower() for x in (side, 1 - side))
    named = {at: x.language for at, x in headings.items() if x.language}
    kin = [at for at, tag in named.items() if base_language(tag) == base_language(wanted)]
    unnamed = [at for at in headings if not (wanted and at in named)]
    rest = [at for at, tag in named.items() if base_language(tag) != base_language(other)]
    choices = (
        [at for at in kin if named[at] == wanted],
        [at for at in kin if same_language(named[at], wanted)],
        kin,
        [at for at in unnamed if headings[at][1:] == (side == 0, side == 1)],
        [at for at in unnamed if side == 0 and headings[at] == ("", False, False)],
        [] if wanted else rest[side : side + 1] if not other and len(rest) == 2 else rest,
    )
    return next(filter(None, choices), [])


def _is_unfit_header(
    cells: list[str], headings: dict[int, _Heading], has_source: bool, has_target: bool
) -> bool:
    """Whether it names other columns than we need. A term can look so too: "it" becomes "es"."""
    named = {x.language: cells[at] for at, x in headings.items() if x.language}
    if len(named) > 1:
        return has_source or has_target or min(map(len, named.values())) > 3
    has_note = any(_NOTE.search(cell.casefold()) for cell in cells)
    return has_source and (has_note or any(x.is_target for x in headings.values()))


def _unnamed_columns(rows: list[_Row], path: Path) -> _Columns:
    if not rows:
        return _Columns(0, 1)
    lone = [(number, cells[0]) for number, cells in rows if not any(cells[1:])]
    divided = [row for row in lone if _DIVIDER.search(row[1])]
    odd = [row for row in lone if _ARROW.search(row[1])] + divided * (2 * len(divided) > len(rows))
    for number, cell in odd[:1]:
        raise UserError(
            f"{path}, line {number}: {cell[:60]!r} has no separator. {_LAYOUT} If it is one term "
            "that shall stay as it is, give the file the header source,target."
        )
    if all(_has_pair_at_end(cells) or not any(cells[2:]) for _, cells in rows):
        is_numbered = all(regex.fullmatch(r"#?\d+\.?", cells[0]) for _, cells in rows[-3:])
        if not is_numbered:
            return _Columns(0, 1, pair=(2, 3) if len(rows[0][1]) > 3 else ())
    raise _unclear(path, *max(rows, key=lambda row: sum(map(bool, row[1]))), (None, None))


def _has_pair_at_end(cells: list[str]) -> bool:
    """A row of four languages' codes is a header instead."""
    is_code = [bool(regex.fullmatch(r"(?i)[a-z]{2}(?:[-_]\w{2,4})?", cell)) for cell in cells]
    return is_code[2:] == [True, True, False] and not _is_header_of_languages(cells)


def _is_header_of_languages(cells: list[str]) -> bool:
    headings = [_heading(cell, (None, None)) for cell in cells[:2]]
    return bool(headings[1] and headings[1].language) or cells[0].casefold() == "id"


def _rows_in(languages: _Pair, rows: list[_Row], pair: Sequence[int], path: Path) -> list[_Row]:
    """Those for our languages, if the rows name theirs."""
    if len(pair) != 2:
        return rows
    names = _language_names(tuple(map(base_language, languages)))
    code_of = functools.cache(lambda cell: base_language(_language(cell.casefold(), names)))
    own = [tuple(code_of(cells[at]) for at in pair) for _, cells in rows]
    present = {codes for codes in own if all(codes)}
    fitting = {
        codes
        for codes in present
        if all(not x or base_language(x) == code for x, code in zip(languages, codes, strict=True))
    }
    require(
        len(fitting) == 1 or not present,
        f"{path} has terms for {', '.join(sorted(map('-'.join, present)))}, but "
        f"--source_language is {languages[0]} and --target_language is {languages[1]}.",
    )
    return [
        row
        for row, codes in zip(rows, own, strict=True)
        if codes in fitting or not any(row[1][at] for at in pair)
    ]


def _is_shunned(cells: list[str], header: Sequence[str]) -> bool:
    return any(
        ("status" in heading.casefold() and SHUNNED.search(cell))
        or (cell.casefold() in _YES and SHUNNED.search(heading))
        for heading, cell in zip(header, cells, strict=False)
    )


def _unclear(path: Path, number: int, cells: list[str], languages: _Pair) -> UserError:
    source, target = languages[0] or "source", languages[1] or "target"
    return UserError(
        f"{path}, line {number}: the columns are {', '.join(repr(x[:30]) for x in cells if x)}, "
        f"and it is not clear which two to read. In a header, name one '{source}' and one "
        f"'{target}', or set --source_language and --target_language."
    )
