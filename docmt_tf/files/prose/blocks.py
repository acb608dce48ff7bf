"""Finds the text of a plain or Markdown file among its markers, tables and code."""

import dataclasses
import itertools
import math
from collections.abc import Iterator

import regex

from docmt_tf.files.kinds import code_share
from docmt_tf.files.markup.names import numeral_length
from docmt_tf.languages.words import CODE_SPAN, ends_sentence, has_words

_NUMBER = r"\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,2}(?:\.\d{1,2})+(?=\s+\p{Lu})"
_LETTER = r"\(?(?:[A-Za-z]|[ivx]+|\d{1,3})\)|(?:[a-h]|[ivx]+|[IVX]+)\.(?!\s+\w\.)"
_BULLET = r"[-*+•◦▪‣·–—]|\[[ xX]\]|\[\^?\d+\]:?"
_LINE = regex.compile(
    rf"""(?P<margin>[\s>]*+)
    (?P<marker>(?:(?:{_BULLET}|{_NUMBER}|{_LETTER})\s+|[•・])*+ (?P<heading>\#{{1,6}}\s+)?)""",
    regex.VERBOSE,
)
_HEADING_END = regex.compile(r"(?r)\s+#+$")
_CELL = regex.compile(rf"(?=[^|\s])(?:{CODE_SPAN.pattern}|\\\||[^|\t])+")
_FENCE = regex.compile(r"[\s>]*(`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$))")
_LINK_DEFINITION = regex.compile(r"\s*\[[^\]]+\]:\s*\S*[/#.]\w\S*\s*(?:\".*\"\s*)?$")
_FRONT_MATTER_KEY = regex.compile(r"[\w-]+:(?:\s|$)")
_COMMAND = regex.compile(r"[a-z][\w./-]*+(?: ++[^\s,]*[^\s,.;:!?]){0,5}")
_MIN_WRAPPED_LENGTH = 36
_CODE_INDENT = 2


@dataclasses.dataclass(frozen=True)
class TextLine:
    """The text of one line, or of one cell in a table row."""

    index: int
    column: int
    text: str
    margin: str = ""  # Indentation and quotation marks.
    marker: str = ""  # What makes it a list item or a heading.
    stands_alone: bool = False


def find_blocks(lines: list[str]) -> list[list[TextLine]]:
    """Groups the lines that may belong to one paragraph or list item."""
    blocks: list[list[TextLine]] = []
    code = set(_indented_code(lines))
    indices = (index for index in _prose_indices(lines) if index not in code)
    found = [line for index in indices for line in _text_of(lines[index], index)]
    for line, following in itertools.zip_longest(found, found[1:]):
        if blocks and _has_false_marker(blocks[-1], line, following):
            line = _without_marker(line)
        if blocks and _continues(blocks[-1], line):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _prose_indices(lines: list[str]) -> Iterator[int]:
    """Skips front matter, fenced code and link definitions."""
    index = _front_matter_length(lines)
    unclosed: set[str] = set()
    while index < len(lines):
        fence = _FENCE.match(lines[index])
        if fence and fence[1] not in unclosed and not _is_underline(lines, index):
            # A fence that nothing closes is only a rule, and must not hide the rest of the file.
            end = _find_line(lines, f"{fence[1]}+", index + 1)
            if end is None:
                unclosed.add(fence[1])
            index = end or index
        elif not _LINK_DEFINITION.match(lines[index]):
            yield index
        index += 1


def _indented_code(lines: list[str]) -> Iterator[int]:
    """Quotations and verse are indented too, so a passage must also look like code."""
    passages = itertools.groupby(
        (index for index, line in enumerate(lines) if line.strip()),
        lambda index: _indent(lines[index]) >= _CODE_INDENT,
    )
    for is_indented, passage in passages:
        code_indent = math.inf
        for paragraph in _paragraphs(list(passage)) if is_indented else ():
            first = paragraph[0]
            above = "".join(lines[max(first - 2, 0) : first]).rstrip()
            texts = [lines[index].strip() for index in paragraph]
            indent = min(_indent(lines[index]) for index in paragraph)
            is_announced = above.endswith(":")
            if not is_announced and _touches_text(lines, paragraph):
                continue  # An indented first line, or the rest of a list item.
            may_be_commands = indent >= 4 and (is_announced or indent >= code_indent)
            is_commands = may_be_commands and all(map(_COMMAND.fullmatch, texts))
            if is_commands or code_share(texts) >= 1 / 3 or indent > code_indent:
                code_indent = min(code_indent, indent)
                yield from paragraph
            else:
                code_indent = math.inf


