"""Every form of a repository gives the right weights or one clear message."""

import gzip
import json
import os
import subprocess
import sys
from unittest import mock

import huggingface_hub
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
from huggingface_hub import constants, errors

from docmt_tf.errors import UserError
from docmt_tf.models.pretrained import import_pretrained
from docmt_tf.models.pretrained.repository import HubRepository
from docmt_tf.models.run_folder import Blueprint, RunFolder
from tests.models.pretrained_fixtures import (
    FIXTURES,
    copy_of,
    edit_json,
    keras_file_without_bias,
    load,
)

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"


@pytest.fixture
def marian(tmp_path):
    return copy_of("marian", tmp_path)


def take_tensors(folder):
    path = folder / "model.safetensors"
    tensors = safetensors.numpy.load(path.read_bytes())
    path.unlink()
    return tensors


def assert_marian_weights(folder, stored_as=np.float32):
    found, expected = load(folder).weights, load(FIXTURES / "marian").weights
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        rounded = values.astype(stored_as).astype(np.float32)
        np.testing.assert_array_equal(found[name], rounded, name, strict=True)


@pytest.mark.parametrize("kind", ["marian", "mt5"])
def test_keras_weights(tmp_path, kind):
    folder = copy_of(kind, tmp_path)
    (folder / "model.safetensors").unlink()
    keras_file = gzip.decompress((FIXTURES / f"{kind}-tf_model.h5.gz").read_bytes())
    (folder / "tf_model.h5").write_bytes(keras_file)
    np.testing.assert_equal(load(folder).weights, load(FIXTURES / kind).weights)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_sixteen_bit_weights(marian, dtype):
    tensors = {name: values.astype(dtype) for name, values in take_tensors(marian).items()}
    safetensors.numpy.save_file(tensors, marian / "model.safetensors")
    assert_marian_weights(marian, dtype)


