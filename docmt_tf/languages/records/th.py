"""Thai. The lists are model-written."""

from docmt_tf.languages.record import Language, SentenceEnds, any_of

_FINAL_PARTICLE = any_of("ครับ ค่ะ นะคะ ไหมคะ")
_SAID = "(?<!ดัง)กล่าว(?:เสริม)?"

LANGUAGE = Language(
    marks_ends=False,
    sentence_ends=SentenceEnds(
        titles=any_of("มร ดร น นพ ศ รศ ผศ"),
        # Most other spaces stand between clauses or around names, and only the sense tells.
        further_ends=(
            (_FINAL_PARTICLE, r"\p{Thai}"),
            (_SAID, r'["“]|(?!ว่า|และ|ถึง|กับ|ใน|ต่อ|เสริม)\p{Thai}'),
            (r'\p{Thai}["”]', r'["“]\p{Thai}'),
        ),
    ),
)
