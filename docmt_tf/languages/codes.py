"""Language codes, however they are spelt."""

import functools
import re

import langcodes
from babel import Locale, UnknownLocaleError


def parse_language(code: str | None) -> langcodes.Language | None:
    if not code or not langcodes.tag_is_valid(code):
        return None
    return langcodes.Language.get(code).prefer_macrolanguage()


def base_language(code: str | None) -> str:
    """`zho`, `cmn_Hans` and `zh-TW` all give `zh`; what is no code gives nothing."""
    language = parse_language(code)
    return (language and language.language) or ""


def script_of(code: str | None) -> str:
    """The one that is named or likely: `zh-TW` gives `Hant`."""
    language = parse_language(code)
    return (language and language.maximize().script) or ""


@functools.cache
def language_tag(code: str | None) -> str:
    """As files name it: `deu_Latn` gives `de`, and `pt_br` gives `pt-BR`."""
    language = parse_language(code)
    return language.simplify_script().to_tag() if language else ""


def locale_of(code: str) -> Locale | None:
    try:
        return Locale.parse(code)
    except (UnknownLocaleError, ValueError):
        return None


def same_language(first: str, second: str) -> bool:
    """`en` and `ENG` are the language of `en-gb`, but `en-us` is not."""
    return all(a == b for a, b in zip(_subtags(first), _subtags(second), strict=False))


@functools.cache
def _subtags(code: str) -> tuple[str, ...]:
    language, *rest = re.split("[-_]", code.lower())
    return (base_language(language) or language, *rest)
