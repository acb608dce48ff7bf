import lxml.html
import pytest

from docmt_tf.evaluation.report import Panel, Point, mark_differences
from tests.evaluation.conftest import MARKUP


@pytest.fixture
def tree(page):
    return lxml.html.fromstring(page)


@pytest.mark.parametrize(
    ("translations", "expected"),
    [
        (["Es ist alt.", "Sie ist alt."], ["[Es] ist alt.", "[Sie] ist alt."]),
        (["Ja, gut.", "Ja, sehr sehr gut!"], ["Ja, gut[.]", "Ja, [sehr sehr] gut[!]"]),
        (["a b c", "x b c", " a  b y "], ["[a] b [c]", "[x] b c", " a  b [y] "]),
        (["它很旧。", "他很旧。"], ["[它]很旧。", "[他]很旧。"]),
        (["वह बड़ा है", "वह बड़ी है"], ["वह [बड़ा] है", "वह [बड़ी] है"]),
        (["", "Ja."], ["", "[Ja.]"]),
    ],
)
def test_differences_are_marked(translations, expected):
    shown = [
        "".join(f"[{text}]" if marked else text for text, marked in spans)
        for spans in mark_differences(translations)
    ]
    assert shown == expected


def test_a_row_has_source_reference_and_systems(tree):
    row = tree.get_element_by_id("d2-s2")
    texts = [cell.text_content() for cell in row.iter("p")]
    assert texts == ["It is big.", "Er ist sehr groß.", "Es ist groß.", "Er ist sehr groß."]
    assert [mark.text for mark in row.iter("mark")] == ["Es", "Er", "sehr"]
    assert row.find_class("badge")[0].text == "−2 edits"


def test_links_lead_to_the_largest_changes_first(tree):
    assert tree.xpath("//*[@class='helped']//a/@href") == ["#d2-s2", "#d2-s3"]
    assert tree.xpath("//*[@class='hurt']//a/@href") == ["#d1-s2"]


def test_users_text_stays_text(page, tree):
    assert [cell.text_content() for cell in tree.xpath("//*[@id='d2-s1']//p")] == [MARKUP] * 4
    assert "<img" not in page
    assert len(tree.xpath("//script")) == 1


def test_the_page_loads_nothing(tree):
    assert {link[0] for _, _, link, _ in tree.iterlinks()} == {"#"}


def test_the_charts_axis_holds_every_interval():
    panel = Panel("BLEU", [Point("a", 21, 0.5), Point("b", 23, 1.5)])
    assert (panel.low, panel.high, panel.position(21)) == (20, 25, "20.0%")


def test_the_chart_of_perfect_systems_has_an_axis():
    assert Panel("TER", [Point("a", 0, 0), Point("b", 0, 0)]).position(0) == "0.0%"
