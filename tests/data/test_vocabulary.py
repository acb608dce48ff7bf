import tensorflow as tf

from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary, normalize
from docmt_tf.data.vocabulary_training import count_pieces, learn_shortlist, train_vocabulary
from tests.support import random_documents, small_vocabulary

SENTENCES = [sentence for document in random_documents(60) for sentence in document]


def round_trip(vocabulary, text):
    return vocabulary.decode(vocabulary.target(normalize([text])))[0].numpy().decode()


def test_text_is_never_markup():
    markup = ["BREAK", BREAK_PIECE, "</s>", "<s>", "<extra_id_0>"]
    vocabulary = train_vocabulary(lambda: [*SENTENCES, "k </>", *markup * 50], 200, "bpe")
    controls = {vocabulary.break_id, vocabulary.end_id, vocabulary.start_id}
    assert not controls & set(vocabulary.source.ragged(markup).flat_values.numpy())
    assert [round_trip(vocabulary, text) for text in markup] == markup


def test_decomposed_accents_and_odd_spaces_read_as_plain_text():
    text = normalize(["\ufeff cafe\u0301\u00a0au\t\r lait\u00ad "])
    assert text[0].numpy().decode() == "café au lait"


def test_the_size_is_an_upper_bound_and_training_repeats():
    first, second = (train_vocabulary(lambda: SENTENCES, 30_000, "bpe") for _ in range(2))
    assert len(first) < 1000
    assert first.fingerprint() == second.fingerprint()


def test_the_threshold_splits_rare_words_but_keeps_them_spellable():
    sentences = [*SENTENCES, "zebra", "zebra"]
    plain, filtered = (train_vocabulary(lambda: sentences, 500, "bpe", n) for n in (0, 5))
    assert plain.source(["zebra"]).shape[1] == 1 < filtered.source(["zebra"]).shape[1]
    assert count_pieces(filtered, sentences)[filtered.unknown_id] == 0
    assert round_trip(filtered, "zebra") == "zebra"


def test_an_added_letter_can_be_written_but_is_still_protected_in_the_source():
    vocabulary = small_vocabulary().extended(["Ö"])
    assert round_trip(vocabulary, "Öl") == "Öl"
    assert "Ö" not in vocabulary.source.characters


def test_a_saved_vocabulary_is_the_same(tmp_path):
    vocabulary = learn_shortlist(small_vocabulary(), ["the lamp"])
    vocabulary.save(tmp_path)
    assert Vocabulary.load(tmp_path) == vocabulary
    assert vocabulary.ids["▁lamp"] in vocabulary.shortlist
    assert vocabulary.ids["▁table"] not in vocabulary.shortlist


def test_a_tokenizer_survives_seeding():
    vocabulary = small_vocabulary()
    assert round_trip(vocabulary, "the lamp") == "the lamp"
    tf.random.set_seed(3)
    assert round_trip(vocabulary, "the lamp") == "the lamp"
