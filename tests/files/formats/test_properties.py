"""Random trees of inline markup, written in each format and read back by another library."""

import collections
import json
import random

import lxml.html
import pyromark
import pytest
from lxml import etree

from tests.files.formats.helpers import (
    backwards,
    docx,
    paragraph,
    run,
    sentences_of,
    translated,
    unzipped,
    xliff,
)

WORDS = ["lamp", "Old", "we", "see.", "Größe", "it,", "(new)", "42", "Why?", "red", "table"]
HOSTILE = [
    *WORDS,
    "<b>",
    "&amp;",
    "*a*",
    "_a_",
    "[a](b)",
    "`",
    "\\",
    "#",
    "-",
    "1.",
    ">",
    "|",
    "~~",
    "]]>",
    "!",
    "$a$",
    "{7}",
    '"',
]


def tree(generator, tags=("em", "strong", "a")):
    """Words, and (tag, tree) pairs. No tag stands within itself."""
    nodes = [generator.choice(WORDS[:3])]
    for _ in range(generator.randint(0, 4)):
        if tags and generator.random() < 0.4:
            tag = generator.choice(tags)
            nodes.append((tag, tree(generator, [other for other in tags if other != tag])))
        else:
            nodes.append(generator.choice([*WORDS, ("code", ["x"])]))
    return nodes


def written(nodes, element):
    return " ".join(
        x if isinstance(x, str) else element(x[0], written(x[1], element)) for x in nodes
    )


def as_runs(nodes, properties=""):
    for node in nodes:
        if isinstance(node, str):
            yield run(node[:2], properties) + run(f"{node[2:]} ", properties)
        elif node[0] == "a":
            yield f"<w:hyperlink>{''.join(as_runs(node[1], properties))}</w:hyperlink>"
        else:
            yield from as_runs(
                node[1], properties + {"em": "<w:i/>", "strong": "<w:b/>"}.get(node[0], "")
            )


MARKDOWN = {"em": "_{}_", "strong": "**{}**", "a": "[{}](u)", "code": "`{}`"}
WRITERS = {
    "html": lambda nodes: f"<p>{written(nodes, lambda tag, text: f'<{tag}>{text}</{tag}>')}</p>",
    "markdown": lambda nodes: written(nodes, lambda tag, text: MARKDOWN[tag].format(text)),
    "json": lambda nodes: json.dumps([WRITERS["html"](nodes)]),
    "xliff": lambda nodes: xliff(
        f"<trans-unit><source>{written(nodes, '<g>{1}</g>'.format)}</source></trans-unit>"
    ),
    "docx": lambda nodes: docx(paragraph(*as_runs(nodes))),
}
READERS = {
    "html": etree.fromstring,
    "markdown": lambda text: lxml.html.fromstring(
        pyromark.html(
            text, options=pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_MATH
        )
    ),
    "json": lambda text: etree.fromstring(json.loads(text)[0]),
    "xliff": lambda text: etree.fromstring(text).findall(".//{*}trans-unit/*")[-1],
    "docx": lambda data: etree.fromstring(unzipped(data)["word/document.xml"]),
}


def tags_of(root):
    names = (etree.QName(element).localname for element in root.iterdescendants())
    return collections.Counter(name for name in names if name not in ("r", "t", "rPr", "b", "i"))


def letters_of(text):
    return sorted("".join(text.split()))


@pytest.mark.parametrize("input_format", WRITERS)
def test_every_tag_and_word_comes_back_well_nested(input_format):
    generator, read = random.Random(0), READERS[input_format]
    for _ in range(150):
        content = WRITERS[input_format](tree(generator))
        if input_format != "xliff":
            assert translated(content, input_format, str) == content
        before, after = read(content), read(translated(content, input_format, backwards))
        lost = tags_of(before) - tags_of(after)
        # Markdown cannot write emphasis that was left without a word.
        assert set(lost) <= ({"em", "strong"} if input_format == "markdown" else set()), content
        assert tags_of(after) <= tags_of(before), content
        assert letters_of("".join(after.itertext())) == letters_of("".join(before.itertext()))


@pytest.mark.parametrize("input_format", sorted(WRITERS.keys() - {"json", "xliff"}))
def test_whatever_the_model_writes_stays_text(input_format):
    generator, read = random.Random(1), READERS[input_format]
    for _ in range(300):
        content, said = WRITERS[input_format](tree(generator)), []

        def translate(_, said=said):
            said.append(" ".join(generator.choices(HOSTILE, k=generator.randint(1, 8))))
            return said[-1]

        before, after = read(content), read(result := translated(content, input_format, translate))
        codes = tags_of(before)["code"]
        assert tags_of(after) <= tags_of(before), (content, result)
        assert tags_of(after)["a"] == tags_of(before)["a"], (content, result)
        shown = collections.Counter(letters_of("".join(after.itertext())))
        assert shown >= collections.Counter(
            letters_of("".join(said).replace("{7}", "") + "x" * codes)
        ), (content, result)


@pytest.mark.parametrize("input_format", ["html", "markdown", "json", "xliff"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_in_any_encoding_reads_alike_and_comes_back_whole(input_format, encoding):
    words = "Die Größe der Straße ändert sich häufig, schön für Müller".split()  # noqa: SIM905
    text = WRITERS[input_format](words)
    data = text.encode(encoding)
    assert sentences_of(data, input_format) == [" ".join(words)]
    if input_format != "xliff":
        result = translated(data, input_format, str)
        assert (result if isinstance(result, bytes) else result.encode()) == data
