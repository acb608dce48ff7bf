"""Translates with an export on this machine."""

from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf
import tensorflow_text  # noqa: F401 - registers the ops that an export uses

from docmt_tf.backends.backend import (
    SENTENCES_PER_CALL,
    Options,
    Reply,
    lacks_options,
    replies_of,
    signature_call,
)
from docmt_tf.backends.description import DESCRIPTION_FILE, described_config
from docmt_tf.config import ModelConfig
from docmt_tf.devices import advising_on_memory
from docmt_tf.errors import UserError, root_cause
from docmt_tf.options import require
from docmt_tf.runtime import refuse_forked_process
from docmt_tf.storage.integrity import file_checksum
from docmt_tf.storage.json_text import parse_json

# What TensorFlow's loader raises depends on which file is missing or cut short.
_LOAD_ERRORS = (tf.errors.OpError, OSError, RuntimeError, ValueError, LookupError)
_VARIABLES_INDEX = "variables/variables.index"
_TEXTS = {"translations", "problems"}


class ExportedBackend:
    sentences_per_call = SENTENCES_PER_CALL

    def __init__(self, path: Path) -> None:
        description = path / DESCRIPTION_FILE
        require(
            description.is_file(),
            f"{path} is not a whole export of docmt_tf: it has no {DESCRIPTION_FILE}.",
        )
        self.config: ModelConfig | None = described_config(
            description.read_bytes(), str(description)
        )
        self.option_names = parse_json(description.read_bytes()).get("options", ())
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

    def pass_over(self, documents: Sequence[str]) -> None:
        pass

    def word_links(self, sources: Sequence[str], targets: Sequence[str]) -> list[str] | None:
        refuse_forked_process()
        if "word_links" not in self._export.signatures:
            return None
        link = self._export.signatures["word_links"]
        links = link(sources=tf.constant(sources), targets=tf.constant(targets))["links"]
        return [text.decode() for text in links.numpy()]

    def __call__(self, documents: Sequence[str], options: Options = "") -> list[Reply]:
        refuse_forked_process()
        signature, inputs = signature_call(documents, options)
        if signature not in self._export.signatures:
            raise lacks_options("The export")
        translate = self._export.signatures[signature]
        with advising_on_memory("Export the model again with a lower --decode_batch_size."):
            tensors = translate(**{name: tf.constant(x, tf.string) for name, x in inputs.items()})
        outputs = {name: rows.numpy().tolist() for name, rows in tensors.items()}
        texts = {name: list(map(bytes.decode, outputs[name])) for name in _TEXTS & outputs.keys()}
        return replies_of(outputs | texts)


def _first_line(error: BaseException) -> str:
    """TensorFlow follows it with pages of stack traces."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
