import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import require
from tests.report.runs import LABELS, NAME

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, hostile):
    """The page; a test fails if it logs an error or asks for anything but itself."""
    address, trouble = (hostile.private / "report" / "index.html").as_uri(), []
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    yield page
    context.close()
    assert trouble == []


def test_the_leaderboard_sorts_filters_and_copies(page, hostile):
    assert page.locator("h2").first.inner_text() == "Findings"
    board = page.locator("#item-leaderboard")
    values = board.locator("tbody tr:visible td:nth-child(5)")
    for descending in (True, False):
        board.get_by_role("button", name="Macro F1").click()
        shown = [float(text) for text in values.all_inner_texts()]
        assert len(set(shown)) > 2
        assert shown == sorted(shown, reverse=descending)

    board.get_by_role("searchbox").fill("MAJOR")
    [model] = board.locator("tbody tr:visible td:nth-child(2)").all_inner_texts()
    assert "Majority" in model
    board.get_by_role("searchbox").fill("")
    assert values.count() == 4

    board.get_by_role("button", name="Copy LaTeX").click()
    board.get_by_role("button", name="Copied").wait_for()
    latex = (hostile.path / "report" / "tables" / "leaderboard.tex").read_text()
    assert page.evaluate("navigator.clipboard.readText()") == latex


def test_pitfall_html_shows_hostile_names_literally(page):
    assert NAME in page.locator("#item-leaderboard table").inner_text()
    shown = page.locator("#item-label-counts td:first-child").all_inner_texts()
    assert sorted(shown) == sorted(LABELS)
    assert page.locator("i, td img, h1 b").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
