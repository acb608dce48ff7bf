import numpy as np

from docmt_tf.models.weights import merge_adapter
from recipes import bundle
from tests.support import small_vocabulary


def test_a_shortlist_gains_the_pieces_that_lie_among_its_own(monkeypatch):
    monkeypatch.setattr(bundle, "SIMILAR_PIECES", 10)
    vocabulary = small_vocabulary().with_shortlist(range(20))
    embeddings = np.random.default_rng(0).normal(size=(len(vocabulary), 8))
    embeddings[:, 0] = np.where(np.arange(len(vocabulary)) < 30, 5, -5)
    assert bundle.widened(vocabulary, embeddings).shortlist == tuple(range(30))


def test_the_mean_of_two_adapters_is_that_of_their_updates_however_they_are_factored():
    draw = np.random.default_rng(0).normal
    down, turn, ups = draw(size=(7, 3)), draw(size=(3, 3)), draw(size=(2, 3, 5))
    first = {"a.down": down, "a.up": ups[0], "scale": np.ones(2)}
    second = {"a.down": down @ turn, "a.up": np.linalg.solve(turn, ups[1]), "scale": np.zeros(2)}
    mean = bundle.cut_to(3, bundle.mean_of(first, second))
    assert mean["a.down"].shape == down.shape and mean["scale"].tolist() == [0.5, 0.5]
    np.testing.assert_allclose(mean["a.down"] @ mean["a.up"], down @ ups.mean(0), atol=1e-4)


def test_stacked_adapters_equal_one_merged_after_the_other():
    draw = np.random.default_rng(0).normal
    base = {"a.kernel": draw(size=(5, 7)), "b.table": draw(size=(9, 4)), "scale": draw(size=2)}
    shapes = {"a.down": (7, 2), "a.up": (2, 5), "b.added": (3, 4), "scale": 2}
    below, above = ({name: draw(size=x) for name, x in shapes.items()} for _ in range(2))
    found = merge_adapter(base, bundle.stacked(below, above))
    expected = merge_adapter(merge_adapter(base, below), above)
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values)
