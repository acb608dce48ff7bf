"""The bundled models on model-written sentences."""

import functools
import re

import pytest

from docmt_tf import Translator
from docmt_tf.models.loading import load_model
from docmt_tf.models.run_folder import Blueprint

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("bundled")]

PRONOUNS = {
    "en-de": {
        "Er": ["table", "chair", "coat", "key"],
        "Sie": ["lamp", "bag", "bottle", "camera"],
        "Es": ["book", "house", "bicycle", "knife"],
    },
    "en-fr": {"Il": ["book", "coat", "knife", "bed"], "Elle": ["lamp", "table", "chair", "car"]},
}
LETTERS = {
    "en-de": {
        "Austria buys a lot of oil.": ["Österreich", "Öl"],
        "The doctors flew to Egypt.": ["Ärzte", "Ägypten"],
        "The public likes the changes.": ["Öffentlichkeit", "Änderungen"],
        "She teaches ecology and economy.": ["Ökologie"],
    },
    "en-fr": {
        "At Christmas my sister visits Israel.": ["Noël", "sœur", "Israël"],
        "The naive farmer sold his corn.": ["naïf", "maïs"],
        "Are you sure about the cost?": ["Êtes", "sûr", "coût"],
    },
}


@functools.cache
def translator(name):
    return Translator.load(name)


@pytest.mark.parametrize("name", PRONOUNS)
def test_a_pronoun_takes_its_gender_from_the_sentence_before(name):
    cases = [(pronoun, noun) for pronoun, nouns in PRONOUNS[name].items() for noun in nouns]
    documents = [[f"My aunt gave me a {noun}.", "It is rather heavy."] for _, noun in cases]
    translations = translator(name).translate(documents)
    wrong = [t for t, (p, _) in zip(translations, cases, strict=True) if t[1].split()[0] != p]
    assert len(wrong) <= 1, wrong


@pytest.mark.parametrize("name", LETTERS)
@pytest.mark.parametrize("repair", [True, False], ids=["repaired", "the model alone"])
def test_the_added_letters_are_written(name, repair):
    chosen = translator(name) if repair else Translator.load(name, repair=False)
    translations = chosen.translate([[source] for source in LETTERS[name]])
    text = " ".join(line for (line,) in translations)
    missing = [word for words in LETTERS[name].values() for word in words if word not in text]
    assert len(missing) <= (0 if repair else 2), text


@pytest.mark.parametrize("name", PRONOUNS)
def test_a_base_model_has_the_pronouns_letters_and_forms_of_address(name):
    nouns = {nouns[0]: pronoun for pronoun, nouns in PRONOUNS[name].items()}
    gaps = [], ["Really?", "Yes."]
    documents = [
        [f"My aunt gave me a {noun}.", *gap, "It is rather heavy."]
        for gap in gaps
        for noun in nouns
    ]
    count = len(documents)
    documents += [[source] for source in LETTERS[name]]
    model = Translator.load(f"{name}-base", precision="int8")
    found = [lines[-1] for lines in model.translate(documents)]
    assert [text.split()[0] for text in found[:count]] == [*nouns.values()] * len(gaps)
    for text, words in zip(found[count:], LETTERS[name].values(), strict=True):
        assert all(word in text for word in words), text
    for form, words in ADDRESS[name].items():
        assert re.search(
            words, model.translate([["Did you lose your keys?"]], formality=form)[0][0]
        )


def test_what_the_model_cannot_read_comes_through():
    lines = [
        "Ready 🦊 Let us go to Łódź.",
        "Hello {name}",
        "<i>now</i>",
        r"Open D:\My Work\plan.txt.",
    ]
    text = " ".join(*translator("en-de").translate([lines]))
    assert all(s in text for s in ("🦊", "Łódź", "Hallo {name}", "<i>", "</i>", lines[3][5:-1]))


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("Airport", r"Flughafen"),
        ("Water Quality", r"Wasserqualität"),
        ("WHY IS THE DOOR OPEN?", r"WARUM IST DIE TÜR \w+\?"),
        ("He sold eighty-three sheep.", r"Er .*\b83 Schafe.*"),
        ("Der Zug kommt heute später an.", r"Der Zug kommt heute später an\."),
        ("“Who is there?” she asked.", r"„Wer [^„“”]*“,? fragte sie\."),
        ("Ha ha ha ha ha ha ha!", r"Ha(,? ha){6}!"),
    ],
)
def test_text_as_people_write_it(source, pattern):
    ((_, found),) = translator("en-de").translate_checked([["We arrived at noon.", source]])
    assert re.fullmatch(pattern, found.text) and not found.problems, found


