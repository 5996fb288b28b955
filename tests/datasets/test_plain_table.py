import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import MAX_NOTE_BYTES, CohortSettings, DataSettings
from icdbench.errors import InputError
from tests.datasets.sources import codes_of, funnel_of, labels_of, load, write_csv

VISITS = [
    ["p2", "v3", "2024-03-01", "cough", "J18.9"],
    ["p1", "v1", "2024-01-20", "follow-up", ""],
    ["p1", "v2", "2024-02-01", "palpitations", "I48.0"],
    ["p1", "v1", "2024-01-15", "short of breath", "I50.9;I10"],
]
HEADER = "patient_id encounter_id time text codes"
BY_VISIT = {"v1": {"I509", "I10"}, "v2": {"I480"}, "v3": {"J189"}}


@pytest.fixture
def table(tmp_path):
    return lambda header, *rows, name="notes.csv": write_csv(tmp_path / name, header, rows)


@pytest.fixture
def coded(table):
    """Load one note per cell of codes."""

    def load_cells(*cells, dataset="table-categories", **data):
        rows = [[f"p{n}", "seen", cell] for n, cell in enumerate(cells)]
        return load(table("patient_id text codes", *rows), dataset, data)

    return load_cells


def groups(cohort):
    names, matrix = labels_of(cohort, "table-groups")
    return [[name for name, has in zip(names, row, strict=True) if has] for row in matrix]


def test_a_document_is_a_patient_an_encounter_or_a_note(table):
    path = table(HEADER, *VISITS)
    assert codes_of(load(path)) == BY_VISIT
    assert codes_of(load(path, unit="patient")) == {"p1": {"I509", "I10", "I480"}, "p2": {"J189"}}
    by_note = load(path, unit="note")
    assert codes_of(by_note)["2"] == codes_of(by_note)["4"] == BY_VISIT["v1"]
    assert by_note.text.to_pylist() == ["short of breath", "follow-up", "palpitations", "cough"]


def test_the_order_of_rows_does_not_matter(table):
    forward, backward = load(table(HEADER, *VISITS)), load(table(HEADER, *VISITS[::-1]))
    assert forward.text == backward.text
    assert forward.documents.equals(backward.documents)
    assert forward.codes.equals(backward.codes)


def test_interleaved_encounters_stay_whole(table):
    rows = [["p", "ab"[n % 2], f"2024-01-0{n + 1}", str(n), "I10"] for n in range(4)]
    cohort = load(table(HEADER, *rows))
    assert cohort.text.to_pylist() == ["0", "2", "1", "3"]
    assert cohort.notes["document"].tolist() == [0, 0, 1, 1]


def test_visits_numbered_within_each_patient(table):
    path = table(HEADER, ["a", 1, "", "x", "I10"], ["b", 1, "", "y", "J18"])
    assert codes_of(load(path)) == {"a/1": {"I10"}, "b/1": {"J18"}}


def test_short_and_uncoded_notes_are_kept_apart_and_counted(table):
    long = "word\n" * 60
    rows = [["a", long, "I10"], ["b", " word " * 59, "I10"], ["c", long, "NULL"]]
    cohort = load(
        table("patient_id text codes", *rows, ["d", " ", "I10"], ["", long, "I10"]),
        "stanford-cardio",
    )
    assert funnel_of(cohort) == {
        "all": (5, 4),
        "linked": (4, 4),
        "empty": (3, 3),
        "min_words": (2, 2),
        "coded": (1, 1),
    }
    assert cohort.notes["patient_id"].tolist() == ["a", "b", "c"]
    assert cohort.notes["document"].tolist() == [0, -1, -1]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("patient_id encounter_id code", [["p1", "v2", "I48"], ["p9", "v9", "J18"]], ["v2"]),
        ("Encounter_ID icd_code", [["v1", "I48"], ["v3", "I48"]], ["v1", "v3"]),
        ("note_id codes", [["1.0", "I48"]], ["v1"]),
    ],
)
def test_diagnoses_join_on_the_finest_shared_id(table, tmp_path, header, rows, expected):
    notes = [[n, *visit[:4]] for n, visit in enumerate(VISITS)]
    table("note_id patient_id encounter_id time text", *notes, name="notes.csv.gz")
    table(header, *rows, name="Diagnoses.csv")
    assert codes_of(load(tmp_path)) == {visit: {"I48"} for visit in expected}


