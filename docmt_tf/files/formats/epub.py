"""EPUB 2 and 3: each chapter as HTML, the tables of contents, and the book's title and language."""

import logging
import posixpath
import urllib.parse

from docmt_tf.files.flows import Flow, Flows, Paragraph, flows_layout
from docmt_tf.files.formats.html_page import HtmlReader
from docmt_tf.files.formats.reader import ArchiveReader, Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.markup.inline import Kind, nest
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.syntax.archive import Archive
from docmt_tf.files.syntax.css import StyleSheet
from docmt_tf.files.syntax.messages import message_items
from docmt_tf.files.syntax.xml_tree import Node, escape, parse_xml, set_attribute
from docmt_tf.languages.codes import language_tag
from docmt_tf.languages.direction import new_direction
from docmt_tf.options import require

_PAGES = "application/xhtml+xml", "text/html"
_CONTENTS = "application/x-dtbncx+xml"
_ENCRYPTION = "META-INF/encryption.xml"

_log = logging.getLogger(__name__)


@ArchiveReader
def read_epub(data: bytes, reading: Reading) -> Layout:
    archive, flows = Archive(data, reading.name, "EPUB"), []
    roots = parse_xml(archive.source("META-INF/container.xml")).find("rootfile")
    path = next((root.attributes.get("full-path", "") for root in roots), "")
    require(path, f"{reading.name} is no whole EPUB file: it names no package.")
    package = parse_xml(archive.source(path))
    listed = _in_reading_order(package, posixpath.dirname(path))
    members = {name: kind for name, kind in listed.items() if kind in (*_PAGES, _CONTENTS)}
    styles = (archive.read(x) for x, kind in listed.items() if kind == "text/css" and x in archive)
    sheet = StyleSheet(b"\n".join(styles).decode(errors="replace").replace("\ufeff", ""))
    _refuse_encrypted(archive, members, reading.name)
    for member, kind in members.items():
        if member not in archive:
            _log.warning("%s lists %s, but does not hold it.", reading.name, member)
            continue
        source, own = archive.source(member), Flows()
        if kind == _CONTENTS:
            root = parse_xml(source)
            own.main += _texts(source, member, [*root.find("text")])
            _set_language(source, root, reading)
        else:
            HtmlReader(source, reading, own, member).read_page(sheet)
        flows += own.all
    source = archive.source(path)
    flows += ([text] for text in _texts(source, path, [*package.find("title", "description")]))
    _set_language(source, package, reading)
    _set_direction(source, package, reading)
    return flows_layout(flows, reading.language, archive.assemble)


def _in_reading_order(package: Node, folder: str) -> dict[str, str]:
    """The members, and their media types."""
    items = {item.attributes.get("id"): item.attributes for item in package.find("item")}
    spine = [reference.attributes.get("idref") for reference in package.find("itemref")]
    return {
        posixpath.normpath(
            posixpath.join(folder, urllib.parse.unquote(item.get("href", "")))
        ): item.get("media-type", "")
        for name in [*spine, *items]
        if (item := items.get(name))
    }


def _refuse_encrypted(archive: Archive, members: dict[str, str], name: str) -> None:
    """Fonts alone may be encrypted in a book that anyone can read."""
    if _ENCRYPTION in archive:
        references = parse_xml(archive.source(_ENCRYPTION)).find("CipherReference")
        hidden = {urllib.parse.unquote(node.attributes.get("URI", "")) for node in references}
        require(not hidden & members.keys(), f"{name} is encrypted (DRM), so it cannot be read.")


def _texts(source: Source, member: str, nodes: list[Node]) -> Flow:
    def paragraph(node: Node) -> Paragraph:
        location = f"{member}, {source.line_of(node.opening.start)}"
        content = nest(message_items(node.text, escape, Kind.WRAP))
        return Paragraph(content, source, location, lambda new: [node.filled(as_part(new, escape))])

    return [paragraph(node) for node in nodes if not node.elements]


def _set_language(source: Source, root: Node, reading: Reading) -> None:
    if language := language_tag(reading.target_language):
        source.settings += [node.filled(language) for node in [*root.find("language")][:1]]
        if "lang" in root.attributes:
            source.settings.append(set_attribute(source.text, root.opening, "xml:lang", language))


def _set_direction(source: Source, package: Node, reading: Reading) -> None:
    """Of the title, and the way that the pages turn. EPUB 2 has no words for either."""
    direction = new_direction(reading.language, reading.target_language)
    if direction and package.attributes.get("version", "") >= "3":
        own = [node for node in package.find("title", "description") if "dir" in node.attributes]
        places = [(node, "dir") for node in (package, *own)]
        places += [(node, "page-progression-direction") for node in package.find("spine")]
        source.settings += [
            set_attribute(source.text, node.opening, name, direction) for node, name in places
        ]
