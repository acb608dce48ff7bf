import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from docmt_tf.alignment.corpus_output import CorpusOutput
from docmt_tf.cli.checks import check_call
from docmt_tf.cli.flags import parse_flags
from docmt_tf.cli.modes import Modes
from docmt_tf.corpora.corpus import read_corpus
from docmt_tf.files.reading import parse_layout
from docmt_tf.main import main
from tests.alignment.texts import parallel, sides, speech_times

ROOT = Path(__file__).parents[2]
ALIGN = "--mode=align --source_language=en --target_language=ru --input=a.txt,b.txt --output=out"
PAIRS = parallel(60, 20)
SOURCE, TARGET = sides(PAIRS)


@pytest.fixture(autouse=True)
def book(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.txt", SOURCE)
    write("b.txt", TARGET)


def write(name, sentences):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(" ".join(sentences), encoding="utf-8")


def run(flags=""):
    return main(f"{ALIGN} {flags}".split())


def corpus():
    documents = read_corpus(CorpusOutput.at("out", "en", "ru").files)
    return {x.id: list(zip(x.source, x.target, strict=True)) for x in documents}


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_gap_starts_a_document_and_the_share_is_reported(capsys):
    write("b.txt", TARGET[:20] + TARGET[26:])
    assert run() == 0
    assert corpus() == {"a.txt#1": PAIRS[:20], "a.txt#2": PAIRS[26:]}
    shown = capsys.readouterr()
    assert "kept 54 pairs, with 54 of 60 (90%) and 54 of 54 (100%)" in shown.err
    assert "Warning" not in shown.err and not shown.out


def test_it_needs_no_tensorflow(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    code = f"import sys; from docmt_tf.main import main; assert main({ALIGN.split()}) == 0; "
    subprocess.run(
        [sys.executable, "-c", code + "assert 'tensorflow' not in sys.modules"], check=True
    )


def test_subtitles_of_two_formats_and_clocks_are_aligned():
    def cues(sentences, shift, mark):
        for text, span in zip(sentences, speech_times(60, 21), strict=True):
            times = (divmod(ms + shift, 60_000) for ms in span)
            stamps = (f"00:{m:02}:{ms // 1000:02}{mark}{ms % 1000:03}" for m, ms in times)
            yield f"{' --> '.join(stamps)}\n<i>{text}</i>\n\n"

    Path("a.srt").write_text("".join(cues(SOURCE, 0, ",")), encoding="utf-8")
    Path("b.vtt").write_text("WEBVTT\n\n" + "".join(cues(TARGET, 7000, ".")), encoding="utf-16")
    assert run("--input=a.srt,b.vtt") == 0
    assert corpus() == {"a.srt#1": PAIRS}


def test_sentences_share_their_cues_time():
    text = "1\n00:00:01,000 --> 00:00:03,000\nGo home. We will\n\n"
    text += "2\n00:00:03,100 --> 00:00:04,000\nfollow.\n"
    layout = parse_layout(text, "srt", name="a.srt", language="en")
    assert layout.times == [(1000, 2066), (2066, 4000)]


def test_a_french_quotation_mark_stays_with_the_sentence_that_it_opens():
    layout = parse_layout("Il part. « Viens ici. » Elle rit.", "text", name="a", language="fr")
    assert layout.documents == [["Il part.", "« Viens ici. »", "Elle rit."]]


def test_folders_go_on_past_bad_and_unpaired_files_and_name_them(capsys):
    for name, sentences in {
        "1.en": SOURCE[:30],
        "2.en": SOURCE[30:],
        "3.en": SOURCE,
        "4": SOURCE,
    }.items():
        write(f"a/{name}.txt", sentences)
    for name, sentences in {"1.ru": TARGET[:30], "2.ru": [], "3.ru": TARGET}.items():
        write(f"b/{name}.txt", sentences)
    assert run("--input=a,b") == 0
    assert corpus() == {"1.en.txt#1": PAIRS[:30], "3.en.txt#1": PAIRS}
    shown = capsys.readouterr().err
    assert "Skipping a/4.txt" in shown and "no sentences in b/2.ru.txt" in shown


def test_a_name_may_hold_a_comma():
    Path("a.txt").rename("Me,myself.txt")
    assert run("--input=Me,myself.txt,b.txt") == 0
    assert corpus() == {"Me,myself.txt#1": PAIRS}


def test_few_pairs_get_a_warning(capsys):
    write("a.txt", SOURCE[:4])
    write("b.txt", TARGET[:4])
    assert run() == 0
    assert "may not translate each other" in capsys.readouterr().err


def test_files_that_are_named_the_wrong_way_round_are_refused(capsys):
    write("x.ru.txt", TARGET)
    write("x.en.txt", SOURCE)
    assert run("--input=x.ru.txt,x.en.txt") == 1
    assert "wrong way round" in capsys.readouterr().err


def test_two_short_texts_of_about_one_length_are_not_thereby_a_translation(capsys):
    write("a.txt", ["The shop opens early.", "Bring your own bag."])
    write("b.txt", ["Вчера шёл сильный дождь.", "Кошка спит на окне."])
    assert run() == 1
    assert "could be chance" in capsys.readouterr().err


def test_folders_give_only_their_documents(capsys):
    for folder, sentences in (("a", SOURCE), ("b", TARGET)):
        for name in ("book.txt", "book.txt.~1~", "style.css", "LICENSE"):
            write(f"{folder}/{name}", sentences)
    assert run("--input=a,b") == 0
    assert corpus() == {"book.txt#1": PAIRS}
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize("failing", ["out.en", "out.ru", "out.docids"])
@pytest.mark.parametrize("has_run", [True, False])
def test_all_three_files_are_written_or_none(failing, has_run, monkeypatch):
    assert not has_run or run() == 0
    write("a.txt", SOURCE[:40])
    before, replace = everything(), Path.replace

    def fail_once(path, target):
        if target.name == failing and path.name.endswith("draft"):
            raise OSError(28, "No space left on device")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    assert run() == 1
    assert everything() == before


def test_another_pair_of_languages_cannot_take_the_same_prefix(capsys):
    assert run() == 0
    before = everything()
    assert run("--target_language=uk") == 1
    assert "out.ru and out.docids are the corpus of another pair" in capsys.readouterr().err
    assert everything() == before
    assert run() == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--input=a.txt,other.txt", "do not seem to translate each other"),
        ("--input=a.txt,book.en", "the same text"),
        ("--input=a.txt,empty.txt", "no sentences in empty.txt"),
        ("--input=a.txt", "two files or two folders"),
        ("--input=a.txt,", "two files or two folders"),
        ("--input=a.txt,b.txt,other.txt", "two files or two folders"),
        ("--input=a.txt,nothing.txt", "nothing.txt: no such file"),
        ("--input=a.txt,./a.txt", "twice"),
        ("--input=a.txt,x", "a file and a folder"),
        ("--input=x,y", "No file in x has a counterpart"),
        ("--input=x,y --output=y/out", "outside the input folder"),
        ("--input=book.en,b.txt --output=book", "overwrite the input"),
        ("--output=-", "--output"),
        ("--output=x/", "--output"),
        ("--target_language=", "--target_language"),
        ("--target_language=en", "both en"),
        ("--target_language=../ru", "no language code"),
        ("--mode=train,align --model_dir=run", "align must come first"),
        ("--mode=align,translate --model=en-de", "both write"),
    ],
)
def test_a_mistake_gets_one_message_and_damages_nothing(flags, message, capsys):
    files = {"book.en": SOURCE, "empty.txt": [], "x/1.txt": SOURCE, "y/2.txt": TARGET}
    files |= {"other.txt": sides(parallel(60, 22))[1], "out.en": ["An earlier corpus."]}
    for name, sentences in files.items():
        write(name, sentences)
    before = everything()
    assert run(flags) == 1
    (shown,) = capsys.readouterr().err.splitlines()
    assert message in shown
    assert everything() == before


def test_a_model_names_the_languages_and_is_asked_for_translations(monkeypatch):
    asked = []

    def translate(documents):
        asked.append(documents)
        return [TARGET]

    config = SimpleNamespace(languages={"source_language": "en", "target_language": "ru"})
    monkeypatch.setattr(Modes, "_translator", SimpleNamespace(config=config, translate=translate))
    assert run("--model=en-de --source_language= --target_language=") == 0
    assert asked == [[SOURCE]]
    assert corpus() == {"a.txt#1": PAIRS}


def test_train_takes_the_corpus_of_the_same_call():
    flags = f"{ALIGN} --mode=align,train --model_dir=run"
    aligned = CorpusOutput.at("out", "en", "ru").files
    assert check_call(parse_flags(flags.split())).training_corpora() == [aligned]
    flags += " --train_source=a.txt --train_target=b.txt --train_weights=1,3"
    assert check_call(parse_flags(flags.split())).training_corpora()[1:] == [aligned]
