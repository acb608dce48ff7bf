import pytest

from docmt_tf.config import ContextConfig
from docmt_tf.data.token_cache import TokenizedCorpus, write_tokens
from docmt_tf.data.training_set import TrainingSet
from docmt_tf.documents.document import Document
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
