"""What a program fills into a text, as patterns that both `regex` and RE2 take.

Most come in two widths. A catalogue's message is known to have placeholders, so any spelling counts
there. In prose only the usual ones do, since "5%off" and "$five" are words.
"""

ENTITY = r"&#?\w{2,8};"
TEMPLATE = r"\{\{[^`\n]{0,300}?\}\}+|\{%[^`]{0,500}?%\}"  # Of Jinja, Liquid and their like.

# printf

_CONVERSION = r"[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLjzt])?[diouxXeEfFgGcspr@]"
PRINTF = rf"%{_CONVERSION}"  # It takes the next argument, so it must keep its order.
NAMED_PRINTF = rf"%#@\w+@|%(?:\d+\$|\([^()%]*\))(?:{_CONVERSION}|<\w+>)"
# In a string that is flagged as a format, where no % is text.
ANY_DIRECTIVE = r"%@|%[-+#0' I\d.*]*(?:<\w+>|[hlLjzt]*[A-Za-z])"
PRINTF_IN_PROSE = r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?l{0,2}(?:[sdifux]\b|@)"

# Variables

QT_ARGUMENT = r"%L?\d\b"
# `{name}` and `$name`, and the references to other messages of i18next and Vue.
VARIABLE = r"[%$]?\{\w+\}|\$t\([^()]*\)|\$[A-Za-z_]\w*\$?|@:[\w.]*\w"
BRACES_IN_PROSE = r"\$?\{\{[^{}]*\}\}|\$?\{[^{}]*\}"
SHELL_VARIABLE = r"%[A-Z_]{2,}%|\$[A-Z_]{2,}\b"

# ICU


def _icu(space: str, offset: str, branch: str) -> tuple[str, str]:
    """How `{n, plural, one {# file} other {# files}}` opens; and all of it but its words."""
    choice = rf"\{{{space}\w+{space},{space}(?:plural|select|selectordinal){space},{space}"
    opening = rf"{choice}(?:offset:{space}{offset})?{branch}"
    return opening, rf"{opening}|\}}{space}{branch}|\}}{space}\}}"


ICU_OPENING, ICU_SYNTAX = _icu(space=r"\s*", offset=r"\d+\s*", branch=r"=?\w+\s*\{")
_, ICU_SYNTAX_IN_PROSE = _icu(space=" ?", offset="[0-9]+ ", branch=r"(?:=[0-9]+|\w+) ?\{#?")
ICU_ARGUMENT = r"\{\s*\w+\s*,\s*(?:number|date|time)[^{}]*\}"