def _touches_text(lines: list[str], indices: list[int]) -> bool:
    neighbours = (index for index in (indices[0] - 1, indices[-1] + 1) if 0 <= index < len(lines))
    return any(lines[index].strip() for index in neighbours)


def _paragraphs(indices: list[int]) -> Iterator[list[int]]:
    """The runs of adjacent lines."""
    for _, run in itertools.groupby(enumerate(indices), lambda x: x[1] - x[0]):
        yield [index for _, index in run]


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _is_underline(lines: list[str], index: int) -> bool:
    """Whether tildes underline a heading or rule off a section, rather than open code."""
    rule = lines[index].strip()
    if set(rule) != {"~"}:
        return False
    return len(rule) > 4 or (index > 0 and 0 < len(lines[index - 1].strip()) <= len(rule))


def _front_matter_length(lines: list[str]) -> int:
    if len(lines) < 2 or lines[0].rstrip() != "---" or not _FRONT_MATTER_KEY.match(lines[1]):
        return 0
    return _find_line(lines, "---", 1) or 0


def _find_line(lines: list[str], pattern: str, start: int) -> int | None:
    matches = regex.compile(pattern).fullmatch
    indices = range(start, len(lines))
    return next((index for index in indices if matches(lines[index].strip("> \t"))), None)


def _text_of(line: str, index: int) -> list[TextLine]:
    """The line's text, each cell of a table row, or nothing if it has no words."""
    start = _LINE.match(line)
    assert start, "Every part of the pattern is optional."
    text = line[start.end() :].rstrip()
    outside_code = CODE_SPAN.sub("code", text)
    if text.startswith("|") or "\t" in outside_code or " | " in outside_code:
        cells = _CELL.finditer(line, start.end())
        found = [
            TextLine(index, cell.start(), cell[0].rstrip(), stands_alone=True) for cell in cells
        ]
    else:
        is_heading = bool(start["heading"])
        text = _HEADING_END.sub("", text) if is_heading else text
        found = [TextLine(index, start.end(), text, start["margin"], start["marker"], is_heading)]
    return [piece for piece in found if has_words(piece.text[numeral_length(piece.text) :])]


def _continues(block: list[TextLine], line: TextLine) -> bool:
    last = block[-1]
    if line.index != last.index + 1 or line.marker or line.stands_alone or last.stands_alone:
        return False
    if len(block) == 1:  # A first line may be indented, or hang.
        return line.margin.count(">") == last.margin.count(">")
    return line.margin == last.margin


def _has_false_marker(block: list[TextLine], line: TextLine, following: TextLine | None) -> bool:
    """Whether what looks like a list item is a number or a dash in a wrapped sentence."""
    is_number = line.marker[:1].isdigit() and not line.marker.startswith(("1.", "1)"))
    is_dash = line.marker.strip() in ("-", "–", "—") and line.text[0].islower()
    if not (is_number or is_dash) or block[0].marker:
        return False
    is_adjacent = following is not None and following.index == line.index + 1
    if following and is_adjacent and (following.marker or following.margin != line.margin):
        return False
    above = block[-1].text
    is_unfinished = not ends_sentence(above) and not above.endswith(":")
    is_wrapped = is_unfinished and len(above) >= _MIN_WRAPPED_LENGTH
    return is_wrapped and _continues(block, _without_marker(line))


def _without_marker(line: TextLine) -> TextLine:
    column = line.column - len(line.marker)
    return dataclasses.replace(line, column=column, text=line.marker + line.text, marker="")
