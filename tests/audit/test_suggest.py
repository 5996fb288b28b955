import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

import icdbench
from icdbench.cli import app
from icdbench.errors import InputError
from icdbench.report.catalogue import builder
from tests.audit.clinic import PHRASES, encounters

NEW = encounters(range(1000, 1030))
NAMED = NEW.assign(code=NEW["codes"].str.split(";")).explode("code").query("code != 'Z00.00'")


def pairs(table):
    return set(zip(table["encounter_id"], table["code"], strict=True))


def assert_finds_the_named_codes(rows):
    rows = rows[rows["code"] != "Z00.00"]
    assert pairs(rows) == pairs(NAMED)
    texts = NEW.set_index("note_id")["text"]
    for row in rows.itertuples():
        assert row.evidence == texts[row.note_id][row.start : row.end]
        assert row.evidence == f"Treated for {PHRASES[row.code]}."


def test_the_command_needs_neither_the_training_data_nor_the_cache(last_year, tmp_path):
    NEW.drop(columns="codes").to_csv(tmp_path / "new.csv", index=False)
    options = ["--data", tmp_path / "new.csv", "--precision", "0.95", "--out", tmp_path / "s.csv"]
    done = CliRunner().invoke(app, list(map(str, ["suggest", last_year.run.path, *options])))
    assert "On 200 held-out documents it had precision" in done.output
    assert "Treated" not in done.output
    assert (tmp_path / "s.csv").stat().st_mode & 0o777 == 0o600
    rows = pd.read_csv(tmp_path / "s.csv", dtype={"start": "Int64", "end": "Int64"})
    assert_finds_the_named_codes(rows)
    assert set(rows.query("code == 'M10.9'")["title"]) == {"Gout, unspecified"}
    assert not (last_year.run.path.parent / ".cache").exists()


def test_a_run_of_every_code_stores_its_linear_model_too(tmp_path):
    options = {"classifiers": ["linear"], "jobs": 1, "with_report": False}
    settings = {"stats.draws": 100}
    run = icdbench.run(
        "fullcode", encounters(range(300)), out=tmp_path / "run", settings=settings, **options
    )
    shutil.rmtree(tmp_path / ".cache")
    rows = icdbench.suggest(run, NEW).rows
    assert len(pairs(rows) & pairs(NAMED)) > 0.9 * len(pairs(NAMED))
    assert set(rows.query("code == 'J45.909'")["evidence"]) == {"Treated for asthma."}


def test_top_ranks_codes_that_go_together_and_quotes_no_stock_line(last_year):
    rows = icdbench.suggest(last_year.run, NEW, top=6).rows
    for _, own in rows.groupby("encounter_id"):
        assert own["rank"].tolist() == list(range(1, len(own) + 1))
        assert own["score"].is_monotonic_decreasing
        assert own["code"].str.startswith("E11").sum() <= 1
    assert not rows["evidence"].str.contains("Northfield|Printed|signed|Dr").any()
    assert (rows["note_id"] == "").tolist() == (rows["evidence"] == "").tolist()


def test_a_loaded_model_answers_as_the_command_does(last_year):
    model, own = icdbench.load_model(last_year.run), NEW[NEW["encounter_id"] == "e1001"]
    single = model.suggest("\n\n".join(own["text"]), top=3)
    shared = ["rank", "code", "title", "score", "evidence"]
    pd.testing.assert_frame_equal(
        single[shared], icdbench.suggest(last_year.run, own, top=3).rows[shared]
    )
    assert model.suggest("", precision=0.95).query("code != 'Z00.00'").empty
    signed = model.suggest("Northfield Asthma Clinic\nElectronically signed by Dr. Gout", top=6)
    assert set(signed["evidence"]) == {""}


def test_the_report_shows_the_threshold_that_a_precision_chooses(last_year):
    table = builder("operating-points")(last_year.run).data.set_index("asked")
    assert table.loc[0.9, "threshold"] == icdbench.load_model(last_year.run).threshold_for(0.9)
    assert (table["precision"] >= table.index).all()
    _, recall, _ = builder("operating-curves")(last_year.run).figure.axes
    thresholds, recalls = recall.lines[0].get_data()
    assert recalls[thresholds == table.loc[0.9, "threshold"]] == table.loc[0.9, "recall"]


def test_training_encounters_are_remarked_on(last_year):
    assert "trained on 3 of" in icdbench.suggest(last_year.run, encounters(range(3))).remarks[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 90}, "such as 0.9"),
        ({"precision": 0.9999}, r"Ask for 0\.99 or less"),
        ({"top": 0}, "at least 1"),
        ({"top": 3, "precision": 0.9}, "not both"),
        ({"out": "notes.csv"}, "not a file of suggestions"),
    ],
)
def test_bad_requests_are_refused(last_year, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("notes.csv")
    with pytest.raises(InputError, match=message):
        icdbench.suggest(last_year.run, "notes.csv", **options)
