import shutil

import pandas as pd
from playwright.sync_api import sync_playwright

from icdbench.audit.review import review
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
