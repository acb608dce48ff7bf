"""Apple's .strings, which hold one language, and Xcode's string catalogs, which hold all."""

import copy
import dataclasses
import functools
import json
from collections.abc import Iterator
from typing import Any

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.catalogues.entries import Entry, entries_reader
from docmt_tf.files.catalogues.json_strings import json_entries, json_value
from docmt_tf.files.catalogues.message import is_printf
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.languages.codes import base_language, language_tag
from docmt_tf.languages.plurals import plural_forms
from docmt_tf.options import require

_GAP = r"(?:\s++|/\*(?s:.*?)\*/|//[^\r\n]*+)*+"
_STRING = r""""(?:[^"\\]++|\\(?s:.))*+"|'[^']*+'|[\w$+/:.-]++"""
_PAIR = regex.compile(rf"{_GAP}(?P<key>{_STRING}){_GAP}(?:={_GAP}(?P<value>{_STRING}){_GAP})?;")
_ESCAPE = regex.compile(r"(?s)\\(?:[Uu](?P<hex>[0-9a-fA-F]{1,4})|(?P<sign>.))")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_STORYBOARD_NOTE = regex.compile(
    r'(?s)Class = "\w++"; (?P<part>\S++) = (?P<text>".*"); ObjectID = "(?P<id>[\w-]++)";'
)
_EMPTY_OBJECT = regex.compile(r"(?m)^( *)(.* : )\{\}(?=,?$)")


