"""Russian. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, SentenceEnds, any_of

LANGUAGE = Language(
    quotes=("«", "»"),
    sentence_ends=SentenceEnds(
        titles=any_of(r"\p{Lu} [Сс]в [Уу]л им проф акад напр см т\.[екн]"),
        no_ends=(BEFORE_SMALL, (r"\b[Тт]\. [екн]\.", "")),
        further_ends=((r"\bт\. ?[дп]\.", r"\p{Lu}"),),
    ),
)
