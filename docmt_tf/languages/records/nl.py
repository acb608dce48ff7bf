"""Dutch."""

from docmt_tf.languages.record import Language, Numerals

LANGUAGE = Language(
    length=1.15,
    numerals=Numerals(has_plain_words=True),
)
