"""Hebrew. The lists are model-written."""

from docmt_tf.languages.record import Language, Numerals, Units, names_of

LANGUAGE = Language(
    numerals=Numerals(has_plain_words=True),
    units=Units(
        names_of(millimeter='מ"מ', centimeter='ס"מ', kilometer='ק"מ, קמ"ש', kilogram='ק"ג, קילו')
    ),
)
