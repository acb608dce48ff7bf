"""Reads the translations that a person has made or approved from TMX, XLIFF and PO."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from docmt_tf.corpora.corpus_file import CorpusFile, Format
from docmt_tf.corpora.xml_stream import XML_LANG, Element, descendants, name_of, stream_elements
from docmt_tf.errors import UserError
from docmt_tf.files.catalogues.access_keys import marks_in, without_key
from docmt_tf.files.catalogues.po import reviewed_messages
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.kinds import format_of, suffix_of
from docmt_tf.languages.codes import base_language, same_language
from docmt_tf.options import require
from docmt_tf.storage.integrity import checksum
from docmt_tf.storage.text_file import open_input, read_chunks

MACHINE = "MT!"  # As the author of a unit, the custom of translators' tools.
_DRAFT = regex.compile(r"docmt:draft:(\w+)")
_UNREVIEWED_STATE = regex.compile(r"new|initial|needs-.*|x-.*|rejected")
_AROUND = {"g", "pc", "mrk", "hi"}
_OPENING, _CLOSING = {"bpt", "bx", "sc"}, {"ept", "ex", "ec"}
_INVISIBLE = {"sm", "em"}


class Side(NamedTuple):
    text: str  # As its own file had it, with any native markup; empty if a code is not given.
    message: str  # With XML's codes as tags and placeholders, which `message_items` reads.


Unit = tuple[Side, Side]


def draft_mark(translation: str) -> str:
    """In a review file, it tells a draft from a correction, whatever a tool does to the state."""
    return f"docmt:draft:{checksum(' '.join(translation.split()).encode())[:12]}"


def read_units(path: Path, source: str | None, target: str | None) -> Iterator[Unit]:
    if suffix_of(path.name) == "tmx":
        require(source and target, f"To use {path}, give --source_language and --target_language.")
        return _tmx_units(path, source or "", target or "")
    if (kind := format_of(path.name)) == "xliff":
        return _xliff_units(path, source, target)
    require(kind == "po", f"{path} is no translation memory: it must be TMX, XLIFF or PO.")
    return _po_units(path, source, target)


def _po_units(path: Path, source: str | None, target: str | None) -> Iterator[Unit]:
    with open_input(path) as stream:
        pairs = list(reviewed_messages(stream.read(), Reading(str(path), None, source, target)))
    marks = marks_in(text for text, _ in pairs)
    for text, translation in pairs:
        clean, key = without_key(text, marks, source)
        own = translation.replace(key.mark, "", 1) if key else translation
        yield Side(text, clean), Side(translation, own)


def _elements(path: Path, *names: str) -> Iterator[Element]:
    return stream_elements(CorpusFile(path, Format.TMX, read_chunks(path, None)), *names)


def _tmx_units(path: Path, source: str, target: str) -> Iterator[Unit]:
    languages: set[str] = set()
    has_pair = False
    for unit in _elements(path, "tu"):
        variants = {x.get(XML_LANG) or x.get("lang", ""): x for x in descendants(unit, "tuv")}
        languages |= variants.keys()
        own, theirs = (_variant(variants, language) for language in (source, target))
        if own is None or theirs is None:
            continue
        has_pair, sides = True, [_segment(path, x) for x in (own, theirs)]
        authors = (x.get(name) for name in ("changeid", "creationid") for x in (theirs, unit))
        if next(filter(None, authors), "") != MACHINE or _is_corrected(unit, sides[1]):
            yield sides[0], sides[1]
    found = ", ".join(sorted(languages)) or "none"
    require(has_pair, f"{path} has no unit in {source} and {target}. Its languages are: {found}.")


def _variant(variants: dict[str, Element], language: str) -> Element | None:
    """That of the very region, if there is one."""
    codes = [code for code in variants if same_language(code, language)]
    codes.sort(key=lambda code: code.lower().replace("_", "-") != language.lower())
    return variants[codes[0]] if codes else None


def _segment(path: Path, variant: Element) -> Side:
    if not (segments := descendants(variant, "seg")):
        raise UserError(f"{path}, line {variant.sourceline}: this <tuv> has no <seg>.")
    return _side(segments[0])


def _xliff_units(path: Path, source: str | None, target: str | None) -> Iterator[Unit]:
    is_xliff = False
    for unit in _elements(path, "trans-unit", "unit", "xliff"):
        is_xliff = True
        declared = {k: v for x in unit.iterancestors() for k, v in x.attrib.items()}
        for wanted, *names in (
            (source, "source-language", "srcLang"),
            (target, "target-language", "trgLang"),
        ):
            own = next(filter(None, map(declared.get, names)), None)
            fits = not (base_language(own) and wanted) or base_language(own) == base_language(
                wanted
            )
            require(fits, f"{path} has {own} as its {names[0].replace('-', ' ')}, not {wanted}.")
        for holder in [unit] if name_of(unit) == "trans-unit" else descendants(unit, "segment"):
            parts = {name_of(child): child for child in holder}
            if parts.keys() >= {"source", "target"}:
                sides = _side(parts["source"]), _side(parts["target"])
                if _is_approved(holder, parts["target"]) or _is_corrected(unit, sides[1]):
                    yield sides
    require(is_xliff, f"{path} is not XLIFF.")


def _is_approved(holder: Element, target: Element) -> bool:
    """Many files have no states, and then only finished translations."""
    if holder.get("approved") == "yes":
        return True
    state, detail = holder.get("state") or target.get("state", ""), holder.get("subState", "")
    is_suggestion = not state and "state-qualifier" in target.attrib
    is_draft = state == "translated" and "needs-review" in detail
    return not (_UNREVIEWED_STATE.fullmatch(state) or is_suggestion or is_draft)


def _is_corrected(unit: Element, translation: Side) -> bool:
    mark = _DRAFT.search(" ".join([*unit.attrib.values(), *unit.itertext()]))
    return bool(mark) and mark[0] != draft_mark(translation.text)


def _side(element: Element) -> Side:
    is_whole = all(x.text for x in element.iterdescendants() if name_of(x) in ("x", "ph"))
    return Side("".join(element.itertext()) * is_whole, "".join(_message(element)))


def _message(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = name_of(child)
        identities = map(child.get, ("startRef", "rid", "i", "id", "x"))
        identity = regex.sub(r"\W", "", next(filter(None, identities), ""))
        if name in _AROUND and child.get("mtype") == "seg":
            yield from _message(child)
        elif name in _AROUND:
            yield from (f"<t{identity}>", *_message(child), f"</t{identity}>")
        elif name in _OPENING | _CLOSING:
            yield f"<{'/' * (name in _CLOSING)}t{identity}>"
        elif name not in _INVISIBLE:
            yield "<br>" if regex.match(r"(?i)<br\b", child.text or "") else f"{{code{identity}}}"
        yield child.tail or ""
