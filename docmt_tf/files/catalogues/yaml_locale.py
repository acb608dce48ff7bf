"""YAML's string values, as Rails, Symfony and Hugo keep an app's text."""

import json

import regex

from docmt_tf.files.catalogues.entries import Entry, Member, entries_reader
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.kinds import LANGUAGE_TAG, is_locale
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.yaml_strings import YamlString, yaml_strings
from docmt_tf.languages.codes import base_language, language_tag, same_language
from docmt_tf.options import require

_TOP_KEY = regex.compile(r"""(?m)^["':]?(?P<code>[\w-]+)["']?(?=:\s)""")
_TRUTH_VALUE = regex.compile(r"no|on")  # Norwegian's code needs quotes.


@entries_reader
def read_yaml(data: bytes, reading: Reading) -> tuple[Source, list[Entry]]:
    """Rails puts all under the locale, which is renamed, and is no part of a string's keys."""
    source = Source(data, reading.name, reading.encoding)
    strings = list(yaml_strings(source))
    tops = {string.path[0] if string.path[1:] else "" for string in strings if string.path}
    if not all(LANGUAGE_TAG.fullmatch(top) and is_locale(top) for top in tops):
        return source, [_entry(string, 0) for string in strings]
    language = base_language(reading.language)
    own = {top for top in tops if not language or same_language(language, top)}
    require(
        own or not tops,
        f"{source.name} is in {', '.join(sorted(tops))}, but the model reads {language}.",
    )
    if target := language_tag(reading.target_language):
        name = json.dumps(target) if _TRUTH_VALUE.fullmatch(target) else target
        keys = _TOP_KEY.finditer(source.with_line_feeds)
        source.settings += [Edit(range(*x.span()), name) for x in keys if x["code"] in own]
    return source, [_entry(string, 1) for string in strings if own & set(string.path[:1])]


def _entry(string: YamlString, depth: int) -> Entry:
    keys = string.path[depth:]
    key, separator = string.key, "," * string.is_in_flow
    member = Member(range(key.start, string.span.stop), key, separator) if key and keys else None
    return Entry(keys, string.text, string.span.start, string.edit, member)
