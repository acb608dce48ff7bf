"""WMT's XML since 2021, where each <doc> holds its source and its references."""

import logging
from collections.abc import Iterator
from pathlib import Path

from docmt_tf.corpora.corpus_file import Boundary, CorpusFile, Item, Pair, one_line
from docmt_tf.corpora.sides import Segments, Unit, choose_sides, language_code
from docmt_tf.corpora.xml_stream import Element, descendants, stream_elements, text_of
from docmt_tf.errors import UserError

logger = logging.getLogger(__name__)


def read_wmt_xml(
    file: CorpusFile, source_language: str | None, target_language: str | None
) -> Iterator[Item]:
    skipped: list[str] = []
    for unit, source, target in choose_sides(
        _units(file), file.path, source_language, target_language
    ):
        if source is None or target is None:
            skipped.append(unit.id)
            continue
        yield Boundary(unit.id)
        # The original has every segment, in order; a reference may leave some out.
        for segment_id in unit.versions[unit.original_language]:
            yield Pair(source.get(segment_id, ""), target.get(segment_id, ""))
    if skipped:
        message = "%s: skipped %d documents without a reference, the first being %r."
        logger.warning(message, file.path, len(skipped), skipped[0])


def _units(file: CorpusFile) -> Iterator[Unit]:
    further_references = 0
    for document in stream_elements(file, "doc"):
        originals = descendants(document, "src")
        if not originals:
            raise UserError(f"{file.path}, line {document.sourceline}: this <doc> has no <src>.")
        sides = originals + descendants(document, "ref")
        versions = _versions(sides, file.path)
        further_references += len(sides) - len(versions)
        yield Unit(document.get("id", ""), _language(originals[0]), versions)
    if further_references:
        message = "%s: skipped %d further references; each document's first one is used."
        logger.warning(message, file.path, further_references)


def _versions(sides: list[Element], path: Path) -> dict[str, Segments]:
    """The first text in each language. The original comes first in `sides`."""
    versions: dict[str, Segments] = {}
    for side in sides:
        segments = versions.setdefault(_language(side), _segments(side, path))
        if strays := [key for key in segments if key not in versions[_language(sides[0])]]:
            raise UserError(
                f"{path}, line {side.sourceline}: segment {strays[0]} of this reference "
                "is not in the source."
            )
    return versions


def _segments(side: Element, path: Path) -> Segments:
    segments: Segments = {}
    for position, segment in enumerate(descendants(side, "seg"), start=1):
        segment_id = segment.get("id", str(position))
        if segment_id in segments:
            raise UserError(f"{path}, line {segment.sourceline}: segment {segment_id} is repeated.")
        segments[segment_id] = one_line(text_of(segment))
    return segments


def _language(side: Element) -> str:
    return language_code(side.get("lang", ""))
