import pytest

from docmt_tf import Translator
from docmt_tf.backends.live import LiveBackend
from docmt_tf.documents import Translated
from tests.serving.systems import sensitive_model
from tests.support import MECHANISMS, random_documents, random_model

PAIRS = [("the lamp is öld.", "we buy a red table."), ("it is.", "ÿ see"), ("", "a"), ("a", "")]


def translator_of(model, **search):
    return Translator(LiveBackend(model, model.config.search.updated(search)))


@pytest.mark.parametrize("system", ["sentence", "force"])
def test_links_lie_within_their_texts_and_do_not_depend_on_the_batch(system):
    translator = translator_of(random_model(**MECHANISMS[system]))
    together = translator.link_words(PAIRS)
    assert together[2:] == [[], []]
    for (source, target), links in zip(PAIRS[:2], together, strict=False):
        assert max(link.source for link in links) == len(source) - 1
        assert max(link.target for link in links) == len(target) - 1
        (alone,) = translator.link_words([(source, target)])
        assert [link[:2] for link in alone] == [link[:2] for link in links]
        assert [x.weight for x in alone] == pytest.approx([x.weight for x in links], abs=0.002)


def test_a_network_that_shows_no_attention_says_so(caplog):
    assert translator_of(random_model(architecture="gru")).link_words(PAIRS) == [[]] * 4
    assert "does not link words" in caplog.text


def test_a_given_translation_is_the_context_of_the_next_sentence():
    translator = translator_of(sensitive_model(**MECHANISMS["force"]), repair=False)
    documents = [document[:2] for document in random_documents(20) if len(document) > 1]
    firsts, seconds = zip(*translator.translate(documents), strict=True)

    def seconds_after(given):
        pairs = zip(documents, given, strict=True)
        known = [["", Translated(first, text), second] for (first, second), text in pairs]
        return tuple(lines[2] for lines in translator.translate(known))

    assert seconds_after(["a red table."] * len(documents)) != seconds
    assert seconds_after(firsts) == seconds
