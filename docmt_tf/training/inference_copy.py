"""The model as it will be used, kept beside the one that is trained."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import tensorflow as tf

from docmt_tf.backends.live import LiveBackend
from docmt_tf.backends.scorer import Scorer
from docmt_tf.backends.stream import translate_documents
from docmt_tf.config import SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import BREAK_PIECE, is_control, normalize
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences
from docmt_tf.documents import Document
from docmt_tf.evaluation.segments import Documents
from docmt_tf.layers.base import blank_weights
from docmt_tf.models.run_folder import Blueprint
from docmt_tf.models.stored_model import StoredModel, create_model
from docmt_tf.models.translation_model import NO_ADAPTER, TranslationModel
from docmt_tf.models.weights import Weights, assign
from docmt_tf.progress import progress_bar
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.storage import atomic
from docmt_tf.training.examples.training_set import TrainingSet
from docmt_tf.training.teacher import Teacher

_SENTENCES_PER_CALL = 2000


class InferenceCopy:
    """Float32, on one device, with the adapter merged, as users will run it."""

    def __init__(self, blueprint: Blueprint, search: SearchConfig | None = None) -> None:
        self._blueprint, self.config = blueprint, blueprint.config
        # Repairs would hide how far the model has come, and take long while all is doubtful.
        self.search = (search or self.config.search).updated({"repair": False})

    @classmethod
    def of(cls, stored: StoredModel) -> Self:
        copy = cls(Blueprint(stored.config, stored.vocabulary, NO_ADAPTER))
        copy.reflect(stored.weights)
        return copy

    @functools.cached_property
    def model(self) -> TranslationModel:
        with blank_weights():
            return create_model(self._blueprint.config, self._blueprint.vocabulary)

    @functools.cached_property
    def _backend(self) -> LiveBackend:
        return LiveBackend(self.model, self.search)

    @functools.cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.model, self.search)

    def reflect(self, trained: Weights) -> None:
        assign(self.model, self._blueprint.with_weights(trained).weights)

    def begins_as(self, start: StoredModel) -> bool:
        """Whether this is the same model as `start` until it is trained."""
        has_same_pieces = len(self._blueprint.vocabulary) == len(start.vocabulary)
        return has_same_pieces and self.config.context == start.config.context

    def has_controls_beyond(self, start: StoredModel) -> bool:
        added = self._blueprint.vocabulary.pieces[len(start.vocabulary) :]
        return any(is_control(piece) and piece != BREAK_PIECE for piece in added)

    def translate(self, documents: Documents) -> Documents:
        return translate_documents(self._backend, documents, report_problems=False)

    def score(self, documents: Sequence[Document]) -> list[list[float]]:
        return self._scorer.documents(documents)

    def count_tokens(self, targets: Sequence[str]) -> int:
        """With their end tokens."""
        pieces = self.model.vocabulary.target.ragged(normalize(tf.constant(targets)))
        return int(tf.size(pieces)) + len(targets)

    def write_memory_inputs(
        self, sentences: TrainingSet, path: Path, start: StoredModel | None = None
    ) -> None:
        """For each training sentence, its frozen `summary` and its generated `draft`.

        A `start` writes the drafts: until it has learnt a new window or new letters, this model
        writes nonsense.
        """
        draft_width = sentences.target_limit if self.model.revises else 0
        record = np.dtype(
            [("summary", "<f4", (self.model.summary_width,)), ("draft", "<i4", (draft_width,))]
        )
        drafter = Teacher(
            start.build() if start and draft_width else self.model, self.model.vocabulary
        )
        compute = tf.function(
            lambda chunk: self._memory_inputs(chunk, drafter, draft_width),
            input_signature=[SENTENCES_SPEC],
            autograph=False,
        )
        bounds = sentences.document_bounds
        cuts = np.unique(bounds[np.searchsorted(bounds, range(0, bounds[-1], _SENTENCES_PER_CALL))])
        with atomic.publishing(path) as partial, partial.open("wb") as file:
            header = {"descr": record.descr, "fortran_order": False, "shape": (len(sentences),)}
            np.lib.format.write_array_header_1_0(file, header)
            with progress_bar(len(sentences), "Drafting", "sentence") as bar:
                for rows in filter(len, np.split(np.arange(len(sentences)), cuts)):
                    records = np.empty(len(rows), record)
                    chunk = Sentences(*map(tf.constant, sentences.read(rows)))
                    records["summary"], records["draft"] = compute(chunk)
                    file.write(records.tobytes())
                    bar.update(len(rows))

    def _memory_inputs(
        self, sentences: Sentences, drafter: Teacher, draft_width: int
    ) -> tuple[tf.Tensor, tf.Tensor]:
        search = self.model.config.search
        drafts = drafter.draft(sentences, search) if draft_width else sentences.target
        drafts = padded.widen(padded.pack(drafts), draft_width)[:, :draft_width]
        return DocumentDecoder(self.model, search).summarize(sentences.source), drafts
