from itertools import chain

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf import Document, Passage
from docmt_tf.backends.scorer import Scorer
from docmt_tf.data import padded
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, build_windows
from docmt_tf.models.context.carry import reach_of
from docmt_tf.models.forcing import log_probabilities, row_log_probabilities
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.search.review import Review
from docmt_tf.text.checks.checker import Checker
from docmt_tf.text.protection import protect
from tests.support import MECHANISMS, random_documents, random_model

CARRY = MECHANISMS["carry"]
T5 = {"positions": "relative", "norm": "rms", "scale_embeddings": False}
MARIAN = {"positions": "sines_first", "norm_first": False, "activation": "swish"}
SOURCES = random_documents(4, seed=1, longest=19)
TARGETS = [lines[::-1] for lines in SOURCES]


def sentences_of(model, sources=SOURCES, targets=TARGETS):
    vocabulary = model.vocabulary
    document = tf.repeat(tf.range(len(sources)), list(map(len, sources)))
    ids = vocabulary.source([*chain(*sources)]), vocabulary.target([*chain(*targets)])
    return Sentences(*ids, document, tf.range(len(document)))


def full_pass(model, with_end=True):
    """Each sentence's log-probability, as training computes it."""

    @tf.function(input_signature=[SENTENCES_SPEC], autograph=False)
    def score(sentences):
        window = build_windows(sentences, sentences.place, model.config.context, 9, 9)
        predictions = model.stages()[0].predict(window, None, lambda x: x, 0.0)
        if not with_end:
            is_text = predictions.labels != model.vocabulary.end_id
            predictions = tf.nest.map_structure(lambda x: x[is_text], predictions)
        return row_log_probabilities(predictions, tf.size(window.place))

    return lambda sentences: score(sentences).numpy()


def with_target(sentences, row, ids):
    targets = padded.widen(sentences.target, len(ids)).numpy()
    targets[row] = padded.widen(ids, targets.shape[1])
    return sentences._replace(target=tf.constant(targets))


@pytest.mark.parametrize(
    ("layout", "changes"),
    [
        (T5, {"carry_layers": 2, "carry_tokens": 40}),
        pytest.param(
            MARIAN, {"source_prev": 1, "source_next": 2, "carry_layers": 2}, marks=pytest.mark.slow
        ),
        pytest.param({}, {"source_prev": 0, "source_next": 0}, marks=pytest.mark.slow),
        pytest.param({}, {"target_prev": 0}, marks=pytest.mark.slow),
    ],
)
def test_a_search_against_kept_keys_equals_the_full_pass_over_long_chains(layout, changes):
    model = random_model(layout=layout, **CARRY | changes, encoder_layers=2, decode_batch_size=3)
    given, vocabulary = sentences_of(model), model.vocabulary
    # The others are given, and some follow each other.
    wanted = [at % 5 < 3 or at == len(x) - 1 for x in SOURCES for at in range(len(x))]
    decode = tf.function(DocumentDecoder(model, model.config.search).__call__, autograph=False)
    found = decode(given, tf.constant(wanted), given.document).hypotheses

    final = given
    for row in np.flatnonzero(wanted):
        final = with_target(final, row, vocabulary.retokenize(found.tokens[row, :1])[0])
    scores = {has_end: full_pass(model, has_end) for has_end in (False, True)}
    has_end = (padded.lengths(found.tokens[:, 0]) < 2 * padded.lengths(given.source) + 10).numpy()
    expected = [
        scores[has_end[row]](with_target(final, row, found.tokens[row, 0]))[row]
        for row in np.flatnonzero(wanted)
    ]
    assert max(map(len, SOURCES)) > 16
    np.testing.assert_allclose(found.log_prob.numpy()[wanted, 0], expected, atol=1e-3)


