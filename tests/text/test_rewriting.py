"""What the model sees of text as people write it, and the form that its answer gets."""

import functools
import random
import string

import pytest
import tensorflow as tf
from unicode_rbnf import RbnfEngine

from docmt_tf.data.vocabulary_training import train_vocabulary
from docmt_tf.languages.record import NumberWords, language_of
from docmt_tf.languages.records.en_numbers import NUMBER_WORDS
from docmt_tf.text.lines import without_label
from docmt_tf.text.rewriting.casing import is_heading
from docmt_tf.text.rewriting.number_words import with_digits
from docmt_tf.text.rewriting.repeated_words import Shortened
from docmt_tf.text.rewriting.rewritten import Rewritten
from docmt_tf.text.rewriting.spelling import respelled
from tests.text.test_protection import strings

USUAL = "so who shut the door in Paris I never told NASA"


@functools.cache
def tokenizer():
    letters = " ".join(string.printable.strip())
    return train_vocabulary(lambda: [USUAL] * 50 + [letters], 600, "bpe").source


@pytest.mark.parametrize(
    ("line", "seen", "written", "shown"),
    [
        ("WHO SHUT THE DOOR?", "Who shut the door?", "Wer schloss ab?", "WER SCHLOSS AB?"),
        ("I TOLD NASA IN PARIS.", "I told NASA in Paris.", "Ich öffne.", "ICH ÖFFNE."),
        ("I NEVER told NASA.", "I never told NASA.", "Nie.", "Nie."),
        ("Getting started", "Getting started", "Erste Schritte.", "Erste Schritte"),
        ("Page 3", "Page 3", "Seite 3.", "Seite 3."),  # It may be an ordinal.
        ("At 12 a.m., not 12 p.m.", "At 0 a.m., not 12 p.m.", "Um 0 Uhr.", "Um 0 Uhr."),
        ("12:30 AM, 1:12 am, 12 amps.", "0:30 AM, 1:12 am, 12 amps.", "0:30.", "0:30."),
        ("7 PM", "7 PM", "19 Uhr", "19 Uhr"),
        ("Ho, ho, ho, ho, ho, ho!", "Ho, ho, ho!", "He, he, he!", "He, he, he, he, he, he!"),
        ("“Who is it?”", "Who is it?", "Wer ist da?", "„Wer ist da?“"),
        ('"Who is it?"', "Who is it?", "„Wer ist da?”", '"Wer ist da?"'),
        ("“Go,” I said.", '"Go," I said.', "„Geh”, sagte ich.", "„Geh“, sagte ich."),
        ("‘Don’t,’ I said.", '"Don’t," I said.', '"Nein", sagte ich.', "„Nein“, sagte ich."),
        ("I said, “Wait.", 'I said, "Wait."', 'Ich sagte: "Warte."', "Ich sagte: „Warte."),
        ("It is late.”", "It is late.", "Es ist spät.", "Es ist spät.“"),
        ("A “so” b.", 'A "so" b.', 'Ein "so" b."', "Ein „so“ b."),
        ("I ask: “Who?”", 'I ask: "Who?"', 'Ich frage: " Wer? "', "Ich frage: „Wer?“"),
        (
            "“‘Go’ is it,” I said.",
            '""Go" is it," I said.',
            '""Geh" ist es", so.',
            "„„Geh“ ist es“, so.",
        ),
        ("It is--“Go.”", 'It is - "Go."', 'Es ist - "Geh."', "Es ist - „Geh.“"),
        ("So--I--well, use --go.", "So - I - well, use --go.", "Also - ja.", "Also - ja."),
    ],
)
def test_the_model_sees_a_plain_sentence_and_the_reader_its_form(line, seen, written, shown):
    rewritten = Rewritten.of(tf.constant(["So.", line]), tokenizer(), "en")
    assert strings(rewritten.text) == ["So.", seen]
    assert strings(rewritten.restore(tf.constant(["Also.", written]), "de")) == ["Also.", shown]


