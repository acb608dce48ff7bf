"""JSON's string values, as i18next, FormatJS, Chrome and Flutter's ARB keep an app's text."""

import functools
import json
from collections.abc import Iterator
from typing import Any

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.catalogues.entries import Entry, Member, entries_reader
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.languages.codes import language_tag
from docmt_tf.storage.json_text import parse_json

_TOKEN = regex.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[\[\]{}]')
_METADATA = regex.compile(r"@.*|\$\w+")  # Of ARB, and of a schema.
_MESSAGE_KEYS = {"message", "defaultMessage"}
_NOTE_KEYS = {"description", "placeholders", "comment", "context", "meaning", "id", "file"}


@entries_reader
def read_json(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    source = Source(data, reading.name, reading.encoding)
    notes = set(_notes(json_value(source)))
    entries = []
    for entry in json_entries(source):
        if entry.keys == ("@@locale",) and (target := language_tag(reading.target_language)):
            source.settings.append(entry.edit(target.replace("-", "_")))
        elif not (
            {entry.keys[:1], entry.keys[:2]} & notes or any(map(_METADATA.fullmatch, entry.keys))
        ):
            entries.append(entry)
    return source, entries


def json_value(source: Source) -> Any:
    try:
        return parse_json(source.text if source.text.strip() else "0")
    except ValueError as error:
        raise UserError(f"{source.name} is not valid JSON: {error}.") from error


def json_entries(source: Source) -> Iterator[Entry]:
    """Every string value of a valid file."""
    only_ascii = source.text.isascii() and bool(regex.search(r"\\u(?!00[0-7])", source.text))

    def edit(span: range, text: str) -> Edit:
        return Edit(span, json.dumps(text, ensure_ascii=only_ascii))

    around: list[regex.Match | None] = []  # The last key of each open object; none for a list.
    for found in _TOKEN.finditer(source.text):
        if found[2]:
            around[-1] = found
        elif found[1]:
            keys, key = tuple(json.loads(key[1]) for key in around if key), [None, *around][-1]
            member = key and Member(range(key.start(), found.end()), range(*key.span(1)), ",")
            own = functools.partial(edit, range(*found.span()))
            yield Entry(keys, json.loads(found[1]), found.start(), own, member)
        else:
            around = [*around, None] if found[0] in "[{" else around[:-1]


def _notes(value: Any) -> Iterator[tuple[str, ...]]:
    """Their keys, if the whole file is of messages with notes, as Chrome's and FormatJS's are."""
    items = list(value.values()) if isinstance(value, dict) else value
    has_notes = isinstance(items, list) and all(
        isinstance(item, dict) and item.keys() & _MESSAGE_KEYS for item in items
    )
    if has_notes:
        owners = [(key,) for key in value] if isinstance(value, dict) else [()]
        yield from ((*owner, note) for owner in owners for note in _NOTE_KEYS)
