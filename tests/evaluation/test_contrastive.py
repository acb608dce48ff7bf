import json
import math

import pytest

from docmt_tf.errors import UserError
from docmt_tf.evaluation.contrastive import (
    ContrastiveItem,
    accuracy,
    evaluate_contrastive,
    format_contrastive,
    read_contrastive_set,
)

FIELDS = {"source_before": ["A lamp."], "source": "It is old.", "candidates": ["Sie.", "Er."]}


def line(**changes):
    return json.dumps({**FIELDS, **changes}, ensure_ascii=False)


def item(tag=None, candidates=("Sie.", "Er.", "Es.")):
    return ContrastiveItem(("A lamp.",), "It is old.", (), None, candidates, tag)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "set.jsonl"


def test_reads_required_and_optional_keys(path):
    full = line(source_after=["Sad."], target_before=["Eine Lampe."], tag="feminine ")
    path.write_text(f"{full}\n{line()}\n{line(target_before=None, tag=None)}\n")
    first, minimal, with_nulls = read_contrastive_set(path)
    assert first == ContrastiveItem(
        ("A lamp.",), "It is old.", ("Sad.",), ("Eine Lampe.",), ("Sie.", "Er."), "feminine"
    )
    assert minimal == with_nulls == item(candidates=("Sie.", "Er."))


def test_reads_windows_files_and_keeps_unicode_line_separators(path):
    source = "Schön\u2028alt."
    path.write_bytes(f"\ufeff{line()}\r\n\r\n{line(source=source)}".encode())
    assert [each.source for each in read_contrastive_set(path)] == ["It is old.", source]


def test_reads_the_given_encoding(path):
    path.write_bytes(line(source="Schön.").encode("cp1252"))
    assert read_contrastive_set(path, "cp1252")[0].source == "Schön."


@pytest.mark.parametrize(
    ("bad_line", "message"),
    [
        ('{"source": ', "not valid JSON at column"),
        (f"[{line()}]", "one JSON object"),
        (line(source=None), '"source" is missing'),
        (line(source=" "), '"source" is blank'),
        (line(source=["It is old."]), '"source" must be a string'),
        (line(source_before="A lamp."), '"source_before" must be a list'),
        (line(candidates=["Sie.", 2]), '"candidates" must be a string, not 2'),
        (line(candidates=["Sie."]), "at least one wrong one"),
        (line(target_before=["Eins.", "Zwei."]), '"target_before" has 2 sentences'),
        (json.dumps({**FIELDS, "source": "\ud83e"}), "whole characters"),
    ],
)
def test_errors_name_the_line(path, bad_line, message):
    path.write_text(f"{line()}\n\n{bad_line}\n")
    with pytest.raises(UserError, match=f"set.jsonl, line 3: .*{message}"):
        read_contrastive_set(path)


def test_an_empty_set_is_refused(path):
    path.write_text("\n")
    with pytest.raises(UserError, match="no contrastive items"):
        read_contrastive_set(path)


def test_a_misspelled_key_is_reported(path, caplog):
    path.write_text(line(target_befor=["Eine Lampe."]))
    read_contrastive_set(path)
    assert "unknown keys target_befor" in caplog.text


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([-1, -2, -3], 100),
        ([-1, -math.inf, -3], 100),
        ([-2, -3, -1], 0),
        ([-1, -1, -3], 0),
        ([math.nan, -2, -3], 0),
        ([-1, -2, math.nan], 0),
    ],
)
def test_only_a_strict_win_is_right(scores, expected):
    assert evaluate_contrastive([item()], lambda items: [scores])["accuracy"] == expected


def test_equal_candidates_tie_despite_rounding():
    twins = item(candidates=("Sie.", "Sie."))
    assert evaluate_contrastive([twins], lambda items: [[-1, -1.000001]])["accuracy"] == 0


def test_accuracy_by_tag_with_and_without_context():
    right, wrong = [0, -1, -1], [-1, 0, 0]
    result = evaluate_contrastive(
        [item("sie"), item("er"), item("sie"), item()],
        lambda items: [right, right, wrong, right],
        lambda items: [wrong, right, wrong, wrong],
    )
    assert (result["accuracy"], result["accuracy_without_context"], result["items"]) == (75, 25, 4)
    assert json.loads(json.dumps(result)) == result
    assert [row.split() for row in format_contrastive(result).splitlines()[1:]] == [
        ["All", "4", "75.0%", "30.1-95.4", "25.0%", "4.6-69.9"],
        ["er", "1", "100.0%", "20.7-100.0", "100.0%", "20.7-100.0"],
        ["sie", "2", "50.0%", "9.5-90.5", "0.0%", "0.0-65.8"],
    ]


def test_without_a_second_scorer_there_is_no_control():
    result = evaluate_contrastive([item()], lambda items: [[0, -1, -1]])
    assert "accuracy_without_context" not in result
    assert "Without context" not in format_contrastive(result)


def test_the_true_share_is_1_96_standard_errors_from_each_end_of_the_interval():
    for percent in accuracy([True] * 30 + [False] * 10)["interval"]:
        share = percent / 100
        error = math.sqrt(share * (1 - share) / 40)
        assert abs(share - 0.75) / error == pytest.approx(1.96, abs=1e-3)
