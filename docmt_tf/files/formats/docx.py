"""Word files: the body, tables, text boxes, headers, footers, notes, comments and drawings."""

import itertools
import re
from collections.abc import Iterator, Sequence

import langcodes

from docmt_tf.files.flows import Flow, Flows, Paragraph, flows_layout
from docmt_tf.files.formats.docx_runs import paragraph_content, runs_of
from docmt_tf.files.formats.reader import ArchiveReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Inline, Kind, Tag, text_of
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit
from docmt_tf.files.syntax.archive import Archive
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.languages.codes import base_language, language_tag
from docmt_tf.options import require

_MAIN = re.compile(r".*(?:wordprocessingml|ms-word)\..*\.main\+xml")
_OTHERS = re.compile(
    r".*wordprocessingml\.(?:header|footer|footnotes|endnotes|comments|styles)\+xml"
)
_DRAWINGS = re.compile(r".*drawingml\.(?:chart|chartshapes|diagramData|diagramDrawing)\+xml")
_WORD = re.compile(r".*wordprocessingml(?:/2006)?/main")
_ASIDES = {"tbl", "txbxContent", "footnote", "endnote", "comment"}
# A style's id is in the language of Word's menus, not of the text. Where that is not English, an
# outline level or the bookmark of a table of contents still shows a heading.
_HEADING = re.compile(r'(?i)(?:val="(?:heading|title)|name="(?:_Toc|__RefHeading)|outlineLvl)')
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
    for name in dict.fromkeys([*main, *others]):
        source = archive.source(name)
        _Part(source, name, reading, flows).read(parse_xml(source), flows.aside())
    for name in (x for x, kind in types.items() if _DRAWINGS.fullmatch(kind) and x in archive):
        source = archive.source(name)
        flows.aside().extend(_drawing_paragraphs(parse_xml(source), source, name))
    return flows_layout(flows.all, reading.language, archive.assemble)


class _Part:
    def __init__(self, source: Source, name: str, reading: Reading, flows: Flows) -> None:
        self._source, self._name, self._reading, self._flows = source, name, reading, flows
        self._number = 0
        self._language = _with_region(reading.target_language)

    def read(self, node: Node, flow: Flow) -> None:
        is_words = bool(_WORD.fullmatch(node.namespace))
        if is_words and node.name in ("del", "moveFrom"):
            return
        if is_words and node.name in _ASIDES:
            flow = self._flows.aside()
        elif is_words and node.name == "p":
            self._add_paragraph(node, flow)
        elif is_words and node.name == "lang":
            self._set_language(node)
        elif node.name == "docPr" and node.attributes.get("descr", "").strip():
            self._add_description(node)
        for child in node.elements:
            self.read(child, flow)

    def _add_paragraph(self, node: Node, flow: Flow) -> None:
        self._number += 1
        properties, source = node.child("pPr"), self._source
        span = range(properties.span.stop if properties else node.inside.start, node.inside.stop)
        content, style = paragraph_content(node, source)
        if style and text_of(content).strip():
            marks = [x for x in node.elements if x.name in ("pPr", "bookmarkStart")]
            paragraph = Paragraph(
                content,
                source,
                self._location,
                lambda new: [Edit(span, runs_of(new, style))],
                is_heading=any(_HEADING.search(source[mark.span]) for mark in marks),
            )
            flow.append(paragraph)

    def _add_description(self, node: Node) -> None:
        def write(content: Sequence[Inline]) -> list[Edit]:
            return [set_attribute(self._source.text, node.opening, "descr", text_of(content))]

        location = f"{self._location}, an image's description"
        self._flows.aside().append(
            Paragraph([node.attributes["descr"]], self._source, location, write)
        )

    def _set_language(self, node: Node) -> None:
        """Else Word would mark every word as misspelt."""
        own, source = base_language(node.attributes.get("val")), self._source
        if self._language and own and own == (base_language(self._reading.language) or own):
            edit = set_attribute(source.text, node.opening, f"{node.prefix}val", self._language)
            source.settings.append(edit)

    @property
    def _location(self) -> str:
        return f"{self._name}, paragraph {self._number}"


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
