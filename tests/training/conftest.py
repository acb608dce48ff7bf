import pytest

from docmt_tf.config import ContextConfig
from docmt_tf.documents import Document
from docmt_tf.training.examples.token_cache import TokenizedCorpus, write_tokens
from docmt_tf.training.examples.training_set import TrainingSet
from tests.support import small_vocabulary


@pytest.fixture
def make_set(tmp_path_factory):
    def make(*corpora, weights=(), max_length=50, vocabulary=None, **window):
        tokenized = []
        for documents in corpora:
            folder = tmp_path_factory.mktemp("tokens")
            pairs = [d if isinstance(d, Document) else Document("", d, d) for d in documents]
            write_tokens(pairs, vocabulary or small_vocabulary(), folder)
            tokenized.append(TokenizedCorpus.open("corpus", folder))
        return TrainingSet(tokenized, weights, ContextConfig(**window), max_length)

    return make
