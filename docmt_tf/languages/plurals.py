"""Which plural forms a translation needs, and from which of the source's each is translated."""

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import babel
from babel.plural import PluralRule

from docmt_tf.languages.codes import base_language

CATEGORIES = "zero", "one", "two", "few", "many", "other"  # Unicode's CLDR names them.
# Last come those that a model may spell out, or take for "no" and "a".
_NUMBERS = *range(5, 130), 4, 3, 2, 1, 0

_Name = TypeVar("_Name", bound=Hashable)
_Text = TypeVar("_Text")


class Form(NamedTuple):
    category: str  # Of the source's text for it.
    # What the model reads in place of the count, where the source's form does not select this one.
    number: str = ""

    def among(self, sources: Mapping[str, _Text]) -> _Text:
        return sources.get(self.category, sources["other"])


def plural_rule(language: str | None, ordinal: bool = False) -> PluralRule:
    """An unknown language counts as English does."""
    code = base_language(language)
    locale = babel.Locale.parse(code if code and babel.localedata.exists(code) else "en")
    return locale.ordinal_form if ordinal else locale.plural_form


@functools.cache
def plural_forms(source: str | None, target: str | None, ordinal: bool = False) -> dict[str, Form]:
    """By the target's categories, in CLDR's order."""
    rule = plural_rule(target or source, ordinal)
    names = [name for name in CATEGORIES if name in {*rule.tags, "other"}]
    return forms_of(names, rule, plural_rule(source, ordinal), with_numbers=ordinal)


def forms_of(
    names: Iterable[_Name],
    rule: Callable[[int], _Name],
    source_rule: Callable[[int], str],
    with_numbers: bool = False,
) -> dict[_Name, Form]:
    """Polish takes "5 files" for one form and "22 files" for another, where English has one."""
    numbers = {rule(number): number for number in reversed(_NUMBERS)}
    categories = {name: source_rule(number) for name, number in numbers.items()}
    with_numbers |= len(set(categories.values())) < len(categories)
    return {
        name: Form(categories.get(name, "other"), str(numbers.get(name, "")) * with_numbers)
        for name in names
    }
