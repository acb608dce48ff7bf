"""Writes a model as the next version of a SavedModel that a stock TF Serving runs."""

import contextlib
import dataclasses
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock
import keras
import tensorflow as tf
import tensorflow_text as tf_text

from docmt_tf import __version__
from docmt_tf.backends.description import DESCRIPTION_FILE, describe
from docmt_tf.config import SearchConfig
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import named_variables, weights_checksum
from docmt_tf.options import require
from docmt_tf.serving.signatures import trace_signatures, write_warmup_requests
from docmt_tf.storage import atomic
from docmt_tf.storage.locations import export_versions

SERVER_RELEASE = (2, 20)  # Of the image in savedmodels/compose.yaml.

_log = logging.getLogger(__name__)


def export_model(model: TranslationModel, search: SearchConfig, export_dir: Path) -> Path:
    """Publishes the model's present weights under `export_dir`, and returns the new folder."""
    export_dir = export_dir.expanduser()
    require(
        not (export_dir / "saved_model.pb").exists(),
        f"{export_dir} is one version of an export. Give --export_dir the folder above it.",
    )
    _warn_if_newer_than_server()
    with _next_version(export_dir) as version, atomic.publishing(version) as draft:
        try:
            _write(model, search, draft)
        except tf.errors.OpError as error:  # How TensorFlow reports a full disk.
            raise OSError(f"{version} could not be written: {error.message}") from error
    _log.info("Exported to %s.", version)
    return version


def _write(model: TranslationModel, search: SearchConfig, folder: Path) -> None:
    config = dataclasses.replace(model.config, search=search)
    description = describe(config, _library_versions(), weights_checksum(model))
    signatures = trace_signatures(model, search, description)
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(_state(model), str(folder), signatures, options)
    atomic.write_text(folder / DESCRIPTION_FILE, description)
    write_warmup_requests(folder, signatures)


def _state(model: TranslationModel) -> tf.Module:
    """Only what the graph reads: with the Keras model inside, a Session cannot load an export."""
    state = tf.Module()
    state.weights = [variable.value for variable in named_variables(model).values()]
    state.tokenizers = [model.vocabulary.source.resource, model.vocabulary.target.resource]
    return state


@contextlib.contextmanager
def _next_version(export_dir: Path) -> Iterator[Path]:
    """Exporters take turns, so each gets its own number, and any draft is a killed one's."""
    export_dir.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(export_dir / ".lock"):
        for draft in filter(Path.is_dir, export_dir.glob(f"{atomic.PARTIAL_PREFIX}*")):
            shutil.rmtree(draft, ignore_errors=True)
        yield export_dir / str(max(export_versions(export_dir), default=0) + 1)


def _library_versions() -> dict[str, str]:
    return {
        "docmt_tf": __version__,
        "tensorflow": tf.__version__,
        "tensorflow_text": tf_text.__version__,
        "keras": keras.__version__,
    }


def _warn_if_newer_than_server() -> None:
    if tuple(map(int, tf.__version__.split(".")[:2])) > SERVER_RELEASE:
        _log.warning(
            "TensorFlow %s is newer than TF Serving %d.%d, which is not guaranteed to load this "
            "export. If it does not, use a newer server or export with the server's release.",
            tf.__version__,
            *SERVER_RELEASE,
        )
