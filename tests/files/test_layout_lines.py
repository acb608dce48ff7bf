import pytest

from docmt_tf.errors import UserError
from docmt_tf.files.kinds import format_of
from docmt_tf.files.markup.placer import Placer
from docmt_tf.registry import LAYOUTS
from tests.files.layout_helpers import layout_of, translated


def test_blank_lines_end_documents_and_come_back():
    text = "\nOne. Two.\n  Three.\n\n \nFour.\n\n"
    assert layout_of(text, "lines").documents == [["One. Two.", "Three."], ["Four."]]
    assert translated(text, "lines", str.upper) == text.upper()


@pytest.mark.parametrize("text", ["a\r\nb\r\n", "a\rb\r", "a\nb"])
def test_any_line_ends_give_the_clean_output(text):
    assert translated(text, "lines", str.upper) == "A\nB\n"


@pytest.mark.parametrize("stray", ["\r", "\x85", "\f", "\u2028"])
def test_a_stray_break_adds_no_line(stray):
    assert layout_of(f"a{stray}b\nc\n", "lines").documents == [["a b", "c"]]


@pytest.mark.parametrize(
    "input_format", sorted({*LAYOUTS} - {"docx", "epub", "xliff", "android", "xcstrings"})
)
@pytest.mark.parametrize("text", ["", "\n\n"])
def test_nothing_is_invented_for_an_empty_file(input_format, text):
    layout = layout_of(text, input_format)
    assert layout.documents == []
    assert layout.render([], Placer()) == text


def test_an_empty_or_broken_translation_shifts_nothing():
    assert layout_of("a\nb\n", "lines").render([[" ", "x\n\ny"]], Placer()) == "a\nx  y\n"


def test_translations_must_have_the_documents_shape():
    with pytest.raises(ValueError, match="one translation for each"):
        layout_of("a\n\nb\n", "lines").render([["a", "b"]], Placer())


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a.SRT", "srt"), ("a.en.Vtt", "vtt"), ("a.ssa", "ass"), ("a.srt.gz", "srt"), ("srt", "text")],
)
def test_the_extension_picks_the_format(name, expected):
    assert format_of(name) == expected


def test_bad_options_name_their_flag():
    with pytest.raises(UserError, match="--input_format=pdf"):
        layout_of("a", "pdf")
    with pytest.raises(UserError, match="--line_width"):
        layout_of("a", "srt", line_width=0)
