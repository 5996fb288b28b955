"""Only what a reviewer changed counts, whichever sheet it comes back in."""

import json
import shutil

import pandas as pd
import pytest

from icdbench import review
from tests.audit.worklists import fill, offer
from tests.runs.conftest import unpack


def held(folder):
    """The run's verdicts on the first three rows of its first sheet."""
    rows = pd.read_csv(folder / "private" / "review.csv", dtype=str)[:3]
    verdicts = json.loads((folder / "private/details/verdicts.json").read_bytes())
    return [
        verdicts.get(row.document_id, {}).get(row.code.lstrip("'")) for row in rows.itertuples()
    ]


@pytest.fixture(params=["new", "0.1.0"])
def run(request, tmp_path):
    """A run whose review.csv was handed in with T and F, and whose review-2.csv is prefilled so."""
    if request.param == "0.1.0":
        return unpack("format-1-restricted.zip", tmp_path) / "audit"
    folder = tmp_path / "run"
    review(folder, fill(offer(folder), r0="T", r1="F"))
    assert offer(folder, missing=7).name == "review-2.csv"
    return folder


@pytest.mark.parametrize("way", ["in place", "renamed", "two columns", "some rows"])
def test_a_prefilled_sheet_undoes_no_later_correction(run, tmp_path, way, caplog):
    review(run, fill(run / "private" / "review.csv", r0="F", r1="?"))
    target = None if way == "in place" else tmp_path / "from the coder.csv"
    sheet = fill(run / "private" / "review-2.csv", target, r2="T")
    rows = pd.read_csv(sheet, dtype=str)
    if way == "two columns":
        rows[["item", "verdict"]].to_csv(sheet, index=False)
    elif way == "some rows":
        rows.iloc[[0, 2]].to_csv(sheet, index=False)
    review(run, sheet)
    assert held(run) == [False, None, True]
    assert "not changed in this sheet" in caplog.text


def test_the_advice_makes_a_prefilled_verdict_count(run):
    review(run, fill(run / "private" / "review.csv", r0="F"))
    review(run, fill(run / "private" / "review-2.csv", r0="yes"))
    assert held(run)[0] is True


def test_a_correction_counts_and_so_does_taking_it_back(run):
    sheet = run / "private" / "review-2.csv"
    review(run, fill(sheet, r0="F"))
    assert held(run)[0] is False
    review(run, fill(sheet, r0="T"))
    assert held(run)[0] is True


@pytest.mark.parametrize("renamed", [False, True])
def test_a_sheet_that_is_handed_in_again_brings_only_what_is_new(run, tmp_path, renamed):
    first = fill(run / "private" / "review.csv", tmp_path / "monday.csv")
    review(run, first)
    review(run, fill(run / "private" / "review-2.csv", r0="F"))
    again = first.rename(tmp_path / "tuesday.csv") if renamed else first
    review(run, fill(again, r2="F"))
    assert held(run) == [False, False, False]


def test_a_list_made_by_hand_counts(run, tmp_path):
    review(run, fill(run / "private" / "review.csv", r0="F"))
    item = pd.read_csv(run / "private" / "review.csv")["item"][0]
    (tmp_path / "mine.csv").write_text(f"item,verdict\n{item},T\n")
    review(run, tmp_path / "mine.csv")
    assert held(run)[0] is True


def test_an_erased_verdict_stands_but_not_in_silence(run, caplog):
    review(run, fill(run / "private" / "review-2.csv", r0=""))
    assert held(run)[0] is True
    assert "row 2: an erased verdict still stands" in caplog.text


@pytest.mark.parametrize("lost", ["review.json", "verdict-log.json", "details/verdicts.json"])
def test_verdicts_outlive_the_loss_of_any_one_file(tmp_path, lost):
    review(tmp_path, fill(offer(tmp_path), r2="T"))
    (tmp_path / "private" / lost).unlink()
    review(tmp_path, fill(offer(tmp_path, missing=1), r0="F"))
    assert held(tmp_path) == [False, None, True]


def test_the_old_page_saved_its_prefilled_verdicts_too(tmp_path):
    run = unpack("format-1-restricted.zip", tmp_path) / "audit"
    review(run, fill(run / "private" / "review.csv", r0="F"))
    shutil.copy(run / "private" / "review-2.csv", tmp_path / "saved.csv")
    rows = pd.read_csv(fill(tmp_path / "saved.csv", r2="T"))
    rows[["item", "verdict"]].dropna().to_csv(tmp_path / "saved.csv", index=False)
    review(run, tmp_path / "saved.csv")
    assert held(run) == [False, False, True]
