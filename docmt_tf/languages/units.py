"""What a language calls the units that a translation may mistake for each other."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from babel.units import format_unit

from docmt_tf.languages.codes import locale_of
from docmt_tf.languages.record import language_of


class Unit(NamedTuple):
    measure: int  # Equal for units of length, and so on.
    is_metric: bool
    size: float
    zero: float = 0.0


# By CLDR's identifiers. Each measure has its US units, and then its metric ones.
_SIZES: tuple[tuple[dict[str, float], dict[str, float]], ...] = (
    (
        {"inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.3},
        {"millimeter": 0.001, "centimeter": 0.01, "meter": 1, "kilometer": 1000},
    ),
    (
        {"square-foot": 0.0929, "square-mile": 2.59e6, "acre": 4047},
        {"square-meter": 1, "square-kilometer": 1e6, "hectare": 1e4},
    ),
    ({"ounce": 28.35, "pound": 453.6}, {"gram": 1, "kilogram": 1000}),
    ({"pint": 0.473, "quart": 0.946, "gallon": 3.785}, {"milliliter": 0.001, "liter": 1}),
    ({"fahrenheit": 1}, {"celsius": 1.8}),
)
UNITS = {
    unit: Unit(measure, bool(is_metric), size, 32 if unit == "celsius" else 0)
    for measure, systems in enumerate(_SIZES)
    for is_metric, sizes in enumerate(systems)
    for unit, size in sizes.items()
}
_COUNTS = (1, 2, 3, 5, 11, 21, 100)  # They select the plural forms of any language.


@functools.cache
def unit_names(code: str) -> dict[str, str]:
    """The unit of each name or symbol that follows a number, in small letters."""
    record, units_of = language_of(code).units, defaultdict(set)
    for name, unit in (*_in_cldr(code), *record.further_names):
        units_of[name].add(unit)
    sure = {name: units.pop() for name, units in units_of.items() if len(units) == 1}
    return {name: unit for name, unit in sure.items() if name not in record.other_words}


def _in_cldr(code: str) -> Iterator[tuple[str, str]]:
    if not (locale := locale_of(code)):
        return
    for unit in UNITS:
        for count in _COUNTS:
            for length in ("long", "short"):
                text = " ".join(format_unit(count, unit, length, locale=locale).lower().split())
                name = text.removeprefix(str(count))
                if name != text:
                    yield name.strip(" ."), unit
