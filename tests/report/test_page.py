import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from icdbench.report.figures.style import PAGE, SMALL_TYPE
from tests.conftest import require
from tests.report.latex import in_two_columns, pdf_text
from tests.report.runs import LABELS, NAME

DESKTOP, PHONE, HEIGHT = 1280, 390, 720
A4 = 688  # pixels between the margins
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
def visit(browser):
    """Opens a report; a test fails if the page logs an error or asks for anything but itself."""
    trouble = []
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])

    def open_page(report, width=DESKTOP):
        address, page = (report / "index.html").as_uri(), context.new_page()
        page.set_viewport_size({"width": width, "height": HEIGHT})
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url == address or trouble.append(request.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.fixture
def page(visit, hostile):
    return visit(hostile.private / "report")


def cut_off(page):
    return page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".scroll, .picture")]
            .filter(box => box.scrollWidth > box.clientWidth)
            .map(box => box.closest("section")?.id ?? "the page")"""
    )


def filtered(section, query, column):
    section.get_by_role("searchbox").fill(query)
    cells = section.locator(f"tbody tr:visible td:nth-child({column})").all_text_contents()
    return [cell.removesuffix(" †") for cell in cells]


def copied(section):
    section.locator("button.copy").click()
    section.get_by_role("button", name="Copied").wait_for()
    return section.page.evaluate("navigator.clipboard.readText()")


def test_the_leaderboard_sorts_and_filters_and_an_untouched_table_is_copied_whole(page, hostile):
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

    latex = (hostile.private / "report" / "tables" / "per-label.tex").read_text()
    assert copied(page.locator("#item-per-label")) == latex


def test_pitfall_html_shows_hostile_names_literally(page):
    assert NAME in page.locator("#item-leaderboard table").inner_text()
    shown = page.locator("#item-label-counts td:first-child").all_inner_texts()
    assert sorted(shown) == sorted(LABELS)
    assert page.locator("i, td img, h1 b").count() == 0
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    for width in (DESKTOP, PHONE):
        page.set_viewport_size({"width": width, "height": HEIGHT})
        page.reload()
        assert "the page" not in cut_off(page)


@pytest.mark.parametrize("name", ["report2019", "report2021"])
def test_nothing_is_cut_off_on_a_desktop_or_in_print(visit, name, request):
    page = visit(request.getfixturevalue(name))
    assert cut_off(page) == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4, "height": HEIGHT})
    assert cut_off(page) == []


@pytest.mark.parametrize("name", ["report2019", "report2021"])
def test_every_file_is_linked_and_the_pdf_has_the_pages_numbers(visit, name, request):
    report = request.getfixturevalue(name)
    page = visit(report)
    links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    files = {path.relative_to(report).as_posix() for path in report.rglob("*.*")}
    assert {link for link in links if link[0] != "#"} == files - {"index.html"}
    assert all(page.locator(link).count() == 1 for link in links if link[0] == "#")

    printed = " ".join(pdf_text(report / "report.pdf").split())
    headings = page.locator("section[id^=item-] h2").all_inner_texts()
    numbers = [heading.partition(". ")[0] for heading in headings]
    assert len(set(numbers)) == len(numbers) > 15
    for heading in headings:
        assert heading.replace(". ", ": ", 1).replace("'", "’") in printed
    for stem, number in (("table3", "Table 3. "), ("fig3", "Figure 3. ")):
        assert page.locator(f"#item-{stem} h2").inner_text().startswith(number)


def test_the_first_screen_defines_what_the_findings_say(visit, report2019):
    page = visit(report2019)
    assert "nursing" not in page.locator("h1").inner_text()
    first, second = (
        float(text[:5])
        for text in page.locator("#item-leaderboard td:nth-child(3)").all_text_contents()[:2]
    )
    lead = re.search(r"runner-up, .*? is ([\d.]+) \(", page.locator("#findings").inner_text())
    assert float(lead[1]) == pytest.approx(first - second, abs=0.0011)
    for term in ("Paper AUROC", "TAGS"):
        assert page.locator("#terms dt", has_text=term).bounding_box()["y"] < HEIGHT


def test_the_first_screen_names_the_codes(visit, report2021):
    terms = visit(report2021).locator("#terms")
    for title in ("Acute myocardial infarction", "Esophageal varices"):
        assert terms.get_by_text(title).bounding_box()["y"] < HEIGHT


def test_a_caption_folds_what_an_earlier_one_said(visit, report2019):
    caption = visit(report2019).locator("#item-table5 .caption")
    assert not re.search("Protocol|significantly", caption.inner_text())
    caption.get_by_text("Otherwise as in Table A1").click()
    assert "significantly" in caption.inner_text()


def test_the_filter_takes_phrases_exclusions_and_command_line_names(visit, report2019, report2021):
    section = visit(report2021).locator("#item-metrics")
    assert filtered(section, "Cohort 1", 1) == ["Cohort 1"] * 2
    assert filtered(section, "tfidf cohort 2", 2) == ["TF-IDF + LR"]
    assert section.locator("output").inner_text() == "1 of 6 rows"
    assert filtered(section, "-cohort", 1) == ["Transfer"] * 2
    assert filtered(section, "(*[", 1) == []
    assert section.locator("button.copy").is_disabled()

    page = visit(report2019)
    section = page.locator("#item-table4")
    assert filtered(section, "logreg", 2) == ["LR as OvR"]
    # The run is too small to have this model.
    section.get_by_role("cell", name="LR as OvR").evaluate("td => td.textContent = 'KNN as OvR'")
    assert filtered(section, "KNN", 2) == ["KNN", "KNN as OvR"]
    for query in ('"KNN"', "“knn”", "knn -ovr", 'knn -"KNN as OvR"'):
        assert filtered(section, query, 2) == ["KNN"]
    assert filtered(page.locator("#item-leaderboard"), '"knn" naive', 2) == [
        "Term weighting + KNN (naive)"
    ]


def test_copy_latex_gives_the_rows_shown_in_their_order(visit, report2021, tmp_path):
    section = visit(report2021).locator("#item-table3")
    section.get_by_role("searchbox").fill("I2")
    section.get_by_role("button", name="AUROC").last.click()
    shown = section.locator("tbody tr:visible td:last-child").all_inner_texts()
    printed = in_two_columns(tmp_path, copied(section))
    rows = re.findall(r"^.*\bI\d\d .*%.*$", printed, re.M)
    assert [row.split()[-1] for row in rows] == shown
    assert len(shown) == 6
    assert "BOW + LR" in printed
    assert "chosen from a table of 16" in " ".join(printed.split())


def test_a_phone_has_contents_legible_figures_and_row_names(visit, report2021):
    page = visit(report2021, PHONE)
    assert "the page" not in cut_off(page)
    page.locator("nav summary").click()
    page.locator("nav").get_by_text("Table 3").click()
    assert not page.locator("nav a").first.is_visible()
    bar, section = page.locator("nav").bounding_box(), page.locator("#item-table3")
    assert bar["y"] == 0 and bar["height"] <= section.bounding_box()["y"] < 100

    section.locator(".scroll").evaluate("box => box.scrollLeft = box.scrollWidth")
    cells = section.locator("tbody tr").first.locator("td")
    model, code, last = (cells.nth(at).bounding_box() for at in (0, 1, -1))
    assert 0 <= model["x"] < code["x"] < code["x"] + code["width"] < last["x"]
    assert last["x"] + last["width"] <= PHONE

    pixels_per_point = page.locator("#item-fig3 img").bounding_box()["width"] / PAGE / 72
    assert SMALL_TYPE * pixels_per_point > 9
