"""No part of the input vanishes."""

import pytest

from icdbench.datasets import spreadsheet_limits
from icdbench.datasets.layouts import detect
from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, load

HEADER = "patient_id,text,codes"
FIRST = [HEADER.split(","), ["p1", "Short of breath", "I50.9"], ["p2", "Has a cough", "J18.9"]]
MORE = [["p3", "Sore toe today", "M10.9"], ["p4", "Wheezing at night", "J45.9"]]


def patients(cohort):
    return cohort.documents["patient_id"].tolist()


@pytest.mark.parametrize(
    "name",
    [
        "notes_2.csv",
        "notes-2.csv",
        "notes (2).csv",
        "Notes2.txt",
        "notes_2024.csv",
        "notes.part2.csv",
        "2024-03 notes.csv",
        "notes_march.csv",
    ],
)
def test_a_further_file_is_read_and_fingerprinted(write, tmp_path, name):
    write(HEADER, "a,x,I10")
    further = write("Codes,Text,Patient ID", "J18,y,b", name=name)
    cohort = load(tmp_path, unit="patient")
    assert codes_of(cohort) == {"a": {"I10"}, "b": {"J18"}}
    assert further in detect(tmp_path).files.values()
    assert name in cohort.reading


def test_numbered_files_of_notes_and_of_diagnoses(write, tmp_path):
    for number in (1, 2, 10):
        write("patient_id,text", f"a,note {number}", name=f"notes_{number}.csv")
    write("patient_id,code", "a,I10", name="diagnoses.csv")
    write('{"patient_id": "a", "code": "J18"}', name="diagnoses_2.jsonl")
    cohort = load(tmp_path, unit="patient")
    assert cohort.text.to_pylist() == ["note 1", "note 2", "note 10"]
    assert codes_of(cohort) == {"a": {"I10", "J18"}}


def test_files_that_overlap_give_each_note_once(write, tmp_path):
    write(HEADER, "a,x,I10", "b,y,J18")
    write(HEADER, "b,y,J18", "c,z,E11", name="notes (1).csv")
    assert patients(load(tmp_path)) == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["notes_icu.csv", "more_notes.csv", "notes_v2.csv"])
def test_a_file_that_may_be_a_part_is_asked_about(write, tmp_path, name):
    write(HEADER, "a,x,I10")
    other = write(HEADER, "b,y,J18", name=name)
    with pytest.raises(InputError, match=rf"{name} beside notes\.csv.*rename it notes_2\.csv"):
        load(tmp_path)
    other.rename(tmp_path / "notes_2.csv")
    assert patients(load(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["b,2,y,J18"], r"notes_2\.csv has no column.*same header"),
        (["patient_id,visit,text,codes", "b,2,y,J18"], r"notes_2\.csv has no column 'encounter_id"),
        (["patient_id,encounter_id,text,codes", "b,2,y,no"], r"notes_2\.csv, row 2, column 'codes"),
    ],
)
def test_a_fault_in_a_further_file_names_it(write, tmp_path, lines, message):
    write("patient_id,encounter_id,text,codes", "a,1,x,I10")
    write(*lines, name="notes_2.csv")
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_a_second_sheet_with_the_header_is_read(workbook):
    backwards = [row[::-1] for row in [FIRST[0], *MORE]]
    cohort = load(workbook(FIRST, backwards))
    assert patients(cohort) == ["p1", "p2", "p3", "p4"]
    assert "4 rows of notes.xlsx sheet 1 and notes.xlsx sheet 2" in cohort.reading


@pytest.mark.parametrize(
    "second",
    [
        MORE,
        MORE[:1],
        [[None, *row] for row in MORE],
        [["MRN", "Note", "DX"], *MORE],
        [["patient_id", "code"], ["p1", "I10"]],
    ],
)
def test_a_second_sheet_without_the_header_is_refused(workbook, second):
    with pytest.raises(InputError, match=r"sheet 2: it seems to continue"):
        load(workbook(FIRST, second))


@pytest.mark.parametrize(
    "second",
    [
        [["Exported for the coding study"], ["Ask the data office"]],
        [["column", "type"], ["patient_id", "text"], ["text", "text"], ["codes", "list"]],
        [["code", "title", "count"], ["I50.9", "Heart failure", 1], ["J18.9", "Pneumonia", 1]],
    ],
)
def test_an_unrelated_sheet_is_passed_over_and_reported(workbook, second):
    cohort = load(workbook(FIRST, second))
    assert patients(cohort) == ["p1", "p2"]
    assert "Did not read sheet 2 of notes.xlsx" in cohort.reading


def test_a_note_that_goes_on_in_another_column(write):
    path = write("patient_id,text,text_2,codes", "a,x,y,I10")
    [alone] = advised(lambda: load(path), "'text_2' beside 'text'")
    assert load(path, data=alone).text.to_pylist() == ["x"]


def test_a_note_that_excel_has_cut(write):
    cut = f"a,{'é' * 32_767},I10"
    with pytest.raises(InputError, match=r"row 2, column 'text'.*where Excel cuts a cell"):
        load(write(HEADER, cut))
    assert patients(load(write(HEADER, cut, f"b,{'x' * 32_768},I10"))) == ["a", "b"]


def test_a_table_that_excel_has_cut(write, monkeypatch):
    monkeypatch.setattr(spreadsheet_limits, "SHEET_ROWS", 3)
    with pytest.raises(InputError, match="where Excel cuts a table"):
        load(write(HEADER, "a,x,I10", "b,y,I10"))
    assert patients(load(write("", HEADER, "a,x,I10", "b,y,I10"))) == ["a", "b"]
