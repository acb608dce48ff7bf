"""The syntax that dialects add to CommonMark. Few files name their dialect, so all of it counts.

A pattern's group `text` is language, and the rest of it is kept. Repeats are bounded, or stop at
the next opening, so that an opening which is never closed costs little.
"""

import enum

import regex

from docmt_tf.files.syntax.templates import LOGIC_FILLER, STOP_FILLER


class Role(enum.Enum):
    BLOCK = enum.auto()  # Has its lines to itself.
    INDENTING = enum.auto()  # A block whose body is indented, and is no code for that.
    DEFINITION = enum.auto()  # Marks an item, as the dash of a list does.
    SCRIPT = enum.auto()  # Opens an import or an export.
    STOP = enum.auto()  # Stands between sentences.
    SUFFIX = enum.auto()  # Of a heading, and no part of its text.
    WORD = enum.auto()
    POINT = enum.auto()
    PAIR = enum.auto()
    CODE = enum.auto()  # A span of it, which the parser knows but an HTML block does not.
    PLAIN = enum.auto()  # Is left to the parser, and holds no extension.
    FENCE = enum.auto()  # Opens a block of code, or closes a box.
    TAG = enum.auto()  # May open JSX.
    BRACE = enum.auto()  # May open an expression.


_MARGIN = r"[ \t>]{0,80}"
_LINE_START = rf"(?<=^{_MARGIN}(?:(?:[-*+:]|\d{{1,9}}[.)])[ \t]{{1,4}})?)"
_LINE_END = r"(?=[ \t\r]*+$)"
_REST = r"[^\r\n]*"
_TITLE = r"(?P<text>[^\s{][^\r\n]*)"
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t\r>]*+\n))"
ATTRIBUTES = r"\{[^{}`|\n]*\}"  # Or a role's name, or a variable.

# Code

_FENCE = r"(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)"
CODE_SPAN = rf"(?<!`)(?>(?P<ticks>`++){_IN_PARAGRAPH}{{1,1000}}?(?<!`)(?P=ticks)(?!`))"
_CODE_WITH_ROLE = rf"\{{[\w:.-]+\}}{CODE_SPAN}|{CODE_SPAN}{ATTRIBUTES}"
_MATH_BLOCK = r"\$\$[ \t\r]*\n(?:(?!\$\$)[^`]){1,5000}\$\$(?:[ ]\([\w:-]+\))?"
_MATH_ENVIRONMENT = r"\\begin\{(?P<math>[\w*]+)\}(?:(?!\\begin\{(?P=math))[^`])*?\\end\{(?P=math)\}"
# Escaped brackets are math only with a line end, a command or an operator between them.
_BRACKETED_MATH = r"\\\[(?=\r?\n|[^\]\n]{0,300}?(?:\\[a-z]|[=^]))(?:(?!\\\[)[^`]){1,2000}?\\\]"
_INLINE_MATH = r"\\\((?:(?!\\\()[^`\n]){1,300}?\\\)"

# Boxes

_BOXES = (
    "(?:admonition|attention|card|caution|danger|dropdown|error|grid-item-card|hint|important|note"
    "|seealso|sidebar|tab-item|tip|topic|warning)"
)
_LAYOUTS = "(?:div|epigraph|figure|grid|grid-item|margin|only|tab-set)"
_MYST_BOX = (
    r"(?P<box>`{3,}+|~{3,}+|:{3,}+)[ ]?"
    rf"\{{(?:{_BOXES}\}}(?:[ ]+{_TITLE})?|{_LAYOUTS}\}}{_REST})"
)
_MYST_OPTION = rf":[a-z-]+:(?!\S)(?<=^{_MARGIN}(?:```|~~~|:).*\n.*){_REST}"
_MYST_CODE = r"(?P<fence>:{3,}+)[ ]?\{[a-z][\w:-]*\}"
_MYST_COMMENT = rf"(?<=(?:\A|^\r?\n|^%.*\n))%(?!\S){_REST}"
_MYST_LABEL = rf"\([\w:./-]+\)={_LINE_END}"
_DIRECTIVE = (
    rf"(?::{{3,}}+[ ]?|::(?=[a-z][\w-]*+[\[{{]))[\w.-]*+"
    rf"(?:\[(?P<text>{_REST})\]{_REST}|[ \t]+{_TITLE}|{_REST})"
)
_CALLOUT = rf"(?<=>[ ]?)\[![\w|-]+\][-+]?(?:[ \t]+{_TITLE})?"
_SLASHED_BOX = rf"/{{3,}}+(?:[ ][\w-]+(?:[ ]\|[ ]{_TITLE})?)?{_LINE_END}"
_ADMONITION = r"""(?:!!!|\?\?\?\+?|===[+!]?)[ ][^"\r\n]*(?:"(?P<text>[^\r\n]*)")?"""

# Lines for a program

_INCLUDE = (
    rf"-{{1,9}}8<-{{1,9}}(?:[ \t\r]*\n(?:[^\n]*\n){{1,50}}?{_MARGIN}-+8<-+{_LINE_END}|{_REST})"
    rf"|<<<[ ]{_REST}|\[(?:TOC|\[_?(?i:toc)_?\])\]{_LINE_END}"
)
_ABBREVIATION = rf"\*\[[^\]\n]*\]:{_REST}"
_BLOCK_ATTRIBUTES = rf"\{{(?::{_REST}|[ ]?[.#][^{{}}\n]*\}}{_LINE_END})"
_TEMPLATE_LINE = rf"[{LOGIC_FILLER}{STOP_FILLER}]++{_LINE_END}"
_SCRIPT = (
    r"""^(?=import\s(?:[\w\s{},*$]{1,2000}?\bfrom\s*)?['"]"""
    r"|export[ ](?:(?:const|let|var)[ ][\w${\[][^\n]*=|(?:async[ ])?function\b|default[ ]|[{*]))"
)

