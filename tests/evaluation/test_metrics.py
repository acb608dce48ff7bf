import importlib.util
import json
import subprocess
import sys
import unicodedata
from unittest import mock

import pytest
import sacrebleu
from sacrebleu.metrics import ter

from docmt_tf.errors import UserError
from docmt_tf.evaluation.metrics import bleu, document_bleu, evaluate, format_metrics
from docmt_tf.evaluation.segments import sentences
from tests.support import random_documents

REFERENCE = [["Ich habe eine Lampe gekauft.", "Sie ist schön und alt."], ["Wir gehen heute heim."]]
HYPOTHESES = [["Ich habe eine Leuchte gekauft.", "Es ist schön und alt."], ["Wir gehen heim."]]


def test_scores_are_sacrebleus():
    metrics = evaluate(HYPOTHESES, [REFERENCE])
    lines, references = [*HYPOTHESES[0], *HYPOTHESES[1]], [[*REFERENCE[0], *REFERENCE[1]]]
    assert metrics["bleu"] == sacrebleu.corpus_bleu(lines, references).score
    assert metrics["chrf"] == sacrebleu.corpus_chrf(lines, references).score
    assert metrics["ter"] == sacrebleu.corpus_ter(lines, references).score
    assert metrics["bleu"] == bleu(HYPOTHESES, [REFERENCE])
    assert (metrics["documents"], metrics["sentences"]) == (2, 3)
    assert json.loads(json.dumps(metrics)) == metrics


def test_every_reference_counts():
    metrics = evaluate(HYPOTHESES, [REFERENCE, HYPOTHESES])
    assert metrics["bleu"] == metrics["document_bleu"] == pytest.approx(100)
    assert metrics["ter"] == 0
    assert all("nrefs:2" in signature for signature in metrics["signatures"].values())


def test_a_repeated_hypothesis_meets_each_of_its_references():
    assert evaluate([["Ja.", "Ja."]], [[["Ja.", "Nein."]]])["ter"] == 50


def test_document_bleu_matches_across_sentences_but_not_across_documents():
    moved, reference = ["a b c d e f", "g h"], ["a b c d", "e f g h"]
    assert bleu([moved], [[reference]]) < 70
    assert document_bleu([moved], [[reference]]) == pytest.approx(100)
    assert document_bleu([[text] for text in moved], [[[text] for text in reference]]) < 70


@pytest.mark.parametrize("measure", [evaluate, bleu, document_bleu])
@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (HYPOTHESES, [REFERENCE[:1]], "documents differs: 2 in the translation, 1 in reference 1"),
        (HYPOTHESES, [REFERENCE, REFERENCE[::-1]], "document 1 differs.*1 in reference 2"),
        (HYPOTHESES, [], "no reference"),
        ([[]], [[[]]], "no sentences"),
        ([["a"]], [[[""]], [[" "]]], "Every reference is blank"),
    ],
)
def test_unequal_or_empty_input_is_refused(measure, hypotheses, references, message):
    with pytest.raises(UserError, match=message):
        measure(hypotheses, references)


def test_a_blank_translation_is_scored():
    metrics = evaluate([["", "e f g h"]], [[["a b c d", "e f g h"]]], meteor=True)
    assert (metrics["sentences"], metrics["ter"]) == (2, 50)
    assert 49 < metrics["meteor"] < 50


def scores(hypotheses, references):
    metrics = evaluate(hypotheses, references, meteor=True)
    return {key: metrics[key] for key in metrics["signatures"]}


