from urllib.parse import unquote

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from docmt_tf.documents import Translation
from docmt_tf.files.reading import FileOptions
from docmt_tf.files.review.review_file import review_text
from tests import browser as browsers
from tests.files.file_helpers import translate_with, write

pytestmark, chromium = browsers.NEEDS_CHROMIUM, browsers.chromium
MARKUP = "</script><img src=x onerror=alert(1)> <!--"
SPECIAL = {
    "Row 1": Translation(f"Eine Lampe {MARKUP}", (), 0.9, ("lampe",)),
    "Row 700": Translation("Unsicher", (), 0.1),
    "Row 900": Translation("Falsch", ("number",), 0.8),
}


@pytest.fixture
def page(chromium, tmp_path):
    def model(documents):
        return [[SPECIAL.get(x, Translation("Gut", (), 0.7)) for x in own] for own in documents]

    source = write("in.txt", "".join(f"Row {n}\n" for n in range(1, 1001)))
    translate_with(str(source), "out.txt", model, FileOptions("lines", review_file="review.html"))
    chromium.get((tmp_path / "review.html").as_uri())
    yield chromium
    assert chromium.get_log("browser") == []


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(x => x.textContent)"
    return page.execute_script(script, f"main {selector}")


def test_text_stays_text_and_weak_words_are_marked(page):
    assert texts(page, ".target")[0] == f"Eine Lampe {MARKUP}"
    assert (texts(page, "mark"), texts(page, "img"), texts(page, ".place")[0]) == (
        ["Lampe"],
        [],
        "line 1",
    )


def test_the_filter_and_the_sort_reach_rows_that_are_not_drawn(page):
    assert len(texts(page, ".row")) < 700
    Select(page.find_element(By.ID, "sort")).select_by_value("confidence")
    assert texts(page, ".target")[:3] == ["Falsch", "Unsicher", "Gut"]
    Select(page.find_element(By.ID, "show")).select_by_value("doubtful")
    assert texts(page, ".verdict") == ["number 80%", "10%"]
    page.find_element(By.ID, "find").send_keys("row 7")
    assert texts(page, ".source") == ["Row 700"]


def test_settled_terms_are_offered_as_a_glossary(chromium):
    page = write("terms.html", review_text("terms.html", [], "en", "de", [("R&D", MARKUP)]))
    chromium.get(page.absolute().as_uri())
    link = chromium.find_element(By.CSS_SELECTOR, "details a").get_attribute("href")
    assert unquote(link.partition(",")[2]) == f"R&D\t{MARKUP}\n"
    assert not chromium.find_elements(By.TAG_NAME, "img")


def test_scrolling_draws_every_row(page):
    def is_whole(_):
        page.execute_script("scrollTo(0, document.body.scrollHeight)")
        return len(texts(page, ".row")) == 1000

    assert WebDriverWait(page, 30, poll_frequency=0.05).until(is_whole)
