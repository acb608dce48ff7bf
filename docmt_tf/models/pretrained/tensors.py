"""A repository's weights as float32 arrays, with PyTorch's names and shapes."""

import re
from pathlib import Path

import h5py
import ml_dtypes  # noqa: F401 - teaches NumPy the bfloat16 that safetensors asks it for
import numpy as np
import safetensors
import safetensors.numpy

from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.repository import Repository
from docmt_tf.models.weights import Weights

# A file holds a tied matrix under any of its names.
_EMBEDDINGS = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
# Keras puts scopes in front of a weight's name that vary with the release that saved it.
_KERAS_NAME = re.compile(r".*\b((?:encoder|decoder|shared|lm_head)/.+|final_logits_bias):0")
_KERAS_LEAVES = {"kernel": "weight", "embeddings": "weight", "gamma": "weight", "beta": "bias"}
_NO_WEIGHTS = """\
{name} has neither model.safetensors nor tf_model.h5. A pytorch_model.bin is a pickle, which \
can run code, so it is never opened. If you trust it, convert it where transformers, torch and \
sentencepiece are installed, then use --model=converted:
  from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
  AutoModelForSeq2SeqLM.from_pretrained({name!r}).save_pretrained('converted')
  AutoTokenizer.from_pretrained({name!r}).save_pretrained('converted')"""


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
    if path := repository.find("model.safetensors"):
        return safetensors.numpy.load_file(path)
    if repository.find("model.safetensors.index.json"):
        shards = repository.read_json("model.safetensors.index.json")["weight_map"].values()
        parts = [safetensors.numpy.load_file(repository.require(s)) for s in sorted(set(shards))]
        return {name: values for part in parts for name, values in part.items()}
    if path := repository.find("tf_model.h5"):
        return _read_keras(path)
    raise UserError(_NO_WEIGHTS.format(name=repository.name))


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
