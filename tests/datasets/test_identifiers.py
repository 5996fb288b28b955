import pytest

from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, funnel_of, load


@pytest.fixture
def folder(write, tmp_path):
    """Notes and diagnoses, each given as a header and rows."""

    def write_both(notes, diagnoses):
        write(*notes)
        write(*diagnoses, name="diagnoses.csv")
        return tmp_path

    return write_both


def test_a_patient_given_only_on_a_first_row(write):
    path = write("patient_id,text,codes", "a,x,I10", ",y,I10", "b,z,J18", ",w,J18")
    [exact] = advised(lambda: load(path), r"row 3, column 'patient_id'.*fill it down")
    assert funnel_of(load(path, data=exact))["linked"] == (2, 2)


def test_an_encounter_given_only_on_a_first_row(write):
    rows = ["a,1,x,I10", "a,,y,", "b,2,z,J18", "b,,w,"]
    with pytest.raises(InputError, match=r"row 3, column 'encounter_id'.*fill it down"):
        load(write("patient_id,encounter_id,text,codes", *rows))


def test_diagnoses_with_an_id_only_on_a_first_row(folder):
    path = folder(["patient_id,text", "a,x", "b,y"], ["patient_id,code", "a,I10", ",E11", ",J18"])
    with pytest.raises(InputError, match=r"diagnoses\.csv, row 3.*fill it down"):
        load(path)


def test_a_few_rows_without_a_patient_are_left_out_and_reported(write):
    rows = [f"{n if n % 40 else ''},x,I10" for n in range(1, 101)]
    cohort = load(write("patient_id,text,codes", *rows))
    assert "Kept 98 notes; left out 2 notes with no known patient" in cohort.reading


@pytest.mark.parametrize(("one", "other"), [("ab1", "AB1"), ("007", "7"), ("P 01", "P1")])
def test_one_patient_in_two_spellings(write, one, other):
    path = write("patient_id,text,codes", f"{one},x,I10", f"{other},y,J18")
    [exact] = advised(lambda: load(path), "row 3, column 'patient_id': this id differs")
    assert set(codes_of(load(path, data=exact, unit="patient"))) == {one, other}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("ab1", "AB1"), ("007", "7"), ("7", "0007"), ("P007", "p7"), ("7", "'7")]
)
def test_ids_join_despite_case_and_padding(folder, ours, theirs):
    notes = ["patient_id,encounter_id,text", f"{ours},e1,x", "z,e2,y"]
    diagnoses = ["patient_id,encounter_id,code", f"{theirs},E1,I10", "z,e2,J18", "Z,E2,E11"]
    cohort = load(folder(notes, diagnoses))
    assert codes_of(cohort) == {"e1": {"I10"}, "e2": {"J18", "E11"}}
    assert "codes joined despite case or padding of ids (2)" in cohort.reading


@pytest.mark.parametrize("others", [["MRN-3", "MRN-4"], ["x", "y", "z"]])
def test_many_diagnoses_that_fail_to_join(folder, others):
    notes = ["patient_id,text", *(f"{n},x" for n in range(1, 5))]
    path = folder(notes, ["patient_id,code", *(f"{n},I10" for n in [1, 2, *others])])
    [exact] = advised(lambda: load(path), r"diagnoses\.csv, row 4.*no note has this patient_id")
    assert f"codes without notes ({len(others)})" in load(path, data=exact).reading


def test_diagnoses_may_cover_more_patients_than_the_notes(folder):
    diagnoses = ["patient_id,code", *(f"{n},I10" for n in range(1, 20))]
    assert len(load(folder(["patient_id,text", "1,x", "2,y"], diagnoses)).documents) == 2


@pytest.mark.parametrize("header", ["CSN", "hadm_id", "Fall Nr", "time"])
def test_an_encounter_column_that_no_setting_names(folder, header):
    notes = [f"patient_id,{header},text", "a,1,x", "a,2,y"]
    path = folder(notes, [f"patient_id,{header},code", "a,1,I10", "a,2,J18"])
    named, none = advised(lambda: load(path), f"'{header}' may be it")
    assert codes_of(load(path, data=named)) == {"1": {"I10"}, "2": {"J18"}}
    assert codes_of(load(path, data=none)) == {"1": {"I10", "J18"}, "2": {"I10", "J18"}}


def test_notes_of_one_encounter_under_an_unnamed_column(write):
    path = write("patient_id,hadm_id,text,codes", "a,1,x,I10", "a,1,y,")
    named, _ = advised(lambda: load(path), "'hadm_id' may be it")
    assert load(path, data=named).notes["document"].tolist() == [0, 0]


def test_a_named_header_may_be_in_one_file_of_the_two(folder):
    path = folder(["patient_id,text", "a,x"], ["MRN,code", "a,I10"])
    with pytest.raises(InputError, match=r"data\.columns\.patient_id=HEADER"):
        load(path)
    assert codes_of(load(path, data={"columns": {"patient_id": "MRN"}})) == {"1": {"I10"}}


def test_a_row_number_is_no_encounter_id(write):
    documents = load(write("patient_id,text,codes", "a,x,I10")).documents
    assert documents[["document_id", "encounter_id"]].to_numpy().tolist() == [["1", ""]]