@pytest.mark.parametrize(
    ("notes", "diagnoses", "message"),
    [
        ("patient_id other text", "patient_id encounter_id code", "no column 'encounter_id'"),
        ("patient_id encounter_id text", "other encounter_id code", "another patient has this id"),
        ("patient_id other text", "other patient_id code", "No code in diagnoses.csv matches"),
    ],
)
def test_a_doubtful_join_is_refused(table, tmp_path, notes, diagnoses, message):
    table(notes, ["a", "1", "x"], ["b", "1", "y"])
    table(diagnoses, ["a", "1", "I10"], name="diagnoses.csv")
    with pytest.raises(InputError, match=message):
        load(tmp_path)


def test_a_patients_codes_reach_single_encounters_only_on_request(table, tmp_path):
    table("patient_id encounter_id time text", *(visit[:4] for visit in VISITS))
    table("patient_id visit code", ["p1", "v1", "I48"], name="diagnoses.csv")
    with pytest.raises(InputError, match=r"diagnoses\.csv has no column 'encounter_id'"):
        load(tmp_path)
    assert codes_of(load(tmp_path, unit="patient")) == {"p1": {"I48"}}


def test_one_row_per_code(table):
    header, rows = "patient_id note_id text code", [["a", 1, "x", "I10"], ["a", 1, "x", "J18"]]
    cohort = load(table(header, *rows))
    assert codes_of(cohort) == {"1": {"I10", "J18"}}
    assert cohort.text.to_pylist() == ["x"]
    with pytest.raises(InputError, match="row 4, column 'note_id'"):
        load(table(header, *rows, ["a", 1, "y", "I10"]))


def test_columns_can_be_named(table):
    path = table("MRN Visit time NOTE_TEXT DX", *VISITS)
    named = {"patient_id": "MRN", "encounter_id": "visit", "text": "NOTE_TEXT", "codes": "DX"}
    assert codes_of(load(path, data={"columns": named})) == BY_VISIT
    with pytest.raises(InputError, match=r"MRN, Visit.*data\.columns\.patient_id="):
        load(path)
    with pytest.raises(InputError, match="no column 'Vist'"):
        load(path, data={"columns": named | {"encounter_id": "Vist"}})


def test_parquet_with_lists_and_integers(tmp_path):
    path = tmp_path / "notes.parquet"
    columns = {
        "patient_id": [7, 8, 9],
        "encounter_id": [12345678901.0, 2.0, None],
        "text": pa.array(["x", "y", "z"]).dictionary_encode(),
        "icd_version": [10, 9, 9],
    }
    pq.write_table(pa.table(columns | {"codes": [["I10", None, "J18.9"], ["0389"], None]}), path)
    assert codes_of(load(path)) == {"12345678901": {"I10", "J189"}, "2": {"0389"}}
    pq.write_table(pa.table(columns | {"codes": [None, 4280, 486]}), path)
    assert codes_of(load(path)) == {"2": {"4280"}, "3": {"486"}}


def test_json_lines_with_keys_that_come_and_go(tmp_path):
    records = [{"patient_id": n, "text": "x", "codes": ["4019"]} for n in range(5000)]
    records[-1] |= {"codes": 428.0, "sex": "female"}
    path = tmp_path / "notes.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    cohort = load(path, "table-groups")
    assert codes_of(cohort)["4999"] == {"4280"}
    assert cohort.documents["sex"].value_counts().to_dict() == {"": 4999, "F": 1}


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Export for the coding study"])
    sheet = book.create_sheet()
    for row in [["Cardiology"], [], HEADER.split(), *VISITS]:
        sheet.append(row)
    book.save(tmp_path / "notes.xlsx")
    assert codes_of(load(tmp_path / "notes.xlsx")) == BY_VISIT


