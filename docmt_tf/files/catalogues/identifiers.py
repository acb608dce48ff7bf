"""Tells the strings that only a program reads from those that people do."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import regex

from docmt_tf.errors import UserError
from docmt_tf.files.formats.reader import Reading
from docmt_tf.languages.codes import base_language
from docmt_tf.limits import MAX_FILE_CHARACTERS

Keys = tuple[str, ...]
ReadStrings = Callable[[bytes, Reading], Mapping[Keys, str]]

_MOST_SIBLINGS = 4
_NAME = regex.compile(
    r"""(?x)(?=[!-~]++$)(?:
        (?:\w++://|data:|mailto:).* | \#[\da-fA-F]{3,8} | [@$.]{1,2}\w*[/:_.][\w/:.-]*\w  # A place.
      | (?![^%{<]*+.)(?!\d++-?\p{L}\p{Ll}++$)\D*+\d.*  # An id, a date, a version; but not "30-day".
      | [a-z]{2}[-_][A-Z]{2}                          # A locale.
      | [a-z]++[A-Z.][\w./]*\w | /[\w-]*+[./][\w./-]*+  # A name in code, a path.
      | [a-z]++(?:_[a-z]++)++ | [A-Z]++(?:_[A-Z]++)++
    )(?<!^\.\.\.\w*)"""
)
# The fields of Unicode's, Moment's and PHP's date patterns, and the text between them.
_DATE_FIELD = (
    r"(?:(?P<letter>[yYMLdDEehHkKmsS])(?P=letter){1,4})++[aZ]?|[yYMLdDEehHkKmsSaAzZFNPjGgiln]|Do"
)
_DATE_PATTERN = regex.compile(
    rf"(?:(?:(?P<field>{_DATE_FIELD})(?!\p{{L}})|'[^']*+'|\[[^\]]*+\])[-–/:., ]*+)++"
)
# One of these shows a pattern, where "N/A" has only its letters.
_SURE_FIELD = regex.compile(r"yy|YY|MM|dd|DD|EEE|HH|hh|mm|^[Yyj]$|^[Hi]$")
_WORD = regex.compile(r"[#@./]?[a-z]++(?:-[a-z]++)*+")
_SETTING = regex.compile(
    r"(?:.*(?:[-_.]|(?=\p{Lu})))?(?i:type|kind|id|key|slug|icon|align(?:ment)?|variant|colou?r|size"
    r"|style|class(?:name)?|mode|format|position|layout|theme|role|target|dir(?:ection)?|locale"
    r"|lang|component|event|method|order|values|path|url|href|route|selector|ext(?:ension)?)"
)
# Of a file's name or folder: en.json, messages.en.yml, app_en.arb, en.lproj, values-en.
_LANGUAGE_PLACE = regex.compile(
    r"(?<=^values)()$|(?<=^|[._-])([a-z]{2}(?:[-_][A-Za-z]{2,4})?|Base)(?=(?:\.[a-z]{3,})?$)"
)


def is_name(text: str) -> bool:
    """Whether it is spelt as only code spells: `maxSize`, `row_id`, an address."""
    return bool(_NAME.fullmatch(text))


def is_pattern(text: str) -> bool:
    """Whether it is a date's pattern, such as `MMM d, yyyy`."""
    found = len(text) < 80 and _DATE_PATTERN.fullmatch(text)
    fields = found.captures("field") if found else []
    return len(text) > 2 and any(map(_SURE_FIELD.search, fields))


class Identifiers:
    """Of one file. What the app's other locales did with a lone word decides first."""

    def __init__(self, reading: Reading, read_strings: ReadStrings) -> None:
        self._reading, self._read_strings = reading, read_strings

    def has(self, keys: Keys, text: str) -> bool:
        if is_name(text) or is_pattern(text):
            return True
        if not _WORD.fullmatch(text):
            return False
        theirs = [strings[keys] for strings in self._siblings if keys in strings]
        if any(other != text for other in theirs):
            return False
        key = keys[-1] if keys else ""
        is_setting = bool(_SETTING.fullmatch(key) and not key.endswith(text)) or "_key_" in key
        return len(theirs) > 1 or is_setting

    @functools.cached_property
    def _siblings(self) -> list[Mapping[Keys, str]]:
        """The largest, as those are likely to be complete."""
        files = sorted(self._sibling_files(), key=lambda file: (-file.stat().st_size, file))
        return list(itertools.islice(filter(None, map(self._strings, files)), _MOST_SIBLINGS))

    def _sibling_files(self) -> Iterator[Path]:
        """Not in the target language: that may be an earlier output."""
        own, reading = Path(self._reading.name).absolute(), self._reading
        unwanted = {"", base_language(reading.language), base_language(reading.target_language)}
        for part, rest in ((own, ""), (own.parent, own.name)):
            if not (os.path.isfile(own) and (found := _LANGUAGE_PLACE.search(part.name))):  # noqa: PTH113 - never raises
                continue
            before, after = part.name[: found.start()], part.name[found.end() :]
            for other in part.parent.glob("*"):
                code = other.name.removeprefix(before).removesuffix(after)
                is_twin = other.name == before + code + after and (other / rest).is_file()
                if is_twin and base_language(code.strip("-")[:2]) not in unwanted and len(code) < 9:
                    yield other / rest

    def _strings(self, file: Path) -> Mapping[Keys, str]:
        try:
            if file.stat().st_size > MAX_FILE_CHARACTERS:
                return {}
            return self._read_strings(file.read_bytes(), Reading(str(file), is_output=True))
        except (UserError, OSError):  # It is not the input, and only a hint.
            return {}
