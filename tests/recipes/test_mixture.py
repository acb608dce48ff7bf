"""Far cues, the sets of conventions and grammar, and the flagfile that mixes all sets."""

import random
from pathlib import Path

import pytest

from docmt_tf.errors import UserError
from recipes.context_data import address, conventions, distance, grammar, mixture
from recipes.context_data.__main__ import require_all, without_demo
from recipes.context_data.examples import Example
from recipes.context_data.languages import FRENCH, GERMAN
from recipes.context_data.material import divide
from recipes.context_data.sentences import Pair

CUE = Pair("Do you see the tower?", "Siehst du den Turm?")
PRONOUN = Pair("It leans.", "Er neigt sich.")
PLAIN = Pair("I am tired.", "Ich bin müde.")
AUNT = Pair("My aunt sleeps.", "Meine Tante schläft.")
FRIENDLY = Pair("Are you sure?", "Bist du sicher?")
POLITE = Pair("Are you ready?", "Sind Sie bereit?")
UNFIT = [
    Pair("My uncle sleeps.", "Mein Onkel schläft."),  # Of the antecedent's gender.
    Pair("I need a ladder.", "Ich brauche eine Leiter."),
    Pair("I know her.", "Ich kenne sie."),
]


@pytest.fixture(scope="module")
def spreader() -> distance.Spreader:
    material, _ = divide([], GERMAN, [PLAIN, AUNT, FRIENDLY, POLITE, *UNFIT])
    return distance.Spreader(material, address.label(material.pairs, GERMAN), lambda _: True)


def test_fillers_keep_the_cue_clear_and_the_form_of_address(spreader) -> None:
    far = spreader.all_far([Example((CUE, PRONOUN), label="m")] * 200, random.Random(1))
    assert {(x.pairs[0], x.pairs[x.focus]) for x in far} == {(CUE, PRONOUN)}
    assert {len(x.pairs) for x in far} == {3, 4}
    assert {pair for x in far for pair in x.pairs[1:-1]} == {PLAIN, AUNT, FRIENDLY}


def test_a_person_gets_no_rival_and_a_later_cue_stays_next(spreader) -> None:
    role, cue = Pair("The cook came.", "Der Koch kam."), Pair("He sang.", "Er sang.")
    examples = [Example((cue, role), label="m", focus=1), Example((role, cue), label="m", focus=0)]
    spread = spreader.spread(examples * 200, random.Random(1), are_people=True)
    assert all(x.pairs[x.focus] == role and AUNT not in x.pairs for x in spread)
    assert {x.pairs.index(role) - x.pairs.index(cue) for x in spread} == {-1, 1, 2, 3}


def test_long_documents_lose_no_cue_and_keep_one_form(spreader) -> None:
    polite = Pair("Do you see the tower?", "Sehen Sie den Turm?")
    examples = [Example((cue, PRONOUN), label="m") for cue in (CUE, polite)] * 200
    spread = spreader.spread([*examples, Example((CUE, POLITE))], random.Random(1))
    assert sum(x.pairs.count(PRONOUN) for x in spread) == len(examples)
    assert max(len(x.pairs) for x in spread) > 15
    assert not any({CUE, FRIENDLY} & {*x.pairs} and {polite, POLITE} & {*x.pairs} for x in spread)


@pytest.mark.parametrize(
    ("language", "month", "feet"), [(GERMAN, "Oktober", "Fuß"), (FRENCH, "Octobre", "pieds")]
)
def test_names_and_units_come_from_cldr(language, month, feet) -> None:
    examples = conventions.calendar_and_units(divide([], language)[0], 900, random.Random(1))
    pairs = [example.pairs[0] for example in examples]
    assert ("October", month) in pairs
    assert {feet in x.target or "Quadrat" in x.target for x in pairs if " feet" in x.source} == {
        True
    }


def test_orders_are_imperatives() -> None:
    formal, informal = Pair("Sing.", "Singen Sie."), Pair("Sing.", "Sing.")
    other = Pair("Sing and you win.", "Wenn du singst, gewinnst du.")
    found = address.Labelled([formal], [informal, other], [], [], {"sing"})
    sets = grammar.orders(found, GERMAN, 10, random.Random(1))
    assert sets == {
        "formal_orders": [Example((formal,))],
        "informal_orders": [Example((informal,))],
    }


def test_the_demo_is_not_trained_on() -> None:
    line = Path(__file__).parents[2].joinpath("examples/flea-market.txt").read_text().split("\n")[0]
    assert without_demo([Example((Pair(line, ""),)), Example((PLAIN,))]) == [Example((PLAIN,))]


def test_the_table_becomes_lists_of_the_sets_that_exist(tmp_path: Path, capsys) -> None:
    table = tmp_path / "table.txt"
    table.write_text(
        "a 2 0.5 - sentences - yes  # A note.\nb 1 0 - - - -\na 1 0 formal - t.tsv -\n"
    )
    (tmp_path / "a.de").write_text("Ja.\n")
    mixture.write_flagfile(tmp_path, "de", table)
    flags = (tmp_path / "mixture.cfg").read_text().replace(f"{tmp_path.resolve()}/", "")
    assert flags.replace('"', "").splitlines()[1:] == [
        "--train_source=a.en,a.en",
        "--train_target=a.de,a.de",
        "--train_weights=2,1",
        "--train_distillation=0.5,0",
        "--train_controls=,formal",
        "--train_docids=sentences,",
        "--train_glossary=,t.tsv",
        "--shortlist_from=shortlist.de,a.de",
    ]
    assert "without b" in capsys.readouterr().out
    table.write_text("a 2\n")
    with pytest.raises(UserError, match="line 1"):
        mixture.read_mixture(table)


def test_every_missing_corpus_is_named_at_once(tmp_path: Path) -> None:
    (tmp_path / "ntrex-en-fr").mkdir()
    for part in ("en", "fr", "docids"):
        (tmp_path / f"ntrex-en-fr/train.{part}").touch()
    with pytest.raises(UserError) as error:
        require_all(tmp_path, FRENCH, tmp_path)
    assert "ntrex" not in str(error.value)
    for name in ("tatoeba-en-fr", "train-en-fr.jsonl", "europarl-en-fr", *FRENCH.story_quotas):
        assert str(tmp_path / name) in str(error.value)
