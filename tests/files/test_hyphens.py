"""Words that a line's end has broken, in prose and in cues."""

import pytest

from docmt_tf.languages.hyphens import join_wrapped
from tests.files.layout_helpers import sentences_of, srt


@pytest.mark.parametrize(
    ("language", "wrapped", "joined"),
    [
        ("en", "a good transla-\ntion.", "a good translation."),
        (None, "Some-\nthing be-\ngan", "Something began"),
        ("en-GB", "THE GOVERN-\nMENT", "THE GOVERNMENT"),
        ("en", "a well-\nknown, long-\nterm plan", "a well-known, long-term plan"),
        ("en", "state-of-\nthe-art", "state-of-the-art"),
        ("en", "an e-\nmail, an anti-\nAmerican one", "an e-mail, an anti-American one"),
        ("en", "pre-\nand post-war", "pre- and post-war"),
        ("en", "a bright col-\nor indeed", "a bright color indeed"),
        ("en", "at example.org/data-\nbase", "at example.org/data-base"),
        ("en", "Oka\u00ad\nfor", "Okafor"),
        ("en", "wait -\nno", "wait - no"),
        ("de", "die Quittenbaum-\nleiter", "die Quittenbaumleiter"),
        ("de", "Ein-\nund Ausgang, rot-\ngrün", "Ein- und Ausgang, rot-grün"),
        ("fr", "peut-\nêtre la traduc-\ntion", "peut-être la traduction"),
        ("sw", "transla-\ntion", "transla-tion"),
    ],
)
def test_only_a_hyphen_that_belongs_to_the_word_stays(language, wrapped, joined):
    assert join_wrapped(wrapped.split("\n"), language) == joined


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_prose_and_cues_give_the_model_whole_words(line_end):
    text = "The transla-\ntion is by a well-\nknown poet."
    for input_format, file in (("text", text), ("srt", srt(text))):
        found = sentences_of(file.replace("\n", line_end), input_format)
        assert found == ["The translation is by a well-known poet."]
