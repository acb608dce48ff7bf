"""A user's own module adds a part, with no change to the package."""

import json
import subprocess
import sys

import numpy as np
import pytest

import docmt_tf
from docmt_tf import CONTEXTS, IMPORTERS, LAYOUTS, NETWORKS, Document, Translator, UserError
from docmt_tf.backends.live import LiveBackend
from docmt_tf.files.layout import lines_layout
from docmt_tf.files.reading import parse_layout
from docmt_tf.main import main
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.transformer import Transformer
from docmt_tf.registry import load_extension
from tests import tasks
from tests.support import random_documents, random_model

EXAMPLE = str(tasks.ROOT / "examples/gated_cache.py")
CACHE = {"context": "gated_cache", "source_prev": 1, "target_prev": 1}


@pytest.fixture(autouse=True)
def forget_new_parts(monkeypatch):
    load_extension(EXAMPLE)
    for registry in (NETWORKS, CONTEXTS, IMPORTERS, LAYOUTS):
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))


@pytest.mark.slow
def test_the_example_mechanism_learns_translates_and_exports(tmp_path):
    flags = [f"--{name}={value}" for name, value in CACHE.items()]
    flags += ["--width=32", "--encoder_layers=1", "--decoder_layers=1", "--batch_size=256"]
    flags += ["--learning_rate=0.01", "--warmup_steps=20", "--schedule=linear", "--max_steps=400"]
    flags += [f"--model_dir={tmp_path}/run", f"--export_dir={tmp_path}/export", "--norepair"]
    corpus = tasks.write_corpus(tmp_path)
    tasks.docmt("--mode=train,export", f"--extensions={EXAMPLE}", tasks.TINY, *corpus, *flags)

    documents = tasks.examples("previous", 100, seed=1)
    written = Translator.load(tmp_path / "run").translate([d.source for d in documents])
    pairs = zip(documents, written, strict=True)
    assert sum(lines[d.position] == d.target[d.position] for d, lines in pairs) > 95

    # A process without the extension runs the export, and says what the run folder needs.
    command = [sys.executable, "-m", "docmt_tf.main", "--mode=translate", "--input_format=lines"]
    text = "\n\n".join("\n".join(document.source) for document in documents)
    export, run = (
        subprocess.run(
            [*command, f"--model={tmp_path / x}"], input=text, capture_output=True, text=True
        )
        for x in ("export", "run")
    )
    assert [lines.split("\n") for lines in export.stdout.strip().split("\n\n")] == written
    assert run.returncode == 1 and "--extensions" in run.stderr


@pytest.mark.parametrize(
    "architecture", ["transformer", pytest.param("gru", marks=pytest.mark.slow)]
)
def test_the_example_reads_its_cache_alike_in_any_batch(architecture):
    model = random_model(**CACHE, architecture=architecture, block_size=99, repair=False)
    backend = LiveBackend(model, model.config.search.updated({"decode_batch_size": 2}))
    sources = random_documents(5)
    together = backend(["\n".join(lines) for lines in sources])
    alone = [backend(["\n".join(lines)])[0] for lines in sources]
    assert [reply.translation for reply in together] == [reply.translation for reply in alone]
    np.testing.assert_allclose([r.score for r in together], [r.score for r in alone], rtol=1e-3)
    translator, document = Translator.load(model), [Document("1", sources[0], sources[0])]
    with_cache, without = (x.score(document)[0] for x in (translator, translator.without_context()))
    assert with_cache[0] == pytest.approx(without[0], 1e-4) and with_cache[1:] != without[1:]


def test_a_network_is_chosen_by_name():
    @NETWORKS.register("Mine", like="transformer")
    class Mine(Transformer):
        pass

    model = random_model(architecture="mine", source_prev=1, aligned_attention=True)
    assert type(StoredModel.of(model).build()) is Mine


def test_an_importer_is_chosen_by_the_model_type(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "mine", "d_model": 8}))

    @IMPORTERS.register("mine")
    def read(repository, settings, source_language, target_language):
        return StoredModel.of(random_model(width=settings["d_model"]))

    assert docmt_tf.load_model(tmp_path).config.network.width == 8


def test_a_layout_is_chosen_by_name_or_suffix():
    @LAYOUTS.register("list", suffixes=[".LST"])
    def read(lines, **_):
        return lines_layout(lines)

    for input_format, name in [("auto", "a.lst.gz"), ("list", "a.txt")]:
        layout = parse_layout("One. Two.", input_format, name=name, language="en")
        assert layout.documents == [["One. Two."]]


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(UserError, match="built in"):
        CONTEXTS.register("Memory")


@pytest.mark.parametrize("name", ["no_such_module", "no/such/file.py"])
def test_a_missing_extension_is_named(name, capsys):
    assert main(["--mode=translate", f"--extensions={name}"]) == 1
    assert f"--extensions={name} cannot be loaded" in capsys.readouterr().err
