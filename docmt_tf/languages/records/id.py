"""Indonesian."""

from docmt_tf.languages.record import Language, Numerals

LANGUAGE = Language(
    doubles_words=True,
    numerals=Numerals(has_plain_words=True),
)
