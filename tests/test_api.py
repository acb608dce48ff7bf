"""`train`, `evaluate` and `compare` from Python are the command's modes."""

import json

import pytest

import docmt_tf
from docmt_tf.backends.backend import Backend, Reply
from docmt_tf.config import ModelConfig, SearchConfig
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
    assert (metrics["settings"]["weights"], metrics["settings"]["repair"]) == ("Keras", False)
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


class Shouting(Backend):
    """A backend that needs no graph."""

    config, sentences_per_call = ModelConfig(search=SearchConfig(beam_size=7)), 100

    def __init__(self):
        self.documents = []

    def __call__(self, documents, options=""):
        self.documents += documents
        return [Reply(text.upper(), 0, 0) for text in documents]


@pytest.mark.parametrize(
    ("flags", "sent", "split_lines"),
    [
        ({}, "We came.\nWe saw.\nWe left.", 1),
        ({"input_format": "lines"}, "We came. We saw.\nWe left.", 0),
    ],
)
def test_evaluate_splits_paragraphs_and_records_its_settings(flags, sent, split_lines, tmp_path):
    source, target, terms = (tmp_path / name for name in ("source", "target", "terms.tsv"))
    source.write_text("We came. We saw.\nWe left.\n")
    target.write_text(source.read_text().upper())
    terms.write_text("lamp\tLampe\n")
    backend = Shouting()
    flags |= {"test_source": source, "test_target": target, "glossary": terms}
    metrics = docmt_tf.evaluate(docmt_tf.Translator(backend), **flags)
    assert (backend.documents, metrics["ter"], metrics["sentences"]) == ([sent], 0, 2)
    expected = {"beam_size": 7, "repair": True, "use_context": True, "formality": "free"}
    expected |= {"glossary": f"{terms} (1 term(s))", "split_lines": split_lines}
    assert expected.items() <= metrics["settings"].items()


def test_each_measuring_mode_records_the_weights_and_the_search(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(docmt_tf.Translator, "translate", lambda _, documents: documents)
    monkeypatch.setattr(docmt_tf.Translator, "score_candidates", lambda _, x: [[0, -1]] * len(x))
    monkeypatch.setattr(docmt_tf.Translator, "score", lambda _, x: [[-1.0, -2.0]])
    run, metrics = tasks.ROOT / "tests/fixtures/runs/format-1", tmp_path / "metrics.json"
    for name, text in {"source": "we go\nyes\n", "one": "\n\n", "two": "wir gehen\n\n"}.items():
        (tmp_path / name).write_text(text)
    tasks.docmt(
        *("--mode=score,contrastive,compare", f"--model={run}", "--weights=last", "--beam_size=2"),
        tasks.write_contrastive_set(tmp_path / "set.jsonl", tasks.examples("previous", 2, 0)),
        *(f"--test_source={tmp_path}/source", f"--test_target={tmp_path}/one,{tmp_path}/two"),
        *(f"--systems={tmp_path}/source,{run}:norepair", f"--metrics_file={metrics}"),
    )
    result, printed = json.loads(metrics.read_text()), capsys.readouterr().out
    of_file, of_model = (system["settings"] for system in result["systems"])
    assert of_file == {"file": f"{tmp_path}/source"}
    translating = {"repair": False, "formality": "free", "split_lines": 0, "precision": "int8"}
    assert of_model == result["settings"] | translating
    for precision in ("float32", "int8"):  # Of the scores, and of the translations.
        shown = f"model={run} weights=last (step 300) precision={precision} beam_size=2"
        assert printed.count(shown) == 1
    assert printed.startswith("-1.000000\nnan\n")