# Within a line

_WIKI_ALIAS = r"\[\[[^\[\]|\n]+\|(?P<text>[^\[\]\n]+)\]\]"
_WIKI_LINK = r"!\[\[[^\[\]\n]+\]\]|\[\[[^\[\]|\n]+\]\](?![(\[])"
_HIGHLIGHT = r"(?<![\w=^])(?P<mark>==|\^\^)(?P<text>[^\s=^][^=^\n]*+)(?<=\S)(?P=mark)"
_INLINE_NOTE = r"\^\[(?P<text>[^\[\]\n]+)\](?![(\[])"
_TEXT_DIRECTIVE = rf"\B:[a-z][\w-]*+\[[^\[\]\n]*\](?![(\[])(?:{ATTRIBUTES})?"
_SUB_OR_SUPERSCRIPT = r"\b[^\W_]++(?:~[\w+-]{1,20}~[^\W_]*+|\^[\w+-]{1,20}\^[^\W_]*+)+"
_KEYS = r"\B\+\+[a-z0-9-]+(?:\+[a-z0-9-]+){0,5}\+\+"
_PRICES = r"\$\d[\d.,]*+[-–/]\$\d+(?:[.,]\d+)*"  # Not math.
_HASHTAG = r"(?<!\S)#\p{L}[\w/-]*"
EMOJI = r"\B:[a-z0-9_+-]+:\B"
_NOTE_COMMENT = r"(?<!\S)%%(?:(?!%%)[^`]){1,5000}%%"
_BLOCK_ID = rf"(?<![^\s\]])\^[A-Za-z0-9-]+{_LINE_END}"
_ANCHORS = rf"""(?<=\S)(?:<a[ ]id="[^"\n]*"></a>){{1,20}}+(?=[ \t#]*+(?:{ATTRIBUTES})?\r?$)"""
_ESCAPED_ID = rf"\\\{{#[^{{}}\n]*\}}{_LINE_END}"
_HEADING_ATTRIBUTES = (
    rf"(?={ATTRIBUTES}{_LINE_END})"
    rf"(?:(?<=^{_MARGIN}#{{1,6}}[ ].*){ATTRIBUTES}|{ATTRIBUTES}(?=\s*\n(?:=+|-+){_LINE_END}))"
)

# CommonMark's own

ADDRESS = r"""(?i:https?://|www\.)[^\s<>\[\]`|]*[^\s<>\[\]`|.,;:!?)*_~"'”’]"""
_DESTINATION = r"\]\((?:<[^<>\n]*>|[^\s()`]*+)"
_ESCAPE = r"\\[^\w\s]"


def _at_line_start(*patterns: str) -> str:
    return rf"(?=[^\w\s>]){_LINE_START}(?:{'|'.join(patterns)})"


# Where several match at one place, the first counts.
_SYNTAX = [
    (Role.BLOCK, _at_line_start(_MYST_BOX)),
    (Role.FENCE, _at_line_start(_FENCE, _MYST_CODE)),
    (Role.BLOCK, _at_line_start(_DIRECTIVE, _CALLOUT, _SLASHED_BOX)),
    (Role.BLOCK, _at_line_start(_MATH_BLOCK, _MATH_ENVIRONMENT, _INCLUDE)),
    (Role.BLOCK, _at_line_start(_MYST_OPTION, _MYST_COMMENT, _MYST_LABEL)),
    (Role.INDENTING, _at_line_start(_ADMONITION)),
    (Role.DEFINITION, _at_line_start(r":(?=[ \t]+\S)")),
    (Role.STOP, _at_line_start(_ABBREVIATION, _BLOCK_ATTRIBUTES, _TEMPLATE_LINE)),
    (Role.STOP, f"{_NOTE_COMMENT}|{_BLOCK_ID}"),
    (Role.SCRIPT, _SCRIPT),
    (Role.SUFFIX, f"{_ANCHORS}|{_ESCAPED_ID}"),
    (Role.PAIR, f"{_WIKI_ALIAS}|{_HIGHLIGHT}|{_INLINE_NOTE}"),
    (Role.WORD, f"{_WIKI_LINK}|{_CODE_WITH_ROLE}|{_BRACKETED_MATH}|{_INLINE_MATH}|{_PRICES}"),
    (Role.WORD, f"{_SUB_OR_SUPERSCRIPT}|{_KEYS}|{_HASHTAG}|{_TEXT_DIRECTIVE}|{EMOJI}{ATTRIBUTES}"),
    (Role.CODE, CODE_SPAN),
    (Role.PLAIN, f"{_ESCAPE}|{_DESTINATION}|{_HEADING_ATTRIBUTES}"),
    (Role.TAG, "<"),
    (Role.BRACE, r"\{"),
]
EXTENSION = regex.compile("(?m)" + "|".join(f"(?P<_{n}>{x})" for n, (_, x) in enumerate(_SYNTAX)))
# A fence, or else a line that is in no list or quotation.
CODE_END = regex.compile(
    rf"(?m)^(?:(?P<margin>{_MARGIN})(?P<fence>[`~:]{{3,}}+){_LINE_END}|(?=[^\s>]))"
)
LINE_START, LINE_END = (regex.compile(f"(?m){x}") for x in (_LINE_START, _LINE_END))


def role_of(found: regex.Match) -> Role:
    return next(role for n, (role, _) in enumerate(_SYNTAX) if found[f"_{n}"] is not None)
