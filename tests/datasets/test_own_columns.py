import pandas as pd
import pytest

from icdbench.datasets.own_columns import SEVERAL, read_column
from icdbench.datasets.settings import DataSettings
from icdbench.errors import InputError

VISITS = pd.DataFrame(
    {"document_id": ["7/1", "7/2", "8/1"], "patient_id": [*"778"], "encounter_id": [*"121"]}
)
NOTES = pd.DataFrame({"document_id": [*"123"], "patient_id": [*"778"], "encounter_id": ""})


@pytest.fixture
def read(tmp_path):
    def values(text, documents=VISITS, unit="encounter"):
        (tmp_path / "more.csv").write_text(text.replace("|", "\n"))
        found = read_column([tmp_path / "more.csv"], "ward", documents, DataSettings(), unit)
        return found.fillna("no row").tolist()

    return values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("patient_id,encounter_id,ward|8,1,C|7,2,B|7,1,A", ["A", "B", "C"]),
        ("Wards in May||SUBJECT_ID;HADM_ID;WARD|007;1;A|008;1;C", ["A", "no row", "C"]),
        ("document_id,ward|7/1,East|7/2,EAST |8/1,East", ["East"] * 3),
        ("patient_id,ward|7,A|7,B|8,C|8,", [SEVERAL, SEVERAL, "C"]),
        ("patient_id,ward|7,NULL|7,|8,None", ["", "", "None"]),
        ("patient_id,ward|7,1.05E+01|8,007", ["10.5", "10.5", "007"]),
        ("patient_id;ward|7;2,50|8;10,0", ["2.5", "2.5", "10"]),
    ],
)
def test_a_column_is_joined_by_the_finest_id(read, text, expected):
    assert read(text) == expected


def test_notes_with_no_ids_go_by_their_rows_only_in_their_own_table(read):
    assert read("patient_id,ward|7,A|7,B|8,C", NOTES) == ["A", "B", "C"]
    assert read("patient_id,ward|8,C|7,A|7,B", NOTES) == [SEVERAL, SEVERAL, "C"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient_id,ward|1,A|2,B", "No row of more.csv belongs"),
        ("encounter_id,ward|1,A|2,B", "needs a patient_id as well"),
        ('patient_id,ward|7,"1,200"|8,900', "row 2, column 'ward': .* thousands separator"),
        ("patient_id,ward|7,#DIV/0!" + "".join(f"|8,{n}" for n in range(30)), "this is none"),
        ("name,ward|7,A", "needs a column of ids"),
    ],
)
def test_what_cannot_be_joined_or_read_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
