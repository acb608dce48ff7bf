"""Terms, names and forms of address, as text and as ids."""

import random

import numpy as np
import pytest
import tensorflow as tf

from docmt_tf import Glossary
from docmt_tf.config import ModelConfig
from docmt_tf.data.vocabulary import TERM_PIECES, control_piece
from docmt_tf.graph import formality
from docmt_tf.languages.record import language_of
from docmt_tf.text import address, terms, verbatim
from docmt_tf.text.lines import Lines, has_several_sentences
from docmt_tf.text.names import find_names, mark_names
from docmt_tf.text.rewriting.rewritten import Rewritten
from docmt_tf.text.sources import source_ids
from docmt_tf.training.examples.annotation import BY_RULE, Annotation
from tests.support import small_vocabulary

ENGLISH = language_of("en")
NAMES = ENGLISH.names
MARKS, SHOWN = terms.MARKS, "⟨⟩⟫⟧_"  # Open; singular, plural, exact; a space.
VOCABULARY = small_vocabulary().extended(
    [*TERM_PIECES, *map(control_piece, ("formal", "informal"))]
)


def shown(tensor):
    return [text.decode().translate(str.maketrans(MARKS, SHOWN)) for text in tensor.numpy()]


def marked(*texts):
    return tf.constant([text.translate(str.maketrans(SHOWN, MARKS)) for text in texts])


def entries(*glossaries):
    rows = [(*entry, owner) for owner, x in enumerate(glossaries) for entry in x.items()]
    columns = [*zip(*rows, strict=True)] or [(), (), ()]
    return terms.Entries(*map(tf.constant, columns, (tf.string, tf.string, tf.int32)))


def mark(lines, *glossaries):
    owner = tf.range(len(lines)) % len(glossaries)
    return terms.mark_terms(tf.constant(lines), owner, entries(*glossaries), "en", verbatim.SPAN)


GLOSSARY = {
    "lamp": "L",
    "oil lamp": "O L",
    "lamp post light": "P",
    "city": "C",
    "mouse": "M",
    "won": "W",
}
GLOSSARY |= {
    "US": "USA",
    "us": "uns",
    "C++": "",
    "--force": "",
    "glass": "G",
    "glasses": "B",
    "灯": "D",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A Lamp's LAMPS, no lampshade.", "A ⟨L⟩'s ⟨L⟫, no lampshade."),
        ("oil-lamps and oil lamp post light", "⟨O_L⟫ and oil ⟨P⟩"),
        ("Cities, mice, glasses", "⟨C⟫, ⟨M⟫, ⟨B⟩"),
        ("The US won't tell us.", "The ⟨USA⟩ won't tell ⟨uns⟩."),
        ("c++ or C+", "⟨c++⟧ or C+"),
        (
            "{lamp} `a lamp` www.lamp.org lamp.txt <b>lamp</b>",
            "{lamp} `a lamp` www.lamp.org lamp.txt <b>⟨L⟩</b>",
        ),
        ("一盏灯。", "一盏⟨D⟩。"),
        ("Use --force now.", "Use ⟨--force⟧ now."),
        ("", ""),
    ],
)
def test_terms_match_on_words_longest_first_in_any_case_and_number(line, expected):
    assert shown(mark([line], GLOSSARY)) == [expected]
    sent = dict(Glossary.of(GLOSSARY).candidates(line, "en"))
    assert shown(mark([line], sent)) == [expected]


