"""Documents as data for Keras's `fit`, through the pipeline of our own loop."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tensorflow as tf

from docmt_tf.data.vocabulary_training import missing_letters
from docmt_tf.documents import Document, aligned_documents
from docmt_tf.limits import check_memory_size
from docmt_tf.models.stored_model import StoredModel
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.options import require
from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.examples.batches import Batches
from docmt_tf.training.examples.token_cache import TokenizedCorpus, write_tokens
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.inference_copy import InferenceCopy

_log = logging.getLogger(__name__)


def window_dataset(
    documents: Iterable[Document],
    model: TranslationModel,
    batch_size: int = 16,
    *,
    shuffle: bool = True,
    seed: int = TrainingConfig.seed,
    max_length: int = TrainingConfig.max_length,
    sample_windows: bool = False,
    coword_dropout: float = 0.0,
    memory_span: int = TrainingConfig.memory_span,
) -> tf.data.Dataset:
    """Each sentence in `model`'s window, `batch_size` of them a batch; in a new order each epoch.

    The options are the training flags of the same names. A memory model's drafts are made now,
    as in `train`: by the model that it was loaded from, if it has been given another window.
    """
    config = TrainingConfig(
        batch_size=batch_size,
        batch_unit="sentences",
        seed=seed,
        max_length=max_length,
        sample_windows=sample_windows,
        coword_dropout=coword_dropout,
        memory_span=memory_span,
    )
    config.check_against(model.config.context)
    # The arrays' mappings outlive their files.
    with tempfile.TemporaryDirectory() as folder:
        sentences = _training_set(_checked(documents, model), model, max_length, Path(folder))
        has_memory = model.config.context.has_memory
        records = _memory_inputs(sentences, model, Path(folder)) if has_memory else None
    return Batches(sentences, config, model.vocabulary.unknown_id, records).epochs(shuffle)


def _checked(given: Iterable[Document], model: TranslationModel) -> list[Document]:
    documents = aligned_documents(given)
    require(any(document.source for document in documents), "documents holds no sentences.")
    if letters := missing_letters(model.vocabulary, (s for d in documents for s in d.target)):
        _log.warning("The model cannot write %s. Give load_model added_letters.", " ".join(letters))
    return documents


def _training_set(
    documents: list[Document], model: TranslationModel, max_length: int, folder: Path
) -> TrainingSet:
    write_tokens(documents, model.vocabulary, folder)
    corpus = TokenizedCorpus.open("documents", folder)
    sentences = TrainingSet([corpus], (), model.config.context, max_length)
    if len(sentences.usable_rows) < len(sentences):
        _log.warning("%s", *sentences.describe())
    return sentences


def _memory_inputs(sentences: TrainingSet, model: TranslationModel, folder: Path) -> np.ndarray:
    check_memory_size(np.diff(sentences.document_bounds).max())
    require(
        model.drafter or not model.is_untaught,
        "This model was saved before fit had taught it its new window or letters, so its drafts "
        "would be nonsense. Make the dataset with the model that load_model returns.",
    )
    copy = InferenceCopy.of(StoredModel.of(model))
    copy.write_memory_inputs(sentences, folder / "memory.npy", model.drafter)
    return np.load(folder / "memory.npy", mmap_mode="r")
