"""gettext catalogues and templates: empty translations are filled, and marked fuzzy."""

import copy
import functools
import gettext
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import babel
import polib
import regex
from babel.messages import plurals

from docmt_tf.errors import UserError
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.bilingual import (
    bilingual_layout,
    check_merged_language,
    has_target_language,
    is_source_language,
)
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline, flattened, nest
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.messages import message_items
from docmt_tf.languages.codes import base_language, language_tag

_STRINGS = r'(?:\s*+"(?:[^"\\\n]++|\\.)*+")++'
# The library reads what an entry says, and this finds where it stands.
_ENTRY = regex.compile(
    rf"""(?m)^(?:(?:[ \t]*\#,(?P<flags>[^\r\n]*)|[ \t]*\#(?![|~])[^\r\n]*)\s*\n)*+
    (?:(?P<body>)(?:[ \t]*\#\|.*\s*\n)*+[ \t]*(?:msgctxt{_STRINGS}\s*)?(?P<id>msgid){_STRINGS}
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
_PERCENT_FORMATS = {
    f"{name}-format" for name in ("c", "objc", "python", "php", "perl", "javascript")
}


@ByteReader
def read_po(data: bytes, reading: Reading) -> Layout:
    return _Catalogue(data, reading).layout()


def merge_po(template: bytes, reading: Reading, data: bytes, own: Reading) -> str | bytes:
    """The catalogue in `data`, with the entries that only `template` has."""
    return _Catalogue(data, own).merged(_Catalogue(template, reading))


class _Catalogue:
    def __init__(self, data: bytes, reading: Reading) -> None:
        source = Source(data, reading.name, reading.encoding)
        self._source, self._reading = source, reading
        self._entries = _parse(source)
        self._header = self._completed(self._entries.metadata)
        forms = _PLURAL_FORMS.search(self._header.get("Plural-Forms", ""))
        try:
            self._forms = int(forms[1]) if forms else 2
            self._singular = gettext.c2py(forms[2].strip())(1) if forms else 0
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

    def layout(self) -> Layout:
        flows = Flows()
        is_context = has_target_language(self._reading, self._header.get("Language"))
        for entry, place in self._placed:
            if not entry.obsolete:
                flows.main += self._paragraphs(entry, place, is_context and not entry.fuzzy)
        return bilingual_layout(flows, self._source, self._reading)

    def merged(self, template: Self) -> str | bytes:
        """A new entry goes behind its neighbour in the template, which is its best context."""
        source, end = self._source, self._source.line_end
        check_merged_language(source.name, self._language, self._reading.target_language)
        if any(map(_has_translation, template._entries)):
            wanted = self._language or self._reading.target_language
            check_merged_language(template._source.name, template._language, wanted)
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

    def _paragraphs(
        self, entry: polib.POEntry, place: regex.Match, is_context: bool
    ) -> Iterator[Paragraph]:
        is_format = bool(_PERCENT_FORMATS & set(entry.flags))
        location = self._source.line_of(place.start("id"))
        written = entry.msgstr_plural if entry.msgid_plural else {0: entry.msgstr}
        forms = {entry.msgid: [0]}
        if entry.msgid_plural:
            count = len(written) if any(written.values()) else self._forms
            singular = [self._singular] if 1 < count > self._singular else []
            forms = {entry.msgid: singular, entry.msgid_plural: []}
            forms[entry.msgid_plural] += [form for form in range(count) if form not in singular]
        for text, own in forms.items():
            content = nest(message_items(text, str, is_format=is_format))
            empty = [form for form in own if not written.get(form)]
            write = functools.partial(self._write, entry, place, empty, is_format)
            if empty:
                yield Paragraph(content, self._source, location, write, is_added=True)
            elif own and is_context:
                existing = nest(message_items(written[own[0]], str, is_format=is_format))
                yield Paragraph(content, self._source, location, write, existing=existing)

    def _write(
        self,
        entry: polib.POEntry,
        place: regex.Match,
        forms: Sequence[int],
        is_format: bool,
        content: Sequence[Inline],
    ) -> Iterator[Edit]:
        text = "".join(flattened(content, lambda x: x.replace("%", "%%") if is_format else x))
        spans = [range(*span) for span in place.spans("form")]
        for form in forms:
            new = self._keyword(f"msgstr[{form}]" if entry.msgid_plural else "msgstr", text)
            yield Edit(spans[form], new) if form < len(spans) else Edit.inserting(place.end(), new)
        if entry.msgid_plural and not any(entry.msgstr_plural.values()):
            yield from (Edit(span, "") for span in spans[self._forms :])
        if not entry.fuzzy and place["flags"] is None:
            yield Edit.inserting(place.start("body"), f"#, fuzzy{self._source.line_end}")
        elif not entry.fuzzy:
            yield Edit.inserting(place.start("flags"), " fuzzy,")

    def _keyword(self, name: str, text: str) -> str:
        """From the end of the line before."""
        lines = regex.findall(r"[^\n]*\n|[^\n]+", text)
        quoted = (
            f'"{polib.escape(line)}"' for line in (lines if len(lines) == 1 else ["", *lines])
        )
        end = self._source.line_end
        return f"{end}{name} {end.join(quoted)}".replace("\x1b", r"\033").replace("\a", r"\a")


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
