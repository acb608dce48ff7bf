import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.vocabulary_training import learn_shortlist
from docmt_tf.data.windows import SENTENCES_SPEC, Sentences, build_windows
from docmt_tf.search.beam_search import BeamSearch
from docmt_tf.search.document_decoder import DocumentDecoder
from tests.support import MECHANISMS, random_documents, random_model, small_vocabulary

DOCUMENTS = random_documents(5, seed=3)


def one_by_one(model, sentences):
    """Each sentence in a search of its own, after the translations before it."""

    @tf.function(input_signature=[SENTENCES_SPEC, tf.TensorSpec([1], tf.int32)], autograph=False)
    def search(known, row):
        window = build_windows(known, row, model.config.context, 9, 9)
        limit = 2 * padded.lengths(window.source) + 10
        searcher = BeamSearch(model, model.config.search)
        return searcher(window, None, model.target_prefix(window), limit, tf.constant(False))

    targets = np.full((len(sentences.place), 200), padded.PAD, np.int32)
    for row in range(len(targets)):
        found = search(sentences._replace(target=targets), [row])
        context = model.vocabulary.retokenize(found.tokens[:, 0])[0]
        targets[row, : len(context)] = context
        yield model.vocabulary.decode(found.tokens)[0, 0].numpy(), float(found.rank[0, 0])


@pytest.mark.parametrize(
    "mechanism", ["force", pytest.param("multi-source", marks=pytest.mark.slow)]
)
def test_a_small_batch_that_is_refilled_equals_one_search_a_sentence(mechanism):
    vocabulary = learn_shortlist(small_vocabulary(), ["it is a"])
    model = random_model(vocabulary, **MECHANISMS[mechanism], decode_batch_size=3)
    source = vocabulary.source([sentence for lines in DOCUMENTS for sentence in lines])
    document = tf.repeat(tf.range(len(DOCUMENTS)), list(map(len, DOCUMENTS)))
    sentences = Sentences(source, source[:, :0], document, tf.range(len(document)))

    decode = tf.function(DocumentDecoder(model, model.config.search).__call__, autograph=False)
    found = decode(sentences, document >= 0, document).hypotheses

    texts, ranks = zip(*one_by_one(model, sentences), strict=True)
    assert len(set(texts)) > 5
    assert vocabulary.decode(found.tokens[:, 0]).numpy().tolist() == list(texts)
    np.testing.assert_allclose(found.rank[:, 0], ranks, atol=1e-4)
