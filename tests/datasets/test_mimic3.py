import gzip
import json
from collections import Counter

import pytest

from icdbench.codes.labels import ungrouped
from icdbench.datasets.demographics import age_band, describe
from icdbench.datasets.formats.delimited import BLOCK_BYTES
from icdbench.errors import InputError
from tests.datasets.sources import (
    codes_of,
    copy_folder,
    funnel_of,
    labels_of,
    load,
    note,
    read_csv,
    write_mimic3,
    write_noteevents,
)

NURSING = "mimic3-icd9-groups"
DEMO_GROUPS = [39, 30, 73, 54, 34, 30, 88, 61, 46, 56, 0, 9, 19, 2, 41, 11, 3, 44, 58]
PARTNERS = ["410", "414", "416", "425", "427", "428", "440", "456"]


@pytest.fixture(params=["1.4", "1.4-uppercase-export"])
def demo(request, shared, tmp_path):
    """The real demo tables, with a nursing note and two discharge summaries per admission."""
    copy_folder(shared / "data" / "mimic-iii-demo" / request.param, tmp_path)
    notes = [
        note(row["subject_id"], row["hadm_id"], "stable", category)
        for row in read_csv(tmp_path, "admissions")
        for category in ("Nursing", "Discharge summary", "Discharge summary")
    ]
    write_noteevents(tmp_path, notes)
    return tmp_path


def test_demo_has_the_known_group_counts(demo):
    cohort = load(demo, NURSING)
    assert labels_of(cohort, NURSING)[1].sum(axis=0).tolist() == DEMO_GROUPS
    assert funnel_of(cohort)["category"] == (129, 100)
    assert funnel_of(cohort)["first_admission"] == funnel_of(cohort)["duplicates"] == (100, 100)
    admissions = Counter(row["subject_id"] for row in read_csv(demo, "admissions"))
    assert cohort.facts["admissions_per_patient"] == Counter(admissions.values())
    assert sum(cohort.facts["group_mismatches"].values()) == 100
    json.dumps([cohort.facts, cohort.funnel, describe(cohort.documents)], allow_nan=False)


def test_transfer_labels_equal_an_independent_count(demo):
    cohort = load(demo, "mimic3-transfer")
    coded = {(row["hadm_id"], row["icd9_code"][:3]) for row in read_csv(demo, "diagnoses_icd")}
    expected = [
        [(admission, partner) in coded for partner in PARTNERS]
        for admission in cohort.documents["encounter_id"]
    ]
    assert len(expected) == 2 * 129
    assert labels_of(cohort, "mimic3-transfer")[1].tolist() == expected


@pytest.mark.parametrize("layout", ["1.4", "1.4-uppercase-export"])
def test_demo_as_shipped_says_why_it_cannot_run(shared, layout):
    with pytest.raises(InputError, match=r"no notes.*demos ship without"):
        load(shared / "data" / "mimic-iii-demo" / layout, NURSING)


@pytest.fixture
def ward(tmp_path):
    patients = [
        (1, "F", "2050-01-01 00:00:00"),
        (2, "M", "2089-06-02 00:00:00"),  # fifteen the day after admission
        (3, "M", "2089-06-01 00:00:00"),
        (4, "F", "2040-01-01 00:00:00"),
        (5, "F", "2040-01-01 00:00:00"),
    ]
    admissions = [
        (1, 19, "2104-06-01 08:00:00"),
        (1, 11, "2106-01-01 08:00:00"),  # the lower id is the later admission
        (2, 20, "2104-06-01 08:00:00"),
        (3, 30, "2104-06-01 08:00:00"),
        (4, 40, "2100-01-01 08:00:00"),  # has no notes
        (4, 41, "2104-06-01 08:00:00"),
        (5, 50, "2104-06-01 08:00:00"),
    ]
    diagnoses = [(19, "4019"), (11, "486"), (11, "4280"), (11, "5849"), (20, "4019")]
    diagnoses += [(30, "7742"), (30, "V3000"), (40, "042"), (41, "311"), (50, "")]
    notes = [
        note(1, 19, "third", time="2104-06-02 09:00:00", stored="2104-06-02 11:00:00"),
        note(1, 19, "second", time="2104-06-02 09:00:00", stored="2104-06-02 10:00:00"),
        note(1, 19, "first", date="2104-06-01"),
        note(1, 19, "first", time="2104-06-03 09:00:00"),
        note(1, 19, "wrong", error=1),
        note(1, 19, ""),
        note(1, 19, "image", "Radiology"),
        note(1, "", "outpatient"),
        note(1, 11, "readmitted"),
        note(2, 20, "minor"),
        note(3, 30, "first"),
        note(3, 19, "misfiled"),
        note(4, 41, "later"),
        note(5, 50, "uncoded"),
    ]
    return write_mimic3(tmp_path, notes, patients, admissions, diagnoses)