SPELLINGS = {"IT": "EDV", "CPU": "P", "US": "USA", "us": "uns", "A": "L", "AI model": "K"}
SPELLINGS |= {"add": "A", "sign in": "V", "sign-in": "N", "follow-up": "F", "Acme": ""}
SPELLINGS |= {"Straße": "S", "office": "B", "οδός": "O", "USB": "U", "ガス": "G", "m2": "Q"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("It is IT, and its CPUs use it.", "It is ⟨EDV⟩, and its ⟨P⟫ use it."),
        ("Us, the US and us", "⟨uns⟩, the ⟨USA⟩ and ⟨uns⟩"),
        ("As a rule, A is a cpu.", "As a rule, ⟨L⟩ is a cpu."),
        ("AI Models, no ai model", "⟨K⟫, no ai model"),
        ("add an add-on, re‑add, Acme-add", "⟨A⟩ an add-on, re‑add, Acme-add"),
        ("-add - add--add- (add)-x", "-⟨A⟩ - ⟨A⟩--⟨A⟩- (⟨A⟩)-x"),
        ("Sign in at the Sign-in.", "⟨V⟩ at the ⟨N⟩."),
        ("We follow up on follow‐ups.", "We follow up on ⟨F⟫."),
        ("STRASSE, STRAẞE, strasse, oﬃce, ΟΔΌΣ", "⟨S⟩, ⟨S⟩, ⟨S⟩, ⟨B⟩, ⟨O⟩"),
        ("ＵＳＢ, 5 m²", "⟨U⟩, 5 ⟨Q⟩"),
    ],
)
def test_acronyms_hyphens_and_variant_letters_match_as_they_are_meant(line, expected):
    assert shown(mark([line], SPELLINGS)) == [expected]
    sent = dict(Glossary.of(SPELLINGS).candidates(line, "en"))
    assert shown(mark([line], sent)) == [expected]


@pytest.mark.parametrize("seed", range(3))
def test_matching_equals_a_plain_search_and_keeps_glossaries_apart(seed):
    generator = random.Random(seed)

    def phrase(most):
        return " ".join(generator.choices("abc", k=generator.randint(1, most)))

    glossaries = [{phrase(4): f"T{n}" for n in range(6)} for _ in range(4)]
    lines = [phrase(14) for _ in range(60)]

    def expected(line, glossary):
        words = line.split()
        for size in range(4, 0, -1):
            for start in range(len(words) - size + 1):
                if target := glossary.get(" ".join(words[start : start + size])):
                    words[start : start + size] = [f"⟨{target}⟩", *[""] * (size - 1)]
        return " ".join(filter(None, words))

    wanted = [expected(line, glossaries[number % 4]) for number, line in enumerate(lines)]
    assert shown(mark(lines, *glossaries)) == wanted


def test_a_term_counts_in_any_inflection_and_a_name_only_as_it_is():
    cases = {
        ("⟨Haus⟩", "Die Häuser."): True,
        ("⟨Strahler⟩", "mit Deckenstrahlern"): True,
        ("⟨Strahler⟩", "Der Strahl."): False,
        ("⟨Fußweg⟩", "AUF FUSSWEGEN"): True,
        ("⟨cheval⟩", "Chevaux"): True,
        ("⟨base_de_données⟩", "des bases de données"): True,
        ("⟨base_de_données⟩", "une base"): False,
        ("⟨Ei⟩", "kein Huhn, eine Lampe"): False,
        ("⟨Öl⟩", "der Ölpreis"): True,
        ("⟨laufen⟩", "er läuft"): True,
        ("⟨C++_(neu⟩", "C++ neu"): True,
        ("⟨Hope⟧", "Hopes Hut"): True,
        ("⟨Hope⟧", "hope und Hoffnung"): False,
    }
    wanted, translations = zip(*cases, strict=True)
    found = terms.are_placed(marked(*wanted), tf.constant(translations)).numpy()
    assert dict(zip(cases, found, strict=True)) == cases


def test_a_name_is_marked_throughout_its_document_but_not_as_another_word():
    lines = [
        "Hope is here.",
        "I met Hope and May.",
        "Hope you can come.",
        "The Hope is a ship.",
        "May said so in May.",
        "May Tom come?",
        "Hope is here.",
    ]
    text, owner = tf.constant(lines), tf.constant([0] * 6 + [1])
    assert shown(mark_names(text, owner, find_names(text, owner, entries(), NAMES), NAMES)) == [
        "⟨Hope⟧ is here.",
        "I met ⟨Hope⟧ and ⟨May⟧.",
        *lines[2:4],
        "⟨May⟧ said so in May.",
        *lines[5:],
    ]
    given = find_names(text, owner, entries({}, {"Hope": ""}), NAMES)
    assert shown(mark_names(text, owner, given, NAMES))[-1] == "⟨Hope⟧ is here."