@pytest.mark.parametrize("blank", ["", " \xa0"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_blank_is_a_missing_reference_and_excuses_no_short_translation(blank, order):
    halves = [["Ich habe eine Lampe", "Sie ist"], ["Wir"]]
    sparse = [[REFERENCE[0][0], blank], [blank]]
    assert scores(halves, [REFERENCE, sparse][::order]) == scores(halves, [REFERENCE])


def test_references_fill_each_others_gaps():
    one, other = [[REFERENCE[0][0], ""], [""]], [["", REFERENCE[0][1]], REFERENCE[1]]
    assert scores(HYPOTHESES, [one, other]) == scores(HYPOTHESES, [REFERENCE])


def test_a_sentence_without_any_reference_is_left_out_and_counted(caplog):
    hypotheses = [["Ohne Vorbild.", *HYPOTHESES[0]], ["Auch das."], HYPOTHESES[1]]
    reference = [["", *REFERENCE[0]], [""], REFERENCE[1]]
    assert scores(hypotheses, [reference]) == scores(HYPOTHESES, [REFERENCE])
    assert "2 sentence(s) have no reference" in caplog.text
    metrics = evaluate(hypotheses, [reference])
    assert (metrics["sentences"], metrics["sentences_without_reference"]) == (5, 2)
    assert "Without a reference" in format_metrics(metrics)


def test_the_signatures_tell_of_an_early_gap_in_a_long_test_set():
    lines = ["a b c d"] * 250
    metrics = evaluate([lines], [[lines], [["", *lines[1:]]]], meteor=True)
    assert all("nrefs:var" in signature for signature in metrics["signatures"].values())


def test_decomposed_accents_and_no_break_spaces_cost_nothing():
    respelled = [
        [unicodedata.normalize("NFD", text).replace(" ", "\xa0") for text in document]
        for document in REFERENCE
    ]
    assert evaluate(HYPOTHESES, [respelled]) == evaluate(HYPOTHESES, [REFERENCE])


@pytest.mark.parametrize("language", [None, "th"])
def test_thai_is_scored_by_its_characters(language):
    metrics = evaluate([["วันนี้ฉันซื้อหนังสือ"]], [[["วันนี้ฉันซื้อหนังสือมา"]]], target_language=language)
    assert metrics["bleu"] > 50
    assert 0 < metrics["ter"] < 20
    assert "tok:char" in metrics["signatures"]["ter"]


def test_a_quoted_character_does_not_change_the_tokenizer(caplog):
    references = [["Das Zeichen 书 heißt Buch."]]
    assert "tok:13a" in evaluate(references, [references])["signatures"]["bleu"]
    assert not caplog.text


def test_many_sentences_score_as_in_sacrebleu():
    lines, others = (sentences(random_documents(150, seed))[:450] for seed in (0, 1))
    metrics = evaluate([lines], [[others]])
    assert metrics["bleu"] == sacrebleu.corpus_bleu(lines, [others]).score > 0
    assert metrics["chrf"] == sacrebleu.corpus_chrf(lines, [others]).score


@pytest.mark.parametrize("is_shorter", [False, True])
def test_ter_searches_a_long_line_in_stretches_that_keep_in_step(is_shorter, caplog):
    whole = [f"w{number}" for number in range(2000)]
    thinned = [word for number, word in enumerate(whole) if number > 300 or number % 5]
    hypothesis, reference = (thinned, whole) if is_shorter else (whole, thinned)
    with mock.patch.object(ter, "translation_edit_rate", wraps=ter.translation_edit_rate) as search:
        metrics = evaluate([[" ".join(hypothesis)]], [[[" ".join(reference)]]])
    assert metrics["ter"] == pytest.approx(100 * 61 / len(reference))
    assert max(len(call.args[0]) for call in search.call_args_list) < 100
    assert "in stretches" in caplog.text


@pytest.mark.parametrize("language", ["zh", "zh-CN", "ja", "yue", None])
def test_unspaced_languages_are_split(language):
    metrics = evaluate([["我今天买了一本书"]], [[["我今天买了一本画"]]], target_language=language)
    assert metrics["bleu"] > 50
    assert metrics["ter"] == pytest.approx(100 / 8)


def test_meteor_matches_stems_in_the_target_language():
    arguments = [["zwei kleinen Katzen"]], [[["zwei kleine Katze"]]]
    german = evaluate(*arguments, target_language="de", meteor=True)
    unknown = evaluate(*arguments, meteor=True)
    assert german["meteor"] == pytest.approx(100 * (1 - 0.5 * (1 / 3) ** 3))
    assert unknown["meteor"] == pytest.approx(100 * 0.5 / 3)
    assert "stem:snowball-german|synonyms:no" in german["signatures"]["meteor"]
    assert "stem:no" in unknown["signatures"]["meteor"]


def test_meteor_ignores_synonyms():
    assert evaluate([["car"]], [[["automobile"]]], target_language="en", meteor=True)["meteor"] == 0


def test_only_meteor_needs_nltk(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "meteor" not in evaluate(HYPOTHESES, [REFERENCE])
    with pytest.raises(UserError, match="pip install nltk"):
        evaluate(HYPOTHESES, [REFERENCE], meteor=True)


def test_format_gives_signatures_and_the_unit_of_cxmi():
    metrics = evaluate(REFERENCE, [REFERENCE])
    assert "CXMI" not in format_metrics(metrics)
    text = format_metrics({**metrics, "cxmi": 0.25, "cxmi_wrong_context": -0.5})
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[0] == f"BLEU 100.00 {metrics['signatures']['bleu']}"
    assert "CXMI 0.2500 nats per sentence" in lines
    assert "CXMI, wrong context -0.5000 nats per sentence" in lines


def test_evaluation_imports_neither_tensorflow_nor_nltk():
    program = (
        "import sys; from docmt_tf.evaluation import contrastive, cxmi, report; "
        "assert not {'tensorflow', 'nltk'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
