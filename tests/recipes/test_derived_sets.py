import random

import pytest

from recipes.context_data import everyday, gender, senses, terms
from recipes.context_data.languages import FRENCH, GERMAN
from recipes.context_data.material import divide
from recipes.context_data.sentences import Pair, Run, clean
from recipes.context_data.tables import fill, read_table
from recipes.context_data.translations import Translation, Translations
from tests.recipes.samples import LONE_PAIRS, TALK


@pytest.fixture(scope="module")
def material():
    return divide([], GERMAN, LONE_PAIRS, dev_runs=[Run("ted", "talk", tuple(TALK))])


def test_an_order_ends_as_its_english_does():
    assert clean("Sit down.", "Setz dich!", GERMAN).target == "Setz dich."
    assert clean("Sit down!", "Assieds-toi.", FRENCH).target == "Assieds-toi !"


def test_sentences_that_add_nothing_are_left_out():
    pairs = [Pair(f"I live in Boston{end}", "") for end in (".", "!", "?", "...", "!!", "?!")]
    novel = Pair("Owls hunt at night.", "")
    chosen = everyday.most_varied([*pairs, novel], 5)
    assert novel in chosen
    assert pairs[-1] not in everyday.most_varied([*pairs, novel], 99)


def test_an_aside_leaves_nouns_and_the_polite_pronoun_their_capitals(material):
    speaker, well = everyday.Speaker(material[0], random.Random(0)), Pair("Well,", "Nun,")
    lines = {
        Pair("You are late.", "Sie sind spät dran."): "Nun, Sie sind spät dran.",
        Pair("They are late.", "Sie sind spät dran."): "Nun, sie sind spät dran.",
        Pair("Money helps.", "Geld hilft."): "Nun, Geld hilft.",
        Pair("A key fell.", "Ein Schlüssel fiel."): "Nun, ein Schlüssel fiel.",
    }
    assert {pair: speaker.opened(well, pair).target for pair in lines} == lines


def test_a_real_role_is_made_feminine_with_its_article(material):
    ((masculine, feminine),) = (x.values() for x in gender.real_role_sentences(material[0]))
    assert masculine.source == feminine.source
    assert feminine.target == "Die Lehrerin öffnete ein Fenster."


def test_a_repeated_word_keeps_its_translation(material):
    translations = Translations(material[0].pairs, GERMAN)
    assert translations.synonyms(Translation("car", "Auto")) == [("car", "Fahrzeug")]
    used = [
        {word for pair in example.pairs for word in ("Auto", "Fahrzeug") if word in pair.target}
        for example in terms.examples(translations, 10, random.Random(0))
    ]
    assert {*map(frozenset, used)} == {frozenset({"Auto"}), frozenset({"Fahrzeug"})}


def test_only_the_context_tells_the_dev_items_on_terms_apart(material):
    translations = Translations(material[0].pairs, GERMAN)
    real, swapped = (
        x.contrastive_item() for x in terms.dev_examples(material[1], translations, set())
    )
    assert real["candidates"] == swapped["candidates"][::-1]
    assert "Auto" in real["target_before"][0] and "Fahrzeug" in swapped["target_before"][0]


@pytest.mark.parametrize("language", [GERMAN, FRENCH], ids=["de", "fr"])
def test_every_listed_word_has_senses_that_a_carrier_tells_apart(language):
    carriers = read_table("carriers", language)
    for row in read_table("senses", language):
        own = senses.senses_of(row)
        for carrier in (carrier for carrier in carriers if carrier.kinds == row.kinds):
            sources, targets = zip(*(fill(carrier, language, x.word) for x in own), strict=True)
            assert len(set(sources)) == 1 < len(set(targets)), row
            assert not set("{}/_") & set("".join(targets)), carrier
