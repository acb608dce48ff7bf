"""Choosing two sides from a file that holds several languages."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from docmt_tf.errors import UserError
from docmt_tf.languages.codes import same_language

_UNITS_TO_INFER_FROM = 1000

Segments = dict[str, str]  # Sentences by their segment ids.


@dataclasses.dataclass(frozen=True)
class Unit:
    """One stretch of text in every language that the file has it in."""

    id: str
    original_language: str
    versions: dict[str, Segments]


def language_code(text: str) -> str:
    return text.strip().lower().replace("_", "-")


def choose_sides(
    units: Iterator[Unit], path: Path, source: str | None, target: str | None
) -> Iterator[tuple[Unit, Segments | None, Segments | None]]:
    """Each unit with its source and target, or None for a side that it lacks."""
    head = list(itertools.islice(units, _UNITS_TO_INFER_FROM))
    if not head:
        return
    source, target = _infer(head, path, language_code(source or ""), language_code(target or ""))
    seen: set[str] = set()
    found_pair = False
    for unit in itertools.chain(head, units):
        left, right = _version(unit, source, target, path), _version(unit, target, source, path)
        seen.update(unit.versions)
        found_pair = found_pair or (left is not None and right is not None)
        yield unit, left, right
    if not found_pair:
        raise _choice_error(f"{path} has nothing in both {source} and {target}", seen)


def _infer(units: list[Unit], path: Path, source: str, target: str) -> tuple[str, str]:
    """Fills in the languages that the user left open, where the file leaves one choice."""
    present = {language for unit in units for language in unit.versions}
    if len(present) < 2 and not (source and target):
        raise UserError(f"{path} holds no translations: its only language is {_listed(present)}.")
    if not source:
        originals = {unit.original_language for unit in units} - {"", "*all*"}
        source = _only(_other_than(target, originals) or _other_than(target, present))
    target = target or _only(_other_than(source, present))
    if not source or not target or source == target:
        raise _choice_error(f"It is not clear which languages of {path} to read", present)
    return source, target


def _version(unit: Unit, language: str, other_side: str, path: Path) -> Segments | None:
    if language in unit.versions:
        return unit.versions[language]
    variants = [
        code for code in unit.versions if same_language(code, language) and code != other_side
    ]
    if len(variants) > 1:
        raise _choice_error(f"{path} has several variants of {language}", unit.versions)
    return unit.versions[variants[0]] if variants else None


def _other_than(language: str, candidates: set[str]) -> list[str]:
    return [code for code in candidates if not same_language(code, language)]


def _only(languages: list[str]) -> str:
    return languages[0] if len(languages) == 1 else ""


def _listed(languages: Iterable[str]) -> str:
    return ", ".join(sorted(languages)) or "unnamed"


def _choice_error(problem: str, present: Iterable[str]) -> UserError:
    return UserError(
        f"{problem}. Set --source_language and --target_language to two of: {_listed(present)}."
    )
