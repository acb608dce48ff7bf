"""The models that are exported, and what the tests ask of their exports."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

from docmt_tf.backends.backend import replies_of
from docmt_tf.models.loading import load_model
from docmt_tf.models.translation_model import TranslationModel
from docmt_tf.models.weights import named_variables
from tests.serving.fresh_process import RemoteSession
from tests.support import SYSTEMS, random_model

BUNDLED = "en-de"


@dataclasses.dataclass(frozen=True)
class System:
    name: str
    model: TranslationModel
    path: Path
    session: RemoteSession

    def translate(self, documents, options=""):
        if options:
            each = [options] * len(documents)
            return replies(self.session.run("with_options", documents=documents, options=each))
        return replies(self.session.run("serving_default", documents=documents))

    def next_sentence(self, rows, options=""):
        """Each row is (source_before, target_before, source, source_after)."""
        names = ("source_before", "target_before", "source", "source_after")
        inputs = {name: [row[column] for row in rows] for column, name in enumerate(names)}
        if options:
            each = [options] * len(rows)
            return replies(self.session.run("next_sentence_with_options", options=each, **inputs))
        return replies(self.session.run("next_sentence", **inputs))


def replies(outputs):
    texts = {name: [x.decode() for x in outputs[name]] for name in ("translations", "problems")}
    return replies_of(outputs | texts)


def assert_same(found, expected):
    """The order of a sum depends on the batch's shape, so scores agree only closely."""
    assert [(r.translation, r.status, r.problems) for r in found] == [
        (r.translation, r.status, r.problems) for r in expected
    ]
    assert [r.score for r in found] == pytest.approx([r.score for r in expected], 1e-3, 1e-3)


def model_named(name, repair=True):
    if name != BUNDLED:
        return sensitive_model(**SYSTEMS[name], repair=repair)
    stored = load_model(name)
    return dataclasses.replace(stored, config=stored.config.updated({"repair": repair})).build()


def sensitive_model(**settings):
    """A random model whose text changes with its context. A plain one repeats a single piece."""
    model = random_model(tie_embeddings="none", **settings)
    if settings.get("architecture") == "gru" and settings.get("context") == "memory":
        return model  # Sensitive already; any more, and its passes blow rounding errors up.
    for name, variable in named_variables(model).items():
        if name.endswith("kernel"):
            variable.assign(3 * variable.numpy())
    is_end = np.arange(len(model.vocabulary)) == model.vocabulary.end_id
    model.output_bias.assign_add(np.float32(1.5) * is_end)
    return model