def test_each_filter_is_counted(ward):
    cohort = load(ward, NURSING)
    assert list(funnel_of(cohort).items()) == [
        ("all", (14, 5)),
        ("category", (13, 5)),
        ("linked", (11, 5)),
        ("age", (10, 4)),
        ("first_admission", (8, 3)),
        ("empty", (7, 3)),
        ("errors", (6, 3)),
        ("duplicates", (5, 3)),
        ("coded", (4, 2)),
    ]
    assert cohort.text.to_pylist() == ["first", "second", "third", "first", "uncoded"]
    assert cohort.notes["document"].tolist() == [0, 0, 0, 1, -1]
    assert cohort.documents["age"].tolist() == [54, 15]
    assert codes_of(cohort) == {"1": {"4019"}, "3": {"7742", "V3000"}}
    assert ungrouped(cohort.codes) == 1
    assert cohort.facts["counts"]["diagnoses_without_code"] == 1
    assert cohort.facts["group_mismatches"] == {0: 1, 2: 1}


def test_both_readings_of_the_first_admission(ward):
    cohort = load(ward, NURSING, first="with-notes")
    assert codes_of(cohort)["4"] == {"311"}
    counts = cohort.facts["counts"]
    assert (counts["patients_first_admission"], counts["patients_first_with_notes"]) == (3, 4)


def test_an_absent_category_is_named(ward):
    with pytest.raises(InputError, match=r"Discharge summary.* leaves none of 14"):
        load(ward, "mimic3-transfer")


def test_pitfall_padded_category(tmp_path):
    kinds = ["Physician ", "Nursing", "Nursing/other"]
    write_mimic3(tmp_path, [note(1, 10, kind, kind) for kind in kinds])
    assert load(tmp_path, NURSING).text.to_pylist() == ["Nursing"]
    assert load(tmp_path, NURSING, category="Physician").text.to_pylist() == ["Physician "]


def test_pitfall_multi_line_note_across_a_block_edge(tmp_path):
    texts = [f' {n}, said "ok",\r\n2,3\n\n' * 400 + "é\\" for n in range(1000)]
    assert sum(map(len, texts)) > 2 * BLOCK_BYTES
    write_mimic3(tmp_path, [note(1, 10, text) for text in texts])
    assert load(tmp_path, NURSING).text.to_pylist() == texts


def test_pitfall_a_note_that_reads_na(tmp_path):
    texts = ["NA", "None", "null", "n/a"]
    write_mimic3(tmp_path, [note(1, 10, text) for text in texts])
    assert load(tmp_path, NURSING).text.to_pylist() == texts


def test_pitfall_shifted_birth_dates(tmp_path):
    write_mimic3(tmp_path, [note(1, 10, "frail")], patients=[(1, "F", "1804-06-01 00:00:00")])
    documents = load(tmp_path, NURSING).documents
    assert documents["age"].tolist() == [90]
    assert age_band(documents["age"].item()) == "over 89"


def test_pitfall_a_code_listed_twice(tmp_path):
    write_mimic3(tmp_path, [note(1, 10, "well")], diagnoses=[(10, "4019"), (10, "4019")])
    assert load(tmp_path, NURSING).codes["code"].tolist() == ["4019"]


@pytest.mark.parametrize("name", ["NOTEEVENTS.csv.gz", "DIAGNOSES_ICD.csv.gz"])
@pytest.mark.parametrize("lost", [4, 30])
def test_pitfall_broken_download(tmp_path, name, lost):
    write_mimic3(tmp_path, [note(1, 10, f"note {n} " * 300) for n in range(1000)])
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-lost])
    with pytest.raises(InputError, match=f"{name} is damaged, cut short"):
        load(tmp_path, NURSING)


def test_an_unpacked_file_cut_inside_a_note(tmp_path):
    packed = write_mimic3(tmp_path, [note(1, 10, "a,\nb")] * 3) / "NOTEEVENTS.csv.gz"
    (tmp_path / "noteevents.csv").write_bytes(gzip.decompress(packed.read_bytes())[:-4])
    packed.unlink()
    with pytest.raises(InputError, match=r"noteevents\.csv, row 4: a quote is never closed"):
        load(tmp_path, NURSING)


def test_settings_for_an_export_do_not_reach_mimic(ward):
    data = {"columns": {"text": "NOTE_TEXT"}, "encoding": "utf-16", "code_system": "icd10"}
    assert codes_of(load(ward, NURSING, data)) == codes_of(load(ward, NURSING))
