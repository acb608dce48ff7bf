"""Lays out a file of one language's strings under keys. Each is a document: few are related."""

import collections
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from docmt_tf.files.catalogues.access_keys import marks_in
from docmt_tf.files.catalogues.identifiers import Identifiers, Keys
from docmt_tf.files.catalogues.message import Codes, Dialect, Message
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.languages.plurals import CATEGORIES, plural_forms

# As Rails, Android and Xcode nest a plural's forms, or as i18next names them.
_PLURAL_KEY = regex.compile(rf"(?s)(.*_|)({'|'.join(CATEGORIES)})")
_YAML_ANCHOR = regex.compile(r"&\S+\s+")  # A copy must not define it again.


class Member(NamedTuple):
    """Where an entry stands, so that a plural can get another form in front of it."""

    span: range
    key: range
    separator: str = ""


@dataclasses.dataclass(frozen=True)
class Entry:
    keys: Keys
    text: str
    at: int
    edit: Callable[[str], Edit]  # Puts another text in its place.
    member: Member | None = None
    is_printf: bool = False
    codes: Codes = dataclasses.field(default_factory=Codes)
    number: str = ""  # As in `Form`, if its reader makes the plural's forms itself.


ReadEntries = Callable[[bytes, Reading], tuple[Source, Sequence[Entry]]]


def entries_reader(read: ReadEntries) -> ByteReader:
    """Decorates a function that finds a file's entries."""

    def strings(data: bytes, reading: Reading) -> Mapping[Keys, str]:
        return {entry.keys: entry.text for entry in read(data, reading)[1]}

    def layout(data: bytes, reading: Reading) -> Layout:
        (source, entries), flows = read(data, reading), Flows()
        own = _Entries(source, reading, entries, Identifiers(reading, strings))
        for flow in own.flows():
            flows.aside().extend(flow)
        return flows.layout(source, reading.language)

    return ByteReader(layout)


class _Entries:
    def __init__(
        self, source: Source, reading: Reading, entries: Sequence[Entry], identifiers: Identifiers
    ) -> None:
        self._source, self._entries = source, entries
        self._fixed = {
            x.at for x in entries if reading.skips(*x.keys) or identifiers.has(x.keys, x.text)
        }
        marks = marks_in(entry.text for entry in entries)
        self._dialect = Dialect(reading.language, reading.target_language, marks)
        self._seen: collections.Counter[Keys] = collections.Counter()  # A list's items share keys.

    def flows(self) -> Iterator[list[Paragraph]]:
        """The forms of a plural stay together, so that they get the same words."""
        owners = {entry.at: forms for forms in self._plurals() for entry in forms.values()}
        for entry in self._entries:
            if entry.at not in owners:
                yield [self._paragraph(entry, entry.text, entry.number)]
            elif owners[entry.at]["other"] is entry:
                yield list(self._plural(owners[entry.at]))

    def _plurals(self) -> Iterator[dict[str, Entry]]:
        """Steps and choices may be called "one" and "other" too, but have further keys."""
        found: dict[Keys, list[dict[str, Entry]]] = collections.defaultdict(lambda: [{}])
        mixed = set()
        for entry in self._entries:
            key = (
                entry.member
                and entry.at not in self._fixed
                and _PLURAL_KEY.fullmatch(entry.keys[-1])
            )
            if key:
                plurals = found[*entry.keys[:-1], key[1]]
                plurals += [{}] * (key[2] in plurals[-1])
                plurals[-1][key[2]] = entry
            else:
                mixed.add((*entry.keys[:-1], ""))
        for keys, plurals in found.items():
            yield from (x for x in plurals if keys not in mixed and {"one", "other"} <= x.keys())

    def _plural(self, entries: Mapping[str, Entry]) -> Iterator[Paragraph]:
        is_ordinal = "ordinal_" in entries["other"].keys[-1]
        forms = plural_forms(self._dialect.language, self._dialect.target_language, is_ordinal)
        texts = {name: entry.text for name, entry in entries.items()}
        for name in CATEGORIES:
            if name in entries and (name not in forms or name == "zero"):
                yield self._paragraph(entries[name], texts[name], "")
            elif name in forms:
                entry, text = entries.get(name, entries["other"]), forms[name].among(texts)
                keys = *entry.keys[:-1], regex.sub("[a-z]+$", name, entry.keys[-1])
                renamed = dataclasses.replace(entry, keys=keys)
                paragraph = self._paragraph(renamed, text, forms[name].number)
                paragraph = dataclasses.replace(paragraph, is_added=texts.get(name) != text)
                yield paragraph if name in entries else self._as_new_form(paragraph, entry, name)

    def _as_new_form(self, paragraph: Paragraph, other: Entry, name: str) -> Paragraph:
        """It is written into a copy of the form `other`, in front of that."""
        assert other.member
        (span, key, separator), source = other.member, self._source
        at = source.text.rindex("other", key.start, key.stop)
        renaming, (_, value) = Edit(range(at, at + len("other")), name), paragraph.place()

        found = _YAML_ANCHOR.finditer(source.text, key.stop, max(value.start, key.stop))
        anchors = [Edit(range(*anchor.span()), "") for anchor in found]

        def added(edits: Iterable[Edit]) -> Edit:
            copy = source.stretch(span, [renaming, *edits, *anchors])
            return Edit.inserting(span.start, copy + separator + self._margin(span.start))

        return dataclasses.replace(
            paragraph,
            write=lambda content: [added(paragraph.write(content))],
            adopt=lambda raw: added([Edit(value, raw)]),
            span=value,
        )

    def _margin(self, at: int) -> str:
        """In YAML, a list's dash may stand before the first key."""
        margin, text = self._source.margin_before(at), self._source.text
        if "\n" in margin or text[at - len(margin) - 1] != "-":
            return margin
        return self._source.line_end + " " * (at - text.rfind("\n", 0, at) - 1)

    def _paragraph(self, entry: Entry, text: str, number: str) -> Paragraph:
        dialect = dataclasses.replace(self._dialect, is_printf=entry.is_printf)
        location = ", ".join(filter(None, [self._source.line_of(entry.at), ".".join(entry.keys)]))
        message = Message(text, dialect, number, entry.codes)
        paragraph = message.paragraph(self._source, location, lambda new: [entry.edit(new)])
        self._seen[entry.keys] += 1
        return dataclasses.replace(
            paragraph,
            content=[] if entry.at in self._fixed else paragraph.content,
            span=entry.edit("").span,
            key=repr((entry.keys, self._seen[entry.keys])),
        )
