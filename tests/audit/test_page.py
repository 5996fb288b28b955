"""The review page in Chromium, from the worklist to `review`."""

import dataclasses
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from icdbench import review
from icdbench.audit import page as page_module
from icdbench.audit.sheet import write_false_positive_sheet, write_review
from icdbench.runs.run import Run
from tests.audit.worklists import (
    EVIDENCE,
    HOSTILE_ID,
    MARKUP,
    NOTES,
    make_worklist,
    offer,
    read,
)
from tests.conftest import require
from tests.runs.conftest import unpack

HOSTILE_NAME = '=Zoë "Z", <img src=x onerror=alert(1)>'


class Desk:
    """A browser profile. It notes every error, and every request for anything but a page."""

    def __init__(self, context, downloads):
        self.context, self.downloads, self.trouble, self.dialogs = context, downloads, [], []

    def open(self, sheet, reviewer="one"):
        page, address = self.context.new_page(), sheet.with_suffix(".html").as_uri()
        page.on("console", lambda message: self.trouble.append(message.text))
        page.on("pageerror", lambda error: self.trouble.append(error))
        page.on("request", lambda request: request.url == address or self.trouble.append(request))
        page.on("dialog", lambda dialog: (self.dialogs.append(dialog.type), dialog.accept()))
        page.goto(address)
        page.get_by_label("Your name").fill(reviewer)
        page.keyboard.press("Enter")
        return page

    def save(self, page):
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        path = self.downloads / download.value.suggested_filename
        download.value.save_as(path)
        return path


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium, "needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def new_desk(browser, tmp_path):
    desks = []

    def make(**options):
        context = browser.new_context(offline=True, **options)
        desks.append(Desk(context, tmp_path / f"downloads-{len(desks)}"))
        return desks[-1]

    yield make
    for desk in desks:
        desk.context.close()
        assert desk.trouble == []


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture
def sheet(tmp_path):
    return offer(tmp_path)


def listed(page):
    return page.locator("#list .entry b").all_inner_texts()


def verdicts_of(saved, sheet):
    given = read(saved).set_index("item")["verdict"]
    return list(given.reindex(read(sheet)["item"]).fillna(""))


def test_pitfall_hostile_text_stays_text_through_the_round_trip(desk, sheet, tmp_path):
    page = desk.open(sheet, HOSTILE_NAME)
    expect(page.locator("#notes mark")).to_be_in_viewport()
    assert page.locator("#notes .text").all_text_contents() == [note[-1] for note in NOTES[:2]]
    assert page.locator("#notes mark").text_content() == EVIDENCE
    assert page.locator("#notes strong").all_text_contents() == ["sepsis"]
    assert page.locator("#notes h3").last.locator("bdi").all_text_contents() == [
        "Note <u>n2</u>",
        f"Discharge {MARKUP}",
        "2025-03-02 14:05",
        "2 of 2",
    ]
    expect(page.locator("#question h2")).to_have_text(f"Add 038 Septicemia {MARKUP}")
    expect(page.locator("#ids")).to_contain_text(HOSTILE_ID)
    recorded = ["250 Diabetes mellitus", f"401.9 Hypertension {MARKUP}"]
    expect(page.locator("#recorded li")).to_have_text(recorded)

    before = pd.Timestamp.now("UTC")
    page.get_by_role("button", name="Add code").click()
    saved = desk.save(page)
    assert page.locator("img, i, u").count() == 0
    assert read(saved)["reviewer"][0] == f"'{HOSTILE_NAME}"
    [change] = review(tmp_path, saved).changes.itertuples()
    assert (change.patient_id, change.code, change.accepted_by) == (HOSTILE_ID, "038", HOSTILE_NAME)
    assert before <= pd.Timestamp(change.accepted_at) <= pd.Timestamp.now("UTC")

    page.fill("#search", "MRN-0007 sepsis")
    assert listed(page) == ["Add 038"]
    stored = page.evaluate(
        "JSON.stringify([localStorage, sessionStorage, location, document.cookie])"
    )
    assert "accept" in stored
    for kept in (stored, saved.read_text("utf-8")):
        assert not any(secret in kept.lower() for secret in ("mrn", "sepsis", "septicemia"))
    assert change.item not in stored  # an id could be worked back from it


