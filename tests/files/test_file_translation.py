import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from docmt_tf.documents import Translation
from docmt_tf.errors import UserError
from docmt_tf.files.reading import FileOptions
from tests.files.file_helpers import contents, never, shout, translate_with, write
from tests.files.layout_helpers import srt

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_options_reach_the_file():
    write("talk.txt", srt("Ça va très bien.").encode("cp850"))
    options = FileOptions(input_format="srt", encoding="cp850", line_width=10)
    translate_with("talk.txt", "new/talk.srt", shout, options)
    assert contents("new") == {"talk.srt": srt("ÇA VA TRÈS\nBIEN.")}


def test_standard_streams_are_utf8_in_an_ascii_locale():
    program = (
        "from docmt_tf.files.reading import FileOptions\n"
        "from tests.files.file_helpers import translate_with\n"
        "translate_with('-', '-', lambda documents: documents, FileOptions())"
    )
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run(
        [sys.executable, "-c", program],
        input="Łódź 🦊\r\n".encode("utf-16"),
        env={**environment, "PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        check=True,
    )
    assert result.stdout == "Łódź 🦊\n".encode()


def test_a_file_without_sentences_needs_no_model():
    write("a.txt", "\n* * *\n")
    translate_with("a.txt", "b.txt", never, FileOptions())
    assert Path("b.txt").read_text() == "\n* * *\n"


@pytest.mark.parametrize(
    ("input", "output", "message"),
    [
        ("in/a.txt", "in/a.txt", "would overwrite the input"),
        ("in/a.txt", "in/../in/a.txt", "would overwrite the input"),
        ("in/a.txt", "missing/../in/a.txt", "would overwrite the input"),
        ("in/a.txt", "symbolic", "would overwrite the input"),
        ("in/a.txt", "hard", "would overwrite the input"),
        ("in/a.txt", "in", "is a folder"),
        ("in/a.txt", "new/", "is a folder"),
        ("in/a.txt", "", "--output is empty"),
        ("in/a.txt", "hard/b.txt", "is not a folder"),
        ("in/a.txt", "loop", "Cannot write loop"),
        ("in/a.txt", "x" * 300, "Cannot write x"),
        ("missing.txt", "b.txt", "missing.txt"),
        ("", "b.txt", "--input is empty"),
        ("in", "-", "must name a folder"),
        ("in", "in", "outside the input"),
        ("in", "in/de", "outside the input"),
        ("in", "linked/de", "outside the input"),
        ("in", "hard", "is not a folder"),
        ("empty", "out", "has no files"),
    ],
)
def test_mistakes_are_refused_before_translating(input, output, message):
    source = write("in/a.txt")
    Path("symbolic").symlink_to(source)
    Path("hard").hardlink_to(source)
    Path("linked").symlink_to("in")
    Path("loop").symlink_to("loop")
    Path("empty").mkdir()
    with pytest.raises(UserError, match=message):
        translate_with(input, output, never, FileOptions())
    assert contents("in") == {"a.txt": "Hello.\n"}


def test_redirected_standard_input_is_not_overwritten(monkeypatch):
    with write("a.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        with pytest.raises(UserError, match="would overwrite"):
            translate_with("-", "a.txt", never, FileOptions())


def test_a_read_only_folder_is_refused_before_translating(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Hello.")))
    with pytest.raises(UserError, match="read-only"):
        translate_with("-", "new/b.txt", never, FileOptions())


@pytest.mark.parametrize(
    ("input", "output"),
    [
        ("a.srt", "b.vtt"),
        ("a.docx", "b.pdf"),
        ("a.docx", "b.dotx"),
        ("a.html", "b.txt"),
        ("a.txt", "b.xlf"),
        ("a.txt", "b.srt.gz"),
        ("a.txt", "b.txt.xz"),
        ("a.po", "b.png"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(input, output):
    write(input)
    with pytest.raises(UserError, match="formats are not converted"):
        translate_with(input, output, never, FileOptions())


@pytest.mark.parametrize("output", ["b.md", "b.pl", "b.tr", "b.src", "b.out", "b"])
def test_prose_may_have_any_name_that_promises_nothing_else(output):
    translate_with(str(write("a.txt")), output, shout, FileOptions())
    assert Path(output).read_text() == "HELLO.\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "Hello.") for name in ["a.css", "a.PY", "a.rst", "a.adoc", "a.js.gz"]),
        *((name, "Hello.") for name in ["Dockerfile", "robots.txt", "CMakeLists.txt", "a.sh"]),
        ("package.json", "{}"),
        ("deploy", "#!/bin/sh\necho Hello\n"),
        ("a.pl", 'use strict;\nprint "Hello";\n'),
        ("ls.1", ".TH LS 1\n.SH NAME\nls lists files\n"),
        ("settings", "colour = red\nsize = 4\n"),
    ],
)
def test_code_is_refused_until_it_is_called_text(name, text):
    write(name, text)
    with pytest.raises(UserError, match=f"{name}.*--input_format="):
        translate_with(name, "out", never, FileOptions())
    translate_with(name, "out", shout, FileOptions("lines"))
    assert Path("out").read_text().strip() == text.upper().strip()


@pytest.mark.parametrize(
    "name", ["notes", "todo.txt", "corpus.en", "corpus.pl", "news.es", "chapter.1", "1. A start"]
)
def test_prose_under_an_ordinary_name_is_translated(name):
    write(name, "First this;\nthen that (twice).\n")
    translate_with(name, "out", shout, FileOptions())
    assert "THEN THAT" in Path("out").read_text()


@pytest.mark.parametrize("text", ["total = sum", "Pass --force to it.\nOr pass -f.\n"])
def test_a_mention_of_code_is_still_prose(text):
    translate_with(str(write("notes", text)), "out", shout, FileOptions())
    assert Path("out").read_text().strip() == text.upper().strip()


def test_bad_files_are_reported_and_the_rest_go_on(caplog):
    def refuse_large(documents):
        if len(documents[0]) > 1:
            raise UserError("Too large.")
        return shout(documents)

    write("in/a.txt", b"%PDF-1.4\n\x00\x01\x02\xff")
    write("in/b.srt", "No cues.")
    write("in/c.txt", "One. Two.")
    os.mkfifo("in/d.pipe")
    write("in/e.txt")
    with pytest.raises(UserError, match="3 of 4 files"):
        translate_with("in", "out", refuse_large, FileOptions())
    assert contents("out") == {"e.txt": "HELLO.\n"}
    for name in ["in/a.txt", "in/b.srt", "in/c.txt: Too large."]:
        assert name in caplog.text


def test_a_mirrored_file_never_lands_on_another_input():
    write("in/a.txt", "First.\n")
    write("in/in/a.txt", "Second.\n")
    write("in/b.txt", "Third.\n")
    Path("b.txt").hardlink_to("in/a.txt")
    before = contents("in")
    with pytest.raises(UserError, match="2 of 3 files"):
        translate_with("in", ".", shout, FileOptions())
    assert contents("in") == before


def doubting_digits(documents):
    return [
        [Translation(s.upper(), ("loop", "number") * any(map(str.isdigit, s))) for s in document]
        for document in documents
    ]


def warnings_of(input, output, folder, input_format="auto"):
    path = folder / "warnings.jsonl"
    options = FileOptions(input_format, warnings_file=str(path))
    translate_with(str(input), str(output), doubting_digits, options)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def test_sentences_count_from_one_through_the_file(tmp_path):
    source = tmp_path / "in.txt"
    source.write_text('One.\nTwo.\n\nGrüße "3".\nFour.\n', encoding="utf-8")
    assert warnings_of(source, tmp_path / "out.txt", tmp_path, "lines") == [
        {
            "file": str(source),
            "sentence": 3,
            "source": 'Grüße "3".',
            "translation": 'GRÜSSE "3".',
            "problems": ["loop", "number"],
            "location": "line 4",
        }
    ]


def test_a_folder_gives_one_list_and_a_clean_run_empties_it(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    for name, text in {"a.txt": "Fine. Take 2 of them.", "b.txt": "Only 1 is left."}.items():
        (folder / name).write_text(text)
    found = warnings_of(folder, tmp_path / "out", tmp_path)
    assert [(w["file"][-5:], w["sentence"]) for w in found] == [("a.txt", 2), ("b.txt", 1)]
    (folder / "c.json").write_text('{"a": "Fine.",\n"b": "Take 2."}')
    found = warnings_of(folder, tmp_path / "out", tmp_path)
    assert [w["location"] for w in found] == ["line 1", "line 1", "line 2, b"]
    (folder / "c.txt").write_text("Fine.")
    assert warnings_of(folder / "c.txt", tmp_path / "c.txt", tmp_path) == []
