import pytest

from docmt_tf.cli.flags import parse_flags
from docmt_tf.cli.languages import calls_of
from docmt_tf.errors import UserError
from docmt_tf.main import main
from docmt_tf.storage.locations import locate
from docmt_tf.storage.pairs import as_pair, opus_models


def calls(*flags):
    return calls_of(parse_flags(["--mode=translate", *flags]))


@pytest.mark.parametrize(
    ("name", "ending"),
    [("en-de", "bundled/en-de"), ("ENG-fra", "bundled/en-fr"), ("de-en", "opus-mt-de-en"),
     ("en-no", "tc-big-en-gmq"), ("tl-en", "opus-mt-tl-en")],
)  # fmt: skip
def test_a_bundled_model_comes_before_the_table(name, ending):
    assert locate(name).path.endswith(ending)


def test_a_format_that_an_extension_will_add_is_let_through():
    assert calls("--target_language=de", "--input_format=mine")[0]["model"] == "en-de"


def test_every_pair_of_the_table_can_be_named():
    assert all(as_pair(pair) == pair for pair in opus_models())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "model"),
    [
        ("a.HTML", "<!doctype html>\n<HTML class=a LANG=fr-CA><p lang=it>", "fr-de"),
        ("a.html", '<html><p lang="it">', "en-de"),
        ("a.md", 'Write `<html lang="fr">`.', "en-de"),
        ("a.xlf", '<xliff version="2.0" srcLang="es">', "es-de"),
        ("a.arb", '{"@@locale": "pt_BR"}', "pt-de"),
        ("a.vtt", "WEBVTT\r\nKind: captions\r\nLanguage: nl\r\n\r\n", "nl-de"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nLanguage: it\n", "en-de"),
    ],
)
def test_the_source_is_what_the_file_declares(tmp_path, name, text, model, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    flags = f"--input={tmp_path / name}", "--target_language=de"
    assert [call["model"] for call in calls(*flags)] == [model]
    assert calls(*flags, "--source_language=cs")[0]["model"] == "cs-de"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target_language=en", "in en already"),
        ("--target_language=german", "no language's code"),
        ("--target_language=zu", "--model=facebook/m2m100_418M --source_language=en"),
        ("--target_language=de,fr", "a file or a folder"),
        ("--target_language=de,fr --input=a.txt --output=b.txt", "--output needs {language}"),
        ("--target_language=de,zu --input=a.txt --output={language}.txt", "no model for en-zu"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("Hello.")
    with pytest.raises(UserError, match=message):
        for call in calls(*flags.split()):
            locate(call["model"])
    assert main(["--mode=translate", *flags.split()]) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_the_list_of_models_follows_the_languages(capsys):
    assert main(["--mode=models", "--source_language=en", "--target_language=de"]) == 0
    assert [x.split()[:2] for x in capsys.readouterr().out.splitlines()] == [
        ["en-de", "bundled,"],
        ["en-de-base", "bundled,"],
    ]
    assert main(["--mode=models", "--target_language=fi"]) == 0
    assert {x[3:6] for x in capsys.readouterr().out.splitlines()} == {"fi "}
