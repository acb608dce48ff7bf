"""M2M-100, NLLB-200, mBART-50, MADLAD-400 and mT5, against what transformers computes."""

import dataclasses
import functools
import json

import numpy as np
import pytest
import sentencepiece
import tensorflow as tf

from docmt_tf import Translator
from docmt_tf.config import ModelConfig, SearchConfig
from docmt_tf.data import padded
from docmt_tf.data.vocabulary import BREAK_PIECE, Vocabulary
from docmt_tf.data.windows import Sentences, build_windows
from docmt_tf.errors import UserError
from docmt_tf.main import main
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.models.stored_model import create_model
from docmt_tf.models.translation_model import Adapter
from docmt_tf.models.weights import trainable_arrays
from docmt_tf.search.beam_search import BeamSearch
from tests.models.pretrained_fixtures import (
    FAIRSEQ_KINDS,
    FIXTURES,
    MULTILINGUAL_KINDS,
    copy_of,
    edit_json,
    load,
    load_from_english,
    recorded,
)
from tests.models.test_pretrained_finetuning import KERNEL, RECIPES, write_corpus
from tests.models.test_pretrained_outputs import column, unpadded, windows_of


@functools.cache
def built(kind):
    return load_from_english(FIXTURES / kind).build()


def cut(vocabulary, *texts):
    processor = sentencepiece.SentencePieceProcessor(model_proto=vocabulary.source_model)
    pieces = (processor.id_to_piece(processor.encode(text)) for text in texts)
    return [[vocabulary.ids[piece] for piece in sentence] for sentence in pieces]


def assert_like_the_fixture(folder, kind):
    found, expected = (load_from_english(path).vocabulary for path in (folder, FIXTURES / kind))
    texts = [record[side] for record in recorded(kind) for side in ("source", "target")]
    texts.append("Жук </s> <2it> <extra_id_0> <0x41> ita_Latn")
    assert cut(found, *texts) == cut(expected, *texts)
    models = {"source_model": expected.source_model, "target_model": expected.target_model}
    assert dataclasses.replace(found, pieces=expected.pieces, **models) == expected
    # Where no file numbers <mask>, its row is a spare one.
    assert expected.ids.items() - found.ids.items() <= {("<mask>", expected.ids.get("<mask>"))}


@pytest.mark.parametrize("kind", MULTILINGUAL_KINDS)
def test_token_ids_and_log_probabilities(kind):
    model, records = built(kind), recorded(kind)
    windows = windows_of(model, records)
    predictions, _ = model(windows)

    assert unpadded(model.join_source(windows)) == column(records, "source_ids")
    np.testing.assert_array_equal(predictions.labels, np.concatenate(column(records, "target_ids")))
    found = tf.gather(tf.nn.log_softmax(predictions.logits), predictions.labels, batch_dims=1)
    np.testing.assert_allclose(found, np.concatenate(column(records, "log_probs")), atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "beam_size", "expected"),
    [*((kind, 1, "greedy_ids") for kind in MULTILINGUAL_KINDS), ("mbart-50", 4, "beam_ids")],
)
def test_search_output(kind, beam_size, expected):
    model, records = built(kind), recorded(kind)
    vocabulary, window = model.vocabulary, windows_of(model, records)

    @tf.function(autograph=False)
    def search():
        limits = 2 * padded.lengths(window.source) + 10
        beams = BeamSearch(model, SearchConfig(beam_size=beam_size))
        return beams(window, None, model.target_prefix(window), limits, False).tokens[:, 0]

    forced = [*vocabulary.before_start, vocabulary.start_id]
    assert [forced + written for written in unpadded(search())] == [
        [*ids[:-1]] if ids[-1] == vocabulary.end_id else ids for ids in column(records, expected)
    ]


@pytest.mark.parametrize("kind", ["nllb", "mbart-50", "madlad", "mt5"])
def test_a_tokenizer_json_alone_gives_the_same_vocabulary(tmp_path, kind):
    folder = copy_of(kind, tmp_path)
    next(folder.glob("*.model")).unlink()
    if kind == "madlad":  # T5's, which transformers writes for a tokenizer that it has read.
        model = json.loads((folder / "tokenizer.json").read_bytes())["model"]
        edit_json(folder / "tokenizer.json", model=model | {"unk_id": 2})
    assert_like_the_fixture(folder, kind)


