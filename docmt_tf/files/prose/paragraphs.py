"""Prose: the file is one document, and each paragraph goes back where it was."""

import dataclasses
import itertools
from collections.abc import Iterator

import wcwidth

from docmt_tf.files.layout import Layout, Slot, line_number
from docmt_tf.files.prose.blocks import TextLine, find_blocks
from docmt_tf.files.prose.hard_wraps import find_hard_wraps, wrap_width
from docmt_tf.languages.hyphens import join_wrapped
from docmt_tf.languages.sentences import split_sentences
from docmt_tf.languages.words import (
    as_one_line,
    join_text,
    split_unbreakable,
    with_plain_spaces,
    wrap,
)


@dataclasses.dataclass(frozen=True)
class _Paragraph:
    lines: list[TextLine]
    sentences: list[str]

    @property
    def slot(self) -> Slot:
        first, last = self.lines[0], self.lines[-1]
        return Slot(first.index, first.column, last.index, last.column + len(last.text))

    def fill(self, translations: Iterator[str]) -> str:
        """Takes this paragraph's translations, and wraps them if the source was wrapped."""
        text = join_text(itertools.islice(translations, len(self.sentences)))
        if len(self.lines) == 1:
            return text
        first, margin = self.lines[0], self.lines[1].margin
        width = wrap_width([line.margin + line.marker + line.text for line in self.lines])
        margin_width = wcwidth.width(margin)
        indent = wcwidth.width(first.margin + first.marker) - margin_width
        lines = wrap(split_unbreakable(text), width - margin_width, wcwidth.width, indent)
        return f"\n{margin}".join(lines)


def read_prose(lines: list[str], *, language: str | None, **_: object) -> Layout:
    """Gives every paragraph, list item, heading and table cell a slot."""
    paragraphs = [
        _read_paragraph(paragraph, language)
        for block in find_blocks(list(map(with_plain_spaces, lines)))
        for paragraph in _cut_at_meant_breaks(block, language)
    ]
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
    return Layout(
        documents=[sentences] if sentences else [],
        lines=lines,
        slots=[paragraph.slot for paragraph in paragraphs],
        fill=lambda translations: [paragraph.fill(translations) for paragraph in paragraphs],
        locations=[line_number(p.lines[0].index) for p in paragraphs for _ in p.sentences],
    )


def _cut_at_meant_breaks(block: list[TextLine], language: str | None) -> list[list[TextLine]]:
    wraps = find_hard_wraps([line.text for line in block], language)
    paragraphs = [[block[0]]]
    for line, is_wrap in zip(block[1:], wraps, strict=True):
        previous = paragraphs[-1][-1]
        if is_wrap or _hangs_under(block[0], previous, line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _hangs_under(item: TextLine, previous: TextLine, line: TextLine) -> bool:
    """Whether `line` is indented under a list item to carry on its unfinished sentence."""
    is_aligned = bool(item.marker) and line.column == item.column
    return is_aligned and previous.text[-1].isalnum() and line.text[0].islower()


def _read_paragraph(lines: list[TextLine], language: str | None) -> _Paragraph:
    text = join_wrapped((as_one_line(line.text) for line in lines), language)
    return _Paragraph(lines, split_sentences(text, language))