def test_the_scorer_equals_the_full_pass_over_each_block_and_its_edges():
    model = random_model(layout=T5, **CARRY, encoder_layers=2)
    scorer, score = Scorer(model, model.config.search), full_pass(model)
    source, target = max(zip(SOURCES, TARGETS, strict=True), key=lambda pair: len(pair[0]))

    expected, sizes = [], padded.lengths(model.vocabulary.source(source)).numpy()
    for start in range(0, len(source), 4):
        first = start
        while first > max(start - 3, 0) and sum(sizes[first:start]) < CARRY["carry_tokens"] // 2:
            first -= 1
        lines = slice(first, start + 5)
        scores = score(sentences_of(model, [source[lines]], [target[lines]]))
        expected += list(scores[start - first :][:4])
    documents = [Document("", *pair) for pair in zip(SOURCES, TARGETS, strict=True)]
    np.testing.assert_allclose(
        scorer.documents(documents)[SOURCES.index(source)], expected, atol=1e-3
    )
    passage = Passage(source[:6], source[6], source[7:], target[:6], ["it is.", target[6]])
    assert scorer.passages([passage])[0][1] == pytest.approx(expected[6], abs=1e-3)


def test_a_window_by_itself_is_a_chain_of_its_own_sentences():
    model = random_model(**CARRY, encoder_layers=2)
    source, target = max(zip(SOURCES, TARGETS, strict=True), key=lambda pair: len(pair[0]))
    sentences = sentences_of(model, [source], [target])
    window = build_windows(sentences, tf.constant([7, 0, 5]), model.config.context, 9, 9)

    score = full_pass(model)
    expected = [
        score(sentences_of(model, [source[first : row + 2]], [target[first : row + 2]]))[-2]
        for first, row in [(4, 7), (0, 0), (2, 5)]
    ]
    np.testing.assert_allclose(log_probabilities(model, window, None), expected, atol=1e-3)


def test_one_layer_sees_just_the_sentences_and_tokens_within_its_reach():
    def changed_by(side, row, **changes):
        model = random_model(**CARRY | {"carry_tokens": 99} | changes, decoder_layers=1)
        texts = {name: ["it is a red lamp."] * 8 for name in ("sources", "targets")}
        score = full_pass(model)
        before = score(sentences_of(model, *([x] for x in texts.values())))
        texts[side][row] = "we is a red lamp."
        after = score(sentences_of(model, *([x] for x in texts.values())))
        return np.flatnonzero(abs(after - before) > 1e-5).tolist()

    assert changed_by("sources", 2) == [1, 2, 3, 4, 5]
    assert changed_by("targets", 2) == [2, 3, 4, 5]
    assert changed_by("targets", 2, carry_tokens=3) == [2]


def test_a_chain_begins_anew_after_a_doubtful_translation():
    model = random_model(**CARRY | {"carry_tokens": 99}, encoder_layers=2)
    checker = Checker(
        model.config.language_pair, model.vocabulary, protect(tf.constant([""]), frozenset())
    )
    source = ["we see a lamp.", "a table is red.", "we buy it.", "it is old."]

    @tf.function(autograph=False)
    def last(sentences, is_unfit):
        line = tf.zeros([4], tf.int32)
        review = Review.of(checker, model, tf.constant(source), line, is_unfit, line)
        decoder = DocumentDecoder(model, model.config.search)
        return decoder(sentences, sentences.place == 3, line, review)[0].log_prob[3, 0]

    def depends_on(row, unfit):
        targets = [source, [*source[:row], "new red old.", *source[row + 1 :]]]
        scores = (last(sentences_of(model, [source], [x]), tf.range(4) == unfit) for x in targets)
        return len(set(map(float, scores))) > 1

    assert [depends_on(row, unfit=-1) for row in range(3)] == [True, True, True]
    assert [depends_on(row, unfit=1) for row in range(3)] == [False, False, True]


def test_a_chain_ends_at_a_blank_sentence():
    model = random_model(**CARRY)
    sentences = sentences_of(model, *[[["a.", "", "b.", "c.", ""]]] * 2)
    reach = reach_of(build_windows(sentences, sentences.place, model.config.context, 9, 9))
    assert (reach.before.numpy()[[0, 2, 3]].tolist(), reach.after.numpy()[[0, 2, 3]].tolist()) == (
        [0, 0, 1],
        [0, 1, 0],
    )
