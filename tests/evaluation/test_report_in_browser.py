import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests import browser as browsers
from tests.evaluation.conftest import MARKUP

pytestmark, chromium = browsers.NEEDS_CHROMIUM, browsers.chromium


@pytest.fixture
def browser(chromium, page, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(page, encoding="utf-8")
    resize(chromium, width=1280)
    chromium.get(path.as_uri())
    yield chromium
    assert chromium.get_log("browser") == []


def resize(browser, width):
    screen = {"width": width, "height": 600, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def expect_rows(browser, *expected):
    def shown():
        rows = find(browser, ".sentence")
        return tuple(row.get_attribute("id") for row in rows if row.is_displayed())

    WebDriverWait(browser, timeout=10).until(lambda _: shown() == expected)


def test_paging_filtering_and_going_back(browser):
    expect_rows(browser, "d1-s1", "d1-s2")
    find(browser, "#next")[0].click()
    expect_rows(browser, "d2-s1", "d2-s2", "d2-s3")
    assert {cell.text for cell in find(browser, "#d2-s1 p")} == {MARKUP}
    find(browser, "#only-differences")[0].click()
    expect_rows(browser, "d2-s2", "d2-s3")
    browser.back()
    expect_rows(browser, "d1-s2")


def test_a_link_brings_a_sentence_of_another_document_into_view(browser):
    find(browser, ".helped a")[0].click()
    expect_rows(browser, "d2-s1", "d2-s2", "d2-s3")
    top = browser.execute_script(
        "return document.querySelector(':target').getBoundingClientRect().top"
    )
    assert find(browser, "nav")[0].rect["height"] < top < 500
    browser.refresh()
    expect_rows(browser, "d2-s1", "d2-s2", "d2-s3")


def test_columns_stack_on_a_narrow_screen(browser):
    cells = find(browser, "#d1-s1 .cells > div")
    assert len({cell.rect["y"] for cell in cells}) == 1
    resize(browser, width=360)
    assert len({cell.rect["y"] for cell in cells}) == 4
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