@pytest.mark.parametrize(
    "cell",
    ["I10;I50.9", "I10, I50.9", "I10|I509|", "i10 i50.9", "['I10', 'I50.9']", '{"I10","I509"}'],
)
def test_ways_to_list_codes(coded, cell):
    assert codes_of(coded(cell)) == {"1": {"I10", "I509"}}


def test_pitfall_codes_read_as_numbers(coded):
    assert groups(coded("0389", "389")) == [["1"], ["6"]]


def test_pitfall_code_not_in_a_dictionary(coded):
    assert groups(coded("6009")) == [["10"]]


def test_pitfall_two_code_systems_in_a_column(table, coded):
    rows = [["a", "x", "E8809", "9"], ["b", "x", "E8809", "ICD-10-CM"]]
    assert groups(load(table("patient_id text codes icd_version", *rows))) == [["19"], ["3"]]
    with pytest.raises(InputError, match=r"data\.code_system"):
        coded("E8809")
    assert groups(coded("E8809", code_system="icd9")) == [["19"]]
    assert groups(coded("E88.09")) == [["3"]]


@pytest.mark.parametrize(
    ("cells", "data", "message"),
    [
        (["I10", "heart failure"], {}, "not an ICD-9 or ICD-10"),
        (["I10", "4019"], {"code_system": "icd10"}, "not an ICD-10 code"),
        (["401.9", "38.9"], {}, "lost its leading zeros"),
        (["4019", "4186"], {}, "lost its leading zeros"),
    ],
)
def test_a_bad_code_is_located_and_not_quoted(coded, cells, data, message):
    with pytest.raises(InputError, match=f"notes.csv, row 3, column 'codes': .*{message}") as error:
        coded(*cells, **data)
    assert cells[1] not in str(error.value).split("(")[0]


def test_labels_as_given(coded):
    cohort = coded("heart failure; None", "['heart failure', 'gout']", "", code_system="none")
    names, matrix = labels_of(cohort, "table-categories", scheme="as-given")
    assert names == ["None", "gout", "heart failure"]
    assert matrix.astype(int).tolist() == [[1, 0, 1], [0, 1, 1], [0, 0, 0]]


def test_pitfall_patient_on_both_sides_of_a_users_split(table):
    header = "patient_id text codes split"
    rows = [[p, "x", "I10", side] for p, side in [("a", "Train"), ("b", "dev"), ("c", "test")]]
    assert load(table(header, *rows)).documents["split"].tolist() == ["train", "validation", "test"]
    rows += [["a", "y", "I10", "test"], ["a", "z", "I10", "test"], ["b", "y", "I10", "train"]]
    with pytest.raises(InputError, match="2 patients are on more than one side"):
        load(table(header, *rows))


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("split", "holdout"),
        ("split", ""),
        ("age", "old"),
        ("icd_version", "11"),
        ("time", "soon"),
        ("encounter_id", "1.23E+11"),
    ],
)
def test_a_bad_cell_is_located(table, column, cell):
    good = "train" if column == "split" else ""
    path = table(
        f"patient_id text codes {column}", ["a", "x", "I10", good], ["b", "x", "I10", cell]
    )
    with pytest.raises(InputError, match=f"row 3, column '{column}'"):
        load(path)


@pytest.mark.parametrize("size", [MAX_NOTE_BYTES + 1, 5 * MAX_NOTE_BYTES])
def test_a_note_over_the_limit(table, size):
    with pytest.raises(InputError, match="over the limit of 2,000,000 bytes"):
        load(table("patient_id text codes", ["a", "x" * size, "I10"]))


def test_notes_at_the_limit(table):
    rows = [[n, "x" * MAX_NOTE_BYTES, "I10"] for n in range(3)]
    assert len(load(table("patient_id text codes", *rows)).notes) == 3


def test_unlabelled_notes_need_only_text(table):
    path = table("text", ["one, two"], ["three"])
    cohort = read_notes(path, DataSettings(), CohortSettings(unit="note", require_codes="icd10"))
    assert cohort.text.to_pylist() == ["one, two", "three"]
    assert cohort.documents["document_id"].tolist() == ["1", "2"]
    assert cohort.codes.empty
