"""TMX translation memories, which hold all languages in one file and mark no documents."""

import logging
from collections.abc import Iterator

from docmt_tf.corpora.corpus_file import CorpusFile, Item, Pair, one_line
from docmt_tf.corpora.sides import Segments, Unit, choose_sides, language_code
from docmt_tf.corpora.xml_stream import (
    XML_LANG,
    Element,
    descendants,
    name_of,
    stream_elements,
    text_of,
)

logger = logging.getLogger(__name__)

_FORMATTING_CODES = {"bpt", "ept", "it", "ph", "ut"}  # They hold the original file's RTF or HTML.


def read_tmx(
    file: CorpusFile, source_language: str | None, target_language: str | None
) -> Iterator[Item]:
    """One pair for every <tu>; a language that it lacks is a blank side."""
    incomplete = 0
    for _, source, target in choose_sides(
        _units(file), file.path, source_language, target_language
    ):
        incomplete += source is None or target is None
        yield Pair(_sentence(source), _sentence(target))
    if incomplete:
        logger.warning("%s: %d units lack one of the two languages.", file.path, incomplete)


def _units(file: CorpusFile) -> Iterator[Unit]:
    default_language = ""
    for element in stream_elements(file, "header", "tu"):
        original_language = language_code(element.get("srclang", default_language))
        if name_of(element) == "header":
            default_language = original_language
        else:
            yield Unit(element.get("tuid", ""), original_language, _versions(element))


def _versions(unit: Element) -> dict[str, Segments]:
    versions: dict[str, Segments] = {}
    for variant in descendants(unit, "tuv"):
        language = variant.get(XML_LANG) or variant.get("lang", "")  # The latter is TMX 1.1.
        text = " ".join(text_of(seg, _FORMATTING_CODES) for seg in descendants(variant, "seg"))
        versions.setdefault(language_code(language), {"1": one_line(text)})
    return versions


def _sentence(segments: Segments | None) -> str:
    return " ".join(segments.values()) if segments else ""
