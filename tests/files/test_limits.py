import gzip
import json

import pytest

from docmt_tf import limits
from docmt_tf.corpora.corpus import CorpusFiles, read_corpus
from docmt_tf.errors import UserError
from docmt_tf.evaluation.contrastive import read_contrastive_set
from docmt_tf.files.reading import FileOptions, read_layout
from docmt_tf.storage import byte_blocks
from docmt_tf.storage.json_text import parse_json
from tests.tasks import ROOT

CUE = "WEBVTT\n\n00:01.000 --> 00:02.000\n"


@pytest.mark.parametrize(
    ("name", "unit", "times", "message"),
    [
        ("word.gz", "a", 20_000_000, "line 2, .* over the limit"),
        ("word.txt", "a", 1_000_001, "line 2, has a word over the limit of 1,000,000"),
        ("line.txt", "a b ", 1_250_001, "line 2, is over the limit of 5,000,000"),
        ("lines.txt", "\n", 2_000_001, "2,000,000 lines"),
        ("bomb.gz", "some text\n", 11_000_000, "over the limit for gzip"),
        ("cue.vtt", "many words\n", 10_001, "line 4: this cue is over the limit of 100,000"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(name, unit, times, message, tmp_path):
    content = ((CUE if name.endswith("vtt") else "Hello.\n") + unit * times).encode()
    (tmp_path / name).write_bytes(gzip.compress(content, 4) if name.endswith("gz") else content)
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_layout(str(tmp_path / name), FileOptions())


def test_a_corpus_with_a_huge_line_is_refused(tmp_path):
    for side in ("a.gz", "b.gz"):
        (tmp_path / side).write_bytes(gzip.compress(b"a" * 20_000_000, 4))
    with pytest.raises(UserError, match=r"a\.gz, line 1, .* over the limit"):
        list(read_corpus(CorpusFiles(tmp_path / "a.gz", tmp_path / "b.gz")))


def test_document_ids_may_pack_to_any_degree(tmp_path, monkeypatch):
    monkeypatch.setattr(byte_blocks, "MAX_UNPACKED_BYTES", 2_000_000)
    (tmp_path / "ids").write_bytes(gzip.compress(b"one/long/document/id\n" * 120_000))
    (tmp_path / "text").write_bytes(
        gzip.compress(b"".join(b"a longer sentence %d\n" % n for n in range(120_000)))
    )
    text, ids = tmp_path / "text", tmp_path / "ids"
    (tmp_path / "copy").write_bytes(text.read_bytes())
    (document,) = read_corpus(CorpusFiles(text, tmp_path / "copy", ids))
    assert len(document.source) == 120_000
    with pytest.raises(UserError, match="limit for gzip"):
        list(read_corpus(CorpusFiles(ids, text)))


def test_a_cue_of_4000_lines_and_a_line_of_20000_spaces_are_read(tmp_path):
    (tmp_path / "a.vtt").write_text(CUE + " " * 20_000 + "Hi.\n" + "Go on.\n" * 4000)
    assert len(read_layout(str(tmp_path / "a.vtt"), FileOptions()).documents[0]) == 4001


@pytest.mark.parametrize("depth", [257, 2000, 200_000])
def test_deep_json_is_refused_by_its_line(depth, tmp_path):
    (tmp_path / "set.jsonl").write_text("\n" + "[" * depth + "]" * depth)
    with pytest.raises(UserError, match=r"set\.jsonl, line 2: it is nested over 256"):
        read_contrastive_set(tmp_path / "set.jsonl")


def test_json_at_the_limit_is_read():
    text = '{"a":[' * 128 + "]}" * 128
    assert parse_json(text) == json.loads(text)


def test_the_manual_states_each_limit():
    manual = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    stated = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert stated and [value for value in stated if f" {value:,} " not in manual] == []
