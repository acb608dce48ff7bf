"""LibreTranslate's API. Its Python client has no call for files, so those are plain requests."""

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from tests.files.formats.helpers import docx, paragraph, run, unzipped

EN_DE = {"source": "en", "target": "de"}


def test_the_client(server):
    client = LibreTranslateAPI(server.url, api_key="any")
    assert client.translate("A lamp. It is old.\nGrüße", "en", "de") == "A LAMP. IT IS OLD.\nGRÜSSE"
    assert server.backend.rows[0][0] == "A lamp.\nIt is old.\nGrüße"
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de", "fr"]},
        {"code": "de", "name": "German", "targets": []},
        {"code": "fr", "name": "French", "targets": []},
    ]


def test_a_list_of_html_from_any_language(server):
    reply = server.libre(["<i>a</i>", "b"], source="auto", format="html", alternatives=0).json()
    undetected = {"confidence": 0, "language": "en"}
    assert reply == {"translatedText": ["<i>A</i>", "B"], "detectedLanguage": [undetected] * 2}


@pytest.mark.parametrize("text", ["\n", " ", "\u200b\na\n\x00\n", "a\n\n\n  b\t\n", "<b>&amp; %s"])
def test_plain_text_keeps_all_but_its_words(text, server):
    assert server.libre(text).json() == {"translatedText": text.upper()}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"q": ""}, "'q' is empty"),
        ({"q": [1]}, "'q' is not valid"),
        ({"target": None}, "'target' is not valid"),
        ({"target": "auto"}, "not supported"),
        ({"alternatives": 2}, "'alternatives' can only be 0"),
        ({"format": "pdf"}, "'format' is not valid"),
        ({"tone": "kind"}, "'tone' is not supported"),
    ],
)
def test_refusals(fields, message, server):
    reply = server.libre(**{"q": "a"} | fields)
    assert reply.status_code == 400 and message in reply.json()["error"]


def test_a_docx_is_fetched_once(server):
    files = {"file": ("Grüße.docx", docx(paragraph(run("a lamp."))))}
    url = server.post("/translate_file", data=EN_DE, files=files).json()["translatedFileUrl"]
    reply = requests.get(url)
    assert "A LAMP." in unzipped(reply.content)["word/document.xml"]
    assert reply.headers["Content-Disposition"].endswith("''Gr%C3%BC%C3%9Fe.docx")
    assert requests.get(url).status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello.\n", "000\nHELLO."),
        ("a.md", "Run `it` now.\n", "RUN `it` NOW."),
        ("en.json", '{"hi": "Hello there"}', '{"hi": "HELLO THERE"}'),
        ("a.po", 'msgid "Hello there"\nmsgstr ""\n', 'msgstr "HELLO THERE"'),
        ("README", "Café au lait, déjà vu.\n".encode("utf-16"), "CAFÉ AU LAIT"),
    ],
)
def test_formats(name, content, expected, server):
    reply = server.post("/translate_file", data=EN_DE, files={"file": (name, content)})
    assert expected in requests.get(reply.json()["translatedFileUrl"]).content.decode()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "%PDF", "The file: PDF files are not read. Save it as DOCX first."),
        ("a.py", "a = 1", "The file: PY files are not read."),
        (
            "a.tex",
            "a",
            "The file: TEX files are not read. Convert it to Markdown, HTML or PO first.",
        ),
        ("a.txt", "<html><p>a", "The file looks like HTML."),
        ("a.txt", b"\x1f\x8b", "The file is packed with gzip. Unpack it."),
        ("a.txt", "", "The file is empty."),
    ],
)
def test_a_refused_file_hears_of_no_flag(name, content, message, server):
    reply = server.post("/translate_file", data=EN_DE, files={"file": (name, content)})
    assert (reply.status_code, reply.json()) == (400, {"error": message})
