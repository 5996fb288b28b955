"""Several reviewers: who said what and when, agreement, conflicts, and the accepted changes."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from typer import Typer
from typer.testing import CliRunner

from icdbench import review
from icdbench.cli import review as cli
from icdbench.errors import InputError
from tests.audit.worklists import HOSTILE_ID, fill, offer, read
from tests.runs.conftest import unpack

FIRST = ["accept", "accept", "reject", "reject", "accept", "accept", "unsure"]
SECOND = ["accept", "reject", "reject", "accept", "accept", "", "accept"]


@pytest.fixture
def sheet(tmp_path):
    return offer(tmp_path)


@pytest.fixture
def files(sheet, tmp_path):
    """Two copies of the sheet, each filled in and signed. Rows 1 and 3 are in conflict."""
    for name, verdicts in {"one": FIRST, "two": SECOND}.items():
        read(sheet).assign(reviewer=name, verdict=verdicts).to_csv(tmp_path / f"{name}.csv")
    return [tmp_path / "one.csv", tmp_path / "two.csv"]


def timed(sheet, verdict, time, reviewer="one"):
    row = {"verdict": verdict, "judged_at": time, "reviewer": reviewer}
    return pd.DataFrame({"item": read(sheet)["item"][:1], **row})


@pytest.mark.parametrize("way", ["together", "reversed", "one by one", "twice"])
def test_two_files_merge_in_any_order(tmp_path, sheet, files, way):
    if way == "one by one":
        review(tmp_path, files.pop())
    elif way == "twice":
        review(tmp_path, files)
    found = review(tmp_path, files[::-1] if way == "reversed" else files)
    kappa = pytest.approx(cohen_kappa_score(FIRST[:5], SECOND[:5]))
    assert found.agreement == [("one", "two", 5, 3, kappa)]
    assert list(found.conflicts["item"]) == list(read(sheet)["item"][[1, 3]])
    assert list(found.conflicts["verdicts"]) == [
        "one: accept; two: reject",
        "one: reject; two: accept",
    ]
    assert found["missing"][:2] == (2, 3)
    assert list(found.counts.values()) == [4, 1, 2, 0, 0]


def test_only_accepted_changes_are_exported_with_who_and_when(tmp_path, files):
    before = pd.Timestamp.now("UTC").floor("s")
    review(tmp_path, files, export=tmp_path / "changes.csv")
    changes = read(tmp_path / "changes.csv")
    columns = ["patient_id", "encounter_id", "change", "code", "replaces", "accepted_by"]
    assert changes[columns].to_numpy().tolist() == [
        [f"'{HOSTILE_ID}", "0000", "add", "038", "", "one; two"],
        [f"'{HOSTILE_ID}", "0000", "replace", "250.01", "250", "one"],
        ["MRN-90001", "0001", "remove", "274", "", "two"],
        ["MRN-90005", "0005", "add", "274", "", "one; two"],
    ]
    assert pd.to_datetime(changes["accepted_at"]).between(before, pd.Timestamp.now("UTC")).all()


def test_an_export_never_destroys_the_file_in_its_place(tmp_path, files):
    theirs = files[0].read_bytes()
    review(tmp_path, files, export=files[0])
    assert (tmp_path / "one-2.csv").read_bytes() == theirs


def test_a_third_reviewer_settles_conflicts_in_their_sheet(tmp_path, files):
    first = review(tmp_path, files)
    third = fill(first.conflicts_file, r0="accept")
    assert len(review(tmp_path, third, reviewer="three").conflicts) == 2  # no vote decides
    found = review(tmp_path, settle="Three")
    assert (len(found.conflicts), found["missing"][:2]) == (1, (3, 4))
    assert (read(third)["verdict"][0], found.conflicts_file.name) == ("accept", "conflicts-2.csv")
    assert first.agreement[0] in found.agreement

    assert review(tmp_path, settle="two").conflicts_file is None
    assert not found.conflicts_file.exists()


def test_a_reviewer_who_gives_way_ends_the_conflict(tmp_path, files):
    review(tmp_path, files)
    found = review(tmp_path, fill(files[1], r1="accept", r3="withdraw"))
    assert (found.conflicts.empty, found["missing"][:2]) == (True, (3, 5))


def test_nobody_withdraws_anothers_verdict(tmp_path, sheet, files, caplog):
    review(tmp_path, files[0])
    assert review(tmp_path, fill(sheet, r0="?"))["missing"][:2] == (3, 5)
    assert "row 2: the verdict is another reviewer's" in caplog.text


def test_unsigned_files_that_disagree_are_refused_and_the_advice_works(tmp_path, sheet):
    one, two = (fill(sheet, tmp_path / f"{verdict}.csv", r0=verdict) for verdict in ("yes", "no"))
    with pytest.raises(InputError, match=r"yes\.csv and no\.csv disagree.*--reviewer"):
        review(tmp_path, [one, two])
    review(tmp_path, one, reviewer="one")
    assert len(review(tmp_path, two, reviewer="two").conflicts) == 1


def test_verdicts_left_in_a_shared_sheet_are_no_agreement(tmp_path, sheet, caplog):
    review(tmp_path, fill(sheet, r0="accept"), reviewer="one")
    found = review(tmp_path, fill(sheet, r1="accept"), reviewer="two")
    assert (found.agreement, list(found.changes["accepted_by"])) == ([], ["one", "two"])
    assert "row 2: the verdict was in this sheet" in caplog.text


def test_a_second_opinion_counts_when_the_first_file_is_gone(tmp_path, sheet):
    review(tmp_path, read(sheet).assign(verdict="accept"), reviewer="one")
    [pair] = review(tmp_path, read(sheet).assign(verdict="accept"), reviewer="two").agreement
    assert (pair.both, pair.agreed) == (7, 7)
    assert pd.isna(pair.kappa)


def test_the_later_verdict_stands_whichever_comes_in_first(tmp_path, sheet):
    review(tmp_path, timed(sheet, "accept", "2025-03-01T09:30:00Z"))
    found = review(tmp_path, timed(sheet, "reject", "2025-03-01 10:00+01:00", reviewer=" ONE "))
    assert list(found.changes["accepted_at"]) == ["2025-03-01T09:30:00.000Z"]
    history = json.loads((tmp_path / "private" / "verdict-log.json").read_bytes())["verdicts"]
    assert [each["verdict"] for each in history] == ["accept", "reject"]


def test_a_typed_correction_counts_though_the_browsers_clock_was_ahead(tmp_path, sheet):
    review(tmp_path, timed(sheet, "accept", "2200-01-01"))
    assert review(tmp_path, fill(sheet, r0="reject"), reviewer="one")["missing"][:2] == (0, 1)


def test_the_command_shows_agreement_and_conflicts_but_no_patient(tmp_path, files):
    app = Typer()
    app.command()(cli.review)
    arguments = [tmp_path, *files, "--export", tmp_path / "changes.csv"]
    printed = " ".join(CliRunner().invoke(app, list(map(str, arguments))).stdout.split())
    assert "Rows: 4 accepted, 1 rejected, 2 in conflict." in printed
    assert "one and two 5 3 60.0% 0.167" in printed
    assert "add 274 one: accept; two: reject" in printed
    assert "Accepted changes (4)" in printed
    assert "MRN" not in printed


def test_verdicts_of_release_0_1_0_are_exported_and_can_be_disputed(tmp_path):
    run = unpack("format-1-restricted.zip", tmp_path) / "audit"
    sheet = run / "private" / "review.csv"
    columns = ["patient_id", "encounter_id", "accepted_by"]
    accepted = read(sheet).assign(accepted_by="(no name)")[columns][:1]
    assert review(run).changes[columns].to_numpy().tolist() == accepted.to_numpy().tolist()
    found = review(run, timed(sheet, "reject", "2025-03-01"))
    assert list(found.conflicts["verdicts"]) == ["(no name): accept; one: reject"]


def test_stored_verdicts_with_names_keep_opening(tmp_path):
    """verdict-log-1.zip has a reviewed folder, and a later file as the page saved it."""
    with zipfile.ZipFile(Path(__file__).with_name("verdict-log-1.zip")) as archive:
        archive.extractall(tmp_path)
    found = review(tmp_path)
    assert list(found.counts.values()) == [1, 1, 1, 1, 3]
    assert [pair[:4] for pair in found.agreement] == [("=one", "two", 3, 1)]
    assert review(tmp_path, tmp_path / "saved.csv").counts["accepted"] == 2
