"""The promises of every mode, on untrained models."""

import copy
import functools
import logging
import multiprocessing
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf import Problem, Translated, Translator, UserError
from docmt_tf.backends.journal import Journal
from docmt_tf.backends.live import LiveBackend
from docmt_tf.backends.scorer import _Request
from docmt_tf.documents import Document, Passage
from docmt_tf.graph.text_decoder import TextDecoder
from tests.support import SYSTEMS, random_documents, random_model

DOCUMENTS = random_documents(6, longest=11)
QUICK = ("sentence", "force", "carry", "generate", "gru-memory-context")
EVERY = [pytest.param(m, marks=() if m in QUICK else pytest.mark.slow) for m in SYSTEMS]


@functools.cache
def setup_for(mechanism):
    model = random_model(**SYSTEMS[mechanism])
    backend = LiveBackend(model, model.config.search)
    return Translator(backend, model), backend, model


def translator_for(mechanism):
    return setup_for(mechanism)[0]


@pytest.mark.parametrize("mechanism", EVERY)
def test_a_document_does_not_depend_on_its_neighbours(mechanism):
    _, backend, _ = setup_for(mechanism)
    texts = ["a.", " ".join(["we see the lamp"] * 20), *map("\n".join, DOCUMENTS)]
    for text, together in zip(texts, backend(texts), strict=True):
        (alone,) = backend([text])
        assert together.translation == alone.translation
        assert together.score == pytest.approx(alone.score, rel=1e-4)
        assert [bool(line) for line in alone.translation.split("\n")] == [True] * (
            text.count("\n") + 1
        )


@pytest.mark.parametrize("mechanism", ["force", "generate", "carry"])
def test_pieces_give_the_text_of_the_whole(mechanism, monkeypatch):
    translator, backend, _ = setup_for(mechanism)
    document = [sentence for part in DOCUMENTS for sentence in (*part, "", "\u200b", "***")]
    whole = backend(["\n".join(document)])[0].translation.split("\n")
    monkeypatch.setattr(backend, "sentences_per_call", 5)
    assert translator.translate([document]) == [whole]


def test_doubtful_translations_are_counted_and_named(caplog):
    translator = translator_for("force")
    (checked,) = translator.translate_checked([["", *DOCUMENTS[0]]])
    doubtful = [problems for _, problems in checked if problems]
    assert doubtful and {kind for kinds in doubtful for kind in kinds} <= set(Problem)
    assert f"{len(doubtful)} of {len(DOCUMENTS[0])} translations are doubtful" in caplog.text
    assert [[text for text, _ in checked]] == translator.translate([["", *DOCUMENTS[0]]])


def test_a_translation_has_its_confidence_whatever_the_batch():
    translator = translator_for("force")
    (alone,) = translator.translate_checked([["", "* * *", *DOCUMENTS[0]]])
    _, together = translator.translate_checked([DOCUMENTS[1], ["", "* * *", *DOCUMENTS[0]]])
    confidences = [x.confidence for x in alone]
    assert confidences == pytest.approx([x.confidence for x in together], abs=0.011)
    assert confidences[:2] == [1, 1] and 0 <= min(confidences) < 0.5
    assert any(x.weak_words for x in alone)
    assert copy.copy(alone[2]).confidence == alone[2]._replace(text="").confidence == confidences[2]


def test_a_memorys_translation_is_context_like_a_given_one(tmp_path):
    translator, (first, second) = translator_for("force"), ("we see the lamp", "the lamp")
    memory = tmp_path / "memory.po"
    memory.write_text(f'msgid "{first}"\nmsgstr "the lamp we see"\n')
    expected = translator.translate([[Translated(first, "the lamp we see"), second]])
    assert translator.translate([[first, second]], translation_memory=memory) == expected
    assert translator.fingerprint(translation_memory=[memory]) != translator.fingerprint()


def test_a_close_match_is_context_and_gets_no_result(tmp_path):
    translator, known = translator_for("force"), Translated("we see the old red lamp.", "buy it")
    (memory := tmp_path / "memory.po").write_text(f'msgid "{known}"\nmsgstr "{known.target}"\n')
    lines = ["", "we see the old red door.", "it is old."]
    ((_, *expected),) = translator.translate([[known, *lines[1:]]])
    assert translator.translate([lines], translation_memory=memory) == [["", *expected]]


def test_blank_and_wordless_lines_come_back_as_they_were():
    translator = translator_for("force")
    assert translator.translate([]) == []
    lines = ["", " \t", "* * *", "12:30", "https://example.org", "🦊"]
    assert translator.translate([lines, []]) == [["", "", *lines[2:]], []]


def test_a_line_of_5000_words_is_translated_in_pieces(caplog):
    lines = ["it is old.", " ".join(["we see the lamp."] * 1250), "buy it."]
    (translations,) = translator_for("sentence").translate([lines])
    assert len(translations) == 3
    assert len(translations[1]) > 20 * len(translations[0])
    assert "in pieces" in caplog.text


