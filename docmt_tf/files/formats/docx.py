"""Word files: the body, tables, text boxes, headers, footers, notes, comments and drawings."""

import itertools
import re
from collections.abc import Iterator, Sequence

import langcodes

from docmt_tf.files.flows import Flow, Flows, Paragraph, flows_layout, only_escaped
from docmt_tf.files.formats.docx_direction import (
    RIGHT_TO_LEFT_MARKS,
    directed_properties,
    has_right_to_left_letters,
    turned_right_to_left,
)
from docmt_tf.files.formats.docx_fields import Quoted, cross_references
from docmt_tf.files.formats.docx_runs import (
    Style,
    drop_cap,
    paragraph_content,
    runs_of,
    text_element,
)
from docmt_tf.files.formats.docx_styles import Styles, style_of
from docmt_tf.files.formats.reader import ArchiveReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.files.markup.names import address_lines
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.archive import Archive
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.languages.codes import base_language, language_tag
from docmt_tf.languages.direction import LEFT_TO_RIGHT, RIGHT_TO_LEFT, new_direction
from docmt_tf.options import require

_MAIN = re.compile(r".*(?:wordprocessingml|ms-word)\..*\.main\+xml")
_OTHERS = re.compile(
    r".*wordprocessingml\.(?:header|footer|footnotes|endnotes|comments|styles)\+xml"
)
_DRAWINGS = re.compile(r".*drawingml\.(?:chart|chartshapes|diagramData|diagramDrawing)\+xml")
_WORD = re.compile(r".*wordprocessingml(?:/2006)?/main")
_ASIDES = {"tbl", "txbxContent", "footnote", "endnote", "comment"}
# An outline level, or the bookmark of a table of contents or a cross-reference.
_QUOTED = re.compile(r'(?i)name="(?:_Toc|_Ref|__RefHeading)|outlineLvl')
_REFERENCE = re.compile(r'\sr:\w+="[^"]*"|<\w+:\w+(?:Reference|RangeStart|RangeEnd)\b[^>]*>')
_UNSEEN_IN_DRAWINGS = {"lang", "altLang", "dirty", "err", "smtClean", "noProof"}


@ArchiveReader
def read_docx(data: bytes, reading: Reading) -> Layout:
    archive, flows = Archive(data, reading.name, "DOCX"), Flows()
    types = {
        node.attributes.get("PartName", "").lstrip("/"): node.attributes.get("ContentType", "")
        for node in parse_xml(archive.source("[Content_Types].xml")).find("Override")
    }
    main = [name for name, kind in types.items() if _MAIN.fullmatch(kind)]
    main = main or [name for name in ["word/document.xml"] if name in archive]
    require(main, f"{reading.name} is no Word document: it has no main part.")
    others = [name for name, kind in types.items() if _OTHERS.fullmatch(kind) and name in archive]
    roots = {name: parse_xml(archive.source(name)) for name in dict.fromkeys([*main, *others])}
    styles = Styles(next((x for x in roots.values() if x.name == "styles"), None), roots[main[0]])
    for name, root in roots.items():
        _Part(archive.source(name), name, reading, flows, styles).read(root, flows.aside())
    for flow in flows.all:  # A letter gives each line of an address a paragraph.
        kept = address_lines([text_of(paragraph.content) for paragraph in flow])
        flow[:] = [paragraph for at, paragraph in enumerate(flow) if at not in kept]
    for name in (x for x, kind in types.items() if _DRAWINGS.fullmatch(kind) and x in archive):
        source = archive.source(name)
        flows.aside().extend(_drawing_paragraphs(parse_xml(source), source, name))
    return flows_layout(flows.all, reading.language, archive.assemble)


