import numpy as np
import pytest
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.nests import take
from docmt_tf.data.vocabulary_training import learn_shortlist
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.search.beam_search import BeamSearch
from docmt_tf.search.constraints import term_tokens
from docmt_tf.text.terms import OPEN, SINGULAR, SPACE
from tests.support import random_model, small_vocabulary

SOURCE = ["the lamp is old.", "we see a new red table.", "buy."]
LIMITS = [7, 9, 3]


def window_of(model):
    ids = model.vocabulary.source(SOURCE)
    sentences = Sentences(ids, ids, tf.zeros(3, tf.int32), tf.range(3))
    return build_windows(sentences, sentences.place, model.config.context, 9, 9)


def search(model, **settings):
    window = window_of(model)
    searcher = BeamSearch(model, model.config.search.updated(settings))
    found = searcher(
        window, None, model.target_prefix(window), tf.constant(LIMITS), tf.constant(False)
    )
    tokens = [
        [[t for t in beam if t != padded.PAD] for beam in row]
        for row in found.tokens.numpy().tolist()
    ]
    return tokens, found.rank.numpy()


def plain_search(model, row, beam_size, penalty, allowed=None, margin=np.inf):
    """One sentence, no cache and no batch: the definition of what the graph computes."""
    vocabulary, window = model.vocabulary, take(window_of(model), [row])
    encoding, prefix = (
        model.encode(window),
        padded.pack(model.target_prefix(window))[0].numpy().tolist(),
    )
    writable = [token for token, text in enumerate(vocabulary.spellings) if text]
    alive, finished, best_end = [(0.0, [])], [], -np.inf
    for length in range(1, LIMITS[row] + 1):
        inputs = tf.constant([prefix + tokens for _, tokens in alive])
        output, _ = model.decode(take(encoding, [0] * len(alive)), inputs)
        logits = model.logits(output.features[:, -1])
        if allowed is not None:
            logits = tf.where(np.isin(range(len(vocabulary)), allowed), logits, -1e9)
        candidates = [
            (total + log_probs[token], [*tokens, token])
            for (total, tokens), log_probs in zip(
                alive, tf.nn.log_softmax(logits).numpy(), strict=True
            )
            for token in writable
            + [vocabulary.end_id] * any(vocabulary.spellings[t].strip() for t in tokens)
        ]
        candidates.sort(reverse=True)
        finished += [
            (total / length**penalty, [t for t in tokens if t != vocabulary.end_id])
            for total, tokens in candidates[:beam_size]
            if tokens[-1] == vocabulary.end_id or length == LIMITS[row]
        ]
        finished = sorted(finished, reverse=True)[:beam_size]
        alive = [c for c in candidates if c[1][-1] != vocabulary.end_id][:beam_size]
        ends = [total for total, x in candidates[:beam_size] if x[-1] == vocabulary.end_id]
        best_end = max([best_end, *ends])
        alive = [c for c in alive if c[0] > max(alive[0][0], best_end) - margin]
        if not alive:
            break
        if len(finished) == beam_size and alive[0][0] / length**penalty <= finished[-1][0]:
            break
    return finished


@pytest.mark.parametrize(("beam_size", "penalty"), [(1, 1.0), (3, 1.0), (3, 0.0)])
def test_the_search_equals_a_plain_one(beam_size, penalty):
    model = random_model(source_prev=1, target_prev=1)
    tokens, ranks = search(model, beam_size=beam_size, length_penalty=penalty)
    for row in range(len(SOURCE)):
        expected_ranks, expected = zip(*plain_search(model, row, beam_size, penalty), strict=True)
        assert tokens[row] == list(expected)
        np.testing.assert_allclose(ranks[row], expected_ranks, atol=1e-4)


@pytest.mark.parametrize("margin", [0.2, 0.6])
def test_a_margin_drops_what_a_plain_search_with_it_drops(margin):
    model = random_model()
    tokens, ranks = search(model, beam_margin=margin)
    assert tokens != search(model)[0]
    for row in range(len(SOURCE)):
        expected = plain_search(model, row, 3, 1.0, margin=margin)
        assert tokens[row][: len(expected)] == [ids for _, ids in expected]
        found = ranks[row][np.isfinite(ranks[row])]
        np.testing.assert_allclose(found, [rank for rank, _ in expected], atol=1e-4)


