"""Well-formed XML, one element at a time, with no DTD loaded and no entity expanded."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from docmt_tf.corpora.corpus_file import CorpusFile
from docmt_tf.errors import UserError

Element = Any  # lxml ships no types.
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def stream_elements(file: CorpusFile, *names: str) -> Iterator[Element]:
    """Yields the elements with these lower-case names; each is freed when the next is asked for."""
    try:
        for element in _parse(file):
            if name_of(element) in names:
                _refuse_entities(element, file.path)
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise UserError(f"{file.path} is not well-formed XML: {error.msg}.") from error


def name_of(element: Element) -> str:
    """The tag, in lower case and without its namespace."""
    return str(element.tag).rpartition("}")[2].lower()


def descendants(element: Element, name: str) -> list[Element]:
    return [inner for inner in element.iterdescendants() if name_of(inner) == name]


def text_of(element: Element, without: Collection[str] = ()) -> str:
    """All text inside an element, except inside those that `without` names."""
    parts = [element.text or ""]
    for child in element:
        if name_of(child) not in without:
            parts.append(text_of(child, without))
        parts.append(child.tail or "")
    return "".join(parts)


def _parse(file: CorpusFile) -> Iterator[Element]:
    parser = etree.XMLPullParser(
        encoding="utf-8",  # The text is decoded already, whatever its declaration says.
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    for index, chunk in enumerate(file.chunks):
        parser.feed((chunk if index else chunk.lstrip()).encode())
        _raise_first_error(parser)
        yield from (element for _, element in parser.read_events())
    parser.close()
    yield from (element for _, element in parser.read_events())


def _raise_first_error(parser: etree.XMLPullParser) -> None:
    """With entities unresolved, lxml stops at an undefined one but raises nothing."""
    for error in parser.feed_error_log.filter_from_fatals():
        message = f"{error.message}, line {error.line}"
        raise etree.XMLSyntaxError(message, error.type, error.line, error.column)


def _refuse_entities(element: Element, path: Path) -> None:
    for entity in element.iter(etree.Entity):
        raise UserError(
            f"{path}, line {entity.getparent().sourceline}: custom entities such as "
            f"{entity.text} are not expanded. Write the text itself."
        )
