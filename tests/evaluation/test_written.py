import pytest

from docmt_tf.documents import Passage
from docmt_tf.evaluation.contrastive import evaluate_written, format_written

THREE = "Sie ist alt.", "Er ist alt.", "Es ist alt."


def result_of(translation, candidates):
    item = Passage(("A lamp.",), "It is old.", ("He left.",), None, candidates)

    def translate(documents):
        assert documents == [["A lamp.", "It is old.", "He left."]]
        return [["Es: er, sie.", translation, "Er ging."]]

    return evaluate_written([item], translate)


@pytest.mark.parametrize(
    ("translation", "accuracy"), [("Alt ist sie!", 100), ("Er ist betagt.", 0), ("ES ist alt", 0)]
)
def test_the_words_that_tell_the_candidates_apart_decide(translation, accuracy):
    result = result_of(translation, THREE)
    assert (result["accuracy"], result["items"]) == (accuracy, 1)
    assert f"{accuracy}.0%" in format_written(result)


@pytest.mark.parametrize(
    ("translation", "candidates"),
    [
        ("Das ist alt.", THREE),
        ("Sie ist es.", THREE),
        ("Elle part.", ("Il dit qu'elle part.", "Il dit qu'il part.")),
    ],
)
def test_neither_word_or_both_or_a_one_sided_item_is_not_judged(translation, candidates):
    result = result_of(translation, candidates)
    assert result == {"items": 0}
    assert "no translation" in format_written(result)