def test_french_gets_guillemets_with_spaces_that_do_not_break():
    rewritten = Rewritten.of(tf.constant(["“Go,” I said."]), tokenizer(), "en")
    restored = rewritten.restore(tf.constant(['"Va", dis-je.']), "fr-CA")
    assert strings(restored) == ["«\xa0Va\xa0», dis-je."]


def test_every_number_of_several_words_becomes_its_digits():
    engine, generator = RbnfEngine.for_language("en"), random.Random(0)
    numbers = [n for n in [*range(21, 200), *generator.sample(range(10**6), 300)] if n % 10]
    spelled = [f"all {engine.format_number(n).text} hens" for n in numbers]
    written = with_digits(tf.constant(spelled), NUMBER_WORDS)
    assert strings(written) == [f"all {n} hens" for n in numbers]


def test_another_language_brings_its_own_number_words():
    french = NumberWords(
        phrase=r"\b(?:deux|trois) (?:mille|cent)(?: (?:deux|trois|cent))*\b",
        stays=r"\w+ \w+",
        values=(("deux", 2), ("trois", 3)),
        hundred="cent",
        thousand="mille",
    )
    text = tf.constant(["en deux mille trois cent deux", "deux mille", "twenty-one"])
    assert strings(with_digits(text, french)) == ["en 2302", "deux mille", "twenty-one"]


def test_years_times_and_ordinals_become_digits_and_round_numbers_stay():
    expected = {
        "in nineteen sixty-two": "in 1962",
        "Her Thirty-First try": "Her 31st try",
        "at half past nine": "at 9:30",
        "a quarter to one": "12:45",
        "one or two thousand": "one or two thousand",
        "someone, often": "someone, often",
    }
    written = with_digits(tf.constant(list(expected)), NUMBER_WORDS)
    assert strings(written) == list(expected.values())


def test_headings_are_told_from_sentences():
    headings, others = ["Print", "Notes on the Second Edition"], ["Stop.", "We left", "and then"]
    assert (
        is_heading(tf.constant(headings + others), language_of("en")).numpy().tolist()
        == [True] * 2 + [False] * 3
    )


def test_a_speakers_label_is_set_apart():
    lines = ["Nurse: Sit down.", "[09:15] Dr. Ann Lee: Hello", "I mean this: go.", "Total: 12"]
    assert strings(without_label(tf.constant(lines))) == ["Sit down.", "Hello", *lines[2:]]


@pytest.mark.parametrize(
    ("language", "added", "written", "meant"),
    [
        ("de", "ÄÖ", "Äkostrom für Örztinnen", "Ökostrom für Ärztinnen"),
        ("de", "ÄÖ", "Ä, Äffchen, Öffnung, Übel", "Ä, Äffchen, Öffnung, Übel"),
        ("fr", "ÂÊŒëïœ", "Étre naœf à Noïl", "Être naïf à Noël"),
        ("fr", "ÂÊŒëïœ", "Étreinte, Égée, Œuf, œuf", "Étreinte, Égée, Œuf, œuf"),
        ("de", "", "Äkostrom", "Äkostrom"),
        (None, "ÄÖ", "Äkostrom", "Äkostrom"),
    ],
)
def test_an_added_letter_is_corrected_by_the_letters_around_it(language, added, written, meant):
    assert strings(respelled(tf.constant([written, ""]), added, language)) == [meant, ""]


def test_a_run_that_was_written_only_twice_gets_its_size_back():
    shortened = Shortened.of(tf.constant(["No, no, no, no, no!"] * 2 + ["So so."]))
    texts, are_short = shortened.stretch(tf.constant(["Nein, nein!", "Nein!", "So so."]))
    assert strings(texts) == ["Nein, nein, nein, nein, nein!", "Nein!", "So so."]
    assert are_short.numpy().tolist() == [False, True, False]