def test_a_very_long_sentence_keeps_all_its_clauses():
    years = range(1951, 1969)
    source = ", and ".join(f"in {year} the town built another school" for year in years) + "."
    (((text, problems),),) = translator("en-de").translate_checked([[source.capitalize()]])
    assert re.findall(r"\d+", text) == list(map(str, years)) and not problems, text


ADDRESS = {
    "en-de": {"formal": r"\b(Sie|Ihre?[mnr]?)\b", "informal": r"\b([Dd]u|dich|dir|deine?[mnr]?)\b"},
    "en-fr": {"formal": r"\b([Vv]ous|votre|vos)\b", "informal": r"\b([Tt]u|toi|ton|ta|tes)\b"},
}


@pytest.mark.parametrize("name", ADDRESS)
@pytest.mark.parametrize("form", ["formal", "informal", None])
def test_a_document_has_one_form_of_address(name, form):
    lines = ["Mom, can you help me?", "Sir, do you have your ticket?", "I think you are right."]
    (found,) = translator(name).translate([lines], formality=form)
    shown = [[x for x, words in ADDRESS[name].items() if re.search(words, text)] for text in found]
    assert shown in [[[x]] * 3 for x in ADDRESS[name] if form in (x, None)], found


@pytest.mark.parametrize(
    ("name", "informal"),
    [("en-de", r"(Zeig|Geh|Hör)e?t?\b"), ("en-fr", r"(Reste|Regarde|Viens)\b")],
)
def test_an_order_is_formal_too(name, informal):
    orders = ["Show the hidden files.", "Go to the next page.", "Stay here.", "Watch the video."]
    found = translator(name).translate([[order] for order in orders], formality="formal")
    assert [text for (text,) in found if re.match(informal, text)] == []


def test_text_in_the_target_language_is_counted(caplog):
    translator("en-de").translate([["Wir fahren morgen nach Hause.", "Yes.", "Das ist schön."]])
    assert "2 of 3 sentences are in the target language" in caplog.text


def test_she_and_they_survive_an_informal_address():
    ((she, they),) = translator("en-de").translate(
        [["She knows you.", "They live in Bonn."]], formality="informal"
    )
    assert she == "Sie kennt dich." and re.fullmatch(r"Sie (leben|wohnen) in Bonn\.", they)


def test_a_term_is_inflected_and_its_pronoun_follows():
    lines = ["I bought a lamp.", "It is old."]
    ((bought, old),) = translator("en-de").translate([lines], glossary={"lamp": "Strahler"})
    assert "einen Strahler" in bought and old == "Er ist alt."


@pytest.mark.parametrize("name", ADDRESS)
def test_a_name_stays_a_name(name):
    lines = ["Thank you, Hope.", "Hope is late again.", "There is no hope."]
    (found,) = translator(name).translate([lines])
    assert ["Hope" in text for text in found] == [True, True, False], found


def test_a_stock_line_takes_the_documents_form_and_gives_way_to_a_glossary():
    model, lines = translator("en-de"), ["Hurry up!", "Sign out"]
    assert model.translate([lines], formality="informal") == [["Beeil dich!", "Abmelden"]]
    with_term = model.translate([lines], glossary={"sign out": "Ausloggen"})
    assert with_term == [["Beeilen Sie sich!", "Ausloggen"]]


def test_a_run_that_starts_from_a_bundled_model_learns_its_own_wording():
    start = load_model("en-de")
    assert start.config.search.phrasebook
    assert not Blueprint.starting_from(start, {}, "", 4).config.search.phrasebook
