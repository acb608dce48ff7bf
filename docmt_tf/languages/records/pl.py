"""Polish. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, Numerals, SentenceEnds, any_of

# CLDR lacks the stems of ordinals and compounds: dwudziesty, szesnastolatek.
_STEMS = {
    range(1, 5): "jedno drug trzec czwart",
    range(11, 20): "jedenast dwunast trzynast czternast piętnast szesnast "
    "siedemnast osiemnast dziewiętnast",
    range(20, 50, 10): "dwudziest trzydziest czterdziest",
}
_WORDS = (x for values, stems in _STEMS.items() for x in zip(stems.split(), values, strict=True))

LANGUAGE = Language(
    quotes=("„", "”"),
    numerals=Numerals(further_words=tuple(_WORDS)),
    sentence_ends=SentenceEnds(
        titles=any_of("[Śś]w [Uu]l [Pp]rof ks gen im np tzw tj m\\.in St"), no_ends=(BEFORE_SMALL,)
    ),
)
