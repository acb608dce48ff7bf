"""Source and translation side by side: a page to read, or XLIFF or TMX for a translator's tool."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from docmt_tf.documents import Translation
from docmt_tf.files.kinds import format_of, suffix_of
from docmt_tf.files.markup.marked_text import STAND_IN
from docmt_tf.files.review.memory_files import MACHINE, draft_mark
from docmt_tf.files.syntax.xml_tree import escape
from docmt_tf.languages.codes import language_tag
from docmt_tf.options import require

DOUBTFUL_BELOW = 0.3


class Row(NamedTuple):
    file: str
    location: str
    source: str
    translation: Translation

    @property
    def is_doubtful(self) -> bool:
        confidence = self.translation.confidence
        return bool(self.translation.problems) or (
            confidence is not None and confidence < DOUBTFUL_BELOW
        )


def review_format(name: str) -> str:
    kind = "tmx" if suffix_of(name) == "tmx" else format_of(name)
    require(
        kind in ("html", "xliff", "tmx"), f"--review_file={name} must end in .html, .xlf or .tmx."
    )
    return kind


def review_text(
    name: str,
    rows: Sequence[Row],
    source: str | None,
    target: str | None,
    terms: Sequence[tuple[str, str]] = (),
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"with_codes": _with_codes, "as_xml": _as_xml, "draft_mark": draft_mark}
    files = [(file, list(own)) for file, own in itertools.groupby(rows, lambda row: row.file)]
    return environment.get_template(f"review.{review_format(name)}").render(
        files=files,
        data=[[file, list(_page_rows(own))] for file, own in files],
        source=language_tag(source) or "und",
        target=language_tag(target) or "und",
        machine=MACHINE,
        glossary="".join(f"{term}\t{own}\n" for term, own in sorted(dict(terms[::-1]).items())),
    )


def _page_rows(rows: Sequence[Row]) -> Iterator[list[object]]:
    for row in rows:
        own, status = (
            row.translation,
            "given" if row.translation.is_given else "doubtful" * row.is_doubtful,
        )
        yield [
            row.location,
            row.source,
            own.text,
            own.confidence,
            own.problems,
            own.weak_words,
            status,
        ]


def _as_xml(text: str) -> Markup:
    return Markup(escape(text).replace('"', "&quot;"))


def _with_codes(text: str, attribute: str) -> Markup:
    """A tool protects a <ph>, so a translator cannot lose a stand-in."""
    return Markup(
        STAND_IN.sub(lambda x: f'<ph {attribute}="{x[0][1:-1]}">{x[0]}</ph>', escape(text))
    )
