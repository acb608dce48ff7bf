"""Matches the language codes that users give with those that models use."""

import functools
from collections.abc import Sequence

import langcodes
from langcodes.registry_parser import parse_registry

from docmt_tf.languages import parse_language


def best_match(wanted: str, offered: Sequence[str]) -> str | None:
    """The offered code for the same language: `it` finds `ita`, and `zh` finds `cmn_Hans`."""
    for code in offered:
        if code.lower() == wanted.lower().replace("-", "_"):
            return code
    language = parse_language(wanted)
    if language is None:
        return None
    variants = [
        (language.distance(variant), len(code), code)
        for code in offered
        if (variant := parse_language(code)) and _written_form(variant) == _written_form(language)
    ]
    return min(variants)[-1] if variants else None


def single_language(code: str | None) -> str | None:
    """The shortest form of a code; None for a group, such as `itc`, `mul` or `ROMANCE`."""
    language = parse_language(code)
    return None if language is None or language.language in _groups() else language.to_tag()


def _written_form(language: langcodes.Language) -> tuple[str | None, str | None]:
    return language.language, language.maximize().script


@functools.cache
def _groups() -> frozenset[str]:
    scopes = ("collection", "special")
    return frozenset(entry["Subtag"] for entry in parse_registry() if entry.get("Scope") in scopes)