class _Part:
    def __init__(
        self, source: Source, name: str, reading: Reading, flows: Flows, styles: Styles
    ) -> None:
        self._source, self._name, self._reading, self._flows = source, name, reading, flows
        self._styles, self._number = styles, 0
        self._language = _with_region(reading.target_language)
        self._direction = new_direction(reading.language, reading.target_language)

    def read(self, node: Node, flow: Flow, before: Node | None = None) -> None:
        is_words = bool(_WORD.fullmatch(node.namespace))
        if is_words and node.name in ("del", "moveFrom"):
            return
        if is_words:
            self._turn(node)
        if is_words and node.name in _ASIDES:
            flow = self._flows.aside()
        elif is_words and node.name == "p":
            self._add_paragraph(node, flow, before)
        elif is_words and node.name == "lang":
            self._set_language(node)
        elif node.name == "docPr" and node.attributes.get("descr", "").strip():
            self._add_description(node)
        for previous, child in zip([None, *node.elements], node.elements, strict=False):
            self.read(child, flow, previous)

    def _add_paragraph(self, node: Node, flow: Flow, before: Node | None) -> None:
        self._number += 1
        for texts in cross_references(node):
            if not self._styles.is_verbatim(texts[0].run, style_of(node)):
                self._add_cross_reference(texts)
        source, span = self._source, _runs_span(node)
        content, style = self._content(node)
        if not (style and text_of(content).strip()):
            return
        if self._direction == RIGHT_TO_LEFT:
            source.settings.append(turned_right_to_left(node, source))
        if _is_drop_cap(node, content):
            return
        if before and before.name == "p" and _is_framed(before):
            letter, own = self._content(before)
            if own and _is_drop_cap(before, letter):
                first = _runs_span(before)
                content = [drop_cap(letter, own, range(first.stop, span.start)), *content]
                span = range(first.start, span.stop)
        marks = [x for x in node.elements if x.name in ("pPr", "bookmarkStart")]
        is_quoted = any(_QUOTED.search(source[mark.span]) for mark in marks)
        paragraph = Paragraph(
            content,
            source,
            self._location,
            lambda new: [Edit(span, runs_of(new, style, self._direction))],
            is_heading=is_quoted or self._styles.is_heading(style_of(node)),
            is_sound=only_escaped,
            adopt=lambda raw: _with_own_references(raw, source, span),
        )
        flow.append(paragraph)

    def _content(self, node: Node) -> tuple[list[Inline], Style | None]:
        own = style_of(node)
        return paragraph_content(node, self._source, lambda run: self._styles.is_verbatim(run, own))

    def _add_cross_reference(self, texts: list[Quoted]) -> None:
        """A word in its sentence, it is translated by itself, and so like its heading."""

        def write(content: Sequence[Inline]) -> Iterator[Edit]:
            (run, first), new = texts[0], text_of(content)
            yield Edit(first.span, text_element(new, first.prefix))
            yield from (Edit(other.text.span, "") for other in texts[1:])
            if self._direction:
                properties = directed_properties(run, has_right_to_left_letters(new))
                yield Edit(run.opening, (self._source[run.opening], properties))
                yield from (Edit(old.span, "") for old in run.elements if old.name == "rPr")

        content = ["".join(quoted.text.text for quoted in texts)]
        location = f"{self._location}, a cross-reference"
        if any(map(str.isalpha, content[0])):
            self._flows.aside().append(Paragraph(content, self._source, location, write))

    def _turn(self, node: Node) -> None:
        """Paragraphs are turned right to left only if they have text: code is not."""
        if self._direction == LEFT_TO_RIGHT and node.name in RIGHT_TO_LEFT_MARKS:
            self._source.settings.append(Edit(node.span, ""))
        elif self._direction == RIGHT_TO_LEFT and node.name in ("tbl", "sectPr"):
            self._source.settings.append(turned_right_to_left(node, self._source))

    def _add_description(self, node: Node) -> None:
        def write(content: Sequence[Inline]) -> list[Edit]:
            return [set_attribute(self._source.text, node.opening, "descr", text_of(content))]

        location = f"{self._location}, an image's description"
        self._flows.aside().append(
            Paragraph([node.attributes["descr"]], self._source, location, write)
        )

    def _set_language(self, node: Node) -> None:
        """Else Word would mark every word as misspelt."""
        old = "bidi" if self._direction == LEFT_TO_RIGHT else "val"
        new = "bidi" if self._direction == RIGHT_TO_LEFT else "val"
        own, source = base_language(node.attributes.get(old)), self._source
        if self._language and own and own == (base_language(self._reading.language) or own):
            edit = set_attribute(source.text, node.opening, node.prefix + new, self._language)
            source.settings.append(edit)

    @property
    def _location(self) -> str:
        return f"{self._name}, paragraph {self._number}"


