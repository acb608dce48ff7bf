"""Words and where text may be cut between them, with inline tags and in scripts without spaces."""

from collections.abc import Callable, Iterable

import regex
import wcwidth

# Words in brackets are a tag only with a voice, a language or an attribute: not `a <b or c> d`.
ANGLE_TAG = regex.compile(
    r"</?[A-Za-z][^\s<>,]*(?:[ ]+/?)?>|<\d[\d:.]*>"
    r"|<(?:v|lang)(?:\.[^\s<>]*)?[ \t][^<>\n]*>"
    r"|<[A-Za-z][\w:.-]*(?:[ \t]+[\w:-]+)+[ ]*=[^<>\n]*>"
)
TAG = regex.compile(rf"{ANGLE_TAG.pattern}|\{{[^{{}}\n]*\}}")
# A backtick that touches a word on its outer side is an apostrophe.
CODE_SPAN = regex.compile(
    r"(?<![\p{Cased}\d`])(?:``[^`\n][^\n]{0,119}?``|`[^`\n]{1,120}`)(?![\p{Cased}\d`])"
)
_OUTSIDE_CODE = rf"{CODE_SPAN.pattern}(*SKIP)(*FAIL)|"

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_CJK_STOPS = "。、，！？：；．"
UNSPACED = rf"{_CJK}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_OPENERS = r"\p{Ps}“‘"
_CLOSERS = r"\p{Pe}\p{Pf}"
# A no-break space is part of its word.
_SPACES = regex.compile(_OUTSIDE_CODE + r"[^\S\u00a0\u202f]+")
_INNER_NO_BREAK_SPACE = regex.compile(_OUTSIDE_CODE + r"(?<=[^\s}>])[\u00a0\u202f]")

_WORD = regex.compile(
    rf"""(?:
        (?:{TAG.pattern}|[{_OPENERS}])*+ (?=[{UNSPACED}]) \X  # One character is a word here,
        (?:</\w+>|[{_CLOSERS}{_CJK_STOPS}.,!?…ー])*            # with the marks that close it.
      | (?:{TAG.pattern}|{CODE_SPAN.pattern}|[^ {UNSPACED}。])+ (?:。(?:</\w+>|[{_CLOSERS}。])*)?
      | 。[{_CLOSERS}。]*
    )[ ]?""",
    regex.VERBOSE,
)
_CJK_END = regex.compile(rf"(?r)(?:(?P<stop>[{_CJK_STOPS}])[{_CLOSERS}]*|[{_CJK}」』）])$")
_CJK_START = regex.compile(rf"[{_OPENERS}]*[{_CJK}]")
_SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Quotation_Mark}\s*_]*$")
_WORD_OR_EMOJI = regex.compile(r"[\p{L}\p{N}\p{Emoji_Presentation}]")
_OPENING_MARKS = regex.compile(r"[\p{Ps}«¿¡]+\s*")
# At the start of a line these would read as a list item or as a new speaker.
_LIKE_A_MARKER = regex.compile(r"\d{1,3}[.)]\s|\(?[a-z]\)\s|[-–—]")


def visible(text: str) -> str:
    """`text` without its inline tags."""
    return TAG.sub("", text)


def visible_width(text: str) -> int:
    """The columns that `text` takes on screen: none for a tag, two for a Chinese character."""
    return wcwidth.width(visible(text))


def as_one_line(text: str) -> str:
    """Strips `text` and turns stray line breaks, such as a CR or a form feed, into spaces."""
    return " ".join(text.splitlines()).strip()


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in visible(text))


def first_letter(text: str) -> str:
    """The first letter or digit that a reader sees, if any."""
    return next((character for character in visible(text) if character.isalnum()), "")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.match(visible(text)))


def with_plain_spaces(text: str) -> str:
    """Replaces the no-break spaces between words, but not those that indent. Columns stay."""
    return _INNER_NO_BREAK_SPACE.sub(" ", text)


def split_words(text: str) -> list[str]:
    """Cuts after spaces and between the characters of unspaced scripts, but not in tags or code.

    A word keeps one following space, so joining the words gives the text back.
    """
    return _WORD.findall(_SPACES.sub(" ", text).strip(" "))


def split_unbreakable(text: str) -> list[str]:
    """Like `split_words`, but what must not start or end a line stays with its neighbour."""
    groups: list[list[str]] = []
    awaits_word = False
    for word in split_words(text):
        is_word = bool(_WORD_OR_EMOJI.search(visible(word)))
        can_lead = _OPENING_MARKS.fullmatch(word) or (is_word and not _LIKE_A_MARKER.match(word))
        if not groups or (can_lead and not awaits_word):
            groups.append([])
            awaits_word = True
        groups[-1].append(word)
        awaits_word = awaits_word and not is_word
    if awaits_word and len(groups) > 1:
        groups[-2:] = [groups[-2] + groups[-1]]
    return ["".join(group) for group in groups]


def separator(left: str, right: str) -> str:
    """A space, except between two pieces of Chinese or Japanese."""
    end = _CJK_END.match(visible(left))
    return "" if end and (end["stop"] or _CJK_START.match(visible(right))) else " "


def join_text(pieces: Iterable[str]) -> str:
    """Joins lines or sentences into running text."""
    joined: list[str] = []
    for piece in pieces:
        if joined:
            joined.append(separator(joined[-1], piece))
        joined.append(piece)
    return "".join(joined)


def wrap(words: list[str], width: int, measure: Callable[[str], int], indent: int = 0) -> list[str]:
    """Fills lines of `width` columns, of which the first starts `indent` columns in."""
    lines: list[list[str]] = [[]]
    used = indent
    for word in words:
        if lines[-1] and used + measure(word.rstrip(" ")) > width:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += measure(word)
    return ["".join(line).rstrip(" ") for line in lines]


def capitalise(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]
