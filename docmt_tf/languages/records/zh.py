"""Chinese. The lists are model-written."""

from docmt_tf.languages.record import Language, Numerals

LANGUAGE = Language(
    doubles_words=True,
    numerals=Numerals(prefers_digits=True, further_words=(("萬", 10**4), ("億", 10**8))),
)