def test_shards(marian):
    tensors = take_tensors(marian)
    places = {name: f"part-{index % 3}.safetensors" for index, name in enumerate(tensors)}
    for shard in set(places.values()):
        part = {name: values for name, values in tensors.items() if places[name] == shard}
        safetensors.numpy.save_file(part, marian / shard)
    (marian / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    assert_marian_weights(marian)

    (marian / "part-1.safetensors").unlink()
    with pytest.raises(UserError, match=r"has no part-1\.safetensors"):
        load(marian)


def test_tied_embeddings_under_another_name_win_over_a_stale_output_matrix(marian):
    tensors = take_tensors(marian)
    tensors["model.decoder.embed_tokens.weight"] = table = tensors.pop("model.shared.weight")
    safetensors.numpy.save_file({**tensors, "lm_head.weight": -table}, marian / "model.safetensors")
    assert_marian_weights(marian)

    edit_json(marian / "config.json", tie_word_embeddings=False)
    np.testing.assert_array_equal(load(marian).build().output_embedding.table, -table)


def test_tied_embeddings_under_the_output_layers_name(marian):
    tensors = take_tensors(marian)
    tensors["lm_head.weight"] = tensors.pop("model.shared.weight")
    safetensors.numpy.save_file(tensors, marian / "model.safetensors")
    assert_marian_weights(marian)


@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_overwritten_weights_are_refused(marian, byte):
    content = (marian / "model.safetensors").read_bytes()
    (marian / "model.safetensors").write_bytes(
        content[: len(content) // 2].ljust(len(content), byte)
    )
    with pytest.raises(UserError, match="Cannot read the weights"):
        load(marian)


@pytest.mark.parametrize("refusal", [errors.GatedRepoError, errors.RepositoryNotFoundError])
def test_a_gated_or_private_model_says_to_log_in(refusal, monkeypatch):
    def refuse(*_, **__):
        raise refusal("401", response=mock.MagicMock())

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(UserError, match="hf auth login"):
        load("someone/closed")


def test_a_pickle_needs_pytorch(marian, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    (marian / "model.safetensors").rename(marian / "pytorch_model.bin")
    with pytest.raises(UserError, match="pip install 'torch"):
        load(marian)


def test_a_pickle_gives_its_tensors_and_runs_nothing(marian):
    torch = pytest.importorskip("torch")
    tensors = {name: torch.tensor(values).half() for name, values in take_tensors(marian).items()}
    torch.save(tensors, marian / "pytorch_model.bin")
    assert_marian_weights(marian, np.float16)

    class Folder:
        def __reduce__(self):
            return os.mkdir, (str(marian / "made"),)

    torch.save({**tensors, "more": Folder()}, marian / "pytorch_model.bin")
    with pytest.raises(UserError, match="more than tensors"):
        load(marian)
    assert not (marian / "made").exists()


def test_keras_weights_without_their_bias_are_refused(marian):
    (marian / "model.safetensors").unlink()
    (marian / "tf_model.h5").write_bytes(keras_file_without_bias())
    with pytest.raises(UserError, match="lacks final_logits_bias"):
        load(marian)


@pytest.mark.parametrize("filename", ["model.safetensors", "tf_model.h5", "source.spm"])
def test_a_clone_without_git_lfs(marian, filename):
    (marian / "model.safetensors").unlink()
    (marian / filename).write_bytes(LFS_POINTER)
    with pytest.raises(UserError, match="Git LFS"):
        load(marian)


@pytest.mark.parametrize(
    ("kind", "filename", "changes", "message"),
    [
        ("marian", "config.json", {"model_type": "nllb-moe"}, "nllb-moe.*Marian.*T5"),
        ("marian", "config.json", {"activation_function": "mish"}, "mish. Supported: relu"),
        ("t5", "config.json", {"feed_forward_proj": "mish"}, "mish. Supported: relu"),
        ("marian", "config.json", {"decoder_attention_heads": 4}, "decoder_attention_heads"),
        ("marian", "config.json", {"encoder_layers": 3}, "no 'encoder.layers.2"),
        ("marian", "config.json", {"share_encoder_decoder_embeddings": False}, "separate"),
        ("marian", "tokenizer_config.json", {"separate_vocabs": True}, "separate"),
        ("marian", "vocab.json", {"extra": 5000}, "vocabulary .* does not fit"),
        ("t5-v1_1", "tokenizer.json", {"model": {"type": "BPE"}}, "add the spiece.model"),
        ("nllb", "config.json", {"quantization_config": {"load_in_8bit": True}}, "quantised"),
        ("nllb", "config.json", {"vocab_size": 200}, "vocabulary .* does not fit"),
        ("nllb", "tokenizer_config.json", {"legacy_behaviour": True}, "legacy_behaviour"),
        ("mbart-50", "tokenizer_config.json", {"tokenizer_class": "MBartTokenizer"}, "25-language"),
        ("m2m-100", "tokenizer_config.json", {"language_codes": "other"}, "no language tokens"),
    ],
)
def test_unsupported_models_are_refused(tmp_path, kind, filename, changes, message):
    folder = copy_of(kind, tmp_path)
    edit_json(folder / filename, **changes)
    with pytest.raises(UserError, match=message):
        load(folder, source_language="en")


def in_hub_cache(kind, tmp_path, monkeypatch):
    cached, commit = tmp_path / "models--someone--tiny", "a" * 40
    snapshot = copy_of(kind, cached / "snapshots").rename(cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return cached, snapshot


def test_a_first_release_adapter_on_madlad_still_gets_no_language_token(tmp_path, monkeypatch):
    in_hub_cache("madlad", tmp_path, monkeypatch)
    run = RunFolder(tmp_path / "run")
    run.write_blueprint(Blueprint.starting_from(load("someone/tiny"), {}, "", 2))
    assert run.read_blueprint().vocabulary.task_prefix
    manifest = json.loads(run.manifest.read_text())
    del manifest["checksums"]
    manifest["model"]["target_language"] = None
    run.manifest.write_text(json.dumps(manifest))
    assert not run.read_blueprint().vocabulary.task_prefix


def test_a_pinned_model_loads_offline_until_a_file_changes(tmp_path, monkeypatch):
    cached, snapshot = in_hub_cache("marian", tmp_path, monkeypatch)
    pinned = load("someone/tiny").hub
    (cached / "refs" / "main").write_text("b" * 40)
    assert import_pretrained(HubRepository(pinned.id, pinned), None, "it").hub == pinned

    edit_json(snapshot / "vocab.json", **{"<unk>": 2})
    with pytest.raises(UserError, match=r"vocab\.json .* recorded checksum"):
        import_pretrained(HubRepository(pinned.id, pinned), None, "it")


def test_the_first_download_without_a_network(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    flags = ["--mode=translate", "--model=Helsinki-NLP/opus-mt-en-it"]
    result = subprocess.run(
        [sys.executable, "-m", "docmt_tf.main", *flags],
        env=os.environ | offline,
        input="Hello.",
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "The first use needs a network connection" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
