"""WebVTT's entities: spelled out for the model, unless that would turn text into markup."""

import html

import regex

from docmt_tf.languages.words import ANGLE_TAG, as_one_line

_OUTSIDE_TAGS = rf"(?:{ANGLE_TAG.pattern})(*SKIP)(*FAIL)|"
_ENTITY = regex.compile(_OUTSIDE_TAGS + r"&#?\w{1,32};")
# An ampersand is left escaped where it would form an escaped bracket with the text after it.
_KEPT_AMPERSAND = r"&amp;(?=(?:amp;)*+[lg]t;)"
_ESCAPED_MARK = regex.compile(
    _OUTSIDE_TAGS + rf"{_KEPT_AMPERSAND}(*SKIP)(*FAIL)"
    r"|(?:<|&lt;)(?P<inside>(?:(?!&[lg]t;)[^<>])*+)(?:>|&gt;)|&(?:lt|gt|amp);"
)
_NEEDS_ESCAPE = regex.compile(_OUTSIDE_TAGS + rf"(?:&[lg]t;|{_KEPT_AMPERSAND})(*SKIP)(*FAIL)|[&<>]")
_AMPERSAND = regex.compile(rf"{_KEPT_AMPERSAND}(*SKIP)(*FAIL)|&amp;")


def unescape(lines: list[str]) -> list[str]:
    """The lines of one cue as a reader sees them, but `&lt;b&gt;` and `&amp;lt;` stay escaped."""
    text = _ENTITY.sub(_usual_spelling, "\n".join(lines))
    return list(map(as_one_line, _ESCAPED_MARK.sub(_spelled_out, text).split("\n")))


def escape(line: str) -> str:
    """Escapes all but tags, and what `unescape` left escaped."""
    return _NEEDS_ESCAPE.sub(lambda mark: html.escape(mark[0]), line)


def _usual_spelling(entity: regex.Match) -> str:
    return html.escape(html.unescape(entity[0]), quote=False).replace("\n", " ")


def _spelled_out(escaped: regex.Match) -> str:
    if escaped["inside"] is None:
        return html.unescape(escaped[0])
    inside = _AMPERSAND.sub("&", escaped["inside"])
    is_like_tag = ANGLE_TAG.fullmatch(f"<{inside}>".replace("\n", " "))
    return f"&lt;{inside}&gt;" if is_like_tag else f"<{inside}>"
