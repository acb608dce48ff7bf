"""What happens to a doubtful translation: other hypotheses, no context, clauses, a report."""

import dataclasses
import functools

import pytest
import tensorflow as tf

from docmt_tf.data import padded
from docmt_tf.data.windows import Sentences
from docmt_tf.documents import Problem
from docmt_tf.graph import text_decoder
from docmt_tf.graph.attempts import Attempts, Task
from docmt_tf.limits import Status
from docmt_tf.search.beam_search import Hypotheses
from docmt_tf.search.document_decoder import DocumentDecoder
from docmt_tf.search.review import Review
from docmt_tf.search.table import Decoded
from tests.serving.systems import sensitive_model
from tests.support import MECHANISMS, random_model
from tests.text.test_checks import vocabulary
from tests.text.test_protection import strings

DOCUMENT = ["we buy a lamp.", "it is old.", "see the red table.", "it is new."]


@functools.cache
def real_pass():
    """Decodes one document, with a checker that doubts the translations it is told to."""
    model = sensitive_model(**MECHANISMS["force"] | {"source_next": 0})
    decoder, pieces = DocumentDecoder(model, model.config.search, 3), model.vocabulary
    texts = tf.TensorSpec([None], tf.string)

    @tf.function(input_signature=[texts, texts], autograph=False)
    def decode(sources, banned):
        def checker(source, target, *_):
            is_banned = (target[:, None] == banned) | (source[:, None] == banned)
            return tf.reduce_any(is_banned, 1)[:, None] & [kind == "loop" for kind in Problem]

        ids, place = pieces.source(sources), tf.range(tf.size(sources))
        review = Review.of(checker, model, sources, place, place < 0, 0 * place)
        review = dataclasses.replace(review, repeats=0 * place + 99)  # A random model loops.
        found, *_ = decoder(
            Sentences(ids, ids[:, :0], 0 * place, place), place >= 0, 0 * place, review
        )
        return pieces.decode(found.tokens)

    return lambda sources, banned=(): list(map(strings, decode(sources, ["-", *banned])))


def test_a_sound_hypothesis_goes_before_a_likelier_doubtful_one():
    ((best, second, _),) = real_pass()(DOCUMENT[:1])
    assert best != second
    assert real_pass()(DOCUMENT[:1], [best])[0][0] == second


def test_a_sentence_with_only_doubtful_hypotheses_is_translated_alone():
    (alone, *_), in_context = real_pass()(DOCUMENT[:1] * 2)
    assert alone not in in_context
    assert real_pass()(DOCUMENT[:1] * 2, in_context)[1][0] == alone


def test_a_doubtful_translation_is_never_context():
    afresh = real_pass()(DOCUMENT[2:])
    assert real_pass()(DOCUMENT)[2] != afresh[0]
    assert real_pass()(DOCUMENT, DOCUMENT[1:2])[2:] == afresh


@pytest.mark.parametrize("mechanism", ["force", "carry"])
def test_a_sentence_that_clauses_mend_is_context_like_a_given_one(mechanism):
    model = sensitive_model(**MECHANISMS[mechanism])
    sources = tf.constant(["we buy a lamp, we see it.", *DOCUMENT[1:3]] * 3)

    def checker(source, target, *_):
        """Doubts the first sentence until its clauses are joined, which puts its comma back."""
        is_faulty = (source == sources[0]) & ~tf.strings.regex_full_match(target, ".*, .*")
        return is_faulty[:, None] & [kind == "loop" for kind in Problem]

    @tf.function(autograph=False)
    def translate(given, is_unfit, block):
        zeros, search = tf.zeros_like(block), model.config.search
        task = Task(
            sources,
            given,
            is_unfit,
            given == "",
            zeros,
            block,
            zeros,
            zeros - 1,
            zeros,
            tf.fill([9, 2], ""),
        )
        outcome = Attempts(DocumentDecoder(model, search), model, search, checker)(task)
        return outcome.texts[:, 0], outcome.log_prob

    nothing, never, one_block = tf.fill([9], ""), tf.zeros([9], tf.bool), tf.zeros([9], tf.int32)
    texts, scores = translate(nothing, never, one_block)
    is_mended = tf.range(9) % 3 == 0
    assert all(", " in text for text in strings(texts[is_mended]))
    given = tf.where(tf.range(9) == 0, texts, "")
    assert translate(given, never, one_block)[1][1:].numpy() == pytest.approx(scores[1:], 1e-4)
    assert abs(translate(given, given != "", one_block)[1][1] - scores[1]) > 1e-3

    # A block's result does not depend on what came of the block before it.
    blocks = tf.range(9) // 6
    whole = translate(nothing, never, blocks)[1]
    cut = translate(tf.where(tf.range(9) < 3, "it is.", ""), never, blocks)[1]
    assert cut[6:].numpy() == pytest.approx(whole[6:], 1e-4)