def test_nothing_is_lost_across_reloads_sittings_tabs_and_reruns(desk, sheet, tmp_path):
    page = desk.open(sheet)
    page.keyboard.type("yn")
    page.reload()
    assert desk.dialogs == ["beforeunload"]  # they were in no file yet
    expect(page.locator("#progress")).to_have_text("2 of 7 judged")
    expect(page.locator("#place")).to_have_text("3 of 7")
    first = desk.save(page)
    page.reload()
    assert desk.dialogs == ["beforeunload"]
    page.close()

    page, other_tab = desk.open(sheet), desk.open(sheet)
    page.keyboard.type("y")
    other_tab.keyboard.type("juy")
    expect(page.locator("#progress")).to_have_text("5 of 7 judged")
    expect(page.locator("#save")).to_have_text("Save verdicts (3 new)")
    all_rows = shutil.copy(sheet, tmp_path / "all.csv")

    assert offer(tmp_path, missing=1) == sheet  # a rerun that leaves out most of the judged rows
    page.reload()
    page.keyboard.type("n")
    first = first.rename(tmp_path / "first.csv")
    second = desk.save(page)
    assert verdicts_of(second, all_rows) == [
        "reject",
        "reject",
        "accept",
        "unsure",
        "accept",
        "",
        "",
    ]
    review(tmp_path, second)
    assert review(tmp_path, first)["missing"][:2] == (2, 4)  # the older file undoes nothing


def test_verdicts_outlive_the_browser(browser, sheet, tmp_path):
    for judged in (1, 2):
        with browser.browser_type.launch_persistent_context(
            tmp_path / "profile", executable_path=shutil.which("chromium"), offline=True
        ) as context:
            page = Desk(context, tmp_path).open(sheet)
            page.keyboard.type("y")
            expect(page.locator("#progress")).to_have_text(f"{judged} of 7 judged")


def test_other_notes_under_the_same_ids_get_none_of_the_verdicts(desk, sheet, tmp_path):
    desk.open(sheet).keyboard.type("yy")
    worklist = make_worklist()
    notes = worklist.notes.assign(text=worklist.notes["text"] + " Next month.")
    other, _ = write_review(tmp_path / "other", dataclasses.replace(worklist, notes=notes))
    expect(desk.open(other).locator("#progress")).to_have_text("0 of 7 judged")


def test_two_reviewers_merge_on_the_page_and_in_review(new_desk, sheet, tmp_path):
    here, there = new_desk(), new_desk()
    theirs = there.open(sheet, HOSTILE_NAME)
    theirs.keyboard.type("yny")
    their_file = there.save(theirs)
    page = here.open(sheet)
    page.keyboard.type("yy")
    page.set_input_files("#files", [sheet, their_file])
    expect(page.locator("#message")).to_contain_text("review.csv is not as this page saves")
    expect(page.locator("#agreement")).to_have_text("Agreed on 1 of 2 shared rows; 1 conflict")
    expect(page.locator("#others li")).to_be_hidden()  # until this reviewer has judged row 3
    page.select_option("#status", "conflict")
    expect(page.locator("#others li").last).to_contain_text(f"{HOSTILE_NAME}: Do not add")

    found = review(tmp_path, [their_file, here.save(page)])
    assert [pair[:4] for pair in found.agreement] == [(HOSTILE_NAME, "one", 2, 1)]
    assert list(found.conflicts["encounter_id"]) == ["0002"]

    review(tmp_path, settle="one")
    offer(tmp_path)
    theirs.reload()
    expect(theirs.locator("#agreement")).to_have_text("Agreed on 1 of 2 shared rows; 0 conflicts")


