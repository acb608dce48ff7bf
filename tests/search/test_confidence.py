import numpy as np
import tensorflow as tf

from docmt_tf.search.confidence import log_confidence_of, weak_words
from tests.support import random_model


def test_an_unlikely_token_lowers_the_confidence_and_padding_does_not():
    tokens = tf.constant([[5, 6, -1], [5, 6, -1], [5, 6, -1]])
    log_probs = tf.constant([[-0.1, -0.1, 0.0], [-0.1, -0.1, -9.0], [-0.1, -3.0, 0.0]])
    sure, padded, unsure = np.exp(log_confidence_of(tokens, log_probs))
    assert 1 > sure == padded > unsure > 0


def test_a_word_is_weak_if_any_of_its_pieces_is():
    vocabulary = random_model().vocabulary
    tokens = vocabulary.target(tf.constant(["we see the lamp", "we see"]))
    last = int(tf.math.count_nonzero(tokens[0] >= 0)) - 1
    log_probs = np.zeros(tokens.shape, np.float32)
    log_probs[:, last] = -5
    assert weak_words(vocabulary, tokens, tf.constant(log_probs)).numpy().tolist() == [b"lamp", b""]
