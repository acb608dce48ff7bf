"""A run from a --model: its focus, its baseline and its back-translations."""

import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from docmt_tf import Translator
from docmt_tf.cli.back_translation import back_translate
from docmt_tf.cli.checks import check_call
from docmt_tf.cli.flags import parse_flags
from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.errors import UserError
from docmt_tf.main import main
from docmt_tf.models.run_folder import RunFolder
from docmt_tf.training.best_weights import _verdict
from docmt_tf.training.focus import stage
from docmt_tf.training.inference_copy import InferenceCopy
from tests import tasks
from tests.training import runs

MONOLINGUAL = """--mode=train --model_dir=run --source_language=en --target_language=de
--train_monolingual=buch.txt --reverse_model=en-de""".split()  # noqa: SIM905


@pytest.mark.slow
def test_a_focused_run_finds_the_pronoun_and_resumes_without_doing_so_again(
    tmp_path, capsys, monkeypatch
):
    corpus = tasks.write_corpus(tmp_path / "data", count=300)
    flags = ["--mode=train", tasks.TINY, *runs.SMALL.split(), *corpus, "--batch_size=256"]
    flags += ["--width=32", "--source_prev=1", "--target_prev=1", "--learning_rate=0.01"]
    tasks.docmt(*flags, f"--model_dir={tmp_path / 'base'}", "--max_steps=150", "--sample_windows")
    flags += tasks.write_corpus(tmp_path / "data", count=4, split="dev", seed=1)
    flags += ["--focus_share=0.5", "--focus_weight=3", "--max_steps=4", "--checkpoint_every=2"]
    flags += ["--dev_metric=loss", f"--model={tmp_path / 'base'}"]
    tasks.docmt(*flags, f"--model_dir={tmp_path / 'whole'}")
    log = capsys.readouterr().err
    assert "Context speaks for: " in log
    assert "> er (not" in log or "> sie (not" in log
    assert "its base" in log

    cut = shutil.copytree(tmp_path / "whole", tmp_path / "cut")
    RunFolder(cut).checkpoints()[0].unlink()
    assert main([*flags[:-1], f"--model_dir={cut}"]) == 1
    assert "repeat that flag" in capsys.readouterr().err
    monkeypatch.setattr(stage, "FocusSearch", None)
    monkeypatch.setattr(InferenceCopy, "of", None)
    tasks.docmt(*flags, f"--model_dir={cut}")
    runs.assert_same_run(tmp_path / "whole", cut)
    assert log.strip().splitlines()[-1] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("gain", "p_value", "level", "words"),
    [
        (-1, 0.001, logging.WARNING, "did not beat"),
        (0, 1, logging.WARNING, "did not beat"),
        (0.1, 0.3, logging.INFO, "chance"),
    ],
)
def test_a_verdict_claims_no_more_than_was_shown(gain, p_value, level, words):
    assert _verdict(gain, p_value)[0] == level
    assert words in _verdict(gain, p_value)[1]


@pytest.fixture
def loads(tmp_path, monkeypatch):
    """The options of each load of a reverse model, which shouts, and doubts what has "Zweifel"."""
    monkeypatch.chdir(tmp_path)
    Path("buch.txt").write_text("Eins ist hier. Zwei auch. Ein Zweifel kommt. Vier bleibt.\n")
    calls = []

    def translate(documents):
        return [
            [SimpleNamespace(text=text.upper(), problems=["x"] * ("Zweifel" in text)) for text in d]
            for d in documents
        ]

    def load(name, **options):
        calls.append(options)
        return SimpleNamespace(with_journal=lambda _: SimpleNamespace(translate_checked=translate))

    monkeypatch.setattr(Translator, "load", load)
    return calls


def back_translated(*extra):
    command = check_call(parse_flags([*MONOLINGUAL, *extra]))
    back_translate(command, Path("cache"))
    (files,) = command.training_corpora()
    return [list(zip(d.source, d.target, strict=True)) for d in read_corpus(files)]


def test_a_doubtful_back_translation_leaves_a_gap_in_the_context(loads):
    assert back_translated() == [
        [("EINS IST HIER.", "Eins ist hier."), ("ZWEI AUCH.", "Zwei auch.")],
        [("VIER BLEIBT.", "Vier bleibt.")],
    ]
    (options,) = loads
    assert (options["source_language"], options["target_language"]) == ("de", "en")
    assert options["sample_top"] == 10


def test_a_back_translation_is_made_again_only_for_another_text_or_model(loads):
    assert back_translated() == back_translated()
    assert len(loads) == 1
    back_translated("--reverse_model=en-de:sample_top=0")
    assert loads[1]["sample_top"] == 0
    Path("buch.txt").write_bytes("Schön.\r\n".encode("utf-16"))
    assert back_translated("--reverse_model=en-de:sample_top=0") == [[("SCHÖN.", "Schön.")]]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--reverse_model=", "needs a --reverse_model"),
        ("--source_language=", "needs --source_language"),
        ("--train_monolingual=missing.txt", "no such file"),
        ("--reverse_model=en-de:width=3", "only decoding"),
        ("--train_weights=1,2", "one number for each"),
    ],
)
def test_a_mistake_in_back_translation_is_named(loads, flag, message):
    with pytest.raises(UserError, match=message):
        back_translated(flag)


@pytest.mark.slow
@pytest.mark.parametrize("context", ["--source_prev=1 --target_prev=1", "--context=concat"])
def test_an_adapter_gives_a_carrying_model_another_context_and_resumes(tmp_path, context):
    carry = "--context=carry --source_prev=2 --target_prev=2 --max_steps=1"
    tasks.docmt(*runs.flags(tmp_path, "base", *carry.split()))
    flags = runs.flags(tmp_path, "run", f"--model={tmp_path / 'base'}", "--adapter_rank=2")
    for steps in (1, 2):
        tasks.docmt(*flags, *context.split(), f"--max_steps={steps}", "--train_distillation=0.5")
    assert runs.last_checkpoint(tmp_path / "run")[1]["step"] == 2
    assert all(*Translator.load(tmp_path / "run", repair=False).translate([["a b", "c"]]))
