"""Imported models compute what transformers does."""

import numpy as np
import pytest
import safetensors.numpy
import sentencepiece
import tensorflow as tf

from docmt_tf import Translator
from docmt_tf.data import padded
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.documents import Document
from docmt_tf.models.loading import load_model
from docmt_tf.models.pretrained.pieces import rebuild_sentencepiece
from docmt_tf.models.pretrained.repository import HubRepository
from tests.models.pretrained_fixtures import FIXTURES, KINDS, load, recorded

REAL_MODELS = ("google-t5/t5-small", "google/flan-t5-small")


def column(records, name):
    return [record[name] for record in records]


def windows_of(model, records):
    rows = tf.range(len(records))
    source = model.vocabulary.source(tf.constant(column(records, "source")))
    target = model.vocabulary.target(tf.constant(column(records, "target")))
    return build_windows(Sentences(source, target, rows, rows), rows, model.config.context, 0, 0)


def unpadded(ids):
    return [row[row != padded.PAD].tolist() for row in ids.numpy()]


def assert_same_beams(translator, records, tolerance):
    (found,) = translator.n_best([column(records, "source")], 4)
    for alternatives, beam in zip(found, column(records, "beam"), strict=True):
        # Different pieces can spell the same text, which we list once.
        texts = list(dict.fromkeys(column(beam, "text")))
        scores = [max(b["score"] for b in beam if b["text"] == text) for text in texts]
        assert [text for text, _ in alternatives] == texts
        assert [score for _, score in alternatives] == pytest.approx(scores, abs=tolerance)


@pytest.mark.parametrize("kind", KINDS)
def test_token_ids_and_logits(kind):
    model, records = load(FIXTURES / kind).build(), recorded(kind)
    windows = windows_of(model, records)
    predictions, _ = model(windows)

    assert unpadded(model.join_source(windows)) == column(records, "source_ids")
    labels = np.concatenate(column(records, "target_ids"))
    np.testing.assert_array_equal(predictions.labels, labels)
    expected = safetensors.numpy.load_file(FIXTURES / "expected" / f"{kind}.safetensors")
    np.testing.assert_allclose(predictions.logits, expected["logits"], atol=3e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_beam_output(kind):
    translator = Translator.load(
        FIXTURES / kind, target_language="it", repair=False, precision="float32"
    )
    assert_same_beams(translator, recorded(kind), tolerance=2e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL_MODELS)
def test_real_model_scores_and_translates_like_transformers(name):
    translator = Translator.load(name, target_language="de", repair=False, precision="float32")
    records = recorded(name.split("/")[1])
    document = Document("0", column(records, "source"), column(records, "target"))
    assert translator.score([document]) == [pytest.approx(column(records, "score"), abs=1e-3)]
    assert_same_beams(translator, records, tolerance=1e-4)


@pytest.mark.slow
def test_real_tokenizer_json_cuts_text_like_its_sentencepiece_model():
    text = "The ﬁrst ½ of Ｚürich’s 1,024 trains… </s> <extra_id_0> ñ 你好"
    original = load_model(REAL_MODELS[0], target_language="de").vocabulary.source_model
    rebuilt = rebuild_sentencepiece(HubRepository(REAL_MODELS[0]))
    expected, found = (
        sentencepiece.SentencePieceProcessor(model_proto=m) for m in (original, rebuilt)
    )
    assert found.encode(text) == expected.encode(text)
