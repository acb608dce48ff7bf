"""What a language calls the units that a translation may mistake for each other."""

import functools
from collections import defaultdict
from collections.abc import Iterator

from babel import Locale, UnknownLocaleError
from babel.units import format_unit

from docmt_tf.languages.record import language_of

# CLDR's identifiers, by what they measure.
_MEASURES = (
    "inch foot yard mile millimeter centimeter meter kilometer",
    "square-foot square-mile acre square-meter square-kilometer hectare",
    "ounce pound gram kilogram",
    "pint quart gallon milliliter liter",
    "fahrenheit celsius",
)
UNITS = tuple(unit for units in _MEASURES for unit in units.split())
MEASURE_OF = tuple(number for number, units in enumerate(_MEASURES) for _ in units.split())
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
    try:
        locale = Locale.parse(code)
    except (UnknownLocaleError, ValueError):
        return
    for unit in UNITS:
        for count in _COUNTS:
            for length in ("long", "short"):
                text = " ".join(format_unit(count, unit, length, locale=locale).lower().split())
                name = text.removeprefix(str(count))
                if name != text:
                    yield name.strip(" ."), unit
