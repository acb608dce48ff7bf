"""Portuguese. The lists are model-written."""

from docmt_tf.languages.record import Language, Numerals, SentenceEnds, Units, any_of, names_of

LANGUAGE = Language(
    length=1.08,
    numerals=Numerals(has_plain_words=True),
    units=Units(names_of(kilogram="quilo, quilos", kilometer="quilómetro, quilómetros")),
    sentence_ends=SentenceEnds(titles=any_of("Sr Sra Dr Dra St")),
)
