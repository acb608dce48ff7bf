"""Candidates that are scored as a tree get the scores of one full pass each."""

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf import Passage, Translator
from docmt_tf.data.vocabulary import BREAK_PIECE
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.models.forcing import log_probabilities
from docmt_tf.models.stored_model import create_model
from docmt_tf.models.transformer import Transformer
from docmt_tf.models.trees import tree_log_probabilities
from tests.models.pretrained_fixtures import FIXTURES, load_from_english
from tests.serving.systems import sensitive_model
from tests.support import MECHANISMS, random_documents, random_model

SENTENCES = [sentence for document in random_documents(3, seed=4) for sentence in document][:5]
CANDIDATES = ["it is old.", "it is new.", "", "it is", "we see the red lamp."]


def assert_tree_equals_full_passes(model):
    vocabulary, rows = model.vocabulary, tf.range(len(SENTENCES))
    ids = vocabulary.source(tf.constant(SENTENCES))
    sentences = Sentences(ids, vocabulary.target(tf.constant(SENTENCES[::-1])), 0 * rows, rows)
    memory = model.remember(model.summarize(ids), sentences.document)
    windows = build_windows(sentences, rows, model.config.context, 3, 3)
    targets = tf.tile(vocabulary.target(tf.constant(CANDIDATES))[None], [len(rows), 1, 1])
    singly = [
        log_probabilities(model, windows._replace(target=target), memory)
        for target in tf.unstack(targets, axis=1)
    ]
    together = tree_log_probabilities(model, windows, targets, memory)
    np.testing.assert_allclose(together, np.transpose(singly), rtol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        *(MECHANISMS[name] for name in ("sentence", "force", "generate", "window-and-memory")),
        *({"context": "memory", "memory_to": place} for place in ("output", "features")),
    ],
)
def test_with_each_kind_of_context(settings):
    assert_tree_equals_full_passes(sensitive_model(**settings))


def test_with_sentence_positions_after_a_language_token():
    base = load_from_english(FIXTURES / "nllb")
    config = base.config.updated({"source_prev": 1, "target_prev": 2, "sentence_positions": True})
    model = create_model(config, base.vocabulary.extended([BREAK_PIECE]))
    base.initialize(model)
    assert_tree_equals_full_passes(model)


def test_many_and_long_candidates_are_shared_out_and_keep_their_order():
    translator = Translator.load(sensitive_model(source_prev=1), repair=False)
    candidates = [*SENTENCES, *CANDIDATES, "we buy it. " * 95, *SENTENCES[:2]]
    passages = [
        Passage(("a lamp.",), "it is.", (), None, own)
        for own in (candidates, *([candidate] for candidate in candidates))
    ]
    together, *singly = translator.score_candidates(passages)
    assert together == pytest.approx([score for (score,) in singly], rel=1e-4)


def test_a_network_that_changes_decode_alone_is_not_scored_as_a_tree():
    class Mine(Transformer):
        def decode(self, *arguments):
            return super().decode(*arguments)

    model = random_model()
    assert model.decodes_trees and not Mine(model.config, model.vocabulary).decodes_trees
    assert not random_model(architecture="gru").decodes_trees
