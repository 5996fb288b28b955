from dataclasses import replace

from icdbench.datasets.readers import table
from tests.datasets.sources import load, note, write_mimic3


def test_a_folder_of_tables(write, tmp_path):
    write("MRN,encounter_id,text", "a,1,x", "a,2,y", "b,3, ")
    write("MRN,encounter_id,DX1,DX2", "a,1,I10,E11", "c,9,J18,", name="diagnoses.csv")
    assert load(tmp_path, data={"columns": {"patient_id": "MRN"}}).reading == (
        "Read 3 rows of notes.csv and 2 rows of diagnoses.csv, with codes from DX1 and DX2, "
        "joined on MRN and encounter_id. Kept 1 note; left out 1 note with no text, 1 note with "
        "no usable code. Also counted: codes without notes (1)."
    )


def test_mimic(tmp_path):
    write_mimic3(tmp_path, [note(1, 10, "x"), note(1, 10, "y", category="Echo")])
    assert load(tmp_path, "mimic3-icd9-groups").reading == (
        "Read 2 rows of NOTEEVENTS.csv.gz, joined to ADMISSIONS.csv.gz, DIAGNOSES_ICD.csv.gz and "
        "PATIENTS.csv.gz by patient and admission. Kept 1 note; left out 1 note of another "
        "category."
    )


def test_a_filter_that_the_table_has_no_column_for(write):
    cohort = load(write("patient_id,text,codes", "a,x,I10"), category="Nursing", min_age=18)
    assert "Did not filter by category and age, for want of the column." in cohort.reading


def test_any_count_of_a_reader_is_shown(write, monkeypatch):
    read = table.read
    counts = {"retired_codes": 1200, "others": 0}
    monkeypatch.setattr(table, "read", lambda *given: replace(read(*given), counts=counts))
    reading = load(write("patient_id,text,codes", "a,x,I10")).reading
    assert reading.endswith("left out none. Also counted: retired codes (1,200).")
