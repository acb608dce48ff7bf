"""Spanish. The lists are model-written."""

from docmt_tf.languages.record import Language, Numerals, SentenceEnds, Units, any_of, names_of

LANGUAGE = Language(
    quotes=("«", "»"),
    length=1.1,
    numerals=Numerals(has_plain_words=True),
    units=Units(names_of(kilogram="kilo, kilos")),
    sentence_ends=SentenceEnds(titles=any_of("Sr Sra Srta Dr Dra St")),
)
