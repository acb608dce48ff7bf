"""gettext catalogues and templates: empty translations are filled, and marked fuzzy."""

import collections
import copy
import dataclasses
import difflib
import functools
import gettext
import tempfile
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

import babel
import polib
import regex
from babel.messages import plurals

from docmt_tf.errors import UserError
from docmt_tf.files.catalogues.access_keys import marks_in
from docmt_tf.files.catalogues.bilingual import (
    bilingual_layout,
    check_language,
    is_source_language,
    reused,
)
from docmt_tf.files.catalogues.identifiers import is_pattern
from docmt_tf.files.catalogues.message import Dialect, Message
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.languages.codes import base_language, language_tag
from docmt_tf.languages.plurals import Form, forms_of, plural_rule

_STRINGS = r'(?:\s*+"(?:[^"\\\n]++|\\.)*+")++'
# The library reads what an entry says, and this finds where it stands.
_ENTRY = regex.compile(
    rf"""(?m)^(?:(?:[ \t]*\#,(?P<flags>[^\r\n]*)|[ \t]*\#(?![|~])[^\r\n]*)\s*\n)*+
    (?:(?P<body>(?:[ \t]*\#\|.*\s*\n)*+)[ \t]*(?:msgctxt{_STRINGS}\s*)?(?P<id>msgid){_STRINGS}
    (?:\s*msgid_plural{_STRINGS})?(?P<form>\s*msgstr(?:\[\d+\])?{_STRINGS})+|(?<=\n)(*SKIP)(*FAIL))""",
    regex.VERBOSE,
)
_HEADER = regex.compile(r'(?:\s*#.*)*+\s*msgid(?:\s*"")+\s*msgstr')
_OBSOLETE = regex.compile(r"(?m)^#~(\|?) ?")
# gettext reads these, and the library does not.
_TIGHT_COMMENT = regex.compile(r"(?m)^#(?!~)[,:.|]?+(?=\S)")
_ESCAPE = regex.compile(r"\\(?:(?P<octal>0?33|0?0?7)|(?P<hex>x1[bB])|(?P<bell>a)|.)")
_LINE_END = regex.compile(r"\r\n?|\n")
_LANGUAGE_OF_PATH = regex.compile(r"(?:^|[/.])([a-z]{2}(?:_[A-Z]{2})?)(?:\.po$|/LC_MESSAGES/)")
_PLURAL_FORMS = regex.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_SOURCE_NOTE = "Source text: "  # In a comment, where the id is only a key.
_LEAST_LIKENESS = 0.6  # Of two messages, from which msgmerge guesses one by the other.
_PERCENT_FORMATS = {
    f"{name}-format" for name in ("c", "objc", "python", "php", "perl", "javascript")
}


@ByteReader
def read_po(data: bytes, reading: Reading) -> Layout:
    catalogue = _Catalogue(data, reading).as_template()
    return Layout([]) if reading.is_output else catalogue.layout()  # Each message checks itself.


