"""A language is one record, and no other language's rules run on it."""

import dataclasses
import pkgutil
import sys

import pytest
import tensorflow as tf

from docmt_tf.config import ModelConfig
from docmt_tf.languages import records
from docmt_tf.languages.record import Language, language_of
from docmt_tf.languages.sentences import split_sentences
from docmt_tf.text import address
from docmt_tf.text.checks.numbers import has_other_numbers
from docmt_tf.text.rewriting.rewritten import Rewritten
from tests.support import small_vocabulary

ROMANIAN = """
from docmt_tf.languages.record import Forms, Language, with_word

LANGUAGE = Language(forms=Forms(with_word("tu"), with_word("dumneavoastră"), ("tu",), ("dvs",)))
"""


def test_one_file_gives_a_language_its_forms_of_address(tmp_path, monkeypatch, request):
    config = ModelConfig(target_language="ro-MD", controls=("formal", "informal"))
    assert not config.settles_formality
    (tmp_path / "ro.py").write_text(ROMANIAN, "utf-8")
    monkeypatch.setattr(records, "__path__", [*records.__path__, str(tmp_path)])
    request.addfinalizer(language_of.cache_clear)
    request.addfinalizer(lambda: sys.modules.pop(f"{records.__name__}.ro"))
    language_of.cache_clear()
    assert config.settles_formality
    targets = tf.constant(["Unde ești tu?", "Și dumneavoastră?", "Da."])
    assert address.form_of(targets, targets, ("en", "ro")).numpy().tolist() == [-1, 1, 0]


@pytest.mark.parametrize(
    "code", [x.name for x in pkgutil.iter_modules(records.__path__) if "_" not in x.name]
)
def test_each_file_is_found_by_any_spelling_of_its_code(code):
    assert language_of(code) != Language()
    assert language_of(f"{code.upper()}_XX") is language_of(code)


def test_a_language_without_a_file_is_neutral():
    assert language_of("sw") == language_of(None) == language_of("no code") == Language()
    assert dataclasses.replace(language_of("hu"), quotes=Language.quotes) == Language()


def test_english_rules_do_not_run_on_other_languages():
    def respelled(language):
        text = tf.constant(["WE SEE I LAMP"])
        return Rewritten.of(text, small_vocabulary().source, language).text.numpy()[0].split()[2]

    assert (respelled("en"), respelled("it")) == (b"I", b"i")

    def differs(source, target, *languages):
        return has_other_numbers(tf.constant([source]), tf.constant([target]), languages)[0]

    assert not differs("At 5 pm.", "Um 17.", "en", "de")
    assert differs("Die 5 am Tisch.", "I 17 al tavolo.", "de", "it")
    assert not differs("Six nine.", "Hello.", "haw", "de")
    assert len(split_sentences('"Why?" Ann asked.', "en")) == 1
    assert len(split_sentences('"Why?" Ann asked.', "nl")) == 2
