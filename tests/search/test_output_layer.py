import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.search.output_layer import OutputLayer, SentenceChoices
from tests.support import SIZES, random_model, small_vocabulary


@pytest.mark.parametrize("may_break", [False, True])
def test_sorting_the_best_groups_equals_sorting_everything(may_break):
    # Pieces that are never written stand all over, and are the likeliest of all.
    pieces = [f"<control{n}>" if n % 400 == 0 else chr(0x4E00 + n) for n in range(2000)]
    model = random_model(small_vocabulary().extended(pieces))
    layer = OutputLayer(model, use_shortlist=False)
    bans = layer.bans(tf.constant(may_break))
    model.output_bias.assign(tf.where(layer.bans(tf.constant(False)) < 0, 8.0, 0.0))
    layer = OutputLayer(model, use_shortlist=False)
    features = tf.random.stateless_normal([5, 3, SIZES["width"]], [0, 0])
    present = np.random.default_rng(0).random((5, 3)) < 0.7

    found = layer.likeliest(features, SentenceChoices(*[None] * 4), bans, 6, tf.constant(present))

    plain = tf.math.top_k(tf.nn.log_softmax(model.logits(features[present])) + bans, 6)
    np.testing.assert_allclose(found[0][present], plain.values, atol=1e-5)
    np.testing.assert_array_equal(found[1][present], plain.indices)
