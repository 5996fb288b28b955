"""Whatever a file holds, reading ends in a cohort or an InputError."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from icdbench.errors import InputError
from tests.datasets.sources import load, note, write_csv, write_mimic3

pytestmark = pytest.mark.filterwarnings("error")

CELLS = {
    "patient_id": ["a", "b", "1.0"],
    "encounter_id": ["1", "2"],
    "text": ["x", "y z", '"', "a,\r\nb"],
    "codes": ["I10", "J18.9;E8809", "V58"],
    "icd_version": ["10"],
    "time": ["2024-01-31", "31/01/2024 10:00"],
    "age": ["14", "90+"],
}
ROW = st.tuples(*(st.sampled_from([*cells, ""]) for cells in CELLS.values()))
EDITS = st.lists(st.tuples(st.integers(0), st.integers(0, 3), st.binary(max_size=2)), max_size=3)
DATASET = st.sampled_from(["table-categories", "mimic3-icd9-groups", "mimic3-transfer"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def damage(path, edits):
    content = bytearray(path.read_bytes())
    for place, length, insert in edits:
        start = place % (len(content) + 1)
        content[start : start + length] = insert
    path.write_bytes(content)


def check(path, dataset):
    try:
        cohort = load(path, dataset)
    except InputError:
        return
    kept = cohort.notes[cohort.notes["document"] >= 0]
    assert len(cohort.text) == len(cohort.notes)
    assert kept["document"].is_monotonic_increasing
    assert len(kept) == cohort.funnel[-1]["notes"]
    assert cohort.documents["document_id"].is_unique
    patients = cohort.documents["patient_id"].take(kept["document"])
    assert patients.tolist() == kept["patient_id"].tolist()
    json.dumps(cohort.facts)


@settings(max_examples=40)
@given(st.lists(ROW, min_size=1, max_size=5), st.text(max_size=6), st.integers(0, 6), DATASET)
def test_any_cell(folder, rows, cell, column, dataset):
    rows[0] = (*rows[0][:column], cell, *rows[0][column + 1 :])
    check(write_csv(folder / "t.csv", " ".join(CELLS), rows), dataset)


@settings(max_examples=60)
@given(st.lists(ROW, max_size=4), st.sampled_from(["csv", "jsonl", "parquet", "xlsx"]), EDITS)
def test_a_damaged_table(folder, rows, kind, edits):
    frame, path = pd.DataFrame(rows, columns=list(CELLS)), folder / f"t.{kind}"
    if kind == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, "to_excel" if kind == "xlsx" else f"to_{kind}")(path, index=False)
    damage(path, edits)
    check(path, "table-categories")


@settings(max_examples=30)
@given(st.integers(0, 3), EDITS)
def test_a_damaged_mimic_table(tmp_path_factory, which, edits):
    mimic = write_mimic3(tmp_path_factory.mktemp("mimic"), [note(1, 10, "a,\nb"), note(1, 10, "c")])
    packed = sorted(mimic.iterdir())[which]
    pd.read_csv(packed, dtype=str).to_csv(packed.with_suffix(""), index=False)
    packed.unlink()
    damage(packed.with_suffix(""), edits)
    check(mimic, "mimic3-icd9-groups")
