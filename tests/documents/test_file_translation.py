import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from docmt_tf.documents.file_translation import FileOptions, translate_files
from docmt_tf.errors import UserError
from tests.documents.layout_helpers import srt


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shout(documents):
    return [[sentence.upper() for sentence in document] for document in documents]


def never(documents):
    pytest.fail("The model was loaded.")


def write(name, content="Hello.\n"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(file.relative_to(folder)): file.read_text("utf-8") for file in files}


def test_options_reach_the_file():
    write("talk.txt", srt("Ça va très bien.").encode("cp850"))
    options = FileOptions(input_format="srt", encoding="cp850", line_width=10)
    translate_files("talk.txt", "new/talk.srt", shout, options)
    assert contents("new") == {"talk.srt": srt("ÇA VA TRÈS\nBIEN.")}


def test_standard_streams_are_utf8_in_an_ascii_locale():
    program = (
        "from docmt_tf.documents.file_translation import *\n"
        "translate_files('-', '-', lambda documents: documents, FileOptions())"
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
    translate_files("a.txt", "b.txt", never, FileOptions())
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
        translate_files(input, output, never, FileOptions())
    assert contents("in") == {"a.txt": "Hello.\n"}


def test_redirected_standard_input_is_not_overwritten(monkeypatch):
    with write("a.txt").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        with pytest.raises(UserError, match="would overwrite"):
            translate_files("-", "a.txt", never, FileOptions())


def test_a_read_only_folder_is_refused_before_translating(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Hello.")))
    with pytest.raises(UserError, match="read-only"):
        translate_files("-", "new/b.txt", never, FileOptions())


def test_another_extension_converts_nothing_and_says_so(caplog):
    write("a.srt", srt("Hello."))
    translate_files("a.srt", "b.vtt", shout, FileOptions())
    assert "b.vtt will hold srt" in caplog.text


def test_a_folder_is_mirrored_without_its_hidden_files(capsys):
    for name in ["in/a.txt", "in/.hidden", "in/.git/config"]:
        write(name)
    write("in/deep er/b.SRT", srt("We went", "home."))
    write("in/c.txt.gz", gzip.compress(b"Packed.\n"))
    translate_files("in", "out", shout, FileOptions())
    assert contents("out") == {
        "a.txt": "HELLO.\n",
        "c.txt": "PACKED.\n",
        "deep er/b.SRT": srt("WE WENT", "HOME."),
    }
    printed = capsys.readouterr()
    assert "3/3" in printed.err
    assert not printed.out


def test_bad_files_are_reported_and_the_rest_go_on(caplog):
    def refuse_large(documents):
        if len(documents[0]) > 1:
            raise UserError("Too large.")
        return shout(documents)

    write("in/a.pdf", b"%PDF-1.4\n\x00\x01\x02\xff")
    write("in/b.srt", "No cues.")
    write("in/c.txt", "One. Two.")
    os.mkfifo("in/d.pipe")
    write("in/e.txt")
    with pytest.raises(UserError, match="4 of 5 files"):
        translate_files("in", "out", refuse_large, FileOptions())
    assert contents("out") == {"e.txt": "HELLO.\n"}
    for name in ["in/a.pdf", "in/b.srt", "in/c.txt: Too large.", "in/d.pipe"]:
        assert name in caplog.text


def test_a_mirrored_file_never_lands_on_another_input():
    write("in/a.txt", "First.\n")
    write("in/in/a.txt", "Second.\n")
    write("in/b.txt", "Third.\n")
    Path("b.txt").hardlink_to("in/a.txt")
    before = contents("in")
    with pytest.raises(UserError, match="2 of 3 files"):
        translate_files("in", ".", shout, FileOptions())
    assert contents("in") == before
