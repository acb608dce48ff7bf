"""Matches the language codes that users give with those that models use."""

import functools
from collections.abc import Sequence

import langcodes
from langcodes.data_dicts import MACROLANGUAGES
from langcodes.registry_parser import parse_registry

from docmt_tf.languages import parse_language

_OPUS_LABELS = {"pob": "pt-BR"}  # OPUS's own, which no standard has.
_NEAR = 10  # In CLDR's distance: Norwegian to Bokmål is 1, and Malay to Indonesian 34.


def best_match(wanted: str, offered: Sequence[str]) -> str | None:
    """The offered code for the same language: `it` finds `ita`, and `zh` finds `cmn_Hans`.

    Failing that, a language finds its macrolanguage (`nb`, `no`), and that a near member.
    """
    for code in offered:
        if code.lower() == wanted.lower().replace("-", "_"):
            return code
    language = _parse_label(wanted)
    if language is None:
        return None
    labels = {code: variant for code in offered if (variant := _parse_label(code))}
    # A model that has cmn beside cmn_Hans and cmn_Hant writes either script for the first.
    scripts = {x.script for x in labels.values() if x.language == language.language and x.script}

    def remoteness(code: str) -> tuple:
        label = labels[code]
        is_vague = len(scripts) > 1 and not label.script
        is_elsewhere = label.territory not in (None, language.territory)
        closeness = language.distance(label), label.territory != language.territory, len(code)
        return label.language != language.language, is_vague, is_elsewhere, *closeness

    fitting = [
        code
        for code, label in sorted(labels.items())
        if _script(label) == _script(language)
        if label.language == language.language
        or _is_member(language, of=code)
        or (_is_member(label, of=wanted) and language.distance(label) < _NEAR)
    ]
    return min(fitting, key=remoteness, default=None)


def reads(label: str, wanted: str) -> bool:
    """Whether a model of this source language takes `wanted`, in any script unless it names one."""
    language = _parse_label(wanted)
    any_script = language and language.language
    return any(best_match(code, [label]) for code in (wanted, any_script) if code)


def single_language(code: str | None) -> str | None:
    """The shortest form of a code; None for a group, such as `itc`, `mul` or `ROMANCE`."""
    language = parse_language(code)
    return None if language is None or language.language in _groups() else language.to_tag()


def _parse_label(code: str) -> langcodes.Language | None:
    return parse_language(_OPUS_LABELS.get(code.lower(), code))


def _script(language: langcodes.Language) -> str | None:
    return language.maximize().script


def _is_member(language: langcodes.Language, of: str) -> bool:
    """`of` is not normalised, since that would make Serbian of Serbo-Croatian."""
    whole = MACROLANGUAGES.get(language.language or "")
    return whole is not None and of.lower() in (
        whole,
        langcodes.Language.get(whole, False).to_alpha3(),
    )


@functools.cache
def _groups() -> frozenset[str]:
    scopes = ("collection", "special")
    return frozenset(entry["Subtag"] for entry in parse_registry() if entry.get("Scope") in scopes)
