"""Translates with an export on this machine."""

from pathlib import Path
from typing import Any

import tensorflow as tf
import tensorflow_text  # noqa: F401 - registers the ops that an export uses

from docmt_tf.backends.description import DESCRIPTION_FILE, DescribedBackend, MissingSignatureError
from docmt_tf.devices import advising_on_memory
from docmt_tf.errors import UserError, root_cause
from docmt_tf.options import require
from docmt_tf.runtime import refuse_forked_process
from docmt_tf.storage.integrity import file_checksum

# What TensorFlow's loader raises depends on which file is missing or cut short.
_LOAD_ERRORS = (tf.errors.OpError, OSError, RuntimeError, ValueError, LookupError)
_VARIABLES_INDEX = "variables/variables.index"


class ExportedBackend(DescribedBackend):
    def __init__(self, path: Path) -> None:
        description = path / DESCRIPTION_FILE
        require(
            description.is_file(),
            f"{path} is not a whole export of docmt_tf: it has no {DESCRIPTION_FILE}.",
        )
        super().__init__(description.read_bytes(), str(path))
        self._path = path
        try:
            self._export = tf.saved_model.load(str(path))
        except _LOAD_ERRORS as error:
            raise UserError(
                f"The export {path} is damaged, or needs a newer TensorFlow than "
                f"{tf.__version__}: {_first_line(root_cause(error))}"
            ) from error

    def fingerprint(self) -> str:
        # The index of the variables holds their checksums.
        return repr([file_checksum(self._path / x) for x in ("saved_model.pb", _VARIABLES_INDEX)])

    def _predict(self, signature: str, **inputs: list[str]) -> Any:
        refuse_forked_process()
        if signature not in self._export.signatures:
            raise MissingSignatureError(f"{self._path} has no signature {signature}.")
        function = self._export.signatures[signature]
        with advising_on_memory("Export the model again with a lower --decode_batch_size."):
            tensors = function(**{name: tf.constant(x, tf.string) for name, x in inputs.items()})
        outputs = {name: _rows(tensor) for name, tensor in tensors.items()}
        return outputs if len(outputs) > 1 else outputs.popitem()[1]


def _rows(tensor: tf.Tensor) -> list:
    rows = tensor.numpy().tolist()
    return list(map(bytes.decode, rows)) if tensor.dtype == tf.string else rows


def _first_line(error: BaseException) -> str:
    """TensorFlow follows it with pages of stack traces."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