@pytest.mark.parametrize("kind", ["nllb", "mbart-50"])
@pytest.mark.parametrize("record", ["special_tokens_map", "added_tokens", "added_tokens_decoder"])
def test_older_tokenizer_files_give_the_same_vocabulary(tmp_path, kind, record):
    """The first is how the hub has mBART-50: the tokenizer's class is only in config.json."""
    folder = copy_of(kind, tmp_path)
    added = json.loads((folder / "tokenizer.json").read_bytes())["added_tokens"]
    ids = {token["content"]: token["id"] for token in added}
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    edit_json(folder / "config.json", tokenizer_class=settings["tokenizer_class"])
    for path in folder.glob("tokenizer*.json"):
        path.unlink()
    codes = [code for code in sorted(ids, key=ids.get) if "_" in code]
    filename, content = {
        "special_tokens_map": (record, {"additional_special_tokens": codes}),
        "added_tokens": (record, dict(sorted(ids.items()))),
        "added_tokens_decoder": ("tokenizer_config", {record: {t["id"]: t for t in added}}),
    }[record]
    (folder / f"{filename}.json").write_text(json.dumps(content))
    assert_like_the_fixture(folder, kind)


def test_small_100_is_refused(tmp_path):
    folder = copy_of("m2m-100", tmp_path)
    (folder / "tokenization_small100.py").touch()
    with pytest.raises(UserError, match="SMaLL-100"):
        load_from_english(folder)


@pytest.mark.parametrize(
    ("kind", "token", "rows"),
    [
        ("m2m-100", "__de__", slice(101, None)),
        ("nllb", "deu_Latn", slice(101, None)),
        ("mbart-50", "de_DE", slice(89, None)),
        ("madlad", "<2de>", slice(4, 17)),
        ("mt5", "<extra_id_0>", slice(-14, None)),
    ],
)
def test_language_tokens_and_spare_rows_are_neither_read_nor_written(kind, token, rows):
    vocabulary = built(kind).vocabulary
    text = tf.constant([f"{token} <{token}> </s>"])
    assert vocabulary.decode(vocabulary.source(text)) == text
    assert not any(vocabulary.spellings[rows])
    assert vocabulary.spellings[rows.start - 1]


@pytest.mark.parametrize(
    ("kind", "given", "token"),
    [
        *(("nllb", code, "<deu_Latn>") for code in ("de", "deu", "deu_Latn", "deu_latn", "de-AT")),
        ("nllb", "zh", "<zho_Hans>"),
        ("nllb", "zh-TW", "<zho_Hant>"),
        ("nllb", "ko", "<kor_Hang>"),
        ("nllb", "ko-KR", "<kor_Hang>"),
        ("nllb", "ar", "<arb_Arab>"),
        ("nllb", "fa", "<pes_Arab>"),
        ("nllb", "ps", "<pbt_Arab>"),
        ("nllb", "no", "<nob_Latn>"),
        ("nllb", "tw", "<twi_Latn>"),
        ("nllb", "ks-Deva", "<kas_Deva>"),
        ("m2m-100", "deu", "<__de__>"),
        ("m2m-100", "nb", "<__no__>"),
        ("m2m-100", "nso", "<__ns__>"),
        ("mbart-50", "de", "<de_DE>"),
        ("mbart-50", "fr_xx", "<fr_XX>"),
        ("mbart-50", "pt-BR", "<pt_XX>"),
        ("madlad", "ca", "<2ca>"),
        ("madlad", "RU", "<2ru>"),
        ("madlad", "ru-Latn", "<2ru_Latn>"),
        ("madlad", "tl", "<2fil>"),
        ("madlad", "zh-TW", "<2zh_Hant>"),
    ],
)
def test_the_target_language_chooses_the_token_and_is_kept_as_given(kind, given, token):
    model = load_from_english(FIXTURES / kind, target_language=given)
    vocabulary = model.vocabulary
    chosen = vocabulary.start_id if kind in FAIRSEQ_KINDS else vocabulary.task_prefix[-1]
    assert (vocabulary.pieces[chosen], model.config.target_language) == (token, given)


@pytest.mark.parametrize(
    ("kind", "source", "target", "message"),
    [
        ("nllb", None, "it", "several source .* --source_language to one of: ace_Arab, .*zul_Latn"),
        ("nllb", "en", "ks", r"ambiguous .* one of: kas_Arab, kas_Deva\.$"),
        ("nllb", "en", "sr-Latn", r"script .* one of: srp_Cyrl\.$"),
        ("m2m-100", "en", "zh-TW", r"script .* one of: zh\.$"),
        ("m2m-100", "German", "it", "no language German.* af, am"),
        ("m2m-100", "en", "x-mine", "no language x-mine"),
        ("mbart-50", "en", "da", "no language da.* --target_language to one of: af_ZA, ar_AR"),
        ("madlad", None, None, "several target .* one of: ca, de, fil"),
    ],
)
def test_a_language_that_is_not_clear_lists_the_candidates_before_any_weights_are_read(
    tmp_path, kind, source, target, message
):
    folder = copy_of(kind, tmp_path)
    for path in folder.glob("model*"):
        path.unlink()
    with pytest.raises(UserError, match=message):
        load(folder, source_language=source, target_language=target)


