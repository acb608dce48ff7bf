"""Weights as named arrays, in a model and in a safetensors file.

A name is the weight's attribute path, such as `encoder.norm.scale`.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors
import safetensors.numpy

from docmt_tf import atomic
from docmt_tf.errors import UserError
from docmt_tf.layers.base import parts_of

Weights = dict[str, np.ndarray]

# Stored models have the built-in context mechanisms' layers beside the encoder.
_AT_THE_TOP = re.compile(r"^mechanism\.(?=(?:memory|summarizer|context_reader)\.)")


def named_variables(model: keras.Model) -> dict[str, keras.Variable]:
    """A weight that is reachable by several paths, as a tied embedding is, takes the first."""
    first_paths: dict[int, tuple[str, keras.Variable]] = {}
    for path, part in parts_of(model):
        if isinstance(part, keras.Variable):
            first_paths.setdefault(id(part), (_AT_THE_TOP.sub("", ".".join(path)), part))
    return dict(first_paths.values())


def trainable_arrays(model: keras.Model) -> Weights:
    return {name: v.numpy() for name, v in named_variables(model).items() if v.trainable}


def rate_factors(model: keras.Model) -> dict[str, float]:
    """The weights that need a multiple of the learning rate, by name.

    T5's embeddings are around 23 in size, so at an adapter's rate an added row would stand still.
    """
    variables = named_variables(model)
    return {
        name: max(float(variables[name.replace(".added", ".table")].numpy().std()), 1.0)
        for name in variables
        if name.endswith(".added")
    }


def assign(model: keras.Model, weights: Mapping[str, np.ndarray]) -> None:
    """Sets the given weights. One that the model has more rows of fills the top rows."""
    variables = named_variables(model)
    for name, values in weights.items():
        variable = variables[name]
        if len(values) < variable.shape[0]:
            values = np.concatenate([values, variable.numpy()[len(values) :]])
        variable.assign(values)


def merge_adapter(base: Weights, trained: Weights) -> Weights:
    """The weights of a plain model that computes what `base` does with `trained` on top."""
    merged = {**base, **trained}
    for name in trained:
        layer, _, kind = name.rpartition(".")
        if kind == "down":
            update = merged.pop(f"{layer}.up").T @ merged.pop(name).T
            merged[f"{layer}.kernel"] = np.add(update, base[f"{layer}.kernel"], out=update)
        elif kind == "added":
            merged[f"{layer}.table"] = np.concatenate([base[f"{layer}.table"], merged.pop(name)])
    return merged


class DamagedFileError(UserError):
    pass


def write_weights(path: Path, arrays: Weights, notes: dict[str, Any] | None = None) -> None:
    contiguous = {name: np.ascontiguousarray(values) for name, values in arrays.items()}
    atomic.write_bytes(path, safetensors.numpy.save(contiguous, {"notes": json.dumps(notes or {})}))


def read_weights(path: Path, skip: str | None = None) -> tuple[Weights, dict[str, Any]]:
    """The arrays as float32, except those whose name starts with `skip`, and the notes."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if not (skip and name.startswith(skip))]  # noqa: SIM118
            arrays = {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}
            return arrays, json.loads(file.metadata()["notes"])
    except (safetensors.SafetensorError, OSError) as error:
        raise DamagedFileError(f"{path} is damaged ({error}).") from error
