"""Ukrainian. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, SentenceEnds, any_of

LANGUAGE = Language(
    quotes=("«", "»"),
    sentence_ends=SentenceEnds(
        titles=any_of(r"\p{Lu} [Сс]в [Вв]ул ім проф акад напр див"), no_ends=(BEFORE_SMALL,)
    ),
)
