"""Procedures in plain tables, where every code is wanted."""

import numpy as np
import pytest

from icdbench.errors import InputError
from tests.datasets.sources import codes_of, labels_of, load


def labels(path, **data):
    names, truth = labels_of(load(path, "table-codes", data), "table-codes")
    return [" ".join(np.array(names)[row]) for row in truth]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["codes", "I50.9;02HV33Z", "b2111zz"], ["02HV33Z I50.9", "B2111ZZ"]),
        (["codes", "311;96.04", "401.1;31.1;00.66"], ["311 96.04", "00.66 31.1 401.1"]),
        (["codes", "E11.9;99213", "I10;G0008"], ["99213 E11.9", "G0008 I10"]),
        (["codes,icd_version", "311,ICD9", "311,ICD9Proc", "0331,proc"], ["311", "31.1", "03.31"]),
        (["codes,icd_version", "K40.1,10", "K40.1,OPCS4"], ["K40.1", "procedure K40.1"]),
        (["codes,procedures", "4011,4011", "311,"], ["40.11 401.1", "311"]),
        (["dx1,pr1,pr2", "I10,0210,BW03ZZZ", "I10,3893,"], ["0210 BW03ZZZ I10", "38.93 I10"]),
        (["codes,procedure,pr", "I10,appendectomy,160", "I10,none,172"], ["I10", "I10"]),
        (["codes", "02HV33Z", "BW03ZZZ"], ["02HV33Z", "BW03ZZZ"]),
    ],
)
def test_procedures_are_labels_of_their_own(write, lines, expected):
    rows = [f"p{number},note {number},{line}" for number, line in enumerate(lines[1:])]
    assert labels(write(f"patient_id,text,{lines[0]}", *rows)) == expected


def test_other_data_sets_still_leave_them_out(write):
    cohort = load(write("patient_id,text,codes,procedures", "a,seen,I10;02HV33Z,BW03ZZZ"))
    assert codes_of(cohort) == {"1": {"I10"}}
    assert cohort.facts["counts"]["procedure_codes_left_out"] == 1


def test_a_list_of_columns_is_taken_at_its_word(write):
    path = write("patient_id,text,dx,px1,px2", "a,seen,4011,4011,311")
    assert labels(path, columns={"codes": ["dx", "px2"]}) == ["31.1 401.1"]
    assert labels(path, columns={"codes": ["px1"]}) == ["40.11"]


def test_a_note_may_have_a_row_for_each_procedure(write):
    path = write("patient_id,text,codes,procedures", "a,seen,I10,BW03ZZZ", "a,seen,I10,02HV33Z")
    assert labels(path) == ["02HV33Z BW03ZZZ I10"]


@pytest.mark.parametrize("header", ["code", "icd9_proc_code"])
def test_a_folder_may_have_a_table_of_procedures(write, header):
    write("patient_id,encounter_id,text", "a,1,seen", "b,2,sent home")
    write("encounter_id,code", "1,311", "2,4011", name="diagnoses.csv")
    path = write(f"encounter_id,{header}", "1,311", "2,0331", name="procedures.csv")
    assert labels(path.parent) == ["31.1 311", "03.31 401.1"]
    assert codes_of(load(path.parent)) == {"1": {"311"}, "2": {"4011"}}


@pytest.mark.parametrize(("cell", "problem"), [("66", "leading zeros"), ("tbd", "not a proc")])
def test_a_damaged_procedure_is_refused(write, cell, problem):
    rows = ["a,seen,4019,3893", "b,sent,4019,9604", f"c,gone,4019,{cell}"]
    with pytest.raises(InputError, match=f"row 4.*{problem}"):
        labels(write("patient_id,text,codes,procedures", *rows))
