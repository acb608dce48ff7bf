"""Lays out what a client sends, in memory. Nothing here opens a file."""

import contextlib
import dataclasses
import html
import io
import itertools
import re
import zipfile
from collections.abc import Collection, Iterator
from http import HTTPStatus
from typing import NamedTuple

from fastapi import HTTPException

from docmt_tf.errors import UserError
from docmt_tf.files.flows import Flows, Paragraph, only_escaped
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.kinds import format_of, refusal_by_name, suffix_of
from docmt_tf.files.layout import Layout, Writing, lines_layout
from docmt_tf.files.markup.inline import Inline, Kind, Tag
from docmt_tf.files.reading import parse_layout
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.html_tags import tokenize
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml
from docmt_tf.languages.sentences import split_sentences
from docmt_tf.languages.words import as_one_line, join_text
from docmt_tf.options import require
from docmt_tf.registry import LAYOUTS
from docmt_tf.storage.text_file import decode_text

Languages = tuple[str, str]

TEXT, FILE = "The text", "The file"  # Their names in messages.
_UNPACKING = 5  # An archive may unpack to so many times the largest upload.
_XML_DECLARATION = re.compile(r"\ufeff?(?:\s*<\?xml\s[^>]*>)?")


class Upload(NamedTuple):
    name: str  # Only its extension counts, and it names the download.
    data: bytes

    @classmethod
    def checked(cls, given_name: str, data: bytes, most_bytes: int) -> "Upload":
        base = re.split(r"[/\\]", given_name)[-1]
        upload = cls("".join(filter(str.isprintable, base))[-200:], data)
        require(upload.name, "The file needs a name, whose extension tells its format.")
        require(data, "The file is empty.")
        require(not data.startswith(b"\x1f\x8b"), "The file is packed with gzip. Unpack it.")
        require(re.fullmatch(r"\w{0,20}", upload.suffix), "The file's extension names no format.")
        if upload.format == "text" and (refusal := refusal_by_name(f"{FILE}.{upload.suffix}")):
            raise UserError(refusal.reason.replace(f".{upload.suffix}", "", 1))
        if len(data) > most_bytes or _unpacked_size(data) > _UNPACKING * most_bytes:
            raise HTTPException(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"A file may have {most_bytes:,} bytes, and {_UNPACKING} times that unpacked.",
            )
        return upload

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def format(self) -> str:
        return format_of(self.name)

    def layout(self, languages: Languages) -> Layout:
        if isinstance(reader := LAYOUTS[self.format], ByteReader):
            return reader.read(self.data, Reading(FILE, None, *languages))
        kind = "auto" if self.format == "text" else self.format
        return _parsed(decode_text(self.data, FILE), kind, FILE, languages)


def _unpacked_size(data: bytes) -> int:
    with contextlib.suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
        return sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).infolist())
    return 0  # If it should be an archive, its reader says what is wrong.


def by_line(text: str, languages: Languages) -> Layout:
    """One document, in which every line end also ends a sentence."""
    lines = text.split("\n")
    groups = [split_sentences(line, languages[0]) for line in map(as_one_line, lines) if line]
    return _in_groups(lines, groups)


def as_one_sentence(text: str, _: Languages) -> Layout:
    line = as_one_line(text)
    return _in_groups([line], [[line]] if line else [])


def _in_groups(lines: list[str], groups: list[list[str]]) -> Layout:
    def fill(translations: Iterator[str]) -> list[str]:
        return [join_text(itertools.islice(translations, len(group))) for group in groups]

    sentences = list(itertools.chain(*groups))
    slots = [x for x in lines_layout(lines).slots if as_one_line(lines[x.first_line])]
    layout = Layout([sentences] if sentences else [], lines, slots, fill)
    return _without_last_line_end(layout)


def as_prose(text: str, languages: Languages) -> Layout:
    """A sentence may go on over a line end."""
    return _without_last_line_end(_parsed(f"{text}\n", "text", TEXT, languages))


def _without_last_line_end(layout: Layout) -> Layout:
    def write(texts: list[str], writing: Writing) -> str:
        return str(layout.render([texts] if texts else [], writing.placer)).removesuffix("\n")

    return Layout(layout.documents, locations=layout.locations, write=write)


def as_html(text: str, languages: Languages) -> Layout:
    return LAYOUTS["html"].read(text.encode(), Reading(TEXT, "utf-8", *languages))


def _parsed(text: str, kind: str, name: str, languages: Languages) -> Layout:
    source, target = languages
    return parse_layout(
        text, kind, name=name, language=source, target_language=target
    ).without_tags()


@dataclasses.dataclass(frozen=True)
class XmlRules:
    """For XML of any vocabulary, or a stretch of it. The client says what its tags mean."""

    ignored: Collection[str] = ()
    splitting: Collection[str] = ()
    non_splitting: Collection[str] = ()
    detects_outline: bool = True  # An element with no text beside it is then a paragraph.

    def layout(self, text: str, languages: Languages) -> Layout:
        require("<![CDATA[" not in text, "CDATA is not translated. Escape its text instead.")
        declaration = _XML_DECLARATION.findall(text)[0]
        source = Source(f"<_>{text.removeprefix(declaration)}</_>".encode(), TEXT, "utf-8")
        root, flows = parse_xml(source), Flows()
        flows.main += self._paragraphs(root, source)
        layout = flows.layout(source, languages[0])

        def write(texts: list[str], writing: Writing) -> str:
            file = layout.render([texts] if texts else [], writing.placer, writing.report)
            return declaration + str(file).removeprefix("<_>").removesuffix("</_>")

        return dataclasses.replace(layout, write=write)

    def _paragraphs(self, node: Node, source: Source) -> Iterator[Paragraph]:
        has_text = any(isinstance(child, str) and child.strip() for child in node.children)
        has_text |= any(_is_among(child, self.non_splitting) for child in node.elements)
        is_outline = self.detects_outline and not has_text
        start = node.inside.start
        inline: list[Node] = []
        for child in node.elements:
            if is_outline or self._splits(child):
                yield self._paragraph(range(start, child.span.start), inline, source)
                if not _is_among(child, self.ignored):
                    yield from self._paragraphs(child, source)
                start, inline = child.span.stop, []
            else:
                inline.append(child)
        yield self._paragraph(range(start, node.inside.stop), inline, source)

    def _splits(self, node: Node) -> bool:
        return _is_among(node, self.splitting) or any(map(self._splits, node.elements))

    def _paragraph(self, span: range, elements: list[Node], source: Source) -> Paragraph:
        return Paragraph(
            list(self._content(span, elements, source)),
            source,
            source.line_of(span.start),
            lambda content: [Edit(span, as_part(content, escape))],
            is_sound=only_escaped,
        )

    def _content(self, span: range, elements: list[Node], source: Source) -> Iterator[Inline]:
        start = span.start
        for node in elements:
            yield from _text_and_comments(range(start, node.span.start), source)
            if _is_among(node, self.ignored):
                yield Tag(Kind.WORD, node.span)
            elif node.inside:
                inner = list(self._content(node.inside, node.elements, source))
                yield Tag(Kind.PAIR, node.opening, node.closing, inner)
            else:
                yield Tag(Kind.POINT, node.span)
            start = node.span.stop
        yield from _text_and_comments(range(start, span.stop), source)


def _is_among(node: Node, names: Collection[str]) -> bool:
    return node.prefix + node.name in names


def _text_and_comments(span: range, source: Source) -> Iterator[Inline]:
    for token in tokenize(source, source.text, span):
        is_text = token.kind == "text"
        yield html.unescape(source[token.span]) if is_text else Tag(Kind.POINT, token.span)
