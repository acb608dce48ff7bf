"""The kinds of text that are never translated, as RE2 patterns."""

from docmt_tf.languages import placeholders
from docmt_tf.languages.words import ANGLE_TAG

MARK = "XQ"  # A stand-in looks like a product name, which translation models copy.
STAND_IN = MARK + r"[0-9]{1,6}"

TAG = rf"{ANGLE_TAG.pattern}|\{{\\[^{{}}]*\}}"
_EMOJI = r"[\x{2600}-\x{27BF}\x{2B00}-\x{2BFF}\x{1F000}-\x{1FAFF}\x{200D}\x{FE0F}]"
DECORATION = rf"(?:{TAG}|{_EMOJI})"
# A backtick that touches a word on its outer side is an apostrophe.
CODE = r"\B(?:``[^`].*?``|`[^`]+`)\B"

ICU_SYNTAX = placeholders.ICU_SYNTAX_IN_PROSE

_LAST = r"""[^ <>.,;:!?()\]"'“”’]"""  # A sentence's own marks are not part of a path.
_FOLDER = r"""[^ \\/:*?"<>|,;]+"""
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|odt|csv|tsv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|log|html?|css"
    "|js|ts|py|sh|bat|exe|dll|java|cpp|rs|sql|zip|tar|gz|png|jpe?g|gif|svg|mp[34]|wav|srt|vtt"
)
ANYWHERE = "|".join(
    [
        r"""(?i:https?://|ftp://|www\.)[^ <>]*[^ <>.,;:!?)\]"'”’]""",
        r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
        placeholders.BRACES_IN_PROSE,
        ICU_SYNTAX,
        # A Windows path, whose folders may have three words.
        rf"(?:\b[A-Za-z]:|\\|%\w+%|\.\.?)\\(?:{_FOLDER}(?: {_FOLDER}){{0,2}}\\)*(?:[^ ]*{_LAST})?",
        placeholders.SHELL_VARIABLE,
        placeholders.PRINTF_IN_PROSE,
        placeholders.ENTITY,
        CODE,
        DECORATION,
        rf"[\pL\pN_*][\pL\pN_./\\-]*\.(?:{_EXTENSIONS})\b",
        r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+",
        r"\b[A-Z]{2,}(?:-[A-Z]+)+-[0-9]+(?:\.[0-9]+)*\b",  # A code such as CC-BY-SA-4.0.
        r"[A-Za-z]{50,}",  # No word, and a model would not find its end.
        STAND_IN,
    ]
)
# Unix paths, hidden files and options. Inside a word, as in "and/or", these marks are text.
AT_WORD_START = rf"(?:~|\.\.?|\$\w+)?/[A-Za-z_.](?:[^ <>]*{_LAST})?|\.[a-z]{{3,}}\b|--[a-z][\w-]*\w"
SPAN = f"(?:^| )(?:{AT_WORD_START})|{ANYWHERE}"  # Any of them, perhaps behind a space.
