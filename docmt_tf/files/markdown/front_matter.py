"""The values in a page's YAML or TOML front matter that its readers see."""

import functools
import json
import tomllib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.catalogues.identifiers import is_name
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.markdown.extensions import ADDRESS, CODE_SPAN
from docmt_tf.files.markup.inline import Inline, Kind, Tag, flattened
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.yaml_strings import yaml_strings
from docmt_tf.languages.placeholders import BRACES_IN_PROSE, TEMPLATE

_SHOWN_KEY = regex.compile(
    r"(?i)(?:\w+[-_:]|link|menu|nav|page|short|sub|meta|seo|og)?(?:title|description)"
    r"|(?:(?:sidebar|pagination|nav)[-_]?)?label|(?:(?:image|cover)[-_]?)?(?:alt|caption)"
    r"|summary|excerpt|abstract|lead|tagline|teaser|headline|intro"
)
_KEPT = regex.compile(
    rf"(?P<line>\s*\n\s*)|{CODE_SPAN}|{TEMPLATE}|{BRACES_IN_PROSE}|{ADDRESS}"
    r"|</?[A-Za-z][^<>]*>|(?<=\])\([^()\s]*\)"
)
_TOML_STRING = "|".join(
    [r'"""(?s:\\.|[^\\])*?"{3,5}', r"'''(?s:.)*?'{3,5}", r'"(?:\\.|[^"\\\n])*+"', r"'[^'\n]*'"]
)
# Other strings and comments match too, so that nothing in them is taken for a key.
_TOML_TOKEN = regex.compile(
    r"(?m)^[ \t]*\[\[?(?P<table>[\w.\- ]+)\]"
    rf"""|(?:(?P<key>(?<![\w.-])[\w.-]++|"[\w.-]++")[ \t]*=[ \t]*)?(?P<string>{_TOML_STRING})|#.*"""
)


class _Value(NamedTuple):
    path: tuple[str, ...]
    text: str
    span: range
    edit: Callable[[str], Edit]


def read_front_matter(source: Source, end: int, reading: Reading, flows: Flows) -> None:
    """Its values are one text. What is not valid stays as it is: it may be a template."""
    if not end:
        return
    span = range(source.line_starts[1], source.with_line_feeds.rindex("\n", 0, end) + 1)
    try:
        values = [*(_toml_values if source.text[0] == "+" else _yaml_values)(source, span)]
    except (UserError, tomllib.TOMLDecodeError):
        return
    if shown := [value for value in values if _is_shown(value, reading)]:
        flows.aside().extend(_paragraph(source, value) for value in shown)


def plain_content(text: str) -> list[Inline]:
    """Of a value that a theme may show as it is, or as Markdown. Its tags' markup is text."""
    content: list[Inline] = []
    start = 0
    for found in _KEPT.finditer(text):
        kind = Kind.BREAK if found["line"] else Kind.WORD
        content += [text[start : found.start()], Tag(kind, found[0])]
        start = found.end()
    return [*content, text[start:]]


def _is_shown(value: _Value, reading: Reading) -> bool:
    is_for_readers = value.path and _SHOWN_KEY.fullmatch(value.path[-1])
    return bool(is_for_readers) and not (reading.skips(*value.path) or is_name(value.text))


def _paragraph(source: Source, value: _Value) -> Paragraph:
    def write(content: Sequence[Inline]) -> list[Edit]:
        return [value.edit("".join(flattened(content)))]

    location = f"{source.line_of(value.span.start)}, {value.path[-1]}"
    return Paragraph(plain_content(value.text), source, location, write)


def _yaml_values(source: Source, span: range) -> Iterator[_Value]:
    return (_Value(x.path, x.text, x.span, x.edit) for x in yaml_strings(source, span))


def _toml_values(source: Source, span: range) -> Iterator[_Value]:
    """Python's parser gives no places, so it only checks the whole and decodes each string."""
    text = source.with_line_feeds
    tomllib.loads(text[span.start : span.stop])
    table: list[str] = []
    for found in _TOML_TOKEN.finditer(text, span.start, span.stop):
        if found["table"]:
            table = found["table"].strip().split(".")
        elif found["key"]:
            path, place = (
                (*table, *found["key"].strip('"').split(".")),
                range(*found.span("string")),
            )
            value = tomllib.loads(f"value = {found['string']}")["value"]
            yield _Value(path, value, place, functools.partial(_toml_edit, place))


def _toml_edit(span: range, text: str) -> Edit:
    return Edit(span, json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f"))
