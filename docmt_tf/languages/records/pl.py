"""Polish. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, SentenceEnds, any_of

LANGUAGE = Language(
    quotes=("„", "”"),
    sentence_ends=SentenceEnds(
        titles=any_of("[Śś]w [Uu]l [Pp]rof ks gen im np tzw tj m\\.in St"), no_ends=(BEFORE_SMALL,)
    ),
)
