import json

import pytest

from icdbench.datasets.layouts import detect
from icdbench.errors import InputError

TABLES = ["admissions.csv", "patients.csv", "diagnoses_icd.csv"]


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("names", "layout"),
    [
        (["notes.parquet", "diagnoses.xlsx"], "table"),
        ([f"1.4/{name.upper()}.gz" for name in [*TABLES, "noteevents.csv"]], "mimic3"),
        ([*TABLES, "discharge.csv"], "mimic4"),
        ([*(f"hosp/{name}" for name in TABLES), "note/discharge.csv.gz"], "mimic4"),
    ],
)
def test_layouts_are_recognised(tmp_path, names, layout):
    found = detect(touch(tmp_path, [*names, "discharge_detail.csv", "notes.old.csv"]))
    assert found.name == layout
    assert set(found.files.values()) == {tmp_path / name for name in names}
    assert not found.public and not found.synthetic


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["readme.md"], "not in a known layout"),
        (["noteevents.csv", "patients.csv"], "no admissions"),
        (["notes.csv", "notes.xlsx"], "holds both"),
        (["a/noteevents.csv", "b/noteevents.csv"], "holds both"),
    ],
)
def test_a_doubtful_folder_is_an_error(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        detect(touch(tmp_path, names))


def test_a_missing_path(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        detect(tmp_path / "absent")


def test_only_generated_files_are_synthetic(tmp_path):
    touch(tmp_path, ["notes.csv", "real.csv"])
    sizes = {"notes.csv": (tmp_path / "notes.csv").stat().st_size}
    (tmp_path / "SYNTHETIC.json").write_text(json.dumps({"files": sizes}))
    assert detect(tmp_path).synthetic and detect(tmp_path / "notes.csv").synthetic
    assert not detect(tmp_path / "real.csv").synthetic