def test_a_source_may_be_in_any_script_and_the_config_may_name_the_target(tmp_path):
    folder = copy_of("mbart-50", tmp_path)
    ids = built("mbart-50").vocabulary.ids
    edit_json(folder / "config.json", forced_bos_token_id=ids["<en_XX>"])
    model = load(folder, source_language="zh-TW", target_language=None)
    assert model.vocabulary.task_prefix == (ids["<zh_CN>"],)
    assert (model.vocabulary.start_id, model.config.target_language) == (ids["<en_XX>"], "en_XX")


def with_window(kind, **context):
    base = load_from_english(FIXTURES / kind)
    config = base.config.updated({"source_prev": 1, "target_prev": 1, **context})
    vocabulary = base.vocabulary.extended([BREAK_PIECE])
    model = create_model(config, vocabulary, Adapter(2, len(base.vocabulary)))
    base.initialize(model)
    return model


def test_each_sentence_of_a_window_stands_where_it_does_after_the_language_token(monkeypatch):
    model, seen = with_window("nllb", sentence_positions=True), []
    place = model.decoder.place
    monkeypatch.setattr(model.decoder, "place", lambda x, at: seen.append(at) or place(x, at))
    ids, rows, vocabulary = tf.constant([[9]]), tf.range(1), model.vocabulary
    window = build_windows(Sentences(ids, ids, rows, rows), rows, model.config.context, 1, 1)
    tokens = tf.constant([[vocabulary.start_id, 9, vocabulary.break_id, 9]])
    encoding = model.encode(window)

    model.decode(encoding, tokens)
    _, state = model.decode(encoding, tokens[:, :2])
    for token in (2, 3):
        _, state = model.step(state, tokens[:, token : token + 1])
    assert seen[0].numpy().tolist() == tf.concat(seen[1:], 1).numpy().tolist()
    assert seen[0].numpy().tolist() == [[-128, -127, -126, 1, 2]]


def test_learned_positions_are_frozen_under_an_adapter_and_never_run_out():
    model = with_window("mbart-50")
    assert not [name for name in trainable_arrays(model) if "absolute" in name]
    last, beyond = model.decoder.absolute(tf.constant([[95, 500]]))[0]
    np.testing.assert_array_equal(last, beyond)
    with pytest.raises(UserError, match=r"--sentence_positions .* mBART"):
        model.config.updated({"sentence_positions": True})


@pytest.mark.parametrize("kind", ["mbart-50", "marian"])
def test_a_config_and_a_vocabulary_come_back_from_json(kind):
    model = load_from_english(FIXTURES / kind)
    config, vocabulary = json.loads(
        json.dumps([model.config.to_dict(), model.vocabulary.to_dict()])
    )
    assert ModelConfig.from_dict(config) == model.config
    assert Vocabulary.from_dict(vocabulary) == model.vocabulary


def test_a_fine_tuned_run_translates_without_its_original(tmp_path):
    original, run = copy_of("mbart-50", tmp_path), tmp_path / "run"
    flags = [f"--flagfile={RECIPES / 'adapter'}.cfg", f"--model={original}", f"--model_dir={run}"]
    flags += ["--source_language=en_XX", "--target_language=it_IT", "--max_steps=2"]
    assert main(["--mode=train", *flags, "--warmup_steps=0", *write_corpus(tmp_path)]) == 0
    original.rename(tmp_path / "gone")

    before, after = load_from_english(FIXTURES / "mbart-50"), RunFolder(run).load()
    assert after.vocabulary == before.vocabulary.extended([BREAK_PIECE])
    assert 0 < np.abs(after.weights[KERNEL] - before.weights[KERNEL]).max() < 0.1
    translator = Translator.load(run, source_language="en", target_language="it", repair=False)
    assert all(translator.translate([["Yes.", "It is old."]])[0])


@pytest.mark.parametrize(("kind", "side"), [("one-to-many", "source"), ("many-to-one", "target")])
def test_an_mbart_that_has_only_english_on_one_side_refuses_others(kind, side, tmp_path):
    folder = copy_of("mbart-50", tmp_path).rename(tmp_path / f"mbart-large-50-{kind}-mmt")
    languages = {"source_language": "it", "target_language": "it"}
    with pytest.raises(UserError, match=f"only English as its {side} language"):
        load(folder, **languages)
    assert load(folder, **languages | {f"{side}_language": "en"}).config.languages
