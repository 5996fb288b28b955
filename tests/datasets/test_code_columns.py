import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from icdbench.errors import InputError
from tests.datasets.advice import CASES, advised
from tests.datasets.sources import codes_of, load

ALL = {"1": {"I509", "I10", "E119"}, "2": {"J189", "I509"}, "3": {"I10"}}
ROWS = ["a,x,I50.9,I10,E11.9", "b,y,J18.9,I50.9,", "c,z,I10,,"]
FIRST = {"1": {"I509"}, "2": {"J189"}, "3": {"I10"}}


@pytest.mark.parametrize("name", ["numbered-code-columns.csv", "dx-columns.csv"])
def test_the_reported_files(name):
    assert codes_of(load(CASES / name)) == ALL


@pytest.mark.parametrize(
    "header",
    [
        "DX_01,DX_02,DX_03",
        "code1,code2,code3",
        "codes,codes.1,codes.2",
        "icd10_1,icd10_2,icd10_3",
        "Principal Diagnosis,Secondary Diagnosis 1,Secondary Diagnosis 2",
        "PRNCPAL_DGNS_CD,ICD_DGNS_CD1,ICD_DGNS_CD2",
        "I10_DX1,I10_DX2,I10_DX3",
        "pdx,sdx1,sdx2",
        "icd_code,secondary_icd_code,other_dx",
        "dx,dx,dx",
        "Diagnoses,,",
        "icd_code,Unnamed: 3,Unnamed: 4",
    ],
)
def test_headers_of_several_code_columns(write, header):
    assert codes_of(load(write(f"patient_id,text,{header}", *ROWS))) == ALL


def test_twenty_five_columns_in_a_file_of_diagnoses(write, tmp_path):
    write("patient_id,text", "a,x")
    header = ",".join(f"dx{n}" for n in range(1, 26))
    codes = [f"K{n + 20}" for n in range(25)]
    write("Diagnoses", f"patient_id,{header}", ",".join(["a", *codes]), name="diagnoses.csv")
    cohort = load(tmp_path)
    assert codes_of(cohort) == {"1": set(codes)}
    assert "dx1, dx25 and 23 others" in cohort.reading


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("dx1_poa", "Y"),
        ("DX1 Description", "B12 deficiency"),
        ("dx1_date", "2024-01-31"),
        ("diagnosis", "Heart failure"),
        ("dx_id", "4019"),
        ("DXCCS1", "108"),
        ("icd", "10"),
        ("pr1", "9604"),
        ("icd9_proc_1", "9604"),
        ("procedure_code", "B2111ZZ"),
        ("billing_code", "99213"),
        ("visit_code", "V123"),
        ("zip_code", "10001"),
        ("admitting_dx", "R07.9"),
        ("predicted_icd", "R07.9"),
        ("code", "99213"),
        ("code", "G0439"),
        ("code", "CARD"),
    ],
)
def test_a_column_beside_the_codes_that_is_not_one_of_them(write, header, cell):
    rows = [f"{cell},{row}" for row in ROWS]
    path = write(f"{header},patient_id,text,icd_code,icd_code_2,icd_code_3", *rows)
    assert codes_of(load(path)) == ALL


def test_titles_in_numbered_columns_are_not_codes(write):
    header = "patient_id,text,dx1,dx1_code,dx2,dx2_code"
    path = write(header, "a,x,Heart failure,I50.9,Hypertension,I10")
    assert codes_of(load(path)) == {"1": {"I509", "I10"}}


@pytest.mark.parametrize(
    ("header", "named"),
    [("DX1,DX2,DX3", "DX1"), ("ND_1,ND_2,ND_3", "ND_1"), ("label,label2,label3", "label")],
)
def test_naming_one_of_a_family_asks_about_the_rest(write, header, named):
    path = write(f"patient_id,text,{header}", *ROWS)
    every, one = advised(lambda: load(path, data={"columns": {"codes": named}}), "in 3 columns")
    assert codes_of(load(path, data=every)) == ALL
    assert codes_of(load(path, data=one)) == FIRST


@pytest.mark.parametrize("header", ["codes,dx1,dx2", "dx1,referral_dx,prior_dx", "code,dx1,dx2"])
def test_rival_columns_are_the_users_to_choose(write, header):
    path = write(f"patient_id,text,{header}", *ROWS)
    every, _ = advised(lambda: load(path), "unclear which to read")
    assert codes_of(load(path, data=every)) == ALL


