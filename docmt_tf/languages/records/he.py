"""Hebrew. The lists are model-written."""

from docmt_tf.languages.record import Language, Numerals, Units, names_of

_SYMBOLS = names_of(millimeter="מ״מ", centimeter="ס״מ", kilometer="ק״מ, קמ״ש", kilogram="ק״ג")

LANGUAGE = Language(
    numerals=Numerals(has_plain_words=True),
    # Keyboards lack the gershayim, so any double mark stands for it.
    units=Units(tuple((name.replace("״", x), unit) for name, unit in _SYMBOLS for x in '״"“”')),
)