def _with_own_references(runs: str, source: Source, span: range) -> Edit | None:
    """For runs of another file. Word numbers links, images and notes anew whenever it saves."""
    own = [found[0] for found in _REFERENCE.finditer(source[span])]
    if len(own) != len(_REFERENCE.findall(runs)):
        return None
    return Edit(span, _REFERENCE.sub(lambda _: own.pop(0), runs))


def _is_framed(paragraph: Node) -> bool:
    properties = paragraph.child("pPr")
    frame = properties and properties.child("framePr")
    return bool(frame and frame.attributes.get("dropCap", "none") != "none")


def _is_drop_cap(paragraph: Node, content: Sequence[Inline]) -> bool:
    """Word keeps it in a framed paragraph of its own, before the rest of its word."""
    return _is_framed(paragraph) and sum(map(str.isalpha, text_of(content))) == 1


def _runs_span(paragraph: Node) -> range:
    properties = paragraph.child("pPr")
    start = properties.span.stop if properties else paragraph.inside.start
    return range(start, paragraph.inside.stop)


def _with_region(code: str | None) -> str:
    """Word knows `de-DE`, but not `de`."""
    if not (tag := language_tag(code)):
        return ""
    language = langcodes.Language.get(tag).maximize()
    return f"{language.language}-{language.territory}" if language.territory else tag


def _drawing_paragraphs(root: Node, source: Source, name: str) -> Iterator[Paragraph]:
    """Charts and SmartArt hold their text in DrawingML, and not in Word's runs."""
    for node in root.find("p", "strCache", "multiLvlStrCache"):
        if node.name != "p":  # The labels of a chart's series and categories.
            for label in filter(lambda x: x.text.strip(), node.find("v")):
                yield _drawn_paragraph([label.text], label.inside, source, name)
        for is_run, group in itertools.groupby(node.elements, _is_drawn_run):
            if is_run:
                runs = list(group)
                texts = [text for run in runs for text in run.find("t")]
                span = range(texts[0].inside.start, texts[-1].inside.stop)
                yield _drawn_paragraph(list(_drawn_content(runs, source)), span, source, name)


def _drawn_paragraph(
    content: Sequence[Inline], span: range, source: Source, name: str
) -> Paragraph:
    return Paragraph(content, source, name, lambda new: [Edit(span, as_part(new, escape))])


def _is_drawn_run(node: Node) -> bool:
    return node.name == "r" and bool(node.text) and node.child("t") is not None


def _drawn_content(runs: list[Node], source: Source) -> Iterator[Inline]:
    """It stands inside the first run. A stretch of another look ends that, and opens it again."""

    def look(run: Node) -> tuple:
        settings = run.child("rPr") or run
        seen = {k: v for k, v in settings.attributes.items() if k not in _UNSEEN_IN_DRAWINGS}
        return seen, "" if settings is run else source[settings.inside]

    def switch_to(run: Node) -> str:
        opening = source[range(run.span.start, next(run.find("t")).inside.start)]
        return f"</{run.prefix}t></{run.prefix}r>{opening}"

    for own, group in itertools.groupby(runs, look):
        alike = list(group)
        text = "".join(node.text for run in alike for node in run.find("t"))
        is_plain = own == look(runs[0])
        yield text if is_plain else Tag(Kind.PAIR, switch_to(alike[0]), switch_to(runs[0]), [text])
