"""Korean."""

from docmt_tf.languages.record import Language, Numerals, SentenceEnds

LANGUAGE = Language(
    doubles_words=True,
    numerals=Numerals(prefers_digits=True),
    sentence_ends=SentenceEnds(
        no_ends=((r"\p{Quotation_Mark}", "이?라[고며는]|하[고며]|[고며]\\b"),)
    ),
)
