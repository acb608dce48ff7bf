"""Matches the language codes that users give with those that models use."""

import functools
import logging
import re
from collections.abc import Sequence

import langcodes
from langcodes.data_dicts import MACROLANGUAGES
from langcodes.registry_parser import parse_registry

from docmt_tf.errors import UserError
from docmt_tf.languages.codes import parse_language

_OWN_LABELS = {"pob": "pt-BR", "ns": "nso"}  # OPUS's and M2M-100's, which no standard has.
_NEAR = 10  # In CLDR's distance: Norwegian to Bokmål is 1, and Malay to Indonesian 34.
_IMPLIES_SCRIPT = ("zh",)  # By common use, it means Simplified Chinese.

_log = logging.getLogger(__name__)


def choose_code(name: str, side: str, given: str | None, offered: Sequence[str]) -> str:
    """The code of a many-language model for `--{side}_language`, or else an error with choices."""
    flag = f"--{side}_language"
    if not given:
        raise _choice_error(f"{name} has several {side} languages", flag, offered)
    candidates = _candidates(given, offered)
    if not candidates:
        raise _choice_error(f"{name} has no language {given}", flag, offered)
    if len(candidates) > 1:
        raise _choice_error(f"{flag}={given} is ambiguous for {name}", flag, candidates)
    if side == "target" and _asks_for_another_script(given, candidates[0]):
        raise _choice_error(f"{name} does not write the script of {given}", flag, candidates)
    _log.info("Using the %s language %s of %s.", side, candidates[0], name)
    return candidates[0]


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


def _candidates(wanted: str, offered: Sequence[str]) -> list[str]:
    """The one code that is meant, or else all of that language or macrolanguage."""
    if exact := [code for code in offered if code.lower() == wanted.lower().replace("-", "_")]:
        return exact
    language = _parse_label(wanted)
    if language is None:
        return []
    labels = {code: label for code in offered if (label := _parse_label(code))}
    # Normalising makes Akan of Twi, so a code that names the very language goes first.
    same = [code for code in labels if _alpha3(code) == _alpha3(wanted)]
    same = same or [code for code, label in labels.items() if label.language == language.language]
    scripts = {labels[code].script for code in same}
    is_bare = not (language.script or language.territory or language.language in _IMPLIES_SCRIPT)
    if is_bare and len(scripts) > 1 and None not in scripts:
        return same
    if match := best_match(wanted, same) or best_match(wanted, offered):
        return [match]
    whole = language.language or ""
    return same or [code for code, label in labels.items() if _is_member(label, of=whole)]


def _asks_for_another_script(wanted: str, code: str) -> bool:
    """`zh-TW` does, of a model with only `zh`. `ko-KR` does not, of one with `kor_Hang`."""
    language, label = _parse_label(wanted), _parse_label(code)
    if language is None or label is None:
        return False
    usual = _script(langcodes.Language.make(language.language))
    return _script(language) != _script(label) and bool(
        language.script or _script(language) != usual
    )


def _choice_error(problem: str, flag: str, codes: Sequence[str]) -> UserError:
    return UserError(f"{problem}. Set {flag} to one of: {', '.join(sorted(codes))}.")


def _alpha3(code: str) -> str:
    subtag = re.split("[-_]", code.lower())[0]
    try:
        return langcodes.Language.get(subtag, normalize=False).to_alpha3()
    except (LookupError, langcodes.LanguageTagError):
        return subtag


def _parse_label(code: str) -> langcodes.Language | None:
    return parse_language(_OWN_LABELS.get(code.lower(), code))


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
