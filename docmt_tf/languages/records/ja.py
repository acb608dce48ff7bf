"""Japanese."""

from docmt_tf.languages.record import Language, Numerals, SentenceEnds

# Particles, as in 「行く。」と言った, but not the words that only start like them.
_AFTER_QUOTATION = (
    "と(?!ころ|ても|にかく|もかく|りわけ|りあえ|はいえ|ある|き|なり)|って|など|を|の(?!ち)|が"
)

LANGUAGE = Language(
    quotes=("「", "」"),
    doubles_words=True,
    numerals=Numerals(prefers_digits=True),
    sentence_ends=SentenceEnds(no_ends=((r"[！？!?\p{Pe}\p{Pf}\"]", _AFTER_QUOTATION),)),
)
