"""Italian."""

from docmt_tf.languages.record import Language, Numerals, SentenceEnds

LANGUAGE = Language(
    quotes=("«", "»"),
    length=1.1,
    plurals=((r"[oe]$", "i"), (r"a$", "e")),
    numerals=Numerals(has_plain_words=True),
    sentence_ends=SentenceEnds(no_abbreviation=r"\W*(?:\p{Lu}{3,}|fa|ore|Post|\w+\.com)\.\s*"),
)