def reviewed_messages(data: bytes, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each source with its translation, unless that is fuzzy. A plural must have two forms."""
    entries = _parse(Source(data, reading.name))
    check_language(reading.name, entries.metadata.get("Language"), reading.target_language)
    for entry in entries:
        forms = list(_translations(entry).values())
        if not (entry.fuzzy or entry.obsolete) and len(forms) == 1 + bool(entry.msgid_plural):
            yield from zip((entry.msgid, entry.msgid_plural), forms, strict=False)


def merge_po(template: bytes, reading: Reading, data: bytes, own: Reading) -> str | bytes:
    """The catalogue in `data`, with the entries that only `template` has."""
    return _Catalogue(data, own).as_template().merged(_Catalogue(template, reading).as_template())


class _Catalogue:
    def __init__(self, data: bytes, reading: Reading) -> None:
        source = Source(data, reading.name, reading.encoding)
        self._source, self._reading = source, reading
        self._entries = _parse(source)
        self._header = self._completed(self._entries.metadata)
        forms = _PLURAL_FORMS.search(self._header.get("Plural-Forms", ""))
        try:
            self._forms = int(forms[1]) if forms else 2
            rule = gettext.c2py(forms[2].strip() if forms else "n != 1")
            self._plurals = forms_of(range(9), rule, plural_rule(reading.language))
        except (ValueError, ArithmeticError) as error:
            raise UserError(f"{source.name}: its Plural-Forms cannot be read: {error}.") from error
        # Obsolete entries are found too, with blanks in place of their marks.
        text = _OBSOLETE.sub(lambda x: ("#|" * len(x[1])).rjust(len(x[0])), source.with_line_feeds)
        places = list(_ENTRY.finditer(text))
        has_header = places and _HEADER.match(text, places[0].start("body"))
        self._header_place = places.pop(0) if has_header else None
        if len(places) != len(self._entries):
            raise UserError(f"{source.name} is not a valid PO file: an entry lacks its msgstr.")
        self._placed = list(zip(self._entries, places, strict=True))
        if self._header != self._entries.metadata:
            self._write_header(self._header_place)

    def as_template(self) -> Self:
        """Emptied, if it is the source language's own catalogue, which mostly repeats its ids."""
        reading, source = self._reading, self._source
        filled = [(x, place) for x, place in self._placed if _has_translation(x) and not x.obsolete]
        copies = sum(_translations(x).get(0) == x.msgid for x, _ in filled)
        declares_source = is_source_language(reading, self._entries.metadata.get("Language"))
        if not (reading.target_language and declares_source and 2 * copies > len(filled)):
            return self
        edits = []
        for entry, place in filled:
            if entry.msgstr not in ("", entry.msgid):
                note = f'#. {_SOURCE_NOTE}"{polib.escape(entry.msgstr)}"{source.line_end}'
                edits.append(Edit.inserting(place.start(), note))
            for start, stop in place.spans("form"):
                edits.append(Edit(range(source.text.index('"', start), stop), '""'))
        text = source.edited(edits)
        data = text.encode() if isinstance(text, str) else text
        return type(self)(data, reading._replace(encoding="utf-8"))

    def layout(self) -> Layout:
        flows = Flows()
        check_language(
            self._source.name, self._header.get("Language"), self._reading.target_language
        )
        for entry, place in self._placed:
            if not (entry.obsolete or self._reading.skips(entry.msgctxt or "", entry.msgid)):
                flows.main += self._paragraphs(entry, place)
        return bilingual_layout(flows, self._source, self._reading)

    def merged(self, template: Self) -> str | bytes:
        """A new entry goes behind its neighbour in the template, which is its best context."""
        source, end = self._source, self._source.line_end
        check_language(source.name, self._language, self._reading.target_language)
        if any(map(_has_translation, template._entries)):
            wanted = self._language or self._reading.target_language
            check_language(template._source.name, template._language, wanted)
        live_last = sorted(self._placed, key=lambda x: not x[0].obsolete)
        known = {(entry.msgctxt, entry.msgid): (entry, place) for entry, place in live_last}
        at, edits = self._header_place.end() if self._header_place else len(source.text), []
        for new, new_place in template._placed:
            if new.obsolete:
                continue
            if found := known.get((new.msgctxt, new.msgid)):
                span, at = range(*found[1].span()), found[1].end()
                if text := self._updated(found[0], source[span], new):
                    edits.append(Edit(span, _LINE_END.sub(end, text)))
            else:
                text = "\n\n" + template._source[range(*new_place.span())]
                edits.append(Edit.inserting(at, _LINE_END.sub(end, text)))
        return source.edited(edits)

    @property
    def _language(self) -> str | None:
        """Without a header, its place may say: `fr.po` or `fr/LC_MESSAGES/shop.po`."""
        by_place = _LANGUAGE_OF_PATH.search(self._reading.name)
        return self._entries.metadata.get("Language") or (by_place and by_place[1])

    def _updated(self, old: polib.POEntry, text: str, new: polib.POEntry) -> str | None:
        """The new `text` of an entry that the template has too, if it needs any."""
        entry = copy.copy(old)
        if new.translated() and (old.fuzzy or not _has_translation(old)):
            entry.msgstr, entry.msgstr_plural = new.msgstr, new.msgstr_plural
            entry.flags = new.flags
        elif old.msgid_plural != new.msgid_plural:  # As msgmerge does, the translation stays fuzzy.
            forms = old.msgstr_plural or dict.fromkeys(range(self._forms), "") | {0: old.msgstr}
            entry.msgstr, entry.msgstr_plural = ("", forms) if new.msgid_plural else (forms[0], {})
            entry.flags = list(dict.fromkeys(["fuzzy", *old.flags, *new.flags]))
        else:
            return _OBSOLETE.sub(lambda x: "#| " * len(x[1]), text) if old.obsolete else None
        entry.msgid_plural, entry.obsolete = new.msgid_plural, False
        return str(entry).rstrip("\n")

    def _completed(self, header: dict[str, str]) -> dict[str, str]:
        """A template leaves these open."""
        header, target = dict(header), language_tag(self._reading.target_language)
        if "utf-8" not in header.get("Content-Type", "").lower():
            header["Content-Type"] = "text/plain; charset=UTF-8"
        is_blank = not any(map(_has_translation, self._entries))
        if target and is_blank and is_source_language(self._reading, header.get("Language")):
            header["Language"] = ""
            header.pop("Plural-Forms", None)
        if target and not header.get("Language"):
            header["Language"] = target.replace("-", "_")
        language = base_language(header.get("Language"))
        needs_forms = "Plural-Forms" in header or any(x.msgid_plural for x in self._entries)
        if needs_forms and not _PLURAL_FORMS.search(header.get("Plural-Forms", "")):
            known = language if babel.localedata.exists(language or "-") else "en"
            header["Plural-Forms"] = plurals.get_plural(known).plural_forms
        return header

    def _write_header(self, place: regex.Match | None) -> None:
        text = "".join(f"{name}: {value}\n" for name, value in self._header.items())
        new, end = self._keyword("msgstr", text), self._source.line_end
        if place:
            self._source.settings.append(Edit(range(*place.span("form")), new))
        else:
            self._source.settings.append(Edit.inserting(0, f'msgid ""{new}{end}{end}'))

    def _paragraphs(self, entry: polib.POEntry, place: regex.Match) -> Iterator[Paragraph]:
        source, location = self._source, self._source.line_of(place.start("id"))
        dialect = dataclasses.replace(
            self._dialect,
            is_printf=bool(_PERCENT_FORMATS & set(entry.flags)),
            is_java="java-format" in entry.flags,
        )
        is_guess = self._is_guess(entry)
        written = {} if is_guess else _translations(entry)
        marks = list(self._marks(entry, place, is_guess))
        twins = {*map(_forms, self._reviewed.get((entry.msgid, entry.msgid_plural), ()))}
        known = dict(twins.pop()) if len(twins) == 1 else {}
        known |= {0: entry.msgid} if is_pattern(entry.msgid) and not entry.msgid_plural else {}
        for index, (text, number) in enumerate(self._sources(entry, written)):
            write = functools.partial(self._write, entry, place, index, marks)
            if own := written.get(index):
                if not entry.fuzzy:
                    content, existing = (Message(x, dialect).content for x in (text, own))
                    yield Paragraph(content, source, location, lambda _: (), existing=existing)
            elif own := known.get(index):
                yield reused(source, location, write(own))
            else:
                paragraph = Message(text, dialect, number).paragraph(source, location, write)
                yield dataclasses.replace(paragraph, is_added=True)

    def _sources(self, entry: polib.POEntry, written: Mapping[int, str]) -> list[tuple[str, str]]:
        """For each form, the text and the `Form.number` that it is translated from."""
        if not entry.msgid_plural:
            noted = regex.search(rf'(?m)^{_SOURCE_NOTE}"(.*)"$', entry.comment)
            return [(polib.unescape(noted[1]) if noted else entry.msgid, "")]
        texts = {"one": entry.msgid, "other": entry.msgid_plural}
        count = len(written) if any(written.values()) else self._forms
        forms = (self._plurals.get(index, Form("other")) for index in range(count))
        return [(form.among(texts), form.number) for form in forms]

    @functools.cached_property
    def _dialect(self) -> Dialect:
        marks = marks_in(entry.msgid for entry in self._entries)
        target = self._reading.target_language or self._header.get("Language")
        return Dialect(self._reading.language, target, marks)

    @functools.cached_property
    def _reviewed(self) -> dict[Hashable, list[polib.POEntry]]:
        """The entries that a person has translated, by their source and by their translation."""
        entries: dict[Hashable, list[polib.POEntry]] = collections.defaultdict(list)
        for entry in self._entries:
            if _has_translation(entry) and not entry.fuzzy:
                entries[entry.msgid, entry.msgid_plural].append(entry)
                entries[_forms(entry)].append(entry)
        return entries

    def _is_guess(self, entry: polib.POEntry) -> bool:
        """Whether msgmerge took its translation from another message. It may not say which."""
        if not (entry.fuzzy and _has_translation(entry)):
            return False
        if entry.previous_msgid:
            return entry.previous_msgid != entry.msgid
        others = {other.msgid for other in self._reviewed.get(_forms(entry), [])[:20]}
        return entry.msgid not in others and bool(
            difflib.get_close_matches(entry.msgid, others, 1, _LEAST_LIKENESS)
        )

    def _marks(self, entry: polib.POEntry, place: regex.Match, is_guess: bool) -> Iterator[Edit]:
        """What says that the entry needs a review, and what it held before."""
        end = self._source.line_end
        if is_guess:
            old = (polib.escape(text) for text in _translations(entry).values())
            of = f' of "{polib.escape(entry.previous_msgid)}"' if entry.previous_msgid else ""
            note = f"""# Earlier translation{of}: {", ".join(f'"{text}"' for text in old)}{end}"""
            if "Earlier translation" not in entry.tcomment or entry.previous_msgid:
                yield Edit.inserting(place.start(), note)
            yield Edit(range(*place.span("body")), "")
        elif not entry.fuzzy and place["flags"] is None:
            yield Edit.inserting(place.start("body"), f"#, fuzzy{end}")
        elif not entry.fuzzy:
            yield Edit.inserting(place.start("flags"), " fuzzy,")

    def _write(
        self,
        entry: polib.POEntry,
        place: regex.Match,
        form: int,
        marks: Sequence[Edit],
        text: str,
    ) -> Iterator[Edit]:
        spans = [range(*span) for span in place.spans("form")]
        new = self._keyword(f"msgstr[{form}]" if entry.msgid_plural else "msgstr", text)
        yield Edit(spans[form], new) if form < len(spans) else Edit.inserting(place.end(), new)
        if entry.msgid_plural and not any(entry.msgstr_plural.values()):
            yield from (Edit(span, "") for span in spans[self._forms :])
        yield from marks

    def _keyword(self, name: str, text: str) -> str:
        """From the end of the line before."""
        lines = regex.findall(r"[^\n]*\n|[^\n]+", text)
        quoted = (
            f'"{polib.escape(line)}"' for line in (lines if len(lines) == 1 else ["", *lines])
        )
        end = self._source.line_end
        return f"{end}{name} {end.join(quoted)}".replace("\x1b", r"\033").replace("\a", r"\a")


def _translations(entry: polib.POEntry) -> dict[int, str]:
    return entry.msgstr_plural if entry.msgid_plural else {0: entry.msgstr}


def _forms(entry: polib.POEntry) -> tuple[tuple[int, str], ...]:
    return tuple(_translations(entry).items())


def _has_translation(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr or any(entry.msgstr_plural.values()))


def _as_character(escape: regex.Match) -> str:
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return "\x1b" if escape["hex"] else "\a" if escape["bell"] else escape[0]


def _parse(source: Source) -> polib.POFile:
    """Given text, the library would end lines at a form feed, or take it for a path."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "catalogue")
        text = _TIGHT_COMMENT.sub(r"\g<0> ", source.with_line_feeds)
        path.write_bytes(_ESCAPE.sub(_as_character, text).encode())
        try:
            return polib.pofile(str(path), encoding="utf-8")
        except (OSError, ValueError, LookupError) as error:
            reason = str(error).replace(f"{path} ", "")
            raise UserError(f"{source.name} is not a valid PO file: {reason}.") from error
