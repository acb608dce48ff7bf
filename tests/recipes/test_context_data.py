import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from docmt_tf.documents import Document
from recipes.context_data.__main__ import build
from recipes.context_data.languages import FRENCH, GERMAN, Language
from recipes.context_data.lexicon import mine_genders, mine_nouns
from recipes.context_data.material import FRAME_TABLES, divide
from recipes.context_data.real_pronouns import find_mention, pronominalise
from recipes.context_data.sentences import Pair, clean_runs
from recipes.context_data.tables import Noun, Row, fill, read_table
from tests.recipes.samples import LONE_PAIRS, TALK, TRIP


def test_a_faulty_pair_cuts_the_document() -> None:
    document = Document(
        "talk",
        ("It’s late .", "We need 3 beds.", "“Good night."),
        ("Es ist spät.", "Wir brauchen 4 Betten.", "„Gute Nacht."),
    )
    assert [run.pairs for run in clean_runs("chat", document, GERMAN)] == [
        (Pair("It's late.", "Es ist spät."),),
        (Pair("Good night.", "Gute Nacht."),),
    ]


def test_mining_pairs_nouns_and_settles_their_gender() -> None:
    pairs = [
        Pair("I hear a drum.", "Ich höre eine Trommel."),
        Pair("Hit the drum.", "Schlag die Trommel."),
        Pair("The drum is loud.", "Die Trommel ist laut."),
        # "Der" alone leaves the gender open.
        *[Pair("The kettle is hot.", "Der Kessel ist heiß.")] * 3,
    ]
    genders = mine_genders((pair.target for pair in pairs), GERMAN)
    assert list(mine_nouns(pairs, genders)) == [Noun("drum", "Trommel", "f", "mined")]


@pytest.mark.parametrize(
    ("language", "frame", "noun", "gender", "expected"),
    [
        (GERMAN, "{er} liegt in {dem} {N}.", "Korb", "m", "Er liegt im Korb."),
        (GERMAN, "Ich sehe {den} {O}.", "Student", "m", "Ich sehe den Studenten."),
        (GERMAN, "Ich sehe {den} {O}.", "Studentin", "f", "Ich sehe die Studentin."),
        (FRENCH, "{ce} {N} est vert{/e}.", "avion", "m", "Cet avion est vert."),
        (FRENCH, "{mon} {N} est vert{/e}.", "échelle", "f", "Mon échelle est verte."),
        (FRENCH, "Parle {du} {N}.", "lampe", "f", "Parle de la lampe."),
        (FRENCH, "Parle {du} {N}.", "usine", "f", "Parle de l'usine."),
    ],
)
def test_frames_agree(
    language: Language, frame: str, noun: str, gender: str, expected: str
) -> None:
    pair = fill(Row((), "a {N}", frame), language, Noun("object", noun, gender, "thing"))
    assert pair == ("An object", expected)


@pytest.mark.parametrize("language", [GERMAN, FRENCH], ids=["de", "fr"])
def test_every_frame_fills_and_role_sentences_hide_the_gender(language: Language) -> None:
    for table in FRAME_TABLES:
        genders = "mf" if table in ("cues", "role_sentences") else language.genders
        for frame in read_table(table, language):
            pairs = [fill(frame, language, Noun("x", "X", gender, "")) for gender in genders]
            assert not set("{}[]/_") & set("".join(pairs[0] + pairs[-1])), frame
            assert (pairs[0].source != pairs[1].source) == (table == "cues"), frame


def test_a_real_pronoun_changes_gender_in_its_case() -> None:
    mention = find_mention(Pair("I will sell it.", "Ich werde ihn verkaufen."), GERMAN)
    assert mention.wrong("m", GERMAN) == ("Ich werde sie verkaufen.", "Ich werde es verkaufen.")


@pytest.mark.parametrize(
    ("language", "source", "target"),
    [
        (GERMAN, "Can you sell it?", "Können Sie das verkaufen?"),
        (GERMAN, "It is hard to sleep.", "Es ist schwer zu schlafen."),
        (FRENCH, "It takes courage.", "Il faut du courage."),
        (FRENCH, "The lamp hums when it is on.", "La lampe bourdonne quand elle marche."),
    ],
)
def test_lookalikes_are_not_mentions(language: Language, source: str, target: str) -> None:
    assert find_mention(Pair(source, target), language) is None


def test_a_pronoun_stays_when_other_words_agree_with_it() -> None:
    lamp = Noun("lamp", "lampe", "f", "thing")
    bound = pronominalise(Pair("The lamp is green.", "La lampe est verte."), lamp, FRENCH)
    free = pronominalise(Pair("The lamp has fallen.", "La lampe a chuté."), lamp, FRENCH)
    assert bound.pair == ("It is green.", "Elle est verte.")
    assert bound.wrong("f", FRENCH) == ()
    assert free.wrong("f", FRENCH) == ("Il a chuté.",)


