"""Czech. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, SentenceEnds, any_of

LANGUAGE = Language(
    quotes=("„", "“"),
    sentence_ends=SentenceEnds(
        titles=any_of("[Ss]v kpt prof Ing Mgr MUDr např tzv tj St"), no_ends=(BEFORE_SMALL,)
    ),
)
