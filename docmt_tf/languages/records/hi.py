"""Hindi. The lists are model-written."""

from docmt_tf.languages.record import Language, SentenceEnds, any_of

LANGUAGE = Language(
    doubles_words=True,
    sentence_ends=SentenceEnds(titles=any_of("मि मिस डॉ प्रो श्री")),
)
