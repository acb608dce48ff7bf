"""Thai. The lists are model-written."""

from docmt_tf.languages.record import Language, SentenceEnds, any_of

_FINAL_PARTICLE = any_of("ครับ ค่ะ นะคะ ไหมคะ")
_OPENING_QUOTE = r'["“]\p{Thai}'
_SAID = "(?<!ดัง)กล่าว(?:เสริม)?"

LANGUAGE = Language(
    marks_ends=False,
    sentence_ends=SentenceEnds(
        titles=any_of("น นพ ศ รศ ผศ"),
        no_ends=((r"(?:มร|ดร|กม)\.", ""),),  # These may touch the word before them.
        # Most other spaces stand between clauses or around names, and only the sense tells.
        further_ends=(
            (_FINAL_PARTICLE, r"\p{Thai}"),
            (_SAID, _OPENING_QUOTE),
            (r'\p{Thai}["”]', _OPENING_QUOTE),
        ),
    ),
)
