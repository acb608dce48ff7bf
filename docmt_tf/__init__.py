"""Document-level machine translation with TensorFlow. docs/python.md lists what is public."""

import pkgutil
from typing import TYPE_CHECKING, Any

from docmt_tf._keras_names import announce_networks
from docmt_tf.documents import Document, Passage, Problem, Translated, Translation
from docmt_tf.errors import UserError
from docmt_tf.registry import CONTEXTS, IMPORTERS, LAYOUTS, NETWORKS
from docmt_tf.runtime import configure_tensorflow

if TYPE_CHECKING:
    from docmt_tf.api import compare, evaluate, train
    from docmt_tf.files.layout import Layout
    from docmt_tf.glossaries.glossary import Glossary
    from docmt_tf.models.context.mechanism import ContextMechanism
    from docmt_tf.models.loading import load_keras_model as load_model
    from docmt_tf.models.translation_model import TranslationModel
    from docmt_tf.training.examples.window_dataset import window_dataset
    from docmt_tf.translator import Translator

__all__ = [
    "CONTEXTS",
    "IMPORTERS",
    "LAYOUTS",
    "NETWORKS",
    "ContextMechanism",
    "Document",
    "Glossary",
    "Layout",
    "Passage",
    "Problem",
    "Translated",
    "Translation",
    "TranslationModel",
    "Translator",
    "UserError",
    "compare",
    "evaluate",
    "load_model",
    "train",
    "window_dataset",
]
__version__ = "0.1.0"

# Imported at their first use, so that a flag's check or a server's client needs no TensorFlow.
_LAZY = {
    "ContextMechanism": "models.context.mechanism:ContextMechanism",
    "Glossary": "glossaries.glossary:Glossary",
    "Layout": "files.layout:Layout",
    "TranslationModel": "models.translation_model:TranslationModel",
    "Translator": "translator:Translator",
    "compare": "api:compare",
    "evaluate": "api:evaluate",
    "load_model": "models.loading:load_keras_model",
    "train": "api:train",
    "window_dataset": "training.examples.window_dataset:window_dataset",
}

configure_tensorflow()
announce_networks()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_LAZY[name]}")
