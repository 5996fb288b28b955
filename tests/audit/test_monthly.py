import pandas as pd
import pytest
from typer.testing import CliRunner

import icdbench
from icdbench import audit_codes
from icdbench.cli import app
from icdbench.errors import InputError
from tests.audit.clinic import encounters

PLANTED = [
    (["M10.9", "I10"], ["I10"]),  # e1030 lacks a code
    (["E11.622"], ["E11.9"]),  # e1031's is too vague
    (["E11.9"], ["E11.21"]),  # e1032's is finer than the note, and the model has never seen it
    (["I10"], ["I10", "M10.9"]),  # e1033 has a code too many
    (["I10"], []),  # e1034 has not been billed
]
MONTH = encounters(range(1000, 1030), PLANTED)


@pytest.fixture(scope="module")
def found(last_year, tmp_path_factory):
    return audit_codes(MONTH, model=last_year.run, out=tmp_path_factory.mktemp("month"))


def sure(found):
    rows = found.rows.query("score > 0.5 and code != 'Z00.00'")
    return set(rows[["encounter_id", "finding", "code", "replaces"]].itertuples(False, None))


def test_each_planted_fault_is_its_own_kind_of_finding(found):
    assert sure(found) == {
        ("e1030", "missing", "M10.9", ""),
        ("e1031", "more-specific", "E11.622", "E11.9"),
        ("e1033", "unsupported", "M10.9", ""),
        ("e1034", "missing", "I10", ""),
    }
    row = found.rows.set_index(["encounter_id", "code"]).loc["e1030", "M10.9"]
    assert (row["note_id"], row["evidence"]) == ("n1030-1", "Treated for gout.")


def test_a_less_specific_code_is_never_listed(found):
    has_finer = MONTH["encounter_id"][MONTH["codes"].str.contains("E11.622|E11.21")]
    assert not found.rows.query("code == 'E11.9'")["encounter_id"].isin(has_finer).any()


def test_coverage_and_agreement_count_the_code_that_the_model_lacks(found, last_year):
    coded = MONTH.drop_duplicates("encounter_id").query("codes != ''")
    recorded = coded.assign(code=coded["codes"].str.split(";")).explode("code")
    assert (found.coverage.audited, found.coverage.recorded) == (len(recorded) - 1, len(recorded))
    assert (found.coverage.documents, found.coverage.uncoded) == (35, 1)

    for asked, precision in (("default", None), ("0.9", 0.9)):
        suggested = icdbench.suggest(last_year.run, MONTH[:-2], precision=precision).rows
        right = len(suggested.merge(recorded, on=["encounter_id", "code"]))
        row = found.agreement.set_index("asked").loc[asked]
        assert row["precision"] == pytest.approx(right / len(suggested))
        assert row["recall"] == pytest.approx(right / len(recorded))


def test_an_uncoded_encounter_is_audited_and_not_learned_from(last_year):
    assert sure(last_year) == {("e200", "missing", "M10.9", "")}
    assert "e200" not in set(last_year.run.documents["encounter_id"])
    assert (last_year.coverage.documents, last_year.coverage.uncoded) == (201, 1)


def test_the_folds_and_the_stored_model_share_one_reading_of_the_notes(last_year, computed):
    steps = computed(last_year.run)
    assert (steps.count("read phrases"), steps.count("fit: text + recommended")) == (1, 3)


def test_training_encounters_are_left_out_under_any_ids_or_with_changed_notes(last_year, tmp_path):
    old = encounters(range(200), [(["M10.9"], [])]).assign(codes="I10")
    amended = old[:2].assign(text=old["text"][:2] + " Addendum.")
    renamed = old[2:4].assign(patient_id="q", encounter_id="q1")
    now_billed = old[-2:]
    pd.concat([amended, renamed, now_billed]).to_csv(tmp_path / "new.csv", index=False)
    options = ["--data", tmp_path / "new.csv", "--out", tmp_path / "out"]
    done = CliRunner().invoke(
        app, list(map(str, ["audit", "--model", last_year.run.path, *options]))
    )
    assert "the model was trained on them: 2." in done.output
    assert set(pd.read_csv(tmp_path / "out/private/review.csv")["encounter_id"]) == {"e200"}
    with pytest.raises(InputError, match="leave out --model"):
        audit_codes(amended, model=last_year.run, out=tmp_path / "other")


def test_a_month_has_its_own_folder_which_keeps_its_verdicts(last_year, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = audit_codes(MONTH, model=last_year.run, top=1)
    icdbench.review(first.folder, first.rows.assign(verdict="T"))
    recoded = MONTH.assign(codes=MONTH["codes"].replace("Z00.00", "Z00.01"))
    assert (audit_codes(recoded, model=last_year.run).rows["verdict"] != "").sum() == len(
        first.rows
    )
    for out in (first.folder, last_year.run.path):
        with pytest.raises(InputError, match="--out"):
            audit_codes(MONTH[:20], model=last_year.run, out=out)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": None}, "--data"),
        ({"full_codes": True}, "leave out --full-codes"),
        ({"settings": {"labels.min_cases": 3}}, "fixed by the run"),
    ],
)
def test_what_the_models_run_has_fixed_is_refused(last_year, options, message):
    with pytest.raises(InputError, match=message):
        audit_codes(**{"data": MONTH, "model": last_year.run} | options)
