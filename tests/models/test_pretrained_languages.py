import json

import pytest

from docmt_tf.errors import UserError
from docmt_tf.models.pretrained.language_tokens import best_match, single_language
from tests.models.pretrained_fixtures import FIXTURES, copy_of, edit_json, load

OFFERED = ["cmn_Hans", "cmn_Hant", "fr", "fr_CA", "hrv", "ita", "jpn", "jpn_Latn", "srp_Cyrl"]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("it", "ita"),
        ("ITA", "ita"),
        ("it-CH", "ita"),
        ("fra", "fr"),
        ("fr-CA", "fr_CA"),
        ("ja", "jpn"),
        ("zh", "cmn_Hans"),
        ("zh-TW", "cmn_Hant"),
        ("sr", "srp_Cyrl"),
        ("sr-Latn", None),
        ("bs", None),
        ("Italian", None),
        ("", None),
    ],
)
def test_best_match(wanted, expected):
    assert best_match(wanted, OFFERED) == expected


@pytest.mark.parametrize(
    ("wanted", "offered", "expected"),
    [
        ("zh", "cmn cmn_Hans cmn_Hant yue_Hans", "cmn_Hans"),
        ("zh-HK", "cmn cmn_Hans cmn_Hant yue_Hant", "cmn_Hant"),
        ("ja", "jpn jpn_Hani jpn_Hira jpn_Latn", "jpn"),
        ("pt-BR", "por pob", "pob"),
        ("pt", "pob por", "por"),
        ("pt-PT", "pob por", "por"),
        ("pt-BR", "por spa", "por"),
        ("no", "dan nno nob", "nob"),
        ("no", "dan nno", None),
        ("nb", "da nn no", "no"),
        ("nb", "nor nob", "nob"),
        ("hr", "sh sl", "sh"),
        ("hr", "hbs hrv", "hrv"),
        ("hr", "srp_Latn slv", None),
        ("sh", "hr sl", "hr"),
        ("id", "msa tgl", "msa"),
        ("id", "msa ind", "ind"),
        ("ms", "ind", None),
    ],
)
def test_the_label_that_a_user_means(wanted, offered, expected):
    assert best_match(wanted, offered.split()) == expected


def test_groups_are_not_languages():
    assert [single_language(code) for code in ("eng", "de", "bem")] == ["en", "de", "bem"]
    for group in ("itc", "mul", "ROMANCE", "fr+es", "tc-big-en", None):
        assert single_language(group) is None


def marian_with(tmp_path, tokens, **declared):
    folder = copy_of("marian", tmp_path)
    ids = json.loads((folder / "vocab.json").read_bytes())
    kept = {piece: i for piece, i in ids.items() if not piece.startswith(">>") or piece in tokens}
    (folder / "vocab.json").write_text(json.dumps(kept))
    edit_json(folder / "tokenizer_config.json", **declared)
    return folder


def choice_of(model):
    prefix = [model.vocabulary.pieces[token] for token in model.vocabulary.task_prefix]
    return model.config.source_language, model.config.target_language, *prefix


@pytest.mark.parametrize(("code", "token"), [("fr", ">>fra<<"), ("por", ">>por<<")])
def test_the_target_language_chooses_the_token_and_is_kept_as_given(code, token):
    assert choice_of(load(FIXTURES / "marian", target_language=code)) == ("en", code, token)


@pytest.mark.parametrize("code", [None, "de"])
def test_a_missing_or_unknown_target_language_lists_the_choices(code):
    with pytest.raises(UserError, match="--target_language to one of: fra, ita, por"):
        load(FIXTURES / "marian", target_language=code)


@pytest.mark.parametrize(
    ("tokens", "declared", "expected"),
    [
        ([], {"target_lang": "ita"}, ("en", "it")),
        ([], {"source_lang": "roa", "target_lang": "en"}, (None, "en")),
        ([">>por<<"], {}, ("en", "pt", ">>por<<")),
        ([">>fra<<", ">>ita<<"], {"target_lang": "it"}, ("en", "it", ">>ita<<")),
    ],
)
def test_languages_that_need_no_flag_load_the_same_when_given(tmp_path, tokens, declared, expected):
    folder = marian_with(tmp_path, tokens, **declared)
    assert choice_of(load(folder, target_language=None)) == expected
    assert (
        choice_of(load(folder, source_language=expected[0], target_language=expected[1]))
        == expected
    )


def test_a_group_takes_any_source_but_a_single_language_only_itself(tmp_path):
    folder = marian_with(tmp_path, [], source_lang="roa", target_lang="eng")
    assert choice_of(load(folder, source_language="fr", target_language="eng")) == ("fr", "eng")
    with pytest.raises(UserError, match=r"--target_language=de \(it has en\)"):
        load(folder, target_language="de")


@pytest.mark.parametrize(("declared", "given"), [("zho", "zh-TW"), ("no", "nb"), ("sh", "hr")])
def test_a_source_may_be_a_variety_of_the_models(tmp_path, declared, given):
    folder = marian_with(tmp_path, [], source_lang=declared, target_lang="eng")
    assert choice_of(load(folder, source_language=given, target_language=None)) == (given, "en")
    with pytest.raises(UserError, match="--source_language=ja"):
        load(folder, source_language="ja", target_language=None)


def test_t5_tasks_take_three_letter_codes_and_list_their_pairs():
    assert choice_of(load(FIXTURES / "t5", target_language="ita"))[:2] == ("en", "ita")
    with pytest.raises(UserError, match="translates en-it"):
        load(FIXTURES / "t5", target_language="de")
