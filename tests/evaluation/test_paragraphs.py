import pytest

from docmt_tf.evaluation.segments import Paragraphs

LONG = " ".join(
    ["The river had risen all through the night, and by morning the road was gone."] * 6
)


def bracketed(documents):
    return [[f"[{sentence}]" for sentence in document] for document in documents]


def test_paragraphs_are_translated_in_one_document_and_keep_their_lines():
    sources, seen = [["Dr. Li came. She sat down.", "", "It rained. We left."], ["Hello."]], []
    paragraphs = Paragraphs(sources, "en")
    found = paragraphs.translated(lambda documents: seen.extend(documents) or bracketed(documents))
    assert seen == [["Dr. Li came.", "She sat down.", "", "It rained.", "We left."], ["Hello."]]
    assert found == [
        ["[Dr. Li came.] [She sat down.]", "[]", "[It rained.] [We left.]"],
        ["[Hello.]"],
    ]
    assert paragraphs.split_lines == 2


@pytest.mark.parametrize(
    ("line", "parts"), [("Yes. Come in.", 1), ("No. Wait. Stop!", 1), (LONG, 6)]
)
def test_among_aligned_sentences_only_a_long_paragraph_is_split(line, parts):
    (found,) = Paragraphs([[line, *["It is old."] * 9]], "en").translated(bracketed)
    assert (len(found), found[0].count("[")) == (10, parts)


def test_chinese_is_joined_without_spaces():
    found = Paragraphs([["We came. We left."]], "en").translated(lambda _: [["来了。", "走了。"]])
    assert found == [["来了。走了。"]]
