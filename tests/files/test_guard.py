"""A format with a careless writer shows what the guard does for every format."""

import re

import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.flows import Flows, Paragraph
from docmt_tf.files.formats.reader import ByteReader, Reading
from docmt_tf.files.markup.placer import Placer
from docmt_tf.files.source import Source
from docmt_tf.files.splice import Edit


@ByteReader
def read_careless(data, reading):
    """A line is a paragraph. `#` and `REM` begin a comment, `<` swallows all, `!!` is invalid."""
    source, flows = Source(data, reading.name), Flows()
    if "!!" in source.text:
        raise UserError("It has !!.")
    for line in re.finditer(r"(?m)^(?!REM)[^#\n]+", source.text.partition("<")[0]):
        write = lambda new, line=line: [Edit(range(*line.span()), "".join(new))]  # noqa: E731
        flows.main.append(Paragraph([line[0]], source, "", write))
    return flows.layout(source, "en")


def written(first):
    layout, reports = read_careless.read(b"One\nTwo\n", Reading("a")), []
    return layout.render([[first, "Zwei"]], Placer(), lambda at, _: reports.append(at)), reports


@pytest.mark.parametrize(
    ("first", "expected", "reports"),
    [("Eins", "Eins", []), ("Nr. #1", "Nr. 1", [0]), ("a<b", "ab", [0]), ("REM eins", "One", [0])],
)
def test_only_the_unsound_paragraph_is_mended_or_keeps_its_source(first, expected, reports):
    assert written(first) == (f"{expected}\nZwei\n", reports)


def test_a_file_that_does_not_parse_is_not_written():
    with pytest.raises(UserError, match=r"Nothing was written.*It has !!"):
        written("Eins!!")
