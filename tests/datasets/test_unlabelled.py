"""Notes to be scored: every score must lead back to its row."""

import re

import pandas as pd
import pytest

from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError
from tests.datasets.advice import advised

UNITS = ["note", "encounter", "patient"]


def read(path, unit="note", data=None, **cohort):
    """Each document's three ids and its notes."""
    notes = read_notes(path, DataSettings(**data or {}), CohortSettings(unit=unit, **cohort))
    text = pd.Series(notes.text.to_pylist()).groupby(notes.notes["document"]).agg("+".join)
    ids = notes.documents[["document_id", "patient_id", "encounter_id"]]
    return list(ids.assign(text=text).itertuples(index=False, name=None))


@pytest.mark.parametrize("unit", UNITS)
def test_rows_keep_their_order_and_get_no_invented_id(write, unit):
    path = write("text", *(f"note {n}" for n in range(1, 13)))
    assert read(path, unit) == [(str(n), "", "", f"note {n}") for n in range(1, 13)]


def test_patients_come_as_they_first_appear_and_their_notes_by_time(write):
    rows = ["2,2024-02-01,b", "10,2024-01-01,c", "1,2024-01-01,d", "2,2024-01-01,a"]
    documents = read(write("patient_id,time,text", *rows), "patient")
    assert documents == [("2", "2", "", "a+b"), ("10", "10", "", "c"), ("1", "1", "", "d")]


@pytest.mark.parametrize("header", ["MRN", "subject_id", "Patient Number", "PAT_ID"])
def test_a_patient_column_under_another_header(write, header):
    path = write(f"{header},text", "2,x", "1,y", "2,z")
    named, none = advised(lambda: read(path, "patient"), rf"data\.columns\.patient_id={header}")
    assert read(path, "patient", named) == [("2", "2", "", "x+z"), ("1", "1", "", "y")]
    assert [document[1] for document in read(path, "patient", none)] == ["", "", ""]
    assert [document[1] for document in read(path, "note")] == ["", "", ""]


def test_encounters_need_no_patient(write):
    path = write("encounter_id,text", "e2,x", "e1,y", "e2,z")
    assert read(path, "encounter") == [("e2", "", "e2", "x+z"), ("e1", "", "e1", "y")]


@pytest.mark.parametrize("name", ["patient_id", "encounter_id", "note_id", "time", "text"])
def test_a_named_column_must_be_there(write, name):
    path = write("patient_id,text", "a,x")
    with pytest.raises(InputError, match=rf"no column 'Typo'.*data\.columns\.{name}=HEADER"):
        read(path, data={"columns": {name: "Typo"}})


def test_columns_that_scoring_does_not_need_may_be_missing_or_bad(write):
    columns = {"codes": ["DX1", "DX2"], "sex": "GENDER", "age": "AGE_YRS", "category": "TYPE"}
    path = write("patient_id,text,split,codes", "a,x,new,pending")
    assert read(path, data={"columns": columns}) == [("1", "a", "", "x")]


@pytest.mark.parametrize(
    "content",
    [
        "text\nx\n\nz\n",
        'text\r\nx\r\n""\r\nz\r\n\r\n\r\n',
        'text\r\r\nx\r\r\n""\r\r\nz\r\r\n',
        "id,text\n7,x\n\n8,\n,\n9,z\n",
        ",text\n0,x\n1, \n2,z",
    ],
)
def test_an_empty_note_keeps_its_row(tmp_path, content):
    (tmp_path / "new.csv").write_bytes(content.encode())
    documents = read(tmp_path / "new.csv")
    assert [(each[0], each[3].strip()) for each in documents] == [("1", "x"), ("2", ""), ("3", "z")]


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "xlsx"])
@pytest.mark.parametrize("others", [{}, {"ward": ["A", "B", "C"]}])
def test_an_empty_note_keeps_its_row_in_every_format(tmp_path, kind, others):
    frame, path = pd.DataFrame({"text": ["x", None, "z"], **others}), tmp_path / f"new.{kind}"
    if kind == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, "to_excel" if kind == "xlsx" else "to_parquet")(path, index=False)
    assert read(path) == [("1", "", "", "x"), ("2", "", "", ""), ("3", "", "", "z")]


@pytest.mark.parametrize(
    "lines",
    [
        ["patient_id,text", "1,x", "2,y", "Total,"],
        ["patient_id,text", "1,x", "Subtotal:,1", "2,y", "Grand Total,2"],
        ["ward,patient_id,text", "A,1,x", "B,2,y", "TOTAL,3,"],
        ["text,patient_id", "x,1", "y,2", "Total,3"],
        ["patient_id,time,text", "id,YYYY-MM-DD,free text", "1,2024-01-01,x", "2,2024-01-02,y"],
        ["patient_id,text,weight", "-,,(kg)", "1,x,70", "2,y,80"],
    ],
)
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_totals_and_units_are_not_scored(write, workbook, lines, kind):
    path = write(*lines) if kind == "csv" else workbook([line.split(",") for line in lines])
    assert read(path) == [("1", "1", "", "x"), ("2", "2", "", "y")]
    reading = read_notes(path, DataSettings(), CohortSettings()).reading
    assert re.search(rf"Did not read row \d of notes.{kind} \((totals|units)\)", reading)


def test_short_notes_are_not_taken_for_totals_or_units(write):
    path = write("patient_id,text", "1,(illegible)", "2,Total", "3,Total knee replacement")
    assert len(read(path)) == 3
    assert len(read(write("text", "(illegible)", "Total knee replacement"))) == 2


@pytest.mark.parametrize("header", ["category", "Note Type"])
def test_a_note_keeps_its_type_and_its_local_date(write, header):
    rows = ["Ward,2024-09-30T23:30:00-05:00,x", "NULL,2024-10-01T00:00:00Z,y", "Clinic,,z"]
    notes = read_notes(write(f"{header},time,text", *rows), DataSettings(), CohortSettings()).notes
    assert notes["type"].tolist() == ["Ward", "", "Clinic"]
    assert notes["date"].tolist() == ["2024-09-30 23:30", "2024-10-01", ""]


@pytest.mark.parametrize(("number", "date"), [("45352.5", "2024-03-01 12:00"), ("23400", "")])
def test_only_a_spreadsheets_numbers_are_dates(write, number, date):
    notes = read_notes(write("time,text", f"{number},x", ",y"), DataSettings(), CohortSettings())
    assert notes.notes["date"].tolist() == [date, ""]


def test_a_column_with_no_text_at_all(write):
    with pytest.raises(InputError, match="Every note in the column 'text'"):
        read(write("text,body", ",x", ",y"))


def test_commas_in_a_file_of_one_column(write):
    assert read(write("text", "No fever, no cough; well"))[0][3] == "No fever, no cough; well"


def test_a_row_without_a_patient_is_scored_alone(write):
    path = write("patient_id,text", "2,x", ",y", "2,z")
    assert read(path, "patient") == [("2", "2", "", "x+z"), ("#2", "", "", "y")]


def test_a_filter_does_not_renumber_the_rows(write):
    path = write("category,text", "Ward,x", "Clinic,y")
    assert read(path, category="Clinic") == [("2", "", "", "y")]


def test_a_row_for_each_code_is_scored_as_it_was_learned(write):
    path = write("patient_id,text,code", "a,x,I10", "a,x,E11", "a,y,I10")
    assert read(path, "patient") == [("a", "a", "", "x+y")]
