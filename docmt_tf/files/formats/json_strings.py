"""JSON: its string values. Each is a document of its own, since they are seldom related."""

import functools
import json
from collections.abc import Iterator, Sequence

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline, flattened, nest
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.messages import message_items
from docmt_tf.storage.json_text import parse_json

_STRING = regex.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[\[\]{}]')
_METADATA = regex.compile(r'"(?:[@$].*|placeholders)"')  # Of ARB, a schema and Chrome.
# An address, an id, a date, a colour, a version, a locale or a name in code.
_NO_TEXT = regex.compile(
    r"(?=[!-~]++$)(?:(?:[#@$.]|\w+://|data:).*|(?![^%{<]*+.)\D*+\d.*"
    r"|[a-z]{2}[-_][A-Z]{2}|[a-z]++[A-Z./][\w./]*\w)"
)


@ByteReader
def read_json(data: bytes, reading: Reading) -> Layout:
    source, flows = Source(data, reading.name, reading.encoding), Flows()
    try:
        parse_json(source.text if source.text.strip() else "0")
    except ValueError as error:
        raise UserError(f"{source.name} is not valid JSON: {error}.") from error
    only_ascii = source.text.isascii() and bool(regex.search(r"\\u(?!00[0-7])", source.text))

    def write(span: range, content: Sequence[Inline]) -> list[Edit]:
        return [Edit(span, json.dumps("".join(flattened(content)), ensure_ascii=only_ascii))]

    for key, found in _values(source.text):
        if not _NO_TEXT.fullmatch(text := json.loads(found[1])):
            location = ", ".join(filter(None, [source.line_of(found.start()), key]))
            own = functools.partial(write, range(*found.span(1)))
            flows.aside().append(Paragraph(nest(message_items(text, str)), source, location, own))
    return flows.layout(source, reading.language)


def _values(text: str) -> Iterator[tuple[str, regex.Match]]:
    """Each string outside the metadata, with the key that it stands under."""
    keys = [""]
    for found in _STRING.finditer(text):
        if found[2]:
            keys[-1] = found[1]
        elif found[1] and not any(map(_METADATA.fullmatch, keys)):
            yield keys[-1], found
        elif not found[1]:
            keys = [*keys, keys[-1]] if found[0] in "[{" else keys[:-1]