def test_a_shortlist_is_the_fixed_list_and_the_sentences_own_pieces():
    vocabulary = learn_shortlist(small_vocabulary(), ["it is a"])
    model = random_model(vocabulary)
    tokens, ranks = search(model)
    assert not np.allclose(ranks, search(model, shortlist=False)[1])
    for row, source in enumerate(SOURCE):
        own = vocabulary.source([source])[0].numpy().tolist()
        allowed = [*vocabulary.shortlist, *own, vocabulary.end_id, vocabulary.break_id]
        expected_ranks, expected = zip(*plain_search(model, row, 3, 1.0, allowed), strict=True)
        assert tokens[row] == list(expected)
        np.testing.assert_allclose(ranks[row], expected_ranks, atol=1e-4)


def test_a_model_that_favours_the_end_and_unknown_pieces_still_writes_text():
    model = random_model()
    vocabulary = model.vocabulary
    favoured = [vocabulary.end_id, vocabulary.unknown_id, vocabulary.break_id, vocabulary.ids["▁"]]
    model.output_bias.assign(6.0 * np.isin(range(len(vocabulary)), favoured))
    tokens, _ = search(model)
    for best in (row[0] for row in tokens[:2]):
        assert b"".join(vocabulary.spellings[token] for token in best).strip()
        assert not {vocabulary.unknown_id, vocabulary.break_id} & set(best)


@pytest.mark.parametrize("beam_size", [1, 3])
def test_a_constraint_places_every_term_and_changes_no_other_row(beam_size):
    model = random_model()
    vocabulary, window = model.vocabulary, window_of(model)
    searcher = BeamSearch(model, model.config.search.updated({"beam_size": beam_size}))
    terms = [f"{OPEN}wise{SPACE}seal{SINGULAR} {OPEN}tablet{SINGULAR}", "", f"{OPEN}it{SINGULAR}"]

    def found(terms):
        prefix, limits = model.target_prefix(window), tf.constant([24] * 3)
        searches = searcher.start(window, None, prefix, limits, False, 24, terms)
        return searcher.advance(searches, 24).finished

    free, bound = found(None), found(term_tokens(tf.constant(terms), vocabulary))
    texts = vocabulary.decode(bound.tokens).numpy()
    assert any(b"wise seal" in text and b"tablet" in text for text in texts[0])
    assert any(b"it" in text for text in texts[2])
    np.testing.assert_array_equal(bound.tokens[1], free.tokens[1])
    np.testing.assert_allclose(bound.rank[1], free.rank[1], rtol=1e-4)


def test_a_banned_spelling_is_avoided_but_not_its_pieces():
    model = random_model()
    window = window_of(model)
    searcher = BeamSearch(model, model.config.search.updated({"length_penalty": 4}))

    def best(banned):
        inputs = model.target_prefix(window), tf.constant(LIMITS), False, 9
        searches = searcher.start(window, None, *inputs, banned=tf.constant(banned))
        return searcher.advance(searches, 9).finished.tokens[:, 0].numpy().tolist()

    nothing = [[0, 0, 0]]
    free = best([nothing] * 3)
    first, second, third = free[0][:3]
    changed = best([[[third, second, first]], nothing, nothing])
    assert changed[0][:3] != free[0][:3]
    assert changed[1:] == free[1:]
    assert best([[[third, second, model.vocabulary.end_id]], nothing, nothing]) == free


def test_a_row_that_ended_at_the_widest_limit_can_wait_for_later_ones():
    model = random_model()
    model.output_bias.assign(-50.0 * (np.arange(len(model.vocabulary)) == model.vocabulary.end_id))
    window, searcher = window_of(model), BeamSearch(model, model.config.search)
    inputs = model.target_prefix(window), tf.constant([5, 5, 5]), tf.constant(False), 5
    searches = searcher.start(window, None, *inputs, banned=tf.zeros([3, 1, 3], tf.int32))
    searches = searcher.advance(searches._replace(steps=tf.constant([4, 0, 0])), 6)
    assert not searches.going.numpy().any()
    assert padded.lengths(searches.finished.tokens[1:, 0]).numpy().tolist() == [5, 5]
