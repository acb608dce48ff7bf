"""Turkish. The lists are model-written."""

from docmt_tf.languages.record import BEFORE_SMALL, Language, SentenceEnds, any_of

LANGUAGE = Language(
    doubles_words=True,
    sentence_ends=SentenceEnds(titles=any_of("Dr Prof Doç Sn Av St"), no_ends=(BEFORE_SMALL,)),
)
