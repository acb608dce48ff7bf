"""What XLIFF and PO share: they name their target language, and hold translations already."""

import logging
from collections.abc import Iterable

from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.layout import Layout
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit
from docmt_tf.languages.codes import base_language
from docmt_tf.options import require

_log = logging.getLogger(__name__)


def is_source_language(reading: Reading, declared: str | None) -> bool:
    """A template may name that as its target, which its translation must not."""
    return bool(declared) and base_language(declared) == (base_language(reading.language) or None)


def check_language(name: str, declared: str | None, wanted: str | None) -> None:
    own, ours = (base_language((code or "").partition("@")[0]) for code in (declared, wanted))
    require(not (own and ours) or own == ours, f"{name} is for {declared}, not for {wanted}.")


def reused(source: Source, location: str, edits: Iterable[Edit]) -> Paragraph:
    """One that gets the file's own translation of the same text, so the model is not asked."""
    own = list(edits)
    return Paragraph([], source, location, lambda _: own, is_added=True)


def bilingual_layout(flows: Flows, source: Source, reading: Reading) -> Layout:
    if not any(paragraph.is_added for flow in flows.all for paragraph in flow):
        _log.warning("%s has no empty target, so there is nothing to translate.", reading.name)
    return flows.layout(source, reading.language)
