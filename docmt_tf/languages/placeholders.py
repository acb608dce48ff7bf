"""What a program fills into a text, as patterns that both `regex` and RE2 take.

Most come in two widths. A catalogue's message is known to have placeholders, so any spelling counts
there. In prose only the usual ones do, since "5%off" and "$five" are words.
"""

ENTITY = r"&#?\w{2,8};"
TEMPLATE = r"\{\{[^`\n]{0,300}?\}\}+|\{%[^`]{0,500}?%\}"  # Of Jinja, Liquid and their like.

# printf

_CONVERSION = r"[-+#0',]*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLjzt])?[diouxXeEfFgGcspr@]"
PRINTF = rf"%{_CONVERSION}"  # It takes the next argument, so it must keep its order.
NAMED_PRINTF = (
    r"%(?:\d+\$)?#@\w+@|%arg\b"
    rf"|%(?:\d+\$|\([^()%]*\))(?:[tT][A-Za-z]|{_CONVERSION}|[A-Zabhn]|<\w+>)"
)
# In a string that is flagged as a format, where no % is text.
ANY_DIRECTIVE = r"%@|%[-+#0',I\d.*]*(?:<\w+>|[tT][A-Za-z]\b|[hlLjzt]*[A-Za-z])"
PRINTF_IN_PROSE = r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?l{0,2}(?:[sdifux]\b|@)"
# A date or time for strftime, with the marks between its fields.
STRFTIME = r"(?:%-?[de][-/. ]+)?%[-_^]?[A-Zabjklmy](?:[-/:., ]*%[-_^]?[A-Za-z])*\b"

# Variables

QT_ARGUMENT = r"%L?\d\b"
# `{name}` with any format or filter, and the references to other messages of i18next and Vue.
BRACES = r"[%$#]?\{(?:[^{}\n]|\{[^{}]*\})+\}"
REFERENCE = r"\$t\([^()]*\)|@(?:\.\w+)?:[\w.]*\w"
# Of shells, Chrome and Xcode, Symfony, Ruby, and several libraries for JavaScript.
VARIABLE = (
    r"\$(?:[A-Za-z_]\w*\$?|\d\b|\(\w+\))|%[A-Za-z_]\w+%|%<\w+>[-+#0-9.]*[a-z]"
    r"|<%=?[^<>]*%>|__\w+?__|\[\[[\w.]+\]\]"
)
BRACES_IN_PROSE = r"\$?\{\{[^{}]*\}\}|\$?\{[^{}]*\}"
SHELL_VARIABLE = r"%[A-Z_]{2,}%|\$[A-Z_]{2,}\b"

# All of `{n, plural, one {# file} other {# files}}` but its words.
_ICU_BRANCH = r"(?:=[0-9]+|\w+) ?\{#?"
ICU_SYNTAX_IN_PROSE = (
    rf"\{{ ?\w+ ?, ?(?:plural|select|selectordinal) ?, ?(?:offset: ?[0-9]+ )?{_ICU_BRANCH}"
    rf"|\}} ?{_ICU_BRANCH}|\}} ?\}}"
)
