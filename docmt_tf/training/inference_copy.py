"""The model as it will be used, kept beside the one that is trained."""

import functools
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from docmt_tf import atomic
from docmt_tf.data import padded
from docmt_tf.data.training_set import TrainingSet
from docmt_tf.data.vocabulary import normalize
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences
from docmt_tf.decoding.document_decoder import DocumentDecoder
from docmt_tf.decoding.live_backend import LiveBackend
from docmt_tf.decoding.scorer import Scorer
from docmt_tf.decoding.stream import translate_documents
from docmt_tf.documents.document import Document
from docmt_tf.evaluation.metrics import bleu
from docmt_tf.layers.base import blank_weights
from docmt_tf.models.run_folder import Blueprint
from docmt_tf.models.stored_model import StoredModel, create_model
from docmt_tf.models.translation_model import NO_ADAPTER, TranslationModel
from docmt_tf.models.weights import Weights, assign
from docmt_tf.progress import progress_bar
from docmt_tf.training.teacher import Teacher

_SAMPLE_SENTENCES = 8
_SENTENCES_PER_CALL = 2000


class DevResult(NamedTuple):
    metrics: dict[str, float]
    hypotheses: list[list[str]]  # Without BLEU, only the first few.

    def samples(self, dev: Sequence[Document]) -> str:
        first = self.hypotheses[0][:_SAMPLE_SENTENCES]
        shown = zip(dev[0].source, first, dev[0].target, strict=False)
        return "\n\n".join(
            f"{number} source:    {source}\n{number} model:     {model}\n"
            f"{number} reference: {target}"
            for number, (source, model, target) in enumerate(shown, 1)
        )


class InferenceCopy:
    """Float32, on one device, with the adapter merged: dev scores are those users will get."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, self.config = blueprint, blueprint.config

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
        # Repairs would hide how far the model has come, and take long while all is doubtful.
        return LiveBackend(self.model, self.model.config.search.updated({"repair": False}))

    @functools.cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.model, self.model.config.search)

    def reflect(self, trained: Weights) -> None:
        assign(self.model, self._blueprint.with_weights(trained).weights)

    def evaluate(self, dev: Sequence[Document], with_bleu: bool) -> tuple[dict[str, float], str]:
        """The dev metrics, and the first sentences' translations to look at."""
        result = self.result(dev, with_bleu)
        return result.metrics, result.samples(dev)

    def result(self, dev: Sequence[Document], with_bleu: bool) -> DevResult:
        references = [document.target for document in dev]
        texts = normalize(tf.constant([*itertools.chain(*references)]))
        pieces = self.model.vocabulary.target.ragged(texts)
        tokens = int(tf.size(pieces)) + int(pieces.nrows())
        metrics = {"loss": -sum(map(sum, self._scorer.documents(dev))) / tokens}
        sources = [d.source for d in dev] if with_bleu else [dev[0].source[:_SAMPLE_SENTENCES]]
        hypotheses = translate_documents(self._backend, sources, report_problems=False)
        if with_bleu:
            metrics["bleu"] = bleu(hypotheses, [references], self.model.config.target_language)
        return DevResult(metrics, hypotheses)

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
