"""Dates, times and units as CLDR has them, alone and in sentences; and a letter's formulas."""

import datetime
import random
import re
from collections.abc import Iterator

from babel import dates, units

from docmt_tf.languages.calendar_names import calendar_names
from docmt_tf.languages.words import capitalise
from recipes.context_data.examples import Example, balanced, draw
from recipes.context_data.languages import Language
from recipes.context_data.material import Material
from recipes.context_data.sentences import Pair
from recipes.context_data.tables import Row, read_table, read_words

# By the headings of `data/measures.txt`. Those that T5 turns into metric ones count twice.
UNITS = {
    "length": "foot foot inch inch yard meter centimeter",
    "distance": "mile mile foot yard yard kilometer meter",
    "mass": "pound pound ounce ounce kilogram gram",
    "volume": "gallon gallon liter milliliter",
    "area": "acre square-foot square-foot square-mile square-meter hectare",
    "speed": "mile-per-hour mile-per-hour kilometer-per-hour",
    "temperature": "fahrenheit fahrenheit celsius",
    "duration": "second minute hour day week month year",
}
KEPT_UNITS = ("foot", "inch", "yard", "mile", "pound", "ounce", "gallon", "acre")
SPANS = ("minutes", "hours", "days", "weeks")
NAME_REPEATS = 8


def calendar_and_units(material: Material, count: int, rng: random.Random) -> list[Example]:
    language, maker = material.language, Maker(material.language, rng)
    calendar = calendar_names("en", language.code).items()
    names = [Example((Pair(*pair),), "names") for pair in calendar] * NAME_REPEATS
    real = balanced(real_measures(material), count // 5, rng)
    rest = max(count - len(names) - len(real), 0)
    return names + real + draw(maker.alone, rest // 3) + draw(maker.framed, rest - rest // 3)


def real_measures(material: Material) -> Iterator[Example]:
    """Sentences whose translator kept an English unit."""
    for unit in KEPT_UNITS:
        source, target = (
            re.compile(rf"\b({'|'.join(unit_names(unit, code))})\b")
            for code in ("en", material.language.code)
        )
        for pair in material.pairs:
            found = source.search(pair.source)
            is_counted = found and re.search(
                r"(?i)(\d|two|three|four|five|six|seven|eight|nine|ten|teen|ty|dred|sand) $",
                pair.source[: found.start()],
            )
            if is_counted and target.search(pair.target):
                yield Example((pair,), label=unit)


def unit_names(unit: str, code: str) -> list[str]:
    return [measure(number, unit, code).partition(" ")[2] for number in (1, 2)]


def measure(number: float, unit: str, code: str) -> str:
    return " ".join(units.format_unit(number, unit, "long", locale=code).split())


class Maker:
    def __init__(self, language: Language, rng: random.Random) -> None:
        self._language, self._codes, self._rng = language, ("en", language.code), rng
        self._frames = read_table("measures", language)

    def alone(self) -> Example:
        kind = self._rng.choice([*UNITS, *("date", "short_date", "time", "relative") * 3])
        return Example((Pair(*map(capitalise, self._value(kind))),), "alone")

    def framed(self) -> Example:
        frame = self._rng.choice(self._frames)
        values = self._value(self._rng.choice(frame.kinds))
        sides = (x.replace("VALUE", value) for x, value in zip(frame[1:], values, strict=True))
        return Example((Pair(*(capitalise(re.sub(r"\.\.$", ".", x)) for x in sides)),), "framed")

    def _value(self, kind: str) -> Pair:
        rng = self._rng
        if kind in UNITS:
            unit = rng.choice(UNITS[kind].split())
            number = rng.choice(
                [rng.randint(2, 15), rng.randint(2, 99), 10 * rng.randint(3, 90)]
                + [rng.randint(2, 12) + 0.5] * (kind != "duration")
            )
            return Pair(*(measure(number, unit, code) for code in self._codes))
        if kind == "time":
            return self._time(rng.randrange(24), rng.choice((0, 0, 0, 15, 30, 45)))
        if kind == "relative":
            span = datetime.timedelta(
                **{rng.choice(SPANS): rng.choice((-1, 1)) * rng.randint(2, 40)}
            )
            sides = (
                dates.format_timedelta(span, add_direction=True, locale=x) for x in self._codes
            )
        else:
            # From the second on, as French writes the first as an ordinal.
            day = datetime.date(rng.randint(1960, 2035), rng.randint(1, 12), rng.randint(2, 28))
            skeletons = ("MMMMd", "yMMMMd") if kind == "date" else ("MMMd", "MMMEd", "yMMM")
            skeleton = rng.choice(skeletons)
            sides = (dates.format_skeleton(skeleton, day, locale=x) for x in self._codes)
        return Pair(*(" ".join(side.split()) for side in sides))

    def _time(self, hour: int, minute: int) -> Pair:
        period = self._rng.choice((("a.m.", "p.m."), ("a.m.", "p.m."), ("AM", "PM"), ("am", "pm")))
        source = f"{hour % 12 or 12}{f':{minute}' * bool(minute)} {period[hour // 12]}"
        return Pair(source, self._language.clock[bool(minute)].format(hour, minute))


def formulas(material: Material, count: int, rng: random.Random) -> list[Example]:
    """Each alone, and short letters: a greeting, a line or two, a closing and a name."""
    rows, surnames = read_table("formulas", material.language), read_words("surnames")

    def filled(row: Row) -> Pair:
        surname = rng.choice(surnames)
        return Pair(*(side.replace("NAME", surname) for side in row[1:]))

    def letter() -> Example:
        form = rng.choice(("formal", "informal"))
        parts = ["subject"] * (rng.random() < 0.3) + ["greeting"] * (rng.random() < 0.7)
        parts += ["line", "closing"] + ["signature"] * (rng.random() < 0.3)
        suitable = ([x for x in rows if part in x.kinds and form in x.kinds] for part in parts)
        return Example(tuple(filled(rng.choice(own)) for own in suitable), "letter", form)

    alone = [Example((filled(row),), "alone") for row in rows * 4]
    return alone + draw(letter, count - len(alone))