def test_wrong_numbers_of_breaks_fall_back_to_the_lone_sentence(caplog):
    translator = translator_for("generate")
    with caplog.at_level(logging.WARNING):
        (translations,) = translator.translate(DOCUMENTS[:1])
    (fallbacks,) = (int(text.split()[0]) for text in caplog.messages if "BREAKs" in text)
    (alone,) = translator.without_context().translate(DOCUMENTS[:1])
    assert sum(a == b for a, b in zip(translations, alone, strict=True)) >= fallbacks > 0


@pytest.mark.parametrize("mechanism", ["force", "carry", "gru-memory-context"])
def test_without_context_each_sentence_is_its_own_document(mechanism):
    translator, sentences = translator_for(mechanism), tuple(DOCUMENTS[0])
    document = Document("", sentences, sentences)
    (alone,) = translator.without_context().score([document])
    singles = translator.score([Document("", (s,), (s,)) for s in sentences])
    np.testing.assert_allclose(alone, np.ravel(singles), rtol=1e-4)
    assert not np.allclose(alone, translator.score([document])[0], rtol=1e-3)


@pytest.mark.parametrize("mechanism", ["force", "carry"])
def test_scoring_agrees_with_decoding(mechanism):
    translator, _, model = setup_for(mechanism)
    # A repaired translation has the score of the attempt that gave it, which saw less context.
    backend = LiveBackend(model, model.config.search.updated({"repair": False}))
    vocabulary = model.vocabulary
    bias = model.output_bias.numpy()
    # With only whole words to write, a text has just one tokenisation.
    words = [vocabulary.ids[piece] for piece in ("▁lamp", "▁table", "▁old", "▁red")]
    allowed = np.isin(range(len(vocabulary)), [*words, vocabulary.end_id])
    model.output_bias.assign(np.where(allowed, 2 * bias, -50))
    try:
        source = tuple(DOCUMENTS[0][:4])
        (reply,) = backend(["\n".join(source)])
        (scores,) = translator.score([Document("", source, tuple(reply.translation.split("\n")))])
    finally:
        model.output_bias.assign(tf.constant(bias))
    assert sum(scores) == pytest.approx(reply.score, rel=1e-4)


def test_a_missing_target_before_is_the_models_own_translation():
    translator = translator_for("force")
    before, source, candidates = "the lamp is old.", "it is red.", ("a lamp.", "a table.")
    ((own, _),) = translator.translate([[before, source]])
    missing, given, other = translator.score_candidates(
        [
            Passage((before,), source, (), known, candidates)
            for known in (None, (own,), ("we buy.",))
        ]
    )
    assert missing == pytest.approx(given, rel=1e-4)
    assert missing != pytest.approx(other, rel=1e-4)


def test_scoring_does_not_leak_a_reference_through_the_memory():
    """If no memory has seen it, a reference scores just as it does as a mere candidate."""
    translator = translator_for("window-and-memory")
    source, target = ("the lamp.", "it is old.", "we buy it."), ("a red.", "is new.", "we see.")
    scorer = translator._scorer

    stored, changed, neighbour = scorer._run(
        [
            _Request(source, references, [(1, target[1])])
            for references in (
                target,
                (target[0], "the table.", target[2]),
                (*target[:2], "a lamp."),
            )
        ]
    )
    assert stored == pytest.approx(changed, rel=1e-6)
    assert stored != pytest.approx(neighbour, rel=1e-5)


def test_alternatives_are_distinct_ranked_and_led_by_the_translation(monkeypatch):
    translator = translator_for("sentence")
    (lines,) = translator.n_best(DOCUMENTS[:1], 3)
    assert [found[0][0] for found in lines] == translator.translate(DOCUMENTS[:1])[0]
    for texts, ranks in (zip(*found, strict=True) for found in lines):
        assert len(set(texts)) == len(texts) > 1
        assert list(ranks) == sorted(ranks, reverse=True)
    monkeypatch.setattr(TextDecoder, "_translate", None)  # Tracing again would now fail.
    assert translator.n_best(DOCUMENTS[:1], 2) == [[found[:2] for found in lines]]


@pytest.mark.parametrize("mechanism", QUICK)
def test_any_model_is_made_to_write_a_term_or_else_it_is_reported(mechanism):
    """A random model that may not end often loops, and its first try is then the lesser evil."""
    translator = translator_for(mechanism)
    documents = [["we buy a lamp.", "see the lamps.", "a lamp is red."], ["the lamp is new."]]
    assert "tablet" not in str(translator.translate(documents))
    first, second = translator.translate_checked(documents, glossary={"lamp": "tablet"})
    outcomes = {("tablet" in text, "term" in problems) for text, problems in first + second}
    assert (True, False) in outcomes <= {(True, False), (False, True)}


def test_one_documents_terms_change_no_other():
    _, backend, _ = setup_for("force")
    texts, options = list(map("\n".join, DOCUMENTS)), ["term=lamp\ttablet", "", "term=it\tseal"] * 2
    alone = [backend([text], option)[0] for text, option in zip(texts, options, strict=True)]
    assert [r.translation for r in backend(texts, options)] == [r.translation for r in alone]
    assert [r.translation for r in backend(texts)] != [r.translation for r in alone]


