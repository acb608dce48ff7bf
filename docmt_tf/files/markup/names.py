"""Words that name and do not mean: a chapter's numeral, a company, a postal address."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import regex
from babel import Locale

from docmt_tf.files.markup.special_text import Kept

# Of the numerals with D or M, only years count: MIX and DIV are words.
_ROMAN = r"(?=[MCLXVI])(?:(?:MCM|MM|MDC+))?C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SMALL_ROMAN = r"(?=[xvi])x{0,3}(?:ix|iv|v?i{0,3})"
_NUMERAL = regex.compile(
    rf"""\s*+[(\[]?(?:{_ROMAN}|{_SMALL_ROMAN})(?<=\p{{L}})
    (?: [.:)\]]{{0,2}}\s*+$          # Alone,
      | [.)]\s++(?=\p{{Lu}}(?!\.))   # or before a title, but not as one of a name's initials.
    )""",
    regex.VERBOSE,
)

# They have a capital at the start of a sentence or in a heading, and are no part of a name there.
_COMMON_WORD = """A About After Also Although An And As Ask At Because Before Both But Buy By Call
    Choose Contact Copyright Dear Email For From How However If In Is Join Meet Now Of On Or Our
    Since Thanks That The Then This To Today Visit We Welcome What When Where While Who Why With
    Yesterday Your"""
_NAME_WORD = rf"(?!(?:{'|'.join(_COMMON_WORD.split())})\b)\p{{Lu}}[\w'’&-]{{0,30}}+"
_LEGAL_FORM = r"(?:(?:Pty|Pvt|Co)\.?,?\s)?(?:Ltd|LTD|Inc|INC|Corp|LLC|LLP|PLC|plc|GmbH)"
_COMPANY = regex.compile(
    rf"""(?<![\w'’&-])({_NAME_WORD}(?:\s(?:&\s)?{_NAME_WORD}){{0,3}},?\s{_LEGAL_FORM}\b
    (?:\.(?=,|\s\p{{Ll}}))?)  # A full stop that also ends the sentence is left to it.""",
    regex.VERBOSE,
)
_HAS_LEGAL_FORM = regex.compile(_LEGAL_FORM)

_WAY = """Street St Road Rd Lane Ln Avenue Ave Boulevard Blvd Drive Way Square Place Court Close
    Crescent Terrace Gardens Parkway Highway"""
_STREET = regex.compile(
    rf"\b\d{{1,5}}[A-Za-z]?,?\s(?:[\p{{Lu}}\d][\w.'’-]*+\s){{1,3}}(?:{'|'.join(_WAY.split())})\b"
)
_POSTCODE = regex.compile(r"\b(?:\d{5}|[A-Z]{1,2}\d[A-Z\d]?\s\d[A-Z][A-Z\d]|[A-Z]{2,3}\s\d{4})\b")
_LINK = regex.compile(r"(?<!\S)(?:[^\s@]++@|www\.|https?://)\S+")
_LABEL_OR_SMALL_WORD = regex.compile(r"[:?!]|(?<![\w'’-])(?!(?:upon|on|of|de|la|am)\b)\p{Ll}")
_LONGEST_LINE, _LINES_AFTER_STREET = 100, 4


def numeral_length(line: str) -> int:
    """Of the Roman numeral that is all of the line or that numbers it, with its marks."""
    found = _NUMERAL.match(line)
    return found.end() if found else 0


def with_companies_kept(text: str) -> Iterator[str]:
    pieces = _COMPANY.split(text) if _HAS_LEGAL_FORM.search(text) else [text]
    return (Kept(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def is_only_names(line: str) -> bool:
    """Whether it could be a line of an address, as *Write to us* and *Phone: 123* could not."""
    line = line.strip()
    return len(line) <= _LONGEST_LINE and not _LABEL_OR_SMALL_WORD.search(_LINK.sub("", line))


def address_lines(lines: Sequence[str]) -> set[int]:
    """Each street, and the lines after it up to a postcode or a country."""
    found: set[int] = set()
    for at, line in enumerate(lines):
        if is_only_names(line) and _STREET.search(line):
            after = itertools.takewhile(is_only_names, lines[at + 1 : at + 1 + _LINES_AFTER_STREET])
            ends = [number for number, x in enumerate(after, at + 1) if _may_end_address(x)]
            found.update(range(at, max(ends, default=at) + 1))
    return found


def _may_end_address(line: str) -> bool:
    return bool(_POSTCODE.search(line)) or line.strip().rstrip(".").casefold() in _countries()


@functools.cache
def _countries() -> set[str]:
    return {"uk", "usa", "england", *map(str.casefold, Locale("en").territories.values())}
