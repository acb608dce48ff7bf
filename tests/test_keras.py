"""What a Keras user does with a model: compile, fit, evaluate, save, reload, translate."""

import json
import subprocess
import sys
from unittest import mock

import keras
import numpy as np
import pytest
import tensorflow as tf

import docmt_tf
from docmt_tf import Document, Translator, UserError
from docmt_tf.layers.base import parts_of
from docmt_tf.models.weights import named_variables
from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.cluster import Cluster
from docmt_tf.training.inference_copy import InferenceCopy
from docmt_tf.training.updater import Updater, UpdateState
from tests.support import MECHANISMS, random_documents, random_model
from tests.tasks import ROOT

RUN = ROOT / "tests/fixtures/runs/format-1"
DOCUMENTS = [Document(str(n), lines, lines[::-1]) for n, lines in enumerate(random_documents(6))]
SYSTEMS = ["force", "carry", "window-and-memory"]
RECURRENT = [
    pytest.param(name, marks=pytest.mark.slow)
    for name in ("multi-source", "hierarchical", "gru-memory-context")
]


def arrays(model):
    return {name: variable.numpy() for name, variable in named_variables(model).items()}


def changed(model, before):
    return {name for name, now in arrays(model).items() if not np.array_equal(now, before[name])}


@pytest.mark.parametrize("name", SYSTEMS + RECURRENT)
def test_fit_learns_and_a_saved_model_goes_on_as_the_live_one_does(name, tmp_path):
    model, path = random_model(**MECHANISMS[name]), tmp_path / "model.keras"
    data = docmt_tf.window_dataset(DOCUMENTS, model, 8, shuffle=False)
    model.compile(keras.optimizers.Adam(0.01), metrics=["accuracy"], label_smoothing=0.1)
    callbacks = [keras.callbacks.ModelCheckpoint(str(path))]
    history = model.fit(
        data, validation_data=data, epochs=3, callbacks=callbacks, verbose=0
    ).history
    assert history["val_loss"][-1] < history["val_loss"][0] and len(history["accuracy"]) == 3

    again, batch = keras.saving.load_model(path), data.take(1).cache()
    for each in (model, again):
        each.fit(batch, verbose=0)
    for weight, values in arrays(again).items():
        np.testing.assert_allclose(values, arrays(model)[weight], atol=1e-5)


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_step_of_fit_is_a_step_of_our_loop(name):
    ours, theirs = (random_model(**MECHANISMS[name]) for _ in range(2))
    batch = docmt_tf.window_dataset(DOCUMENTS, ours, 8).take(1).cache()
    objective = {"dropout": 0.2, "label_smoothing": 0.1, "context_discount": 0.5}
    config = TrainingConfig(optimizer="sgd", **objective)
    step = Updater(ours, ours.stages()[-1], config, Cluster()).step(
        iter(batch.repeat()), 0.1, UpdateState()
    )
    theirs.compile(keras.optimizers.SGD(0.1), **objective)
    assert theirs.fit(batch, verbose=0).history["loss"] == [pytest.approx(step.loss, 1e-4)]
    for weight, values in arrays(ours).items():
        np.testing.assert_allclose(values, arrays(theirs)[weight], atol=1e-5)


def test_predict_and_evaluate_agree_with_the_translators_scores():
    model = random_model(**MECHANISMS["force"])
    data = docmt_tf.window_dataset(iter(DOCUMENTS), model, 5, shuffle=False)
    scores = np.concatenate(Translator.load(model).score(DOCUMENTS))
    np.testing.assert_allclose(model.predict(data, verbose=0), scores, rtol=1e-4)
    tokens = sum(int(np.sum(batch.window.target >= 0)) for batch in data) + len(scores)
    model.compile()
    assert model.evaluate(data, verbose=0) == pytest.approx(-scores.sum() / tokens, 1e-4)


def test_each_epoch_has_every_window_in_a_new_order():
    data = docmt_tf.window_dataset(DOCUMENTS, random_model(), 4)
    first, second = (
        [row[row >= 0].tolist() for batch in data for row in batch.window.source.numpy()]
        for _ in range(2)
    )
    assert first != second and sorted(first) == sorted(second)
    assert len(first) == sum(len(document.source) for document in DOCUMENTS)


def test_a_stage_trains_only_its_own_weights():
    model = random_model(**MECHANISMS["gru-memory-context"] | {"memory": "source"})
    before = arrays(model)
    model.compile(stage="language_model")
    model.fit(docmt_tf.window_dataset(DOCUMENTS, model).take(1), verbose=0)
    assert {name.partition(".")[0] for name in changed(model, before)} == {"summarizer"}