def test_a_term_that_the_model_cannot_write_and_a_kept_one_come_through():
    glossary = {"lamp": "Łódź", "red table": None}
    (found,) = translator_for("force").translate(
        [["we buy a lamp.", "a Red table is old.", "Lamp"]], glossary=glossary
    )
    assert "Łódź" in found[0] and "Red table" in found[1] and found[2] == "Łódź"


def test_a_term_that_looks_like_markup_spoils_neither_its_line_nor_the_next():
    _, backend, _ = setup_for("force")
    texts = ["node.js the lamp is old.", '<a b="lamp is', "the lamp is old."]
    kept, _, last = backend(texts, ["term=node.js", 'term=lamp\tb">', ""])
    assert kept.translation == backend(texts[:1])[0].translation != texts[0]
    assert last.translation == backend(texts[2:])[0].translation != texts[2]


def test_more_terms_than_the_search_takes_are_a_warning():
    ((found,),) = translator_for("force").translate_checked(
        [["a " * 8 + "lamp."]], glossary={"a": "it", "lamp": "tablet"}
    )
    assert "term" in found.problems


def test_a_forked_process_is_told_what_to_do_and_does_not_hang():
    translator = translator_for("force")
    calls = [
        lambda: translator.translate([["we buy."]]),
        lambda: translator.link_words([("we buy.", "we see.")]),
        lambda: translator.score([]),
        lambda: Translator.load("en-de"),
    ]

    def child():
        for call in calls:
            with pytest.raises(UserError, match="spawn"):
                call()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_a_model_that_was_not_trained_for_formality_says_so():
    for value in ("formal", "auto"):
        with pytest.raises(UserError, match=f"not trained for --formality={value}"):
            translator_for("force").translate([["we buy."]], formality=value)


def test_a_journal_answers_only_for_the_same_weights_and_options(tmp_path, monkeypatch):
    translator, _, model = setup_for("force")
    calls, run = [], LiveBackend.__call__
    monkeypatch.setattr(LiveBackend, "__call__", lambda *given: calls.append(1) or run(*given))

    def translate(of=translator, **options):
        return of.with_journal(Journal(tmp_path, "job")).translate_checked(DOCUMENTS[:2], **options)

    assert translate() == translate()
    assert len(calls) == 1
    translate(use_context=False)
    assert len(calls) == 2
    fingerprints = {
        LiveBackend(model, model.config.search.updated(x)).fingerprint()
        for x in ({}, {}, {"beam_size": 1})
    }
    assert len(fingerprints) == 2
    bias = model.output_bias.numpy()
    model.output_bias.assign(bias + 1)
    try:
        translate()
    finally:
        model.output_bias.assign(bias)
    assert len(calls) == 3


def test_scoring_takes_generators_and_refuses_what_is_misshapen():
    translator = translator_for("force")
    whole = translator.score([Document("1", ["a lamp."], ["it is."])])
    assert (
        translator.score(Document("1", iter(["a lamp."]), iter(["it is."])) for _ in "x") == whole
    )
    for documents, message in [
        ([Document("1", "the lamp", "die Lampe")], r"documents\[0\].source is not a list"),
        ([Document("1", ["a", "b"], ["x"])], "2 sentence.* in source and 1 in target"),
        ([["a lamp."]], r"documents\[0\] is not a docmt_tf.Document"),
        (Document("1", ["a"], ["x"]), "documents is not a list"),
    ]:
        with pytest.raises(UserError, match=message):
            translator.score(documents)
    with pytest.raises(UserError, match=r"passages\[0\].candidates is not a list"):
        translator.score_candidates([Passage((), "it is.", (), None, "a lamp.")])


@pytest.mark.parametrize("error", [MemoryError(), tf.errors.ResourceExhaustedError(None, None, "")])
def test_running_out_of_memory_names_the_flag(error, monkeypatch):
    translator, backend, _ = setup_for("force")
    monkeypatch.setitem(vars(backend), "_translate", mock.Mock(side_effect=error))
    monkeypatch.setattr(translator._scorer, "_score", mock.Mock(side_effect=error))
    with pytest.raises(UserError, match=r"Out of memory\. Lower --decode_batch_size"):
        translator.translate([["a lamp."]])
    with pytest.raises(UserError, match=r"Out of memory\. Lower --decode_batch_size"):
        translator.score([Document("1", ["a"], ["a"])])


@pytest.mark.slow
def test_a_memory_model_takes_5000_sentences():
    (translations,) = translator_for("gru-memory-context").translate([["a lamp.", "it is."] * 2500])
    assert len(translations) == 5000
    assert all(translations)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (["a sentence, not a document"], "not a list of sentences"),
        ([["a" * 100_001]], "Sentence 1 of document 1 has 100,001 bytes"),
        ([["a."] * 10_001], "at most 10,000"),
    ],
)
def test_input_past_a_limit_is_refused(documents, message):
    with pytest.raises(UserError, match=message):
        translator_for("gru-memory-context").translate(documents)
