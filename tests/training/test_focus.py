import collections
import random
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.config import JOINED_WINDOW
from docmt_tf.data.padded import PAD
from docmt_tf.data.vocabulary_training import train_vocabulary
from docmt_tf.documents import Document
from docmt_tf.options.training import TrainingConfig
from docmt_tf.training.examples.batch_order import BatchOrder
from docmt_tf.training.examples.training_set import Focus
from docmt_tf.training.focus import sample
from docmt_tf.training.focus.evidence import select
from docmt_tf.training.focus.gains import Gains, TokenScores, WordCutter
from docmt_tf.training.teacher import Teacher
from tests.support import random_documents, random_model, small_vocabulary
from tests.training.test_teacher import SOURCE, TARGET, windows

FILLERS = {f"s{a}{b}": f"t{b}{a}" for a in "abcde" for b in "klmnop"}


def test_gains_equal_those_of_single_joined_sentences_and_are_cached(make_set, tmp_path):
    model, sentences = random_model(), make_set(random_documents(3, seed=3), source_prev=1)
    rows = np.flatnonzero(np.diff(sentences.document, prepend=-1) == 0)
    scores = Gains(Teacher(model, model.vocabulary), sentences, tmp_path)(rows)
    every = [ids[ids != PAD].tolist() for ids in sentences.read(np.arange(len(sentences))).target]

    def logits(ids, last):
        return model(windows(model, [ids], [ids]))[0].logits[-last - 1 : -1].numpy()

    for at, row in enumerate(rows[:4]):
        own = every[row]
        alone, joined = logits(own, len(own)), logits(every[row - 1] + own, len(own))
        for place, token in enumerate(own):
            rivals = {token, *np.argsort(alone[place])[-3:]} - {model.vocabulary.end_id}
            before, after = (
                x[place, token] - np.logaddexp.reduce(x[place, [*rivals]]) for x in (alone, joined)
            )
            assert scores.gain[at, place] == pytest.approx(after - before, abs=0.01)
            expected = tf.nn.log_softmax(alone[place])[token]
            assert scores.alone[at, place] == pytest.approx(float(expected), abs=0.01)

    again = Gains(Teacher(model, model.vocabulary), sentences, tmp_path)
    again._score = None
    np.testing.assert_array_equal(again(rows).gain, scores.gain)


def test_pieces_are_joined_into_words_unless_the_script_has_no_spaces():
    pieces = [" ", "Es", " Lam", "pe", ",", " Ö", "l", " 1", "2", " 它", "很", "好"]
    cut = WordCutter(SimpleNamespace(spellings=[piece.encode() for piece in pieces]))
    words = cut(np.array([*range(len(pieces)), PAD]))
    assert [word.text for word in words] == ["es", "Lampe", ",", "Öl", "1", "2", "它", "很", "好"]
    assert words[1].tokens == slice(2, 4)


def pronoun_documents(generator):
    """A tenth of the sentences have "it", which is "es" more often than "er"."""
    for _ in range(300):
        pairs = []
        for _ in range(10):
            words = generator.sample(sorted(FILLERS.items()), 3)
            if generator.random() < 0.1:
                words[1] = "it", generator.choice(["es", "es", "er"])
            pairs.append([" ".join(side) for side in zip(*words, strict=True)])
        yield Document("", *zip(*pairs, strict=True))


@pytest.mark.parametrize("seed", range(2))
def test_a_small_steady_gain_is_found_in_noise_and_followed_up(make_set, monkeypatch, seed):
    generator = random.Random(seed)
    documents = list(pronoun_documents(generator))
    text = [sentence for document in documents for sentence in (*document.source, *document.target)]
    vocabulary = train_vocabulary(lambda: text, 60, "bpe")
    sentences, cut = make_set(documents, vocabulary=vocabulary), WordCutter(vocabulary)
    targets = [sentence for document in documents for sentence in document.target]

    def gains(rows):
        ids = sentences.read(rows).target
        gain = np.zeros(ids.shape)
        for at, row in enumerate(ids):
            for word in cut(row):
                gain[at, word.tokens.start] = generator.gauss(0.8 * (word.text == "er"), 0.7)
        return TokenScores(np.full(ids.shape, -1.0), gain)

    monkeypatch.setattr(sample, "Gains", lambda *_: gains)
    finder = sample.FocusSearch(SimpleNamespace(reach=JOINED_WINDOW), sentences, vocabulary, None)
    choices = finder.run(1600)
    assert [choice[:3] for choice in choices] == [("it", "er", "es")]
    assert len(finder.evidence.sources) <= 1600

    marked, weights = select(finder.evidence, choices), collections.Counter()
    for row, tokens, weight in marked:
        words = cut(sentences.read(np.array([row])).target[0])
        weights[" ".join(w.text for w in words if w.tokens.start in tokens)] += weight
    with_context = {row for row, text in enumerate(targets) if " er " in text and row % 10}
    assert with_context <= {row for row, *_ in marked}
    assert 0.9 < weights["er"] / weights["es"] < 1.5  # Some uses of "er" are also striking.
    assert weights["er"] + weights["es"] > 0.75 * weights.total()


@pytest.mark.parametrize("by_document", [False, True])
def test_the_focus_takes_its_share_with_the_sentences_before(make_set, by_document):
    sentences = make_set(random_documents(200), source_prev=1, target_prev=1)
    rows = np.flatnonzero(np.diff(sentences.document, prepend=-1) == 0)[::40]
    sentences.focus = Focus(rows, np.ones((len(rows), 1), bool), np.full(len(rows), 1 / len(rows)))
    config = TrainingConfig(
        focus_share=0.5, sample_windows=True, batch_size=16, batch_unit="sentences"
    )
    batches = BatchOrder(sentences, config, by_document).epoch(0)
    drawn, before, _ = map(np.concatenate, zip(*batches, strict=True))
    assert len(drawn) == len(sentences)
    assert np.isin(drawn, rows).mean() == pytest.approx(0.5, abs=0.02)
    assert before[np.isin(drawn, rows)].mean() > 0.95 > 0.6 > before[~np.isin(drawn, rows)].mean()
    if by_document:
        assert np.mean([len(set(batch.rows)) / len(batch.rows) for batch in batches]) > 0.7


def test_only_the_tokens_in_focus_are_exempt_from_the_teacher():
    vocabulary = small_vocabulary()
    student = random_model(source_prev=1, target_prev=1)
    window = windows(student, vocabulary.source(SOURCE), vocabulary.target(TARGET))
    focus = Focus(np.array([2]), np.array([[False, True]]), np.ones(1))
    chosen = focus.tokens_of(np.arange(3), window.target.shape[1])
    predictions = student(window, context_weight=0.5)[0]
    teacher = Teacher(random_model(), vocabulary)
    exempt = predictions.among(chosen, window.target)
    assert predictions.labels[exempt].numpy().tolist() == [int(window.target[2, 1])]
    assert predictions.rows[exempt].numpy().tolist() == [2]

    only = predictions._replace(weights=tf.cast(exempt, tf.float32))
    taught = teacher.predict(window)
    mixed, plain = (
        teacher.mixed_loss(only, taught, window, tf.fill([3], share), 0, tf.ones_like(exempt))
        for share in (1.0, 0.0)
    )
    assert float(mixed) == pytest.approx(float(plain))
    assert float(teacher.mixed_loss(only, taught, window, tf.ones(3), 0, False)) > 2 * float(plain)