def test_an_adapter_is_trained_saved_and_translated_with(tmp_path):
    model = docmt_tf.load_model(RUN, adapter_rank=2, added_letters="ø")
    before, documents = arrays(model), [Document("1", ["the lamp"], ["die lømpe"])]
    model.compile(keras.optimizers.Adam(0.01))
    data = docmt_tf.window_dataset(documents, model, shuffle=False)
    model.fit(data, epochs=2, verbose=0)
    kinds = {name.rpartition(".")[2] for name in changed(model, before)}
    assert {"up", "down", "added"} <= kinds and not kinds & {"kernel", "table"}

    model.save(tmp_path / "adapter.keras")
    again = keras.saving.load_model(tmp_path / "adapter.keras")
    assert [w.path for w in again.trainable_weights] == [w.path for w in model.trainable_weights]
    (score,) = Translator.load(again).score(documents)
    assert score == pytest.approx(model.predict(data, verbose=0), 1e-3)


def test_a_new_process_that_only_imports_the_package_can_load_a_saved_model(tmp_path):
    docmt_tf.load_model(RUN).save(tmp_path / "model.keras")
    script = "import docmt_tf, keras; print(keras.saving.load_model('model.keras').count_params())"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert int(printed) == docmt_tf.load_model(RUN).count_params()


@pytest.mark.parametrize("name", MECHANISMS)
def test_every_part_has_a_name_and_a_config(name):
    model = random_model(**MECHANISMS[name])
    paths = [weight.path for weight in model.weights]
    assert len(set(paths)) == len(paths) and not any("variable" in path for path in paths)
    layers = {type(part): part for _, part in parts_of(model) if isinstance(part, keras.Layer)}
    for kind, layer in layers.items():
        if kind.__module__.startswith("docmt_tf"):
            stored = json.loads(json.dumps(keras.saving.serialize_keras_object(layer)))
            again = keras.saving.deserialize_keras_object(stored)
            assert (type(again), again.name) == (kind, layer.name)
            assert [w.shape for w in again.weights] == [w.shape for w in layer.weights]


def test_the_summary_names_the_parts_and_the_window():
    lines = []
    random_model(**MECHANISMS["window-and-memory"]).summary(100, print_fn=lines.append)
    text = "\n".join(lines)
    assert all(x in text for x in ("1 previous", "source_embedding", "decoder", "DocumentMemories"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: docmt_tf.window_dataset([["a"]], model), "Document"),
        (lambda model: docmt_tf.window_dataset([Document("7", "a", "b")], model), r"\[0\].source"),
        (lambda model: docmt_tf.window_dataset([], model), "no sentences"),
        (lambda model: docmt_tf.window_dataset(DOCUMENTS, model, 0), "batch_size"),
        (lambda model: model.compile(stage="memory"), "choose from translation"),
        (lambda model: model.compile(dropout=1), "dropout"),
        (lambda model: model.predict(np.zeros([2, 2]), verbose=0), "window_dataset"),
        (lambda model: Translator.load(model.encoder), "load_model"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(UserError, match=message):
        call(random_model())


def test_a_letter_that_the_model_cannot_write_is_named(caplog):
    docmt_tf.window_dataset([Document("1", ["a"], ["ø"])], random_model())
    assert "cannot write ø" in caplog.text


@pytest.mark.parametrize("method", ["fit", "evaluate", "predict"])
def test_several_replicas_are_refused_with_the_reason(method, monkeypatch):
    model = random_model()
    model.compile()
    monkeypatch.setattr(tf.distribute, "get_strategy", lambda: mock.Mock(num_replicas_in_sync=2))
    with pytest.raises(UserError, match=r"several replicas.*docmt_tf\.train"):
        getattr(model, method)(docmt_tf.window_dataset(DOCUMENTS, model))


def test_a_dataset_from_before_the_language_model_stage_gives_what_a_new_one_does():
    model = random_model(context="memory", memory="source")
    old = docmt_tf.window_dataset(DOCUMENTS, model, 64, shuffle=False).cache()
    before = model.predict(old, verbose=0)
    table = model.mechanism.summarizer.embedding.table
    table.assign(-table)
    new = docmt_tf.window_dataset(DOCUMENTS, model, 64, shuffle=False)
    np.testing.assert_allclose(model.predict(old, verbose=0), model.predict(new, verbose=0))
    assert not np.allclose(model.predict(new, verbose=0), before)


def test_a_model_with_an_untaught_window_never_writes_its_own_drafts(tmp_path):
    model = docmt_tf.load_model(RUN, context="memory", memory="target", source_prev=3)
    with (
        mock.patch.object(
            InferenceCopy, "write_memory_inputs", side_effect=InterruptedError
        ) as write,
        pytest.raises(InterruptedError),
    ):
        docmt_tf.window_dataset(DOCUMENTS, model)
    assert write.call_args.args[-1].config.context.source_prev == 1
    model.save(tmp_path / "untaught.keras")
    with pytest.raises(UserError, match="drafts would be nonsense"):
        docmt_tf.window_dataset(DOCUMENTS, keras.saving.load_model(tmp_path / "untaught.keras"))
