"""A number that keeps its digits and changes its unit is a changed number."""

import pytest
import tensorflow as tf

from docmt_tf.languages.record import language_of
from docmt_tf.languages.units import UNITS, unit_names
from docmt_tf.text.checks.numbers import has_other_numbers

CHANGED = [
    ("de", "The mast is 35 feet tall.", "Der Mast ist 35 Meter hoch."),
    ("de", "A 35-foot mast fell.", "Ein 35-Meter-Mast fiel um."),
    ("de", "It fell from thirty-five feet.", "Es fiel aus fünfunddreißig Metern."),
    ("de", "We drove 1,200 miles.", "Wir fuhren 1.200 km."),
    ("de", "It weighs 2.5lbs.", "Es wiegt 2,5 Kilo."),
    ("de", "Bake at 350°F.", "Bei 350 °C backen."),
    ("de", "He drove 60 mph.", "Er fuhr 60 km/h."),
    ("de", "It is 4 feet by 9 inches.", "Es ist 4 Fuß mal 9 Zentimeter."),
    ("fr", "They farm 40 acres.", "Ils cultivent 40 hectares."),
    ("fr", "It has 900 square feet.", "Il fait 900 mètres carrés."),
    ("es", "Add 3 gallons.", "Añade 3 litros."),
    ("ru", "We walked 5 miles.", "Мы прошли 5 километров."),
]
KEPT = [
    ("de", "The mast is 35 feet tall.", "Der Mast ist 35 Fuß hoch."),
    ("de", "The mast is 35 ft tall.", "Der Mast ist fünfunddreißig Fuss hoch."),
    ("de", "It is 35 metres, not 35 feet.", "Es sind 35 m, nicht 35 Fuß."),
    ("de", "It is 35 feet by 35 metres.", "Es ist 35 mal 35 Meter."),
    ("de", "It costs 35 pounds.", "Es kostet 35 £."),
    ("de", "We laid 35 in a row.", "Wir legten 35 Meter in einer Reihe."),
    ("de", "It is a few feet away.", "Es ist ein paar Meter entfernt."),
    ("de", "It is two miles away.", "Es ist drei Kilometer entfernt."),
    ("de", "It covers 5 square kilometres.", "Es bedeckt 5 Quadratkilometer."),
    ("de", "The 35 miles took time.", "Die 35 mühsamen Meilen dauerten."),
    ("fr", "He drove 60 miles per hour.", "Il roulait à 60 mph."),
    ("tlh", "We walked 5 miles.", "5 qelI'qam."),
]


def differs(language: str, source: str, target: str) -> bool:
    return bool(has_other_numbers(tf.constant([source]), tf.constant([target]), ("en", language)))


@pytest.mark.parametrize(("language", "source", "target"), CHANGED)
def test_another_unit_is_found(language: str, source: str, target: str) -> None:
    assert differs(language, source, target)


@pytest.mark.parametrize(("language", "source", "target"), KEPT)
def test_a_sound_translation_is_not(language: str, source: str, target: str) -> None:
    assert not differs(language, source, target)


def test_only_a_wrong_conversion_is_another_number() -> None:
    assert not differs("de", "The mast is 35 feet tall.", "Der Mast ist 11 Meter hoch.")
    assert differs("de", "The mast is 35 feet tall.", "Der Mast ist 15 Meter hoch.")


def test_rows_are_judged_apart_in_a_graph() -> None:
    strings = tf.TensorSpec([None], tf.string)
    check = tf.function(lambda x, y: has_other_numbers(x, y, ("en", "de")), [strings] * 2)
    sources, targets = ["8 feet", "8 meters", "", "8 feet"], ["8", "8 Meter", "", "8 Meter"]
    assert check(sources, targets).numpy().tolist() == [False, False, False, True]
    assert not check(*[tf.constant([], tf.string)] * 2).numpy().size


@pytest.mark.parametrize("code", ["en", "de", "fr"])
def test_a_record_names_known_units(code: str) -> None:
    assert set(unit_names(code).values()) == set(UNITS)
    assert dict(language_of(code).units.further_names).items() <= unit_names(code).items()