def test_no_rewriting_touches_a_term():
    lines = tf.constant(["WE SEE IT", "we see it twenty-one times"])
    rewritten = Rewritten.of(
        marked("WE SEE ⟨Lamp⟩", "we see ⟨TABLE_twenty-one⟩ twenty-one times"),
        VOCABULARY.source,
        "en",
        lines,
    )
    assert shown(rewritten.text) == ["We see ⟨Lamp⟩", "we see ⟨TABLE_twenty-one⟩ 21 times"]
    assert rewritten.is_shouted.numpy().tolist() == [True, False]


def test_a_users_text_makes_no_mark_and_no_control():
    raw = marked("we ⟨buy⟩ it", "<term> a </term> <control formal>")
    ids = source_ids(VOCABULARY, Lines.prepare(raw, VOCABULARY).sentences, tf.constant([-1, -1]))
    assert max(ids.flat_values) < len(small_vocabulary())


def test_ids_have_the_control_first_and_the_marks_around_each_term():
    formal = VOCABULARY.ids["<control_formal>"]
    sentences, control = (
        marked("we see ⟨red_lamp⟫, it", "⟨table⟩", ""),
        tf.constant([formal, -1, formal]),
    )
    found = source_ids(VOCABULARY, sentences, control).to_list()
    assert ["".join(VOCABULARY.pieces[token] for token in ids) for ids in found] == [
        "<control_formal>▁we▁see<term>▁red▁lamp</terms>,▁it",
        "<term>▁table</term>",
        "",
    ]
    plain = source_ids(small_vocabulary(), sentences[:1], tf.constant([-1]))
    assert plain.to_list() == small_vocabulary().source.ragged(["we see red lamp, it"]).to_list()


FORMS = {
    "de": [
        ("Can you come?", "Können Sie kommen?", 1),
        ("You are late.", "Sie sind spät dran.", 1),
        ("She is late.", "Sie ist spät dran.", 0),
        ("They said: she knows.", "Sie sagten: Sie weiß es.", 0),
        ("It is her dog.", "Ihr Hund ist es, sagt sie.", 0),
        ("Your dog is here.", "Dein Hund ist hier.", -1),
        ("Are you two ready?", "Seid ihr beiden fertig?", -1),
        ("We saw the Cirque du Soleil.", "Wir sahen den Cirque du Soleil in Düren.", 0),
        ("Close the lid.", "Schließ den Deckel.", -1),
        ("Ask the driver.", "Frage den Fahrer.", -1),
        ("If it is cold, take a coat.", "Wenn es kalt ist, nimm einen Mantel.", -1),
        ("Open the file", "Öffnet die Datei", -1),
        ("Opens the file", "Öffnet die Datei", 0),
        ("Open the file", "Die Datei öffnen", 0),
        ("Question of the day", "Frage des Tages", 0),
        ("Memory full", "Speicher voll", 0),
        ("But I go alone.", "Aber ich gehe allein.", 0),
        ("Am I going?", "Gehe ich?", 0),
    ],
    "fr": [
        ("Come in, please.", "Entrez, merci.", 1),
        ("I love you.", "Je t’aime.", -1),
        ("You two are late.", "Vous êtes en retard.", 0),
        ("The tone is stubborn enough.", "Le ton est assez têtu.", 0),
        ("Come on, take it!", "Allez, prends-le !", -1),
        ("Go home.", "Allez à la maison.", 1),
        ("Has he a date at home?", "A-t-il un rendez-vous chez lui ?", 0),
        ("Wait for me.", "Attends-moi.", -1),
        ("Close the door.", "Ferme la porte.", -1),
        ("Closes the window", "Ferme la fenêtre", 0),
        ("Copy of the letter", "Copie de la lettre", 0),
        ("Well, well!", "Tiens, tiens !", 0),
    ],
}


@pytest.mark.parametrize("language", FORMS)
def test_a_form_of_address_is_told_from_its_lookalikes(language):
    sources, targets, forms = zip(*FORMS[language], strict=True)
    found = address.form_of(tf.constant(sources), tf.constant(targets), ("en", language))
    assert tuple(found.numpy()) == forms