@pytest.mark.parametrize(
    ("language", "noun", "before", "after"),
    [
        (
            GERMAN,
            "key Schlüssel m",
            "Where's my key? | Wo ist mein Schlüssel?",
            "Where is it? | Wo ist er?",
        ),
        (
            GERMAN,
            "key Schlüssel m",
            "I lost the key. | Ich habe den Schlüssel verloren.",
            "I lost it. | Ich habe ihn verloren.",
        ),
        (
            GERMAN,
            "lamp Lampe f",
            "Turn off the lamp. | Mach die Lampe aus.",
            "Turn it off. | Mach sie aus.",
        ),
        (
            GERMAN,
            "lamp Lampe f",
            "I fixed the lamp today. | Ich habe heute die Lampe repariert.",
            None,
        ),
        (GERMAN, "lamp Lampe f", "I paid for the lamp. | Ich zahlte für die Lampe.", None),
        (GERMAN, "book Buch n", "Give me the book. | Gib mir das Buch.", None),
        (
            FRENCH,
            "car voiture f",
            "I think the car is old. | Je crois que la voiture est vieille.",
            "I think it is old. | Je crois qu'elle est vieille.",
        ),
        (FRENCH, "camera appareil m", "This camera is new. | Cet appareil photo est neuf.", None),
    ],
)
def test_a_noun_becomes_a_pronoun_only_where_nothing_must_move(language, noun, before, after):
    mention = pronominalise(Pair(*before.split(" | ")), Noun(*noun.split(), "thing"), language)
    assert (mention and " | ".join(mention.pair)) == after


def test_held_out_material_is_apart_from_training() -> None:
    training, held_out = divide([], FRENCH)
    assert {n.source for n in training.nouns}.isdisjoint(n.source for n in held_out.nouns)
    assert held_out.nouns
    for table in FRAME_TABLES:
        assert held_out.frames[table]
        assert set(held_out.frames[table]).isdisjoint(training.frames[table])


def run_recipe(corpora: Path, output: Path, hash_seed: str) -> dict[str, str]:
    flags = [f"--corpora={corpora}", "--language=de", f"--output={output}"]
    subprocess.run(
        [sys.executable, "-m", "recipes.context_data", *flags],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PYTHONHASHSEED": hash_seed},
        check=True,
    )
    return {file.name: file.read_text(encoding="utf-8") for file in output.iterdir()}


def write_corpus(stem: Path, pairs: list[Pair]) -> None:
    stem.parent.mkdir(exist_ok=True)
    sides = {"en": [p.source for p in pairs], "de": [p.target for p in pairs]}
    for suffix, lines in (sides | {"docids": ["trip"] * len(pairs)}).items():
        stem.with_suffix(f".{suffix}").write_text("\n".join(lines) + "\n", encoding="utf-8")


def test_the_recipe_writes_aligned_files_reproducibly(tmp_path: Path) -> None:
    for corpus in GERMAN.story_quotas | GERMAN.general_quotas:
        write_corpus(tmp_path / f"{corpus}-en-de/train", TRIP)
    write_corpus(tmp_path / "ted-en-de/dev", TALK)
    write_corpus(tmp_path / "tatoeba-en-de/train", LONE_PAIRS)
    for side in ("en", "de"):
        plain = tmp_path / f"tatoeba-en-de/train.{side}"
        plain.with_suffix(f".{side}.gz").write_bytes(gzip.compress(plain.read_bytes()))

    files = run_recipe(tmp_path, tmp_path / "out", hash_seed="1")
    (tmp_path / "out").rename(tmp_path / "first")  # The flagfile names its folder.

    assert files == run_recipe(tmp_path, tmp_path / "out", hash_seed="2")
    assert files["general.de"].splitlines() == [pair.target for pair in TRIP]
    trained_on = set()
    for name in (name for name in files if name.endswith(".en")):
        source, target = (files[name[:-2] + side].splitlines() for side in ("en", "de"))
        assert source and list(map(bool, source)) == list(map(bool, target)), name
        trained_on.update(source)
    for name in ("pronouns", "gender", "terms"):
        items = [json.loads(line) for line in files[f"dev-{name}.jsonl"].splitlines()]
        assert items
        assert all(len(set(item["candidates"])) == len(item["candidates"]) > 1 for item in items)
        assert {item["source"] for item in items}.isdisjoint(trained_on)


def test_the_general_corpora_are_enough(tmp_path: Path, capsys) -> None:
    for corpus in GERMAN.general_quotas:
        write_corpus(tmp_path / f"{corpus}-en-de/train", TRIP)
    build(tmp_path, GERMAN, tmp_path / "out", seed=1)
    assert "Going without tatoeba-en-de/train" in capsys.readouterr().out
    for name in ("general.de", "dev-pronouns.jsonl", "dev-gender.jsonl", "dev-terms.jsonl"):
        assert (tmp_path / "out" / name).read_text(encoding="utf-8")
