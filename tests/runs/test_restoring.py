"""Files that were cut, emptied, deleted or saved again by a spreadsheet."""

import json
import shutil

import pandas as pd
import pytest

import icdbench
from icdbench.errors import InputError
from icdbench.runs.folder import write_cells
from tests.runs import hospital
from tests.runs.hospital import OWN_THRESHOLDS, RARE, naming


def resave(path, **options):
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    for column in options.pop("rounded", ()):
        if column in rows:
            rows[column] = pd.to_numeric(rows[column]).round(3)
    rows.to_csv(path, index=False, **options)


def keep_lines(path, share):
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[: int(share * len(lines))]))


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut in a row": lambda path: path.write_bytes(path.read_bytes()[:-700]),
    "cut between rows": lambda path: keep_lines(path, 0.5),
}
RESAVED = {
    "rounded": lambda path: resave(path, rounded=["value", "low", "high"]),
    "ends rounded": lambda path: resave(path, rounded=["low" if "int" in path.name else "value"]),
    "european": lambda path: resave(path, sep=";", encoding="utf-16"),
    "zeros lost": lambda path: path.write_text(path.read_text().replace(",038,", ",38,")),
    "windows": lambda path: resave(path, lineterminator="\r\n", encoding="utf-8-sig"),
}
TABLES = ["results.csv", "intervals.csv"]
CASES = [(name, how) for name in TABLES for how in DAMAGE | RESAVED]


@pytest.fixture
def rewritten(home):
    """The stored run, in the very bytes that this release and these libraries write."""
    write_cells(home / "run", icdbench.load(home / "run").manifest, [])
    return home / "run"


def files_of(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "edited" not in path.parts
    }


def kept_copies(folder):
    return [path.read_bytes() for path in folder.glob("private/edited/**/*.*")]


def main_rows(run):
    return run.results.query("variant == '' and resample == ''").reset_index(drop=True)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        *CASES,
        *((name, how) for name in ("summary.json", "manifest.json") for how in DAMAGE),
        ("private/results.csv", "rounded"),
    ],
)
def test_opening_restores_the_same_bytes_and_keeps_what_was_there(rewritten, name, how, caplog):
    folder = rewritten
    before = files_of(folder)
    (DAMAGE | RESAVED)[how](folder / name)
    edited = files_of(folder).get(name)
    assert icdbench.load(folder).restored == [name]
    assert files_of(folder) == before
    assert kept_copies(folder) == ([edited] if edited else [])
    assert name in caplog.text


@pytest.mark.parametrize("name", ["results.parquet", "summary.json", ""])
def test_lost_originals_are_made_again_from_the_scores_and_the_files(rewritten, name):
    before = icdbench.load(rewritten)
    expected = before.results, before.summary
    path = rewritten / "private" / "originals" / name
    path.write_bytes(b"PAR") if name else shutil.rmtree(path)
    assert icdbench.load(rewritten).restored
    run = icdbench.load(rewritten)
    pd.testing.assert_frame_equal(run.results, expected[0])
    assert (run.summary, run.restored, kept_copies(run.path)) == (expected[1], [], [])


def test_a_sound_run_of_format_1_is_read_whole_and_left_as_it_is(old_home):
    before = files_of(old_home / "run")
    run = icdbench.load(old_home / "run")
    for name, rows in (("results", run.results), ("intervals", run.intervals)):
        written = pd.read_csv(run.path / f"{name}.csv", dtype={"label": str})
        pd.testing.assert_frame_equal(rows[["label", "value"]], written[["label", "value"]])
    assert files_of(run.path) == before


@pytest.mark.parametrize(("name", "how"), CASES)
def test_format_1_is_worked_out_again_from_its_scores(old_home, name, how):
    sound = icdbench.load(shutil.copytree(old_home / "run", old_home / "sound"))
    (DAMAGE | RESAVED)[how](old_home / "run" / name)
    edited = files_of(old_home / "run").get(name)
    assert icdbench.load(old_home / "run").restored == [name]
    run = icdbench.load(old_home / "run")
    assert run.restored == []
    pd.testing.assert_frame_equal(main_rows(run), main_rows(sound))
    pd.testing.assert_frame_equal(run.intervals, sound.intervals)
    assert run.results.merge(sound.results).shape == run.results.shape
    assert not edited or edited in kept_copies(run.path)
    assert naming(run.path, RARE) == []


def test_format_1_says_what_no_score_can_give_back_and_a_rerun_does(old_home, caplog):
    sound = icdbench.load(shutil.copytree(old_home / "run", old_home / "sound"))
    (old_home / "run" / "results.csv").unlink()
    assert len(icdbench.load(old_home / "run").results) < len(sound.results)
    assert "searches and training bootstraps" in caplog.text
    with pytest.raises(InputError, match=r"--set evaluation\.thresholds=own"):
        hospital.run(old_home)
    again = hospital.run(old_home, settings=OWN_THRESHOLDS).results
    unscored = "variant != '' or resample != ''"
    assert len(again.query(unscored)) == len(sound.results.query(unscored)) > 0


def test_a_lost_summary_of_format_1_is_counted_again_and_still_gives_a_report(stored, no_pdf):
    expected = json.loads((stored.path / "summary.json").read_text())
    keep_lines(stored.path / "summary.json", 0.5)
    report = icdbench.write_report(stored.path).parent
    summary = icdbench.load(stored.path).summary
    for name, cohort in expected["cohorts"].items():
        for key in ("documents", "patients", "labels", "splits"):
            assert summary["cohorts"][name][key] == cohort[key]
    assert list(summary["cohorts"]) == list(expected["cohorts"])
    assert "Repeat the run" in (report / "index.html").read_text()


def test_where_the_labels_are_lost_too_the_advice_works_and_keeps_the_added_model(old_home):
    board = icdbench.load(old_home / "run").leaderboard
    for name in (*TABLES, "summary.json"):
        (old_home / "run" / name).unlink()
    with pytest.raises(InputError, match="Repeat the run's command"):
        icdbench.compare("logreg", "majority", old_home / "run")
    again = hospital.run(old_home, settings=OWN_THRESHOLDS).leaderboard
    board = board.dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(again[board.columns], board, atol=1e-3)


@pytest.mark.parametrize("which", ["home", "old_home"])
@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_copy_without_private_is_refused(request, which, how):
    folder = request.getfixturevalue(which) / "run"
    shutil.rmtree(folder / "private")
    DAMAGE[how](folder / "results.csv")
    run = icdbench.load(folder)
    assert len(run.intervals)
    with pytest.raises(InputError, match=r"results\.csv is missing, cut short or edited"):
        len(run.results)


def test_a_repair_does_not_make_a_run_the_latest(old_home, monkeypatch):
    monkeypatch.chdir(old_home)
    (old_home / "audit" / "manifest.json").touch()
    (old_home / "run" / "intervals.csv").unlink()
    assert icdbench.load("run").restored
    (old_home / "audit" / "results.csv").unlink()
    assert icdbench.load().path.name == "audit"
