"""Named arrays, with a few notes, in one safetensors file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from docmt_tf import atomic
from docmt_tf.errors import UserError
from docmt_tf.models.weights import Weights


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
