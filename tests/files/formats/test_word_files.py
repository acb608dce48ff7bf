"""Word's styles, fonts, fields, drop caps and directions."""

import pytest

from docmt_tf.files.formats.docx import read_docx
from docmt_tf.files.formats.reader import Reading
from docmt_tf.files.markup.placer import Placer
from tests.files.formats.helpers import docx, paragraph, run, sentences_of, translated
from tests.files.formats.test_archives import body_of, field

PROSE = "The lamp stands on the table in the hall."
STYLES = """<w:style w:styleId="a"><w:name w:val="HTML Preformatted"/></w:style>
    <w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>
    <w:style w:styleId="c"><w:rPr><w:rFonts w:ascii="Consolas"/></w:rPr></w:style>
    <w:style w:styleId="d"><w:name w:val="Code Caption"/><w:basedOn w:val="d"/></w:style>
    <w:style w:styleId="e"><w:name w:val="heading 1"/></w:style>"""


def styled(style, text):
    return paragraph(f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>', run(text))


def font(name):
    return f'<w:rFonts w:ascii="{name}"/>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        *((styled(style, "print it"), []) for style in ("a", "b", "c", "SourceCode")),
        (styled("d", "A loop"), ["A loop"]),
        (paragraph(run("Run "), *(run(x, font("Menlo")) for x in "ls"), run(".")), ["Run {1}."]),
        (paragraph(run("þ", font("Wingdings")), run(" Done")), ["Done"]),
        (paragraph(run("Place:      Day:")), ["Place:", "Day:"]),
        ("".join(paragraph(run(x)) for x in ("4 Church Road", "Bath", "UK", "Hi")), ["Hi"]),
    ],
)
def test_what_is_no_language_is_not_sent(body, expected):
    data = docx(paragraph(run(PROSE)) + body, styles=STYLES)
    assert sentences_of(data, "docx") == [PROSE, *expected]


def test_a_typewritten_text_is_no_code():
    assert sentences_of(docx(paragraph(run(PROSE, font("Courier New")))), "docx") == [PROSE]


def test_a_cross_reference_gets_its_headings_translation():
    def text(see, *title):
        return paragraph(run(see), field("REF x", *map(run, title)), run("."))

    numbers = iter(range(9))
    data = docx(text("See ", "The ", "end") + styled("e", "The end"), styles=STYLES)
    result = translated(data, "docx", lambda x: "Siehe {1}." if "{" in x else f"T{next(numbers)}")
    assert sentences_of(result, "docx") == ["Siehe {1}.", "T0", "T0"]


def test_a_framed_drop_cap_is_read_with_its_word():
    def text(letter, rest):
        frame = '<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>'
        return paragraph(frame, run(letter, '<w:sz w:val="99"/>')) + paragraph(run(rest))

    result = translated(docx(text("T", "he end")), "docx", {"The end": "Das Ende"}.get)
    assert body_of(result) == text("D", "as Ende")


def test_the_direction_follows_the_language_there_and_back():
    def text(mark, *runs):
        properties = f'<w:pPr><w:keepNext/>{mark}<w:jc w:val="both"/></w:pPr>'
        return paragraph(properties, *runs) + f"<w:sectPr><w:pgSz/>{mark}<w:docGrid/></w:sectPr>"

    hebrew = translated(docx(text("", run("Hi Tom"))), "docx", lambda _: "שלום Tom", "he")
    assert body_of(hebrew) == text("<w:bidi/>", run("שלום ", "<w:rtl/>"), run("Tom"))
    layout = read_docx.read(hebrew, Reading("sample", None, "he", "en"))
    assert body_of(layout.render([["Hi Tom"]], Placer())) == text("", run("Hi Tom"))
