import json
import random

import pytest

import docmt_tf
from docmt_tf.errors import UserError
from docmt_tf.evaluation.segment_scores import read_segment_scores

SCORES = [[0.5, -0.25], [0.75, 1.0]]
PRINTED = (
    "Seed set to 1\nb.de\tSegment 0\tscore: 0.7500\n./a.de\tSegment 0\tscore: 0.5000\n"
    "b.de\tSegment 1\tscore: 1.0000\n./a.de\tSegment 1\tscore: -0.2500\nb.de\tscore: 0.8750\n"
)


def read(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
    return read_segment_scores([tmp_path / f"{x}.txt" for x in files], ["a.de", "b.de"], 2)


@pytest.mark.parametrize(
    "text",
    [
        PRINTED,
        json.dumps({"x": [{"COMET": 0.5}, {"COMET": -0.25}], "y": [0.75, 1]}, indent=4),
        "0.5\t0.75\n-0.25\t1\n",
        "0.5   0.75\n\n-0.25 1e0",
        "0.5, 0.75\r\n-0.25, 1\r\n\r\n",
        '\ufeff"b.de","a.de"\n0.75,0.5\n1,-0.25\n',
        'Scores,,,\n,old,new,\n,"0,5","0,75",\n,,,\n,\u22120.25,1,\n,,,\n',
        "old;new\n0,5;0,75\n-0,25;1\n",
    ],
)
def test_every_layout_gives_the_same_scores(text, tmp_path):
    assert read(tmp_path, comet=text) == {"comet": SCORES}


def test_files_of_one_system_each_make_one_metric(tmp_path):
    found = read(tmp_path, a_bleurt="0.5\n-0.25\n", b_bleurt="[0.75, 1]", comet=PRINTED)
    assert found == {"bleurt": SCORES, "comet": SCORES}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no scores"),
        ("1\t2\n", "has 1 scores for a system, but the test set has 2"),
        ("1\n2\n", r"for 1 system\(s\), but there are 2"),
        ("0,5\n0,25\n", "one number or two"),
        ("0,5\n1\n", "one number or two"),
        ("1\t2\nnan\t3\n", "line 2: 'nan' is not a finite number"),
        ("1\n2\t3\n", "line 1 has 1 scores"),
        ('{"a": 1}', "not a JSON list of scores"),
    ],
)
def test_what_cannot_be_read_is_named(text, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read(tmp_path, comet=text)


def test_compare_tests_a_given_metric_for_significance(tmp_path):
    rng, text = random.Random(0), tmp_path / "text"
    text.write_text("".join(f"sentence number {n} is here\n" for n in range(200)))
    base = [rng.random() for _ in range(200)]
    rows = (
        f"{x}\t{x + rng.gauss(0.05, 0.1)}\t{y}\n" for x, y in zip(base, sorted(base), strict=True)
    )
    (tmp_path / "comet.tsv").write_text("".join(rows))
    result = docmt_tf.compare(
        systems=[text] * 3,
        test_source=text,
        test_target=text,
        segment_scores=tmp_path / "comet.tsv",
        report=tmp_path / "report.html",
    )
    baseline, better, shuffled = result["systems"]
    assert baseline["segment:comet"] == pytest.approx(sum(base) / 200)
    assert better["p_values"]["segment:comet"] < 0.01 < 0.3 < shuffled["p_values"]["segment:comet"]
    assert f"{better['segment:comet']:.4f} ±" in (tmp_path / "report.html").read_text()
