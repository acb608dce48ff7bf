"""Labels, keywords, emphasis and first letters, from a user's line to its translation."""

import functools
import string

import pytest
import tensorflow as tf

from docmt_tf.data.vocabulary_training import train_vocabulary
from docmt_tf.graph import text_decoder
from docmt_tf.text.rewriting.emphasis import Emphasis
from docmt_tf.text.rewriting.rewritten import Rewritten
from tests.graph import test_repair
from tests.support import random_model
from tests.text.test_protection import strings

USUAL = "so Peter the voice on radio never very garden price delete to it is who NASA NEVER"
# What the model writes. It copies all else.
SCRIPT = {
    "Voice on the radio:": "Stimme im Radio:",
    "Peter field:": "Peterfeld:",
    "Rose garden:": "Rosengarten:",
    "Price:": "Preis:",
    "It is so.": "Es ist so.",
    "It is never so.": "Es ist nie so.",
    "never": "Niemals",
    "Type delete to go.": "Tippe löschen ein.",
    "Type XQ1 to go.": "Tippe XQ1 ein.",
    "XQ1: It is so.": "XQ1: Es ist so.",
    "Limited": "begrenzt",
}
EXPECTED = {
    "VOICE ON THE RADIO: It is so.": "STIMME IM RADIO: Es ist so.",
    "VOICE ON THE RADIO: IT IS SO.": "STIMME IM RADIO: ES IST SO.",
    "PETER FIELD: It is so.": "PETER FIELD: Es ist so.",
    "ROSE GARDEN: It is so.": "ROSENGARTEN: Es ist so.",
    "PRICE: It is so.": "PREIS: Es ist so.",
    "It is NEVER so.": "Es ist NIE so.",
    "Type DELETE to go.": "Tippe DELETE ein.",
    "Limited": "Begrenzt",
}


@functools.cache
def vocabulary():
    letters = " ".join(string.printable.strip() + "öé")
    return train_vocabulary(lambda: [USUAL] * 50 + [letters], 700, "bpe")


def translate(monkeypatch, lines, language):
    monkeypatch.setattr(test_repair, "SCRIPT", SCRIPT)
    monkeypatch.setattr(text_decoder, "DocumentDecoder", test_repair.ScriptedDecoder)
    model = random_model(vocabulary(), source_language=language, target_language="de")
    decoder = text_decoder.TextDecoder(model, model.config.search)
    result = tf.function(decoder.documents, autograph=False)(tf.constant(["\n".join(lines)]))
    return dict(zip(lines, strings(result.translations)[0].split("\n"), strict=True))


def test_capitals_come_through_the_graph(monkeypatch):
    assert translate(monkeypatch, list(EXPECTED), "en") == EXPECTED


def test_another_language_has_no_english_keywords_or_names(monkeypatch):
    found = translate(monkeypatch, ["Type DELETE to go.", "PETER FIELD: It is so."], "it")
    assert list(found.values()) == ["Tippe löschen ein.", "PETERFELD: Es ist so."]


@pytest.mark.parametrize(
    ("source", "gloss", "written", "shown"),
    [
        ("it is VERY so", "sehr", "Sehen ist sehr schön", "Sehen ist SEHR schön"),
        ("it is VERY so", "sehr", "sehr, SEHR schön", "sehr, SEHR schön"),
        ("it is VERY so", "sehr", "ganz schön", "ganz schön"),
        ("it is VERY so", "le pire", "le pire film", "le PIRE film"),
        ("it is VERY so", "", "", ""),
        ("the WHO is so", "wer", "sie werden die WHO", "sie werden die WHO"),
    ],
)
def test_emphasis_goes_to_the_word_most_like_its_gloss(source, gloss, written, shown):
    emphasis = Emphasis.of(tf.constant(["so NASA", source]), vocabulary().source)
    restored = emphasis.restore(tf.constant(["sehr", written]), tf.constant([gloss]))
    assert strings(restored) == ["sehr", shown]


@pytest.mark.parametrize(
    ("source", "written", "shown"),
    [
        ("Being late is bad.", "être en retard est mal.", "Être en retard est mal."),
        ("(Being late)", "(être en retard)", "(Être en retard)"),
        ("...And so?", "...et alors ?", "...Et alors ?"),
        ("and so", "et donc", "et donc"),
        ("The iPhone is new.", "iPhone est neuf.", "iPhone est neuf."),
        ("Use npm", "npm à utiliser", "npm à utiliser"),
        ("XQ1 files", "fichiers XQ1", "fichiers XQ1"),
        ("Three files", "3 fichiers", "3 fichiers"),
        ("Go", "წადი", "წადი"),
    ],
)
def test_a_translation_starts_with_a_capital_if_its_source_does(source, written, shown):
    rewritten = Rewritten.of(tf.constant([source]), vocabulary().source, "en")
    assert strings(rewritten.restore(tf.constant([written]), "fr")) == [shown]
