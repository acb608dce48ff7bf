"""The page, in a real browser."""

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.browser import NEEDS_CHROMIUM, chromium  # noqa: F401
from tests.web.stand_in import KEY, running, until

pytestmark = NEEDS_CHROMIUM

MARKUP = "<img src=x onerror=alert(1)> is </script> text."
DROP = """const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([arguments[1]], arguments[0]));
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));"""


class Page:
    def __init__(self, browser, url):
        self.browser = browser
        browser.get(url)
        until(self["start"].is_enabled)

    def __getitem__(self, id):
        return self.browser.find_element(By.ID, id)

    def translate(self):
        self["start"].click()
        until(lambda: self["result"].is_displayed() or self["error"].text)

    def review(self):
        self.browser.switch_to.frame(self["review"])
        text = self["rows"].get_attribute("textContent")
        self.browser.switch_to.default_content()
        return text


@pytest.fixture
def page(chromium, server):  # noqa: F811
    return Page(chromium, server.url)


def test_pasted_text_stays_text_and_is_then_forgotten(page, server):
    page["text"].send_keys(MARKUP)
    Select(page["form"]).select_by_visible_text("Informal")
    page.translate()
    assert page["translation"].get_attribute("value").lower() == MARKUP
    assert "is" in page.review() and "TEXT." in page.review()
    assert "formality=informal" in server.backend.rows[0][1]
    assert not page.browser.find_elements(By.TAG_NAME, "img")
    assert not server.service.has_files_to_deliver
    script = "return performance.getEntriesByType('resource').map(entry => entry.name)"
    assert all(name.startswith(server.url) for name in page.browser.execute_script(script))
    assert not page.browser.get_log("browser")


def test_a_dropped_file_shows_progress_and_is_downloaded(page, server, tmp_path):
    folder = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", folder)
    text = "A lamp.\n\n" * 600 + "Please wait.\n"
    page.browser.execute_script(DROP, "notes.md", text)
    Select(page["form"]).select_by_visible_text("Formal")
    page["start"].click()
    until(lambda: "%" in page["status"].text)
    assert 0 < float(page["progress"].get_attribute("value")) < 1
    server.backend.gate.set()
    until(page["result"].is_displayed)
    assert page.review().startswith("notes.md")
    page["download"].click()
    until((tmp_path / "notes.de.md").exists)
    assert (tmp_path / "notes.de.md").read_text() == text.upper()


def test_a_refusal_is_shown_and_a_job_can_be_cancelled(page, server):
    page.browser.execute_script(DROP, "<b>a.pdf", "%PDF")
    assert page["name"].text == "<b>a.pdf"
    page.translate()
    assert "Save it as DOCX" in page["error"].text
    page["remove"].click()
    page["text"].send_keys("wait")
    page["start"].click()
    until(server.backend.is_waiting.is_set)
    page["cancel"].click()
    until(page["start"].is_enabled)
    assert not (page["result"].is_displayed() or page["error"].text)
    Select(page["pair"]).select_by_visible_text("English to French")
    assert not page["form"].is_enabled()


def test_a_key_on_a_phone(chromium, key_file):  # noqa: F811
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    with running(api_key_file=key_file) as server:
        page = Page(chromium, server.url)
        chromium.execute_script(DROP, "long" * 30 + ".txt", "A lamp.")
        page.translate()
        assert "API key" in page["error"].text
        page["key"].send_keys(KEY)
        page.translate()
        assert "A LAMP." in page.review()
        assert chromium.execute_script("return document.documentElement.scrollWidth") <= 360
