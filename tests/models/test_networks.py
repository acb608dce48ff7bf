import dataclasses

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.data import padded
from docmt_tf.data.nests import join, pick, take
from docmt_tf.data.windows import Sentences, Window, build_windows
from docmt_tf.layers.positions import SinusoidalPositions
from docmt_tf.models.stored_model import StoredModel, create_model
from docmt_tf.models.translation_model import NO_ADAPTER
from docmt_tf.models.weights import trainable_arrays
from tests.support import MECHANISMS, SIZES, random_model, small_vocabulary

SOURCE = ["the lamp is old.", "it is red.", "we see a new table.", "buy it."]


def windows(model):
    ids = model.vocabulary.source(SOURCE)
    sentences = Sentences(ids, ids[::-1], tf.zeros(4, tf.int32), tf.range(4))
    memory = model.remember(model.summarize(ids), sentences.document)
    drafts = tf.random.stateless_normal([4, SIZES["width"]], [0, 0])
    window = build_windows(sentences, sentences.place, model.config.context, 9, 9)
    return window, memory and memory.with_drafts(drafts)


TO_FEATURES = {"context": "memory", "memory": "target", "memory_to": "features"}
MODELS = MECHANISMS | {
    "window-and-features": TO_FEATURES | {"source_prev": 1, "target_prev": 1},
    "gru-features": TO_FEATURES | {"architecture": "gru"},
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return random_model(**MODELS[request.param])


def test_cached_steps_with_reordering_equal_the_full_pass(model):
    window, memory = windows(model)
    encoding = model.encode(window, memory)
    prefix = padded.pack(model.target_prefix(window), to_right=True)
    _, state = model.decode(encoding, prefix)
    generator = np.random.default_rng(0)
    histories = prefix[:, None]
    for _ in range(3):
        parents = generator.integers(0, histories.shape[1], (4, 2))
        tokens = tf.constant(generator.integers(4, 40, (4, 2)), tf.int32)
        histories = tf.concat([pick(histories, parents), tokens[:, :, None]], 2)
        output, state = model.step(
            state._replace(hypothesis=pick(state.hypothesis, parents)), tokens
        )
    for beam in range(2):
        packed = padded.pack(histories[:, beam])
        full, _ = model.decode(encoding, packed)
        last = pick(full, padded.lengths(packed) - 1)
        np.testing.assert_allclose(output.features[:, beam], last.features, atol=1e-4)
        np.testing.assert_allclose(output.top[:, beam], last.top, atol=1e-4)


def test_a_sentence_steps_alike_whoever_joins_or_leaves_its_batch(model):
    window, memory = windows(model)
    generator = np.random.default_rng(0)

    def start(rows):
        part = take(window, rows)
        prefix = padded.pack(model.target_prefix(part), to_right=True)
        _, state = model.decode(model.encode(part, memory), prefix)
        return state._replace(hypothesis=pick(state.hypothesis, [[0, 0]] * len(rows)))

    def step(state, rows):
        reordered = state._replace(hypothesis=pick(state.hypothesis, parents[rows]))
        return model.step(reordered, tf.constant(tokens[rows], tf.int32))

    alone, together, present = [start([row]) for row in range(4)], start([1, 3]), [1, 3]
    for turn in range(5):
        if turn == 2:
            together = join(model.keep(together, tf.constant([1])), start([2, 0]))
            present = [3, 2, 0]
        if turn == 4:
            together, present = model.keep(together, tf.constant([0, 2])), [3, 0]
        parents, tokens = generator.integers(0, 2, (4, 2)), generator.integers(4, 40, (4, 2))
        output, together = step(together, present)
        for place, row in enumerate(present):
            expected, alone[row] = step(alone[row], [row])
            np.testing.assert_allclose(output.features[place], expected.features[0], atol=1e-4)


def test_a_batch_equals_its_rows(model):
    window, memory = windows(model)
    together, _ = model(window, memory=memory)
    alone = [model(take(window, [row]), memory=memory)[0].logits for row in range(4)]
    np.testing.assert_allclose(together.logits, tf.concat(alone, 0), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"architecture": "bilstm", "context": "multi_source", "source_prev": 1},
        {"architecture": "gru", "context": "hierarchical", "source_prev": 3},
        {"architecture": "gru", "context": "memory"},
        {"architecture": "gru", "context": "memory", "memory_to": "output"},
        {"architecture": "transformer", "context": "memory"},
        {"architecture": "transformer", **TO_FEATURES},
    ],
    ids=str,
)
def test_a_context_model_starts_with_its_sentence_models_outputs(settings):
    sentence_model = random_model(architecture=settings["architecture"])
    vocabulary = sentence_model.vocabulary
    model = create_model(ModelConfig().updated(SIZES | settings), vocabulary, NO_ADAPTER)
    StoredModel(sentence_model.config, vocabulary, trainable_arrays(sentence_model)).initialize(
        model
    )
    window, memory = windows(model)
    expected, _ = sentence_model(windows(sentence_model)[0])
    np.testing.assert_allclose(model(window, memory=memory)[0].logits, expected.logits, atol=1e-5)


@pytest.mark.parametrize(("memory_to", "is_kept"), [("context", True), ("features", False)])
def test_a_read_that_enters_elsewhere_starts_at_zero(memory_to, is_kept):
    start = StoredModel.of(random_model(context="memory"))
    model = create_model(start.config.updated({"memory_to": memory_to}), start.vocabulary)
    start.initialize(model)
    assert model.mechanism.memory.projection.kernel.numpy().any() == is_kept


@pytest.mark.parametrize("restarts", [False, True])
def test_a_break_is_stepped_over_as_in_the_full_pass(restarts):
    model = random_model(source_prev=2, target_prev=2, sentence_positions=restarts)
    encoding, mark = model.encode(*windows(model)), model.vocabulary.break_id
    rows = [[5, mark, 6, 7, mark, 8], [mark, mark, 5, mark, 6, 7], [5] * 6, [5, 6, 7, mark, 8, 9]]
    tokens = tf.pad(rows, [[0, 0], [1, 0]], constant_values=model.vocabulary.start_id)
    full, _ = model.decode(encoding, tokens)
    _, state = model.decode(encoding, tokens[:, :3])
    for step in range(3, 7):
        output, state = model.step(state, tokens[:, step : step + 1])
        np.testing.assert_allclose(output.features[:, 0], full.features[:, step], atol=1e-4)


@pytest.mark.parametrize("prefix", [(), (7,)])
def test_the_current_sentence_keeps_a_sentence_models_positions(prefix, monkeypatch):
    vocabulary = dataclasses.replace(small_vocabulary(), task_prefix=prefix)
    placed = []
    monkeypatch.setattr(
        SinusoidalPositions, "call", lambda _, at: placed.append(at) or tf.zeros(SIZES["width"])
    )
    sizes = {"source_prev": 1, "source_next": 1, "target_prev": 1}
    model = random_model(vocabulary, **sizes, sentence_positions=True)
    before, current, after = (
        tf.constant([[[5, 6]]]),
        tf.constant([[8, 9, 10]]),
        tf.constant([[[5]]]),
    )
    model(Window(before, current, after, before, current, tf.constant([0])))
    source, target = (positions.numpy()[0].tolist() for positions in placed[-2:])
    shifted = [at + len(prefix) for at in (-128, -127, -126, 0, 1, 2, 3, 128, 129)]
    assert source == [*range(len(prefix)), *shifted]
    assert target == [-128, -127, -126, 0, 1, 2, 3]
