"""A pair of languages gets its model from the hub, in whatever form that holds the weights."""

import sys

import numpy as np
import pytest
from huggingface_hub import constants

from docmt_tf import Translator
from docmt_tf.errors import UserError
from docmt_tf.main import main
from docmt_tf.models.pretrained import import_pretrained
from docmt_tf.models.pretrained.repository import HubRepository
from tests.models.hub_double import CONVERTED, Hub, serving
from tests.models.pretrained_fixtures import FIXTURES, keras_file_without_bias, load


@pytest.fixture
def hub(tmp_path, monkeypatch):
    files = {path.name: path.read_bytes() for path in (FIXTURES / "marian").iterdir()}
    monkeypatch.setitem(sys.modules, "torch", None)
    with serving(Hub(files), tmp_path / "hub", monkeypatch) as served:
        yield served


def leave_safetensors_to_a_pull_request(hub):
    hub.converted["model.safetensors"] = hub.files.pop("model.safetensors")
    hub.files["pytorch_model.bin"] = b"a pickle"


@pytest.mark.parametrize("has_keras_file", [False, True])
def test_converted_weights_are_fetched_once_and_can_be_pinned(hub, has_keras_file, monkeypatch):
    leave_safetensors_to_a_pull_request(hub)
    if has_keras_file:
        hub.files["tf_model.h5"] = keras_file_without_bias()
    first, expected = load("someone/tiny"), load(FIXTURES / "marian").weights
    assert first.hub.revision == CONVERTED
    assert not any("pytorch_model" in path for path in hub.asked)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    pinned = import_pretrained(HubRepository(first.hub.id, first.hub), None, "it")
    for model in (first, load("someone/tiny"), pinned):
        np.testing.assert_equal(model.weights, expected)


@pytest.mark.parametrize("change", [{"author": "someone"}, {"parent": "c" * 40}])
def test_a_strangers_or_outdated_pull_request_is_not_taken(hub, change):
    leave_safetensors_to_a_pull_request(hub)
    vars(hub).update(change)
    with pytest.raises(UserError, match="pip install 'torch"):
        load("someone/tiny")


def test_a_pair_gets_joined_context_unless_it_is_refused(hub):
    config = Translator.load("en-it").config
    assert (config.language_pair, config.search.joins) == (("en", "it"), True)
    assert hub.asked[0].startswith("/Helsinki-NLP/opus-mt-tc-big-en-it/")
    for refusal in ({"joined_context": False}, {"use_context": False}, {"sample_top": 5}):
        assert not Translator.load("en-it", **refusal).config.search.joined_context


def test_two_languages_are_written_by_the_models_that_they_choose(hub, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Hello.\n")
    paths = f"--input={tmp_path}/a.txt", f"--output={tmp_path}/{{language}}/a.txt"
    assert main(["--mode=translate", "--target_language=it,pt-BR", "--norepair", *paths]) == 0
    assert all((tmp_path / code / "a.txt").read_text().strip() for code in ("it", "pt-BR"))
    log = capsys.readouterr().err
    assert "opus-mt-tc-big-en-pt (about 230 million weights, CC BY 4.0)" in log
    assert ">>ita<<" in log and ">>por<<" in log
