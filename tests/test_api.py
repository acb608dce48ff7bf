"""`train`, `evaluate` and `compare` from Python are the command's modes."""

import json

import pytest

import docmt_tf
from tests import tasks


def test_train_evaluate_and_compare_take_the_flags_as_keywords(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)  # So the flagfile comes from the package.
    tasks.write_corpus(tmp_path, count=10)
    source, target = tmp_path / "train.source", tmp_path / "train.target"
    run = docmt_tf.train(
        max_steps=2,
        flagfile="configs/tiny.cfg",
        model_dir="run",
        train_source=[source, source],
        train_target=[target, target],
        train_weights=[1, 2.5],
        repair=False,
    )
    assert json.loads((run / "training.json").read_text())["training"]["max_steps"] == 2

    test_set = {"test_source": source, "test_target": target}
    metrics = docmt_tf.evaluate(docmt_tf.load_model(run), output="run.txt", **test_set)
    assert metrics["documents"] == 10 and metrics["bleu"] < 50
    docmt_tf.compare(systems=["run.txt", target], metrics_file="m.json", **test_set)
    result = docmt_tf.compare(systems=["run.txt", target], **test_set)
    assert json.loads(json.dumps(result)) == json.loads((tmp_path / "m.json").read_text())
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("flags", "message"),
    [({"max_step": 1}, "Did you mean --max_steps"), ({"beam_size": 2.5}, "2.5"), ({}, "model_dir")],
)
def test_a_mistake_is_refused_as_on_the_command_line(flags, message):
    with pytest.raises(docmt_tf.UserError, match=message):
        docmt_tf.train(**flags)
