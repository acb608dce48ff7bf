"""What an element says of its text: that it is code, an icon, verse, an address or a drop cap."""

import html
import re

import regex

from docmt_tf.files.kinds import code_share
from docmt_tf.files.syntax.css import StyleSheet
from docmt_tf.files.syntax.html_tags import VERBATIM, Token, names

_ICON_NAME = re.compile(r"material-(?:icons|symbols)|(?:icons?|symbols)(?:\s|$)")
_ICON_FONT = re.compile(r"icon|material symbols|awesome|ligature")
_LIGATURE = re.compile(r"\s*+[a-z0-9_-]++\s*+")
_LINES_CLASS = re.compile(r"\bpre-?(?:wrap|line)\b|\b(?:whitespace|ws|text)-pre\b")
_ADDRESS = re.compile(r"\b(?:adr|postaladdress|street-?address|(?:address)?locality)\b")
_DROP_CAP = re.compile(r"drop|initial|lettrine|first-?letter")
_STRESS = names("a b em i mark strong u var")

_VERSE_CLASS = re.compile(r"\b(?:verse|poem|poetry|stanza|lyrics|song)\b")
_CODE_CLASS = re.compile(r"code|lang|highlight|source|listing|screen|example|output|brush|console")
_CODE_TAG = re.compile(r"(?i)<(?:code|samp|kbd|tt|var)\b")
_TAG = re.compile(r"<[^<>]*>")
_PLAIN_WORD = regex.compile(
    r"[\p{Quotation_Mark}(\[¿¡_]*+\p{L}[\p{L}\p{M}'’-]*+[\p{Quotation_Mark}\p{Term})\]_…]*+"
)
_DASH = regex.compile(r"[—–]|(?<=\S)--")
_OPENS_LIKE_PROSE = regex.compile(r"\P{L}*+(?:\p{Lo}|\p{Lu}(?!\p{Lu}))")
_CLAUSE_END = regex.compile(r"\p{L}[,\p{Sentence_Terminal}]\p{Quotation_Mark}*(?:\s|$)")
_FEWEST_WORDS, _PLAIN_SHARE, _MOST_CODE = 6, 0.9, 0.2
_LONGEST_LIGATURE = 200  # With its indentation.


class Elements:
    """Of one page."""

    def __init__(self, sheet: StyleSheet | None = None) -> None:
        self.sheet = sheet.copy() if sheet else StyleSheet()
        self._judged_until = 0

    def is_verbatim(self, token: Token, text: str) -> bool:
        if token.name != "pre":
            return token.name in VERBATIM or self._is_icon(token, text)
        if token.span.start < self._judged_until:  # It lies in verse.
            return False
        if token.end and _is_verse(token, text[token.inside.start : token.inside.stop]):
            self._judged_until = token.element.stop
            return False
        return True

    def keeps_lines(self, token: Token) -> bool | None:
        """Whether its line ends show, if it says."""
        if value := self.sheet.of(token.name, token.attributes).get("white-space"):
            return None if value == "inherit" else value.startswith(("pre", "break-spaces"))
        return True if token.name == "pre" or _LINES_CLASS.search(_classes(token)) else None

    def _is_icon(self, token: Token, text: str) -> bool:
        """An icon font draws a picture for a word such as `home`."""
        inside = token.inside
        if len(inside) > _LONGEST_LIGATURE or not _LIGATURE.fullmatch(
            text, inside.start, inside.stop
        ):
            return False
        font = self.sheet.of(token.name, token.attributes).get("font-family", "")
        is_named = _ICON_NAME.search(f"{token.name} {_classes(token)}")
        return bool(is_named or _ICON_FONT.search(font.partition(",")[0]))


def is_address(token: Token) -> bool:
    """Also by the classes and properties that search engines read."""
    marks = " ".join(token.attributes.get(x, "") for x in ("class", "itemprop", "itemtype"))
    return token.name == "address" or bool(_ADDRESS.search(marks.lower()))


def may_be_drop_cap(token: Token) -> bool:
    """Unlike the stress in `<i>I</i> did it.`"""
    return token.name not in _STRESS or bool(_DROP_CAP.search(_classes(token)))


def _classes(token: Token) -> str:
    return token.attributes.get("class", "").lower()


def _is_verse(token: Token, inside: str) -> bool:
    """Or a letter, or other prose. In doubt it is code, which a translation would break."""
    if _VERSE_CLASS.search(f"{_classes(token)} {token.attributes.get('epub:type', '')}"):
        return True
    if _CODE_CLASS.search(_classes(token)) or _CODE_TAG.search(inside):
        return False
    text = html.unescape(_TAG.sub("", inside))
    lines = [line for line in text.splitlines() if line.strip()]
    words = _DASH.sub(" ", text).split()
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word)]
    if len(lines) < 2 or len(plain) < max(_FEWEST_WORDS, _PLAIN_SHARE * len(words)):
        return False
    opens_well = [bool(_OPENS_LIKE_PROSE.match(line)) for line in lines]
    is_mostly_small = 2 * sum(word.islower() for word in plain) > len(plain)
    has_clauses = _CLAUSE_END.search(text) or (all(opens_well) and is_mostly_small)
    return bool(opens_well[0] and has_clauses) and code_share(lines) <= _MOST_CODE
