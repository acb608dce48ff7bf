import collections
import json
import re
from unittest import mock

import pytest

import docmt_tf
from benchmarks.agreement.__main__ import main
from benchmarks.agreement.judge import Item, Verdict, judge, read_items

CAR = Item(("We have a car.", "It is red."), {"Auto": "neuter", "Wagen": "masculine"})


@pytest.mark.parametrize(
    ("translation", "verdict"),
    [
        (["Wir haben ein Auto.", "Es ist rot."], Verdict.AGREES),
        (["Wir haben einen Wagen.", "Es ist rot."], Verdict.DISAGREES),
        (["Wir haben einen Sportwagen.", "Ich mag ihn."], Verdict.AGREES),
        (["Wir haben ein E-Auto.", "Er ist rot."], Verdict.DISAGREES),
        (["Wir haben eine Autobahn.", "Sie ist rot."], Verdict.NO_NOUN),
        (["Wir wagen es.", "Er ist rot."], Verdict.NO_NOUN),
        (["Ein Auto, ein Wagen.", "Er ist rot."], Verdict.NO_NOUN),
        (["Wir haben ein Auto.", "Das ist rot."], Verdict.NO_PRONOUN),
        (["Wir haben ein Auto.", "Er mag es."], Verdict.NO_PRONOUN),
    ],
)
def test_the_pronoun_is_judged_by_the_noun_written(translation, verdict):
    assert judge(CAR, translation) is verdict


def test_items_are_distinct_and_balanced():
    items = read_items()
    genders = collections.Counter(item.gender for item in items)
    assert genders == {"masculine": 64, "feminine": 64, "neuter": 64}
    assert {gender for item in items for gender in item.nouns.values()} == set(genders)
    assert len({sentence for item in items for sentence in item.source}) == 2 * len(items)


def test_it_is_the_only_third_person_pronoun_of_each_second_sentence():
    pronouns = re.compile(r"\b(?:its?|he|him|she|they|them|you|there)\b")
    for item in read_items():
        assert pronouns.findall(item.source[1].lower()) == ["it"], item


def test_a_constant_pronoun_scores_a_third(capsys, tmp_path):
    translations = [[next(iter(item.nouns)), "Es ist da."] for item in read_items()]
    translations[0][0], translations[1][1] = "Nichts.", "Da."
    translator = mock.Mock()
    translator.load.return_value.translate.return_value = translations
    output = tmp_path / "verdicts.jsonl"
    with mock.patch.dict(vars(docmt_tf), Translator=translator):
        main(["--model=run", "--nouse_context", f"--output={output}"])
    translator.load.assert_called_once_with(
        "run", target_language="de", use_context=False, joined_context=False
    )
    overall = capsys.readouterr().out.splitlines()[1].split()
    assert overall == ["All", "192", "33.3%", "27.0-40.3", "126", "1", "1"]
    assert json.loads(output.read_text().splitlines()[0])["verdict"] == "noun_not_identified"
