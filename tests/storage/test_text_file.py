import gzip
import io
import lzma
import random
import zipfile

import pytest

from docmt_tf.errors import UserError
from docmt_tf.storage import text_file
from docmt_tf.storage.text_file import decode_text, read_lines, read_text, split_lines

GERMAN = "Grüße aus Köln.\nDie Tür ist schön.\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "talk.txt"


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 32)


def docx():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("word/document.xml", "<w:t>Hello.</w:t>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", []),
        ("\n", [""]),
        ("a\r", ["a"]),
        ("a\n\nb", ["a", "", "b"]),
        ("a\r\n\r\nb\r\r\n", ["a", "", "b"]),
        ("a\r\rb\r", ["a", "", "b"]),
        ("a\rb\nc\x85d\fe\u2028f\n", ["a\rb", "c\x85d\fe\u2028f"]),
    ],
)
def test_only_real_line_ends_split(path, text, lines):
    path.write_bytes(text.encode())
    assert split_lines(text) == lines
    assert list(read_lines(path)) == lines
    assert read_text(path) == text


@pytest.mark.parametrize("text", [GERMAN, "é", "BMW is big.", "ID3 tags", "a\x01b", "1+AGE-2", ""])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_utf8_and_marked_files_always_work_silently(text, encoding, caplog):
    assert decode_text(text.encode(encoding), "stdin") == text
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GERMAN, "cp1252"),
        ("BMW baut schöne Wagen für München.", "cp1252"),
        ("It’s £5 – or €6.", "cp1252"),
        ("Où est le garçon ? Au café", "cp1252"),
        ("Привет, как дела? Всё хорошо.", "cp1251"),
        ("こんにちは、世界。元気ですか。", "shift_jis"),
        ("Hello there.\n", "utf-16-le"),
    ],
)
def test_a_guess_is_logged_and_a_choice_is_not(text, encoding, caplog):
    assert decode_text(text.encode(encoding), "stdin", encoding) == text
    assert not caplog.records
    assert decode_text(text.encode(encoding), "stdin") == text
    assert "stdin" in caplog.text
    assert "--encoding" in caplog.text


def test_a_stray_nul_does_not_make_utf8_binary_or_utf16():
    text = GERMAN + "\0" + GERMAN
    assert decode_text(text.encode(), "stdin") == text


def test_a_choice_overrides_a_guess_but_not_a_mark():
    assert decode_text("é".encode(), "stdin", "cp1252") == "Ã©"
    assert decode_text("\ufeffé".encode("utf-16-be"), "stdin", "cp1252") == "é"


@pytest.mark.parametrize("encoding", [None, "cp1252"])
@pytest.mark.parametrize(
    "data",
    [b"%PDF-1.4\n1 0 obj\n", docx(), lzma.compress(GERMAN.encode()), bytes(range(256))],
    ids=["pdf", "docx", "xz", "bytes"],
)
def test_binary_files_are_refused_by_name(path, data, encoding):
    path.write_bytes(data)
    with pytest.raises(UserError, match=r"talk\.txt is a binary file"):
        read_text(path, encoding)


def test_a_missing_file_and_a_folder_are_named(path):
    with pytest.raises(UserError, match=r"talk\.txt: No such file"):
        read_text(path)
    path.mkdir()
    with pytest.raises(UserError, match=r"talk\.txt is a folder"):
        read_text(path)


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(UserError, match=f"stdin: --encoding={encoding}"):
        decode_text(b"ab", "stdin", encoding)


def test_a_codec_that_rejects_the_whole_file_is_reported():
    with pytest.raises(UserError, match="stdin is not valid utf-16"):
        decode_text(b"ab", "stdin", "utf-16")


def test_a_truncated_gzip_file_is_named(path):
    path.write_bytes(gzip.compress(GERMAN.encode())[:-10])
    with pytest.raises(UserError, match=r"talk\.txt is a truncated"):
        read_text(path)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_lines_stream_until_a_late_bad_byte_names_its_line(path, small_blocks, line_end):
    path.write_bytes(line_end.join([b"fine"] * 50 + [b"caf\xe9", b"fine"]))
    lines = read_lines(path)
    assert next(lines) == "fine"
    with pytest.raises(UserError, match=r"talk\.txt, line 51, .*--encoding"):
        list(lines)


def test_utf8_with_one_bad_byte_is_reported_rather_than_garbled():
    with pytest.raises(UserError, match="stdin, line 7, is not valid utf-8"):
        decode_text(GERMAN.encode() * 3 + b"caf\xe9\n" + GERMAN.encode() * 3, "stdin")


@pytest.mark.parametrize("seed", range(40))
def test_lines_survive_any_way_of_saving_them(path, small_blocks, seed):
    rng = random.Random(seed)
    lines = ["".join(rng.choices("ab üЖ語🦊\f\x85", k=rng.randint(0, 4))) for _ in range(40)]
    line_end = rng.choice(["\n", "\r\n", "\r"])
    text = line_end.join([*lines, "end"]) + rng.choice(["", line_end])
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
    path.write_bytes(rng.choice([data, gzip.compress(data)]))
    assert list(read_lines(path)) == [*lines, "end"]
