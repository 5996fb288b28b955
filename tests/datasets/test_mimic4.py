import pytest

from icdbench.errors import InputError
from tests.datasets.sources import copy_folder, funnel_of, labels_of, load, read_csv, write_csv

ICD10 = ["I21", "I25", "I27", "I42", "I48", "I50", "I70", "I85"]
ICD9 = ["410", "414", "416", "425", "427", "428", "440", "456"]


@pytest.fixture
def hosp(shared, tmp_path):
    """The real demo tables and a summary per admission, every fifth short, as wget lays them."""
    source = shared / "data" / "mimic-iv-demo" / "2.2"
    hosp = copy_folder(source, tmp_path / "mimiciv" / "2.2") / "hosp"
    notes = [
        [f"{n}-DS", row["subject_id"], row["hadm_id"], row["dischtime"], "seen\n" * (59 + n % 5)]
        for n, row in enumerate(read_csv(hosp, "admissions"))
    ]
    path = tmp_path / "mimic-iv-note" / "2.2" / "note" / "discharge.csv.gz"
    write_csv(path, "note_id subject_id hadm_id charttime text", notes)
    return hosp


def test_transfer_labels_equal_an_independent_count(hosp, tmp_path):
    cohort = load(tmp_path, "mimic4-transfer")
    coded = {
        (row["hadm_id"], row["icd_version"], row["icd_code"][:3])
        for row in read_csv(hosp, "diagnoses_icd")
    }
    expected = [
        [
            (admission, "10", new) in coded or (admission, "9", old) in coded
            for new, old in zip(ICD10, ICD9, strict=True)
        ]
        for admission in cohort.documents["encounter_id"]
    ]
    assert len(expected) == 275
    assert labels_of(cohort, "mimic4-transfer")[1].tolist() == expected
    assert cohort.facts["counts"]["malformed_codes"] == 0


@pytest.mark.parametrize("dataset", ["mimic4-cardio", "stanford-cardio"])
def test_icd9_admissions_are_not_even_dropped_notes(hosp, tmp_path, dataset):
    cohort = load(tmp_path, dataset, {"code_system": "none"})  # no setting lets them in
    old = {row["hadm_id"] for row in read_csv(hosp, "diagnoses_icd") if row["icd_version"] == "9"}
    new = [n for n, row in enumerate(read_csv(hosp, "admissions")) if row["hadm_id"] not in old]
    assert sorted(cohort.notes["note_id"]) == sorted(f"{n}-DS" for n in new)
    assert (cohort.notes["document"] < 0).sum() == sum(n % 5 == 0 for n in new) > 0
    assert funnel_of(cohort)["icd10_admissions"][0] == len(new) < 275


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"scheme": "top"}, {"E785", "I10"}),
        ({"scheme": "frequent", "min_cases": 10}, {"E78", "I10"}),
    ],
)
def test_chosen_labels_occur_under_both_versions(hosp, tmp_path, settings, kept):
    cohort = load(tmp_path, "mimic4-transfer")
    names, matrix = labels_of(cohort, "mimic4-transfer", **settings)
    old = {row["hadm_id"] for row in read_csv(hosp, "diagnoses_icd") if row["icd_version"] == "9"}
    is_old = cohort.documents["encounter_id"].isin(old).to_numpy()
    assert kept <= set(names) and "E784" not in names and len(names) >= 50
    assert matrix[is_old].any(axis=0).all() and matrix[~is_old].any(axis=0).all()


def test_age_comes_from_the_anchor_year(hosp, tmp_path):
    documents = load(tmp_path, "mimic4-groups").documents
    patients = {row["subject_id"]: row for row in read_csv(hosp, "patients")}
    expected = {}
    for row in sorted(read_csv(hosp, "admissions"), key=lambda r: r["admittime"], reverse=True):
        patient = patients[row["subject_id"]]
        age = int(patient["anchor_age"]) + int(row["admittime"][:4]) - int(patient["anchor_year"])
        expected[row["subject_id"]] = min(age, 90)
    assert dict(zip(documents["patient_id"], documents["age"], strict=True)) == expected


def test_a_table_of_no_diagnoses_is_an_error(hosp, tmp_path):
    write_csv(hosp / "diagnoses_icd.csv", "hadm_id icd_code icd_version", [])
    with pytest.raises(InputError, match="header but no rows"):
        load(tmp_path, "mimic4-transfer")


def test_there_are_no_nursing_notes(hosp, tmp_path):
    with pytest.raises(InputError, match=r"no nursing notes.*mimic4-groups"):
        load(tmp_path, "mimic3-icd9-groups")


def test_tables_without_the_note_module(hosp):
    with pytest.raises(InputError, match="MIMIC-IV-Note"):
        load(hosp.parent, "mimic4-cardio")
