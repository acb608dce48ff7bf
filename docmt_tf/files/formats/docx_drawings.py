"""The text of a Word file's charts and SmartArt, which is in DrawingML and not in Word's runs."""

import itertools
from collections.abc import Iterator, Sequence

from docmt_tf.files.flows import Paragraph
from docmt_tf.files.formats.xml_tree import Node, escape
from docmt_tf.files.markup.inline import Inline, Kind, Tag
from docmt_tf.files.source import Source, as_part
from docmt_tf.files.splice import Edit

_UNSEEN = {"lang", "altLang", "dirty", "err", "smtClean", "noProof"}


def drawing_paragraphs(root: Node, source: Source, name: str) -> Iterator[Paragraph]:
    for node in root.find("p", "strCache", "multiLvlStrCache"):
        if node.name != "p":  # The labels of a chart's series and categories.
            for label in filter(lambda x: x.text.strip(), node.find("v")):
                yield _paragraph([label.text], label.inside, source, name)
        for is_run, group in itertools.groupby(node.elements, _is_run):
            if is_run:
                runs = list(group)
                texts = [text for run in runs for text in run.find("t")]
                span = range(texts[0].inside.start, texts[-1].inside.stop)
                yield _paragraph(list(_content(runs, source)), span, source, name)


def _paragraph(content: Sequence[Inline], span: range, source: Source, name: str) -> Paragraph:
    return Paragraph(content, source, name, lambda new: [Edit(span, as_part(new, escape))])


def _is_run(node: Node) -> bool:
    return node.name == "r" and bool(node.text) and node.child("t") is not None


def _content(runs: list[Node], source: Source) -> Iterator[Inline]:
    """It stands inside the first run. A stretch of another look ends that, and opens it again."""

    def look(run: Node) -> tuple:
        settings = run.child("rPr") or run
        seen = {key: value for key, value in settings.attributes.items() if key not in _UNSEEN}
        return seen, "" if settings is run else source[settings.inside]

    def switch_to(run: Node) -> str:
        opening = source[range(run.span.start, next(run.find("t")).inside.start)]
        return f"</{run.prefix}t></{run.prefix}r>{opening}"

    for own, group in itertools.groupby(runs, look):
        alike = list(group)
        text = "".join(node.text for run in alike for node in run.find("t"))
        is_plain = own == look(runs[0])
        yield text if is_plain else Tag(Kind.PAIR, switch_to(alike[0]), switch_to(runs[0]), [text])