def test_a_loop_is_ended_when_it_starts():
    model = random_model(beam_size=1)
    pieces = model.vocabulary
    model.output_bias.assign(100.0 * tf.one_hot(pieces.ids["▁old"], len(pieces)))
    sources = tf.constant([" ".join(DOCUMENT * 2)])
    ids, zero = pieces.source(sources), tf.zeros([1], tf.int32)

    @tf.function(autograph=False)
    def length():
        review = Review.of(
            lambda source, *_: tf.zeros([tf.size(source), len(Problem)], tf.bool),
            *(model, sources, zero, zero < 0, zero),
        )
        decoder = DocumentDecoder(model, model.config.search)
        found, *_ = decoder(Sentences(ids, ids[:, :0], zero, zero), zero == 0, zero, review)
        return padded.lengths(found.tokens)[0, 0]

    assert 3 < length() < 10 < ids.shape[1]


# What a model might write. It copies every other sentence.
SCRIPT = {
    "The tide rose, the boats left.": "Die Flut, die Flut, die Flut, die Flut, die",
    "The tide rose,": "Die Flut stieg.",
    "The boats left.": "Die Boote fuhren ab.",
    "We have 14 nets.": "Wir haben 41 Netze.",
    "Good morning.": "Guten Morgen.",
    "Captain:": "Kapitän:",
    "Der Wind dreht heute Nacht.": "Der Wind wird gedreht.",
    "Ha ha ha!": "Haha!",
}
EXPECTED = [
    ("The tide rose, the boats left.", "Die Flut stieg, die Boote fuhren ab.", ""),
    ("We have 14 nets.", "Wir haben 41 Netze.", "number"),
    ("", "", ""),
    ("Nobody knows why.", "Nobody knows why.", "copy"),
    ("Captain: Good morning.", "Kapitän: Guten Morgen.", ""),
    ("Der Wind dreht heute Nacht.", "Der Wind dreht heute Nacht.", ""),
    ("Ha ha ha ha ha ha ha!", "Haha!", "length"),
    ("Noon", "Mittag", ""),
    ("Captain: Tue", "Kapitän: Di", ""),
    ("MAY", "MAI", ""),
    ("may", "may", "copy"),
]


class ScriptedDecoder:
    def __init__(self, model, config, alternatives=1):
        self.vocabulary, self.alternatives = model.vocabulary, alternatives

    def __call__(self, sentences, wanted, block, review):
        text = sources = self.vocabulary.decode(sentences.source)
        for source, target in SCRIPT.items():
            text = tf.where(sources == source, target, text)
        tokens = self.vocabulary.target(tf.where(wanted, text, ""))[:, None]
        zeros = tf.zeros([tf.size(text), 1])
        found = Hypotheses.empty(tf.size(text), 1, 1, 1)
        rank = tf.where(wanted[:, None], zeros, -float("inf"))
        found, never = found._replace(tokens=tokens, rank=rank, log_prob=zeros), zeros[:, 0] > 0
        return Decoded(found, never, never, 0 * block + padded.PAD)


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(text_decoder, "DocumentDecoder", ScriptedDecoder)

    def translate(lines, **settings):
        model = random_model(vocabulary(), source_language="en", target_language="de", **settings)
        decoder = text_decoder.TextDecoder(model, model.config.search)
        result = tf.function(decoder.documents, autograph=False)(tf.constant(["\n".join(lines)]))
        assert result.status == Status.IN_TARGET_LANGUAGE * ("Der Wind" in "".join(lines))
        texts, problems = (
            strings(x)[0].split("\n") for x in (result.translations, result.problems)
        )
        return list(zip(lines, texts, problems, strict=True))

    return translate


def test_clauses_are_the_last_resort_and_what_is_left_is_reported(scripted):
    assert scripted([line for line, _, _ in EXPECTED]) == EXPECTED


def test_a_stock_line_gets_its_listed_translation_only_with_the_phrasebook(scripted):
    expected = {
        "Sign Out": "Abmelden",
        "[DOOR SLAMS]": "[TÜR SCHLÄGT ZU]",
        "(Man sighs)": "(Mann seufzt)",
        "Captain: Watch out!": "Kapitän: Vorsicht!",
        "sign out": "sign out",  # The end of some sentence.
        "Hurry up.": "Hurry up.",  # This model has no form of address to choose by.
    }
    assert {a: b for a, b, _ in scripted([*expected], phrasebook=True)} == expected
    assert scripted(["Sign Out"])[0][1] != "Abmelden"


def test_a_listed_translation_is_an_alternative(monkeypatch):
    monkeypatch.setattr(text_decoder, "DocumentDecoder", ScriptedDecoder)
    model = random_model(vocabulary(), source_language="en", target_language="de")
    decoder = text_decoder.TextDecoder(model, model.config.search)
    result = tf.function(decoder.documents, autograph=False)(tf.constant(["Noon"]))
    assert strings(result.alternatives[0]) == ["Mittag"] and result.ranks[0, 0] == 0


def test_without_repair_the_models_own_text_is_still_checked(scripted):
    ((line, text, problems),) = scripted([EXPECTED[0][0]], repair=False)
    assert text == SCRIPT[line]
    assert {"loop", "cut_off"} <= set(problems.split(","))