def test_filters_orders_and_keys(desk, sheet):
    page = desk.open(sheet)
    page.select_option("#order", "score")
    assert listed(page)[:3] == ["Remove 274", "Add 038", "Change to 250.01"]
    expect(page.locator(".verdicts span")).to_have_text(["Remove code", "Keep code", "Not sure"])
    page.select_option("#finding", "more-specific")
    expect(page.locator("#replaces")).to_have_text("In place of 250 Diabetes mellitus")
    expect(page.locator("#recorded .concerned")).to_have_text("250 Diabetes mellitus")
    page.select_option("#finding", "")
    page.select_option("#order", "encounter")
    assert listed(page)[:3] == ["Add 038", "Change to 250.01", "Remove 274"]
    page.select_option("#order", "sheet")

    page.keyboard.type("/gout 0003")  # has a U, which must not be a verdict
    assert listed(page) == ["Add 274"]
    page.fill("#search", "no such thing")
    expect(page.locator("#no-rows")).to_be_visible()
    page.fill("#search", "")
    page.keyboard.press("Enter")
    page.keyboard.type("ynuknz")  # the last verdict is changed, and that is undone
    page.keyboard.type("kco")
    expect(page.locator("#place")).to_have_text("4 of 7")
    page.keyboard.down("y")
    page.keyboard.down("y")  # held down
    page.get_by_role("button", name="Do not add").dblclick()
    expected = ["accept", "withdraw", "unsure", "accept", "reject", "", ""]
    assert verdicts_of(desk.save(page), sheet) == expected
    page.select_option("#status", "open")
    assert listed(page) == ["Add 274", "Change to 250.01", "Remove 274"]


def test_a_long_list_with_its_notes_in_many_blocks(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(page_module, "_BLOCK", 1000)
    worklist, ids = make_worklist(), [f"E{n}" for n in range(500)]
    rows = worklist.rows.iloc[[1] * 500].assign(document_id=ids, encounter_id=ids, note=range(500))
    notes = worklist.notes.iloc[[3] * 500].assign(document_id=ids, note_id=ids)
    page = desk.open(
        write_review(tmp_path, dataclasses.replace(worklist, rows=rows, notes=notes))[0]
    )
    page.evaluate("document.getElementById('list').scrollTop = 1e6")
    page.locator(".entry", has_text="E499").click()
    expect(page.locator("#notes h3")).to_contain_text("Note E499")
    assert len(listed(page)) < 40


def test_without_storage_the_page_says_so_and_still_saves(desk, sheet):
    desk.context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page = desk.open(sheet)
    page.keyboard.type("y")
    expect(page.get_by_role("alert")).to_contain_text("not keeping your verdicts")
    assert verdicts_of(desk.save(page), sheet)[0] == "accept"


def test_verdicts_leave_the_browser_only_once_saved_and_a_file_brings_them_back(desk, sheet):
    page = desk.open(sheet)
    page.keyboard.type("yh")
    page.click("#forget")
    assert desk.dialogs == ["alert"]
    saved = desk.save(page)
    page.click("#forget")
    expect(page.locator("#progress")).to_have_text("0 of 7 judged")
    page.set_input_files("#files", saved)
    expect(page.locator("#progress")).to_have_text("1 of 7 judged")


def test_on_a_phone_the_buttons_and_the_evidence_are_on_screen(new_desk, sheet):
    desk = new_desk(viewport={"width": 390, "height": 660}, is_mobile=True, has_touch=True)
    page = desk.open(sheet, HOSTILE_NAME)
    for shown in page.locator("header button, footer button, #notes strong").all():
        expect(shown).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="List").tap()
    page.locator("#list .entry").last.tap()
    page.get_by_role("button", name="Keep code").tap()
    expect(page.locator("#progress")).to_have_text("1 of 7 judged")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_run_of_release_0_1_0_gets_the_page_for_its_false_positives(desk, tmp_path):
    run = Run(unpack("format-1-restricted.zip", tmp_path) / "run")
    page = desk.open(write_false_positive_sheet(run))
    case = run.detail("false_positives")[0]
    expect(page.locator("#notes mark")).to_have_text(case["excerpt"])
    recorded = [label for label, has in zip(run.labels, run.truth[case["row"]], strict=True) if has]
    assert sorted(page.locator("#recorded b").all_inner_texts()) == sorted(recorded)
    page.keyboard.type("y")
    assert verdicts_of(desk.save(page), run.private / "review.csv")[0] == "accept"
