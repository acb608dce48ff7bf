import pytest

from docmt_tf.errors import UserError
from docmt_tf.evaluation.hypotheses import read_hypotheses

LIKE = [["1", "2"], ["3"], ["4", "5"]]


@pytest.fixture
def read(tmp_path):
    def read_from(text, like=LIKE):
        path = tmp_path / "system.de"
        path.write_bytes(text.encode())
        return read_hypotheses(path, like)

    return read_from


@pytest.mark.parametrize(
    "text",
    [
        "a\nb\nc\nd\ne\n",
        "a\nb\nc\nd\ne\n\n\n",
        "\ufeffa\r\nb\r\nc\r\nd\r\ne",
        "a\nb\n\nc\n\nd\ne\n",
        "a\nb\n \nc\n\t\nd\ne\n\n",
        "\na\nb\n\n\nc\n\nd\ne\n",
    ],
)
def test_layouts_read_alike(read, text, caplog):
    assert read(text) == [["a", "b"], ["c"], ["d", "e"]]
    assert not caplog.records


@pytest.mark.parametrize("text", ["a\n\n\nd\n\n", "a\n\n\n\n\nd\n\n"])
def test_blank_translations_keep_their_places(read, text, caplog):
    assert read(text) == [["a", ""], [""], ["d", ""]]
    assert "3 blank line(s) scored as empty translations, the first for sentence 2" in caplog.text


def test_a_separator_is_not_taken_for_a_blank_last_translation(read):
    assert read("a\n\nb\n\n", like=[["1"], ["2", ""]]) == [["a"], ["b", ""]]


def test_a_stray_control_character_ends_no_line(read):
    assert read("a\x85b\x0cc\nd\n", like=[["1", "2"]]) == [["a\x85b\x0cc", "d"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "system.de has 0 lines"),
        ("a\nb\nc\nd\n", r"4 lines \(0 blank\), but the test set has 5 sentences in 3 doc"),
        ("a\nb\nc\nd\ne\nf\ng\n", "7 lines"),
        ("a\nb\n\nc\nd\n\ne\n", "Document 2 has 2 lines instead of 1"),
    ],
)
def test_other_counts_are_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
