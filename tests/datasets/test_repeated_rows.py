import pytest

from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, funnel_of, load


def notes_and_codes(cohort):
    """Each note's text, with its document's codes."""
    codes = list(codes_of(cohort).values())
    pairs = zip(cohort.text.to_pylist(), cohort.notes["document"], strict=True)
    return [(text, codes[document]) for text, document in pairs if document >= 0]


@pytest.mark.parametrize(
    ("header", "cell"),
    [("ward", "A"), ("encounter_id", "7"), ("time", "2024-01-31"), ("hadm_id", "7")],
)
@pytest.mark.parametrize("unit", ["note", "encounter", "patient"])
def test_a_row_for_each_code_is_one_note(write, header, cell, unit):
    rows = ["a,x,I10,1", "b,x,J18,2", "a,x,E11,3", "a,x,E11,4"]
    path = write(f"{header},patient_id,text,code,row_id", *(f"{cell},{row}" for row in rows))
    cohort = load(path, unit=unit)
    assert notes_and_codes(cohort) == [("x", {"I10", "E11"}), ("x", {"J18"})]
    assert funnel_of(cohort)["repeated"] == (2, 2)
    assert "merged 2 rows" in cohort.reading


def test_every_note_of_an_encounter_with_every_code(write):
    rows = [f"a,1,{text},{code}" for code in ("I10", "E11", "J18") for text in ("x", "y")]
    cohort = load(write("patient_id,encounter_id,text,code", *rows))
    assert notes_and_codes(cohort) == [(text, {"I10", "E11", "J18"}) for text in ("x", "y")]


@pytest.mark.parametrize("header", ["time", "encounter_id", "CSN", "note_date", "Document ID"])
def test_a_stock_text_on_two_occasions_is_two_notes(write, header):
    rows = ["a,No show,I10,20240101", "a,No show,E11,20240101", "a,No show,J18,20240202"]
    cohort = load(write(f"patient_id,text,code,{header}", *rows), unit="note")
    assert notes_and_codes(cohort) == [("No show", {"I10", "E11"}), ("No show", {"J18"})]


def test_a_note_entered_twice_is_left_to_the_filter_of_duplicates(write):
    path = write("patient_id,encounter_id,text,codes", "a,1,x,I10;E11", "a,1,x,I10;E11")
    assert len(load(path).notes) == 2
    assert len(load(path, drop_duplicates=True).notes) == 1


@pytest.mark.parametrize("further", [",,,E11", "a,2024-01-01,,E11"])
def test_a_row_with_only_a_further_code(write, further):
    rows = ["a,2024-01-01,x,I10", further, ",,,K21", "b,2024-01-01,y,J18"]
    cohort = load(write("patient_id,time,text,code", *rows))
    assert notes_and_codes(cohort) == [("x", {"I10", "E11", "K21"}), ("y", {"J18"})]


def test_a_further_code_follows_its_note_through_the_category_filter(write):
    rows = ["a,Clinic,x,I10", ",,,E11", "b,Ward,y,J18", ",,,K21"]
    rows += [f"p{n},Clinic,z,J45" for n in range(5)]
    cohort = load(write("patient_id,category,text,code", *rows), category="Clinic")
    assert notes_and_codes(cohort)[0] == ("x", {"I10", "E11"})


def test_codes_that_an_outer_join_left_without_a_note(write):
    with pytest.raises(InputError, match=r"row 4, column 'patient_id'.*a code and no note"):
        load(write("patient_id,text,code", "a,x,I10", "a,x,E11", ",,J18"))
    path = write("patient_id,note_id,text,code", "a,1,x,I10", "a,,,J18")
    assert notes_and_codes(load(path)) == [("x", {"I10"})]


def test_an_empty_note_of_another_day_keeps_its_code(write):
    rows = ["a,2024-01-01,x,I10", "a,2024-02-02,,E11", "a,,,K21"]
    assert notes_and_codes(load(write("patient_id,time,text,code", *rows))) == [("x", {"I10"})]


def test_an_empty_note_that_may_be_a_further_code(write):
    with pytest.raises(InputError, match=r"row 3, column 'text'.*one note_id"):
        load(write("patient_id,text,code", "a,x,I10", "a,,E11", "b,y,J18", "b,,K21"))
    rows = ["1,a,x,I10", "1,a,,E11", "2,b,y,J18", "3,b,,K21"]
    cohort = load(write("note_id,patient_id,text,code", *rows))
    assert notes_and_codes(cohort) == [("x", {"I10", "E11"}), ("y", {"J18"})]


def test_merged_cells_hold_for_each_of_their_rows(workbook):
    rows = [["a", 1, "x", "I10"], [None, None, None, "E11"], [None, 2, "y", "J18"]]
    header = ["patient_id", "encounter_id", "text", "code"]
    path = workbook([header, *rows], merged=["A2:A4", "B2:B3", "C2:C3"])
    assert codes_of(load(path)) == {"1": {"I10", "E11"}, "2": {"J18"}}


def test_note_ids_that_start_again_can_be_set_aside(write):
    path = write("note_id,patient_id,text,code", "1,a,x,I10", "1,b,y,J18")
    [ignored] = advised(lambda: load(path), "an earlier row has this id")
    assert notes_and_codes(load(path, data=ignored)) == [("x", {"I10"}), ("y", {"J18"})]
