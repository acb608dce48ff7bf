import numpy as np

from recipes import bundle
from tests.support import small_vocabulary


def test_a_shortlist_gains_the_pieces_that_lie_among_its_own(monkeypatch):
    monkeypatch.setattr(bundle, "SIMILAR_PIECES", 10)
    vocabulary = small_vocabulary().with_shortlist(range(20))
    embeddings = np.random.default_rng(0).normal(size=(len(vocabulary), 8))
    embeddings[:, 0] = np.where(np.arange(len(vocabulary)) < 30, 5, -5)
    assert bundle.widened(vocabulary, embeddings).shortlist == tuple(range(30))