def test_cpt_under_the_standard_header(write):
    path = write("patient_id,text,codes,icd_code", "a,x,99213,I10")
    _, diagnoses = advised(lambda: load(path), "unclear which to read")
    assert codes_of(load(path, data=diagnoses)) == {"1": {"I10"}}


def test_a_column_of_codes_among_remarks_is_not_passed_over(write):
    rows = ["a,x,I10,not recorded", "b,y,I10,E11.9", "c,z,I10,see letter"]
    with pytest.raises(InputError, match=r"row 2, column .*not an ICD"):
        load(write("patient_id,text,principal_dx,secondary_dx", *rows))


def test_a_mistyped_header_is_named(write):
    path = write("patient_id,text,codes,LABELS", "a,x,I10,J18")
    with pytest.raises(InputError, match=r"no column 'LABEL'.*LABELS"):
        load(path, data={"columns": {"codes": "LABEL"}})


def test_a_column_that_adds_nothing_is_no_rival(write):
    path = write("patient_id,text,codes,primary_dx", "a,x,I50.9;I10,I50.9")
    assert codes_of(load(path)) == {"1": {"I509", "I10"}}


def test_a_list_is_taken_at_its_word_and_the_rest_is_reported(write):
    path = write("patient_id,text,DX1,DX2,DX3", *ROWS)
    cohort = load(path, data={"columns": {"codes": ["dx1"]}})
    assert codes_of(cohort) == FIRST
    assert "Did not read column DX2 of notes.csv and column DX3" in cohort.reading
    with pytest.raises(InputError, match="no column 'DX4'"):
        load(path, data={"columns": {"codes": ["DX1", "DX4"]}})


def test_a_column_of_titles_alone_is_not_taken_for_codes(write):
    path = write("patient_id,text,diagnosis,LABELS", "a,x,Heart failure,I50.9")
    with pytest.raises(InputError, match=r"'diagnosis' does not seem.*data\.columns\.codes"):
        load(path)
    assert codes_of(load(path, data={"columns": {"codes": "LABELS"}})) == {"1": {"I509"}}


def test_a_column_that_names_the_system_is_the_version(write):
    path = write("patient_id,text,code,code_type,dx_type", "a,x,E8809,ICD9,Primary")
    assert load(path).codes["version"].tolist() == [9]


def test_numbered_columns_of_other_labels(write):
    path = write("patient_id,text,codes,codes_2", "a,x,gout,asthma")
    assert codes_of(load(path, data={"code_system": "none"})) == {"1": {"gout", "asthma"}}


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("text", {"history": "secret"}),
        ("text", [{"history": "secret"}]),
        ("patient_id", {"mrn": "secret"}),
        ("codes", [{"code": "I10", "title": "secret"}]),
        ("codes", [["I10"], ["J18"]]),
    ],
)
def test_a_nested_value_is_refused(tmp_path, kind, column, value):
    record = {"patient_id": "a", "text": "x", "codes": "I10", "meta": {"ward": 1}} | {column: value}
    path = tmp_path / f"notes.{kind}"
    if kind == "jsonl":
        path.write_text(json.dumps(record))
    else:
        pq.write_table(pa.Table.from_pylist([record]), path)
    with pytest.raises(InputError, match=f"row 1, column '{column}': a nested") as error:
        load(path, data={"code_system": "none"})
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "text", [pa.array([b"\xff\xfe"]), pa.array([[("a", "b")]], pa.map_(pa.string(), pa.string()))]
)
def test_parquet_bytes_and_maps_are_refused(tmp_path, text):
    path = tmp_path / "notes.parquet"
    pq.write_table(pa.table({"patient_id": ["a"], "text": text, "codes": ["I10"]}), path)
    with pytest.raises(InputError, match="column 'text': a nested object or binary"):
        load(path)


def test_a_note_given_as_a_list_of_lines(write):
    record = {"patient_id": "a", "text": ["No fever", "Cough"], "codes": ["I10"], "meta": {}}
    path = write(json.dumps(record), name="notes.jsonl")
    assert load(path).text.to_pylist() == ["No fever\nCough"]