@entries_reader
def read_strings(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    source, entries, at = Source(data, reading.name, reading.encoding), [], 0
    while pair := _PAIR.match(source.text, at):
        at = pair.end()
        if pair["value"]:
            text, edit = (
                _unquoted(pair["value"]),
                functools.partial(_edit, range(*pair.span("value"))),
            )
            keys = (_unquoted(pair["key"]),)
            entries.append(Entry(keys, text, pair.start("key"), edit, is_printf=is_printf(text)))
    if (at := regex.match(_GAP, source.text, pos=at).end()) < len(source.text):
        raise source.error(
            at, 'expected "key" = "value"; here. Look for a lost ; or quotation mark'
        )
    return source, entries


def _unquoted(string: str) -> str:
    def meaning(found: regex.Match) -> str:
        return _ESCAPES.get(found["sign"], found["sign"]) or chr(int(found["hex"], 16))

    text = _ESCAPE.sub(meaning, string[1:-1] if string[0] in "\"'" else string)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _edit(span: range, text: str) -> Edit:
    return Edit(span, json.dumps(text, ensure_ascii=False).replace("\\u00", "\\U00"))


@entries_reader
def read_xcstrings(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    """Strings that lack the target language get a copy of their source, which is translated."""
    source = Source(data, reading.name, reading.encoding)
    catalog, target = _catalog(source), language_tag(reading.target_language)
    if reading.is_output:
        return source, []
    require(target, f"{source.name} holds all languages, so name one with --target_language.")
    own, ours = catalog["sourceLanguage"], base_language(reading.language)
    require(
        ours in ("", base_language(own)), f"{source.name} is in {own}, but the model reads {ours}."
    )
    numbers: dict[tuple[str, ...], str] = {}  # By the keys of each new text.
    for key, string in catalog["strings"].items():
        if key.strip() and string.get("shouldTranslate", True) and not reading.skips(key):
            known = string.get("localizations", {})
            model = known.get(own) or {"stringUnit": {"value": _default_text(key, string)}}
            new = copy.deepcopy(known.get(target, {}))
            if added := dict(
                _fill(new, model, ("strings", key, "localizations", target), own, target)
            ):
                string["localizations"] = dict(sorted({**known, target: new}.items()))
                numbers |= added
    source = Source(_as_xcode_writes(catalog, source), source.name) if numbers else source
    return source, [
        dataclasses.replace(
            entry,
            keys=entry.keys[1:2],
            member=None,
            is_printf=is_printf(entry.text),
            number=numbers[entry.keys],
        )
        for entry in json_entries(source)
        if entry.keys in numbers
    ]


def _default_text(key: str, string: dict[str, Any]) -> str:
    """The key, unless that names a part of a storyboard: Xcode quotes its text in the comment."""
    found = _STORYBOARD_NOTE.match(str(string.get("comment", "")))
    is_named = found and key == f"{found['id']}.{found['part']}"
    return _unquoted(found["text"]) if is_named else key


def merge_xcstrings(template: bytes, reading: Reading, data: bytes, own: Reading) -> bytes:
    """The catalog in `data`, with the template's new strings, sources and translations."""
    source = Source(data, own.name, own.encoding)
    old, new = _catalog(source), _catalog(Source(template, reading.name, reading.encoding))
    merged, language = copy.deepcopy(old), new["sourceLanguage"]
    for key, string in new["strings"].items():
        ours = merged["strings"].setdefault(key, string)
        theirs, known = string.get("localizations", {}), ours.get("localizations", {})
        if (
            theirs
            and language in known
            and theirs.get(language, known[language]) != known[language]
        ):
            for unit in _units(known):
                unit["state"] = "needs_review"  # As Xcode marks the translations of a changed text.
            del known[language]
        if theirs:
            ours["localizations"] = dict(sorted({**theirs, **known}.items()))
    return data if merged == old else _as_xcode_writes(merged, source)


def _catalog(source: Source) -> dict[str, Any]:
    catalog = json_value(source)
    is_catalog = isinstance(catalog, dict) and isinstance(catalog.get("sourceLanguage"), str)
    strings = catalog.get("strings") if is_catalog else None
    if not (isinstance(strings, dict) and _is_well_formed(strings, "")):
        raise UserError(f"{source.name} is no string catalog: it needs sourceLanguage and strings.")
    return catalog


def _is_well_formed(node: Any, key: str) -> bool:
    if key == "stringUnit":
        return isinstance(node, dict) and isinstance(node.get("value", ""), str)
    if not isinstance(node, dict):
        return False
    nests = ("localizations", "variations", "substitutions", "stringUnit")
    is_table = key in ("", "plural", "device", *nests)
    return all(
        _is_well_formed(x, name if name in nests or key == "variations" else "unit")
        for name, x in node.items()
        if is_table or name in nests
    )


def _fill(
    new: dict[str, Any],
    model: dict[str, Any],
    keys: tuple[str, ...],
    own: str,
    target: str,
    number: str = "",
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Adds what `model` has and `new` lacks. Yields each new text's keys and `Form.number`."""
    if any(unit.get("value") and unit.get("state") != "new" for unit in _units(new)):
        return
    new.clear()
    for key, part in model.items():
        if key == "stringUnit":
            new[key] = {"state": "needs_review", "value": part.get("value", "")}
            yield (*keys, key, "value"), number
        elif key == "plural" and keys[-1] == "variations" and "other" in part:
            forms = {"zero": (part["zero"], "")} if "zero" in part else {}
            for name, form in plural_forms(own, target).items():
                forms.setdefault(name, (form.among(part), form.number))
            new[key] = {name: {} for name in sorted(forms)}
            for name, (form_model, count) in forms.items():
                yield from _fill(new[key][name], form_model, (*keys, key, name), own, target, count)
        elif isinstance(part, dict):
            yield from _fill(new.setdefault(key, {}), part, (*keys, key), own, target, number)
        else:
            new[key] = part


def _units(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, part in node.items():
        if isinstance(part, dict):
            yield from [part] if key == "stringUnit" else _units(part)


def _as_xcode_writes(catalog: dict[str, Any], old: Source) -> bytes:
    """So the lines of a file that Xcode saved stay as they are."""
    text = json.dumps(catalog, ensure_ascii=False, indent=2, separators=(",", " : "))
    text = _EMPTY_OBJECT.sub(r"\1\2{\n\n\1}", text).replace("\n", old.line_end)
    return (text + old.text[len(old.text.rstrip()) :]).encode(errors="backslashreplace")
