import io
import re
import zipfile

import pytest

from docmt_tf import limits
from docmt_tf.errors import UserError
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import translate_with
from tests.files.formats.helpers import (
    docx,
    layout_of,
    paragraph,
    run,
    translated,
    unzipped,
    zipped,
)

BOLD = "<w:b/>"


def field(instruction, *result):
    begin, separate, end = (
        run(f'<w:fldChar w:fldCharType="{x}"/>') for x in ("begin", "separate", "end")
    )
    return (
        begin + run(f"<w:instrText>{instruction}</w:instrText>") + separate + "".join(result) + end
    )


def body_of(data, part="document"):
    return re.sub(
        r"^<[^>]*>(?:<w:body>)?|(?:</w:body>)?</w:\w+>$", "", unzipped(data)[f"word/{part}.xml"]
    )


NOTE = run('<w:footnoteReference w:id="1"/>')
GONE = f"<w:del>{run('<w:delText>old</w:delText>')}</w:del>"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (
            [
                run("We ne"),
                "<w:proofErr/>",
                run("ver", "<w:noProof/>"),
                run(" l", BOLD),
                run("ie", BOLD),
            ],
            [run("eil", BOLD), run(" reven eW")],
        ),
        (
            [run("Go "), f"<w:hyperlink>{run('far on', BOLD)}</w:hyperlink>"],
            [f"<w:hyperlink>{run('no raf', BOLD)}</w:hyperlink>", run(" oG")],
        ),
        (
            [run("Go "), field("HYPERLINK x", run("on"))],
            [field("HYPERLINK x", run("no")), run(" oG")],
        ),
        (
            [run("See "), field("DATE", run("Part two")), run(" now")],
            [run("won "), field("DATE", run("Part two")), run(" eeS")],
        ),
        (
            [run("Big dogs"), NOTE, run(" bark")],
            [run("krab sgod"), NOTE, run(" giB")],
        ),
        (
            [run("A "), GONE, f"<w:ins>{run('new')}</w:ins>", run(" red lamp")],
            [run("pmal der "), GONE, f"<w:ins>{run('wen')}</w:ins>", run(" A")],
        ),
        (
            [run("Name"), run("    ", "<w:u/>"), run("Day", '<w:vanish w:val="0"/>')],
            [run("emaN"), run("    ", "<w:u/>"), run("yaD")],
        ),
        (
            [run("One two"), run("<w:tab/>"), run("six ten")],
            [run("owt enO"), run("<w:tab/>"), run("net xis")],
        ),
    ],
)
def test_runs_follow_their_words(runs, expected):
    assert body_of(translated(docx(paragraph(*runs)), "docx")) == paragraph(*expected)


def test_every_story_is_translated_and_none_parts_the_body():
    def text(words):
        return paragraph(run(words))

    box = run(f"<w:pict><w:txbxContent>{text('Box.')}</w:txbxContent></w:pict>")
    table = f"<w:tbl><w:tr><w:tc>{text('Cell.')}</w:tc></w:tr></w:tbl>"
    data = docx(
        paragraph(run("One "), box, run("goes on.")) + table + text("Two."),
        header=text("Head."),
        footnotes=f"<w:footnote>{text('Note.')}</w:footnote>",
        comments=f"<w:comment>{text('Why?')}</w:comment>",
        styles='<w:lang w:val="en-US"/><w:lang w:val="it-IT"/>',
    )
    layout = layout_of(data, "docx")
    assert layout.documents == [
        ["One goes on.", "Two."],
        ["Box."],
        ["Cell."],
        ["Head."],
        ["Note."],
        ["Why?"],
    ]
    assert layout.locations[-1] == "word/comments.xml, paragraph 1"
    result = translated(data, "docx", str.upper)
    assert layout_of(result, "docx").documents == [[s.upper() for s in d] for d in layout.documents]
    assert body_of(result, "styles") == '<w:lang w:val="de-DE"/><w:lang w:val="it-IT"/>'


BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
    "b/p.opf": """<package><metadata><title>A tale</title><language>en</language></metadata>
        <item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
        <item id="c" href="one%20a.xhtml" media-type="application/xhtml+xml"/>
        <itemref idref="c"/></package>""",
    "b/one a.xhtml": '<html xml:lang="en"><title/><h1>The end</h1><p>So <i>late</i>.</p></html>',
    "b/toc.ncx": '<!DOCTYPE ncx SYSTEM "ncx.dtd"><ncx><text>The&#32;end</text></ncx>',
    "b/a.css": "p {}",
}


def test_a_books_contents_follow_its_headings():
    numbers = iter(range(9))
    result = translated(zipped(BOOK), "epub", lambda sentence: f"{sentence}{next(numbers)}")
    members = unzipped(result)
    assert list(members) == list(BOOK)
    assert result[30:58] == b"mimetypeapplication/epub+zip"
    assert '<html xml:lang="de"><title/><h1>The end0</h1>' in members["b/one a.xhtml"]
    assert "<text>The end0</text>" in members["b/toc.ncx"]
    assert "<title>A tale3</title><language>de</language>" in members["b/p.opf"]


def bzipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a", "b")
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "input_format", "words"),
    [
        (b"", "docx", "is damaged, or is no DOCX"),
        (docx("")[:-30], "docx", "is damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "docx", "password"),
        (zipped(BOOK), "docx", "it lacks"),
        (bzipped(), "epub", "Deflate"),
        (zipped({**BOOK, "big": "0" * 300_000}), "epub", "over the limit"),
        (
            zipped(
                {**BOOK, "META-INF/encryption.xml": '<e><CipherReference URI="b/toc.ncx"/></e>'}
            ),
            "epub",
            "DRM",
        ),
    ],
    ids=range(7),
)
def test_a_bad_archive_is_named(data, input_format, words, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(UserError, match=f"sample.*{words}"):
        layout_of(data, input_format)


def test_a_folder_of_all_kinds_names_those_that_are_not_read(tmp_path, caplog):
    files = {
        "a.DOCX": docx(paragraph(run("Hi"))),
        "b.md": b"Hi",
        "c.yaml": b"a: Hi",
        "d.xlsx": zipped(BOOK),
        "e.txt": b'{"a": "Hi"}',
    }
    (tmp_path / "in").mkdir()
    for name, data in files.items():
        (tmp_path / "in" / name).write_bytes(data)
    translate_with(
        str(tmp_path / "in"), str(tmp_path / "out"), lambda _: [["Hallo"]], FileOptions()
    )
    assert body_of((tmp_path / "out/a.DOCX").read_bytes()) == paragraph(run("Hallo"))
    assert (tmp_path / "out/b.md").read_text() == "Hallo"
    assert "their format is not read: d.xlsx, e.txt." in caplog.text
    assert (tmp_path / "out/c.yaml").read_bytes() == files["c.yaml"]


def test_charts_and_smart_art_are_translated():
    kind = "application/vnd.openxmlformats-officedocument.drawingml"
    members = unzipped(docx(""))
    members["[Content_Types].xml"] = members["[Content_Types].xml"].replace(
        "</Types>", f'<Override PartName="/c.xml" ContentType="{kind}.chart+xml"/></Types>'
    )
    members["c.xml"] = (
        '<c><p><r><rPr lang="en"/><t>Sa</t></r><r><t>les by </t></r><r><rPr b="1"/><t>year</t></r>'
        "<endParaRPr/></p><strCache><v>North</v></strCache><numCache><v>12</v></numCache></c>"
    )
    assert unzipped(translated(zipped(members), "docx", str.upper))["c.xml"] == (
        '<c><p><r><rPr lang="en"/><t>SALES BY </t></r><r><rPr b="1"/><t>YEAR</t></r>'
        '<r><rPr lang="en"/><t></t></r><endParaRPr/></p><strCache><v>NORTH</v></strCache>'
        "<numCache><v>12</v></numCache></c>"
    )