def test_by_rule_a_sentence_without_a_form_takes_that_of_its_document():
    pairs = [("You go.", "Du gehst."), ("Yes.", "Ja."), ("You go.", "Jetzt gehen Sie.")]
    sides = [tf.constant([pairs[n][side] for n in (0, 1, 0, 1, 2)] * 100) for side in (0, 1)]
    document = np.repeat(range(200), [2, 3] * 100)
    ids = Annotation(BY_RULE, None, ("en", "de")).control_ids(VOCABULARY, *sides, document)
    formal, informal = (VOCABULARY.ids[control_piece(x)] for x in ("formal", "informal"))
    rows = ids.reshape(100, 5).tolist()
    assert {tuple(row[:2]) for row in rows} == {(informal, informal), (-1, -1)}
    assert {tuple(row[2:]) for row in rows} == {(informal, -1, formal), (-1, -1, -1)}


def test_a_poll_asks_a_few_short_sentences_of_each_document_from_all_over_it():
    long = "Do you know " + "that " * 30
    documents = [["Thank you.", long, *["Do you?", "No."] * 120], ["Yes.", long], ["You."] * 3]
    sources = tf.constant([sentence for document in documents for sentence in document])
    owner = tf.repeat([0, 1, 2], [*map(len, documents)])
    config = ModelConfig(source_language="en")
    (voters,) = formality._sample(sources, owner >= 0, owner, 3, config).numpy().nonzero()
    assert voters.tolist() == [*range(2, 242, 24), 243, 244, 245, 246]


@pytest.mark.parametrize(
    ("informal", "formal", "form"),
    [
        (0, 0, 1),
        (1, 0, -1),
        (1, 1, 1),
        (2, 1, -1),
        (3, 2, 1),
        (4, 1, -1),
        (12, 28, 1),
        (20, 20, -1),
    ],
)
def test_a_small_poll_needs_a_clear_lead_to_be_informal(informal, formal, form):
    votes = tf.constant([0] + [-1] * informal + [1] * formal)
    assert formality._elected(votes, votes * 0, 1).numpy().tolist() == [form]


def test_a_line_of_several_sentences_is_told_from_one_with_abbreviations():
    lines = {
        "We came. It was late.": True,
        "Is it red? “Yes.”": True,
        "It ended in 1999. Then we left.": True,
        "他来了。我们走了。": True,
        "Mr. Lee met J. R. Smith, e.g. Tom's boss, in the U.S. Senate.": False,
        "1. Open the door.": False,
        "“Really?” Anna asked.": False,
        "I was... Well, type `a. B` now.": False,
    }
    found = has_several_sentences(tf.constant([*lines]), ENGLISH)
    assert dict(zip(lines, found.numpy(), strict=True)) == lines


def test_training_marks_the_target_that_the_reference_has():
    annotation = Annotation("", Glossary([("lamp", "Lampe"), ("lamp", "Leuchte")]), ("en", "de"))
    sources = tf.constant([f"{number} lamps" for number in range(90)])
    found = shown(
        annotation.with_terms(sources, tf.constant(["Leuchten", "Lampen", "Lichter"] * 30))
    )
    kinds = [{line.split()[1] for line in found[kind::3]} for kind in range(3)]
    assert kinds == [{"⟨Leuchte⟫", "lamps"}, {"⟨Lampe⟫", "lamps"}, {"lamps"}]


def test_the_pieces_against_a_form_are_the_other_ones_pronouns():
    pieces = ["▁du", "▁Dich", "du", "dich", "▁dumm", "▁Sie", "▁sie", "▁Ihrem"]
    vocabulary = VOCABULARY.extended(pieces)
    rows = address.pieces_against(tf.constant([1, -1, 0]), vocabulary, "de-AT").numpy()
    found = [{vocabulary.pieces[token] for token in row if token} for row in rows]
    assert found == [{"▁du", "▁Dich", "dich"}, {"▁Sie", "▁Ihrem"}, set()]


def test_a_pronoun_of_several_pieces_is_banned_as_the_tokenizer_spells_it():
    formal, neither = address.spellings_against(tf.constant([1, 0]), VOCABULARY, "fr").numpy()
    (spelled,) = VOCABULARY.target(tf.constant(["te"])).numpy().tolist()
    assert len(spelled) > 1
    assert [*spelled[::-1], 0][:3] in formal.tolist()
    assert not neither.any()
    assert address.spellings_against(tf.constant([0]), VOCABULARY, "fr").shape == (1, 0, 3)
