"""The recipes in configs/finetune, from a Hugging Face folder to a translation."""

import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf import Translator
from docmt_tf.data.vocabulary import BREAK_PIECE
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.main import main
from docmt_tf.models.run_folder import Blueprint, RunFolder
from docmt_tf.models.stored_model import create_model
from docmt_tf.models.translation_model import Adapter
from docmt_tf.models.weights import trainable_arrays
from docmt_tf.training import trainer
from tests.models.pretrained_fixtures import FIXTURES, copy_of, load, recorded

RECIPES = Path(__file__).parents[2] / "configs" / "finetune"
KERNEL = "decoder.blocks.0.feed_forward.expand.kernel"


def write_corpus(folder):
    """Two documents of three sentences."""
    for side in ("source", "target"):
        lines = [record[side] for record in recorded("marian")]
        (folder / side).write_text("\n".join([*lines[:3], "", *lines[3:], ""]), encoding="utf-8")
    return [f"--train_{side}={folder / side}" for side in ("source", "target")]


@pytest.mark.parametrize(
    ("kind", "recipe"),
    [
        ("marian", "adapter"),
        ("marian", "carry"),
        pytest.param("t5", "carry", marks=pytest.mark.slow),
        pytest.param("t5", "full", marks=pytest.mark.slow),
        pytest.param("marian", "full", marks=pytest.mark.slow),
        pytest.param("marian", "memory", marks=pytest.mark.slow),
        pytest.param("t5", "adapter", marks=pytest.mark.slow),
        pytest.param("t5", "window_and_memory", marks=pytest.mark.slow),
        pytest.param("t5-v1_1", "memory", marks=pytest.mark.slow),
    ],
)
def test_a_fine_tuned_run_translates_without_its_original(tmp_path, kind, recipe):
    original, run, output = copy_of(kind, tmp_path), tmp_path / "run", tmp_path / "output"
    flags = [f"--flagfile={RECIPES / recipe}.cfg", f"--model={original}", f"--model_dir={run}"]
    flags += ["--target_language=it", "--max_steps=3", "--warmup_steps=0", "--norepair"]
    assert main(["--mode=train", *flags, *write_corpus(tmp_path)]) == 0
    shutil.rmtree(original)

    files = [f"--input={tmp_path / 'source'}", f"--output={output}", "--input_format=lines"]
    assert main(["--mode=translate", f"--model={run}", "--target_language=it", *files]) == 0
    filled = [bool(line) for line in output.read_text(encoding="utf-8").splitlines()]
    assert filled == [True] * 3 + [False] + [True] * 3

    before, after = load(FIXTURES / kind), RunFolder(run).load()
    assert not after.config.context.is_sentence_level
    assert after.vocabulary.task_prefix == before.vocabulary.task_prefix
    assert 0 < np.abs(after.weights[KERNEL] - before.weights[KERNEL]).max() < 0.1
    old, new = (model.weights["source_embedding.table"] for model in (before, after))
    assert np.array_equal(new[: len(old)], old) == (recipe != "full")


def test_letters_that_the_corpus_needs_are_added_apart_and_named(tmp_path, capsys):
    flags = write_corpus(tmp_path)
    target, run = tmp_path / "target", tmp_path / "run"
    target.write_text("Ŵ Ŷ " + target.read_text(encoding="utf-8"), encoding="utf-8")
    flags += [f"--flagfile={RECIPES / 'adapter'}.cfg", f"--model={FIXTURES / 't5'}"]
    flags += [f"--model_dir={run}", "--target_language=it", "--max_steps=1"]
    assert main(["--mode=train", *flags]) == 0
    assert "Ŵ Ŷ" in capsys.readouterr().err

    stored = RunFolder(run).load()
    vocabulary = stored.vocabulary
    assert vocabulary.added_letters.endswith("ŴŶ")
    assert vocabulary.decode(vocabulary.target(tf.constant(["Ŵ Ŷ"]))) == "Ŵ Ŷ"
    assert np.corrcoef(stored.weights["source_embedding.table"][-2:])[0, 1] < 0.99


def reads_last_bucket(model):
    positions = model.decoder.relative
    positions.table.assign(np.indices(positions.table.shape, np.float32)[0])
    farthest = positions(tf.constant([500]), tf.constant([0])).numpy().max()
    buckets = len(positions.table.numpy())
    assert farthest >= buckets - 2
    return farthest == buckets - 1


@pytest.mark.parametrize(("window", "is_read"), [({}, True), ({"source_prev": 1}, False)])
def test_t5s_last_distance_bucket_is_not_read_with_a_window(window, is_read):
    base = load(FIXTURES / "t5")
    model = create_model(base.config.updated(window), base.vocabulary.extended([BREAK_PIECE]))
    assert reads_last_bucket(model) == is_read


def test_nor_is_it_with_joined_text_where_t5_would_teach_a_run_to_stop(tmp_path, monkeypatch):
    joining = Translator.load(FIXTURES / "t5", target_language="it", joined_context=True)
    assert not reads_last_bucket(joining._model)

    teacher = mock.Mock(side_effect=KeyboardInterrupt)
    monkeypatch.setattr(trainer, "Teacher", teacher)
    flags = [f"--flagfile={RECIPES / 'adapter'}.cfg", f"--model={FIXTURES / 't5'}"]
    flags += [f"--model_dir={tmp_path / 'run'}", "--target_language=it"]
    main(["--mode=train", *flags, *write_corpus(tmp_path)])
    assert not reads_last_bucket(teacher.call_args.args[0])


@pytest.mark.parametrize("kind", ["marian", "t5-v1_1"])
def test_a_merged_adapter_computes_what_the_unmerged_one_does(kind):
    base = load(FIXTURES / kind)
    config = base.config.updated({"source_prev": 1, "target_prev": 1})
    vocabulary, adapter = base.vocabulary.extended([BREAK_PIECE]), Adapter(2, len(base.vocabulary))
    adapted = create_model(config, vocabulary, adapter)
    base.initialize(adapted)
    ids = vocabulary.source(tf.constant(["Yes.", "It is old."]))
    rows = tf.range(2)
    windows = build_windows(Sentences(ids, ids, 0 * rows, rows), rows, config.context, 1, 1)
    untrained = adapted(windows)[0].logits

    generator = np.random.default_rng(0)
    for variable in adapted.trainable_weights:
        variable.assign_add(generator.normal(0, 0.2, variable.shape).astype(np.float32))
    merged = Blueprint(config, vocabulary, adapter, base).with_weights(trainable_arrays(adapted))

    trained = adapted(windows)[0].logits
    assert np.abs(trained - untrained).max() > 0.1
    np.testing.assert_allclose(merged.build()(windows)[0].logits, trained, atol=1e-4)
