"""YAML's string values, as Rails, Symfony and Hugo keep an app's text."""

import json

import regex

from docmt_tf.files.catalogues.entries import Entry, Member, entries_reader
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.kinds import YAML_LOCALE_KEY
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.yaml_strings import YamlString, yaml_strings
from docmt_tf.languages.codes import base_language, language_tag, same_language
from docmt_tf.options import require

_TRUTH_VALUE = regex.compile(r"no|on")  # Norwegian's code needs quotes.


@entries_reader
def read_yaml(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    """Rails puts all under the locale, which is renamed, and is no part of a string's keys."""
    source = Source(data, reading.name, reading.encoding)
    strings, root = list(yaml_strings(source)), YAML_LOCALE_KEY.match(source.with_line_feeds)
    locale = root["code"] if root and base_language(root["code"]) else None
    if locale and not any(string.path[:1] == (locale,) and string.path[1:] for string in strings):
        locale = None
    if not locale or reading.is_output:
        return source, [_entry(string, locale) for string in strings]
    language = base_language(reading.language)
    require(
        not language or same_language(language, locale),
        f"{source.name} is in {locale}, but the model reads {language}.",
    )
    if target := language_tag(reading.target_language):
        name = json.dumps(target) if _TRUTH_VALUE.fullmatch(target) else target
        source.settings.append(Edit(range(*root.span("key")), name))
    # One file may hold several locales.
    is_several = all(base_language(string.path[0]) for string in strings if string.path)
    return source, [_entry(x, locale) for x in strings if x.path[:1] == (locale,) or not is_several]


def _entry(string: YamlString, locale: str | None) -> Entry:
    keys = string.path[1:] if string.path[:1] == (locale,) else string.path
    key, separator = string.key, "," * string.is_in_flow
    member = Member(range(key.start, string.span.stop), key, separator) if key and keys else None
    return Entry(keys, string.text, string.span.start, string.edit, member)
