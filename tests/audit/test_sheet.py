import shutil

import pandas as pd
from playwright.sync_api import sync_playwright

from icdbench import review
from tests.audit.conftest import HOSTILE
from tests.conftest import require


def type_verdict(path):
    sheet = pd.read_csv(path, dtype=str)
    sheet.loc[0, "verdict"] = "T"
    sheet.to_csv(path, index=False)
    return path.read_bytes()


def test_notes_stay_under_private_and_cannot_act_as_formulas(audited):
    assert audited.sheet.parent == audited.run.path / "private"
    assert f"'{HOSTILE}." in set(pd.read_csv(audited.sheet)["evidence"])
    assert not any("sepsis" in path.read_text() for path in audited.run.path.glob("*.*"))


def test_a_rerun_gives_the_same_bytes(run_audit, audited, tmp_path):
    again = run_audit(tmp_path / "run")
    for suffix in (".csv", ".html"):
        first, second = (found.sheet.with_suffix(suffix) for found in (audited, again))
        assert first.read_bytes() == second.read_bytes()


def test_a_rerun_never_writes_over_typed_verdicts(run_audit, folder):
    path = folder / "private" / "review.csv"
    typed = type_verdict(path)
    assert run_audit(folder).sheet == path
    assert run_audit(folder, top=7).sheet.name == "review-2.csv"
    review(folder, path)
    latest = run_audit(folder, top=9)
    assert latest.sheet.name == "review-2.csv"  # nobody had typed in that one
    assert list(latest.rows["verdict"][:2]) == ["T", ""]
    (folder / "private" / "review.json").unlink()
    assert run_audit(folder).sheet.name == "review-3.csv"
    assert path.read_bytes() == typed


def test_pitfall_the_page_shows_html_literally_and_saves_verdicts(folder, tmp_path):
    chromium = shutil.which("chromium")
    require(chromium, "needs chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((folder / "private" / "review.html").as_uri())
        row = page.locator("tr", has_text=HOSTILE).first
        assert row.locator("mark").all_inner_texts() == ["sepsis"]
        row.get_by_label("T", exact=True).check()
        with page.expect_download() as download:
            page.get_by_role("button").click()
        download.value.save_as(tmp_path / "verdicts.csv")
    assert review(folder, tmp_path / "verdicts.csv")["missing"][:2] == (1, 1)


def test_the_page_saves_only_what_was_marked_and_each_mark_counts_once(run_audit, folder, tmp_path):
    first = folder / "private" / "review.csv"
    type_verdict(first)
    review(folder, first)
    address = run_audit(folder, top=7).sheet.with_suffix(".html").as_uri()
    item = pd.read_csv(first)["item"]
    chromium = shutil.which("chromium")
    require(chromium, "needs chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(address)

        def mark_and_hand_in(row, name):
            page.locator(f"input[name={item[row]}][value=T]").click()
            with page.expect_download() as download:
                page.get_by_role("button").click()
            download.value.save_as(tmp_path / name)
            return review(folder, tmp_path / name)["missing"][:2]

        def correct(row):
            (tmp_path / "correction.csv").write_text(f"item,verdict\n{item[row]},F\n")
            review(folder, tmp_path / "correction.csv")

        correct(0)
        assert mark_and_hand_in(1, "saved.csv") == (1, 2)  # the prefilled T of row 0 is not saved
        correct(1)
        assert mark_and_hand_in(2, "saved (1).csv") == (1, 3)  # the mark of row 1 has been used
        assert mark_and_hand_in(0, "saved (2).csv") == (2, 3)  # a click on a prefilled T counts


def test_ids_and_codes_are_written_as_the_export_has_them(audited):
    rows = pd.read_csv(audited.sheet, dtype=str)
    assert ("0000", "038") in set(zip(rows["encounter_id"], rows["code"], strict=True))
    assert pd.to_numeric(pd.concat([rows["item"], rows["sheet"]]), errors="coerce").isna().all()
