"""A repository's weights as float32 arrays, with PyTorch's names and shapes."""

import functools
import pickle
import re
from collections.abc import Callable
from pathlib import Path

import h5py
import ml_dtypes  # noqa: F401 - teaches NumPy the bfloat16 that safetensors asks it for
import numpy as np
import safetensors
import safetensors.numpy

from docmt_tf.models.pretrained.repository import PICKLES, Repository
from docmt_tf.models.weights import Weights
from docmt_tf.options import require

# A file holds a tied matrix under any of its names.
_EMBEDDINGS = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
# Keras puts scopes in front of a weight's name that vary with the release that saved it.
_KERAS_NAME = re.compile(r".*\b((?:encoder|decoder|shared|lm_head)/.+|final_logits_bias):0")
_KERAS_LEAVES = {"kernel": "weight", "embeddings": "weight", "gamma": "weight", "beta": "bias"}
_SAFETENSORS = "model.safetensors", "model.safetensors.index.json"
_SAFE_TORCH = "2.6"  # Before it, a file could run code despite weights_only (CVE-2025-32434).


def read_tensors(repository: Repository) -> Weights:
    """Names have no `model.` in front, and the input embeddings are `shared.weight`."""
    try:
        stored = _read_any_format(repository)
    except (safetensors.SafetensorError, OSError) as error:
        raise repository.damaged("weights", error) from error
    tensors = {
        name.removeprefix("model."): values.astype(np.float32, copy=False)
        for name, values in stored.items()
    }
    is_tied = repository.read_json("config.json").get("tie_word_embeddings", True)
    names = (*_EMBEDDINGS, "lm_head.weight") if is_tied else _EMBEDDINGS
    if embeddings := [name for name in names if name in tensors]:
        tensors["shared.weight"] = tensors[embeddings[0]]
    return tensors


def _read_any_format(repository: Repository) -> Weights:
    if tensors := _read_shards(repository, *_SAFETENSORS, safetensors.numpy.load_file):
        return tensors
    keras_file = repository.find("tf_model.h5")
    if keras_file and _is_whole(tensors := _read_keras(keras_file), repository):
        return tensors
    if repository.turn_to_conversion():
        return _read_shards(repository, *_SAFETENSORS, safetensors.numpy.load_file)
    tensors = _read_shards(repository, *PICKLES, functools.partial(_read_pickle, repository))
    require(
        tensors or not keras_file,
        f"The tf_model.h5 of {repository.name} lacks final_logits_bias, without which it "
        "translates wrongly. Add its model.safetensors or pytorch_model.bin.",
    )
    require(
        tensors, f"{repository.name} has no model.safetensors, tf_model.h5 or pytorch_model.bin."
    )
    return tensors


def _read_shards(
    repository: Repository, whole: str, index: str, read: Callable[[Path], Weights]
) -> Weights:
    if path := repository.find(whole):
        return read(path)
    shards = repository.read_json(index)["weight_map"].values() if repository.find(index) else ()
    parts = (read(repository.require(shard)) for shard in sorted(set(shards)))
    return {name: values for part in parts for name, values in part.items()}


def _is_whole(tensors: Weights, repository: Repository) -> bool:
    """transformers once saved Marian without its bias. A run that learnt on that keeps it so."""
    is_marian = repository.read_json("config.json").get("model_type") == "marian"
    return "final_logits_bias" in tensors or not is_marian or repository.is_pinned


def _read_pickle(repository: Repository, path: Path) -> Weights:
    """A pickle can run code, so only PyTorch's restricted loader opens it."""
    try:
        import torch
    except ImportError:
        torch = None
    require(
        torch and torch.__version__ >= _SAFE_TORCH,
        f"{repository.name} has its weights only in PyTorch's format. To read them, run "
        f"`pip install 'torch>={_SAFE_TORCH}'`.",
    )
    try:
        stored = torch.load(path, map_location="cpu", weights_only=True)
        return {name: values.float().numpy() for name, values in stored.items()}
    except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError) as error:
        raise repository.damaged("weights", "it is damaged, or holds more than tensors") from error


def _read_keras(path: Path) -> Weights:
    tensors = {}

    def collect(name: str, node: h5py.HLObject) -> None:
        if isinstance(node, h5py.Dataset) and (match := _KERAS_NAME.fullmatch(name)):
            *layers, leaf = match[1].replace("_._", ".").split("/")
            values = node[()].T if leaf == "kernel" else node[()]
            tensors[".".join([*layers, _KERAS_LEAVES.get(leaf, leaf)])] = values

    with h5py.File(path, "r") as file:
        file.visititems(collect)
    return tensors
