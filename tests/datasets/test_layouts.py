import json
import re
from pathlib import Path

import pytest

from icdbench.datasets import folder_search
from icdbench.datasets.catalogue import DATASETS, credit
from icdbench.datasets.layouts import detect
from icdbench.errors import InputError
from tests.datasets.sources import note, write_csv, write_mimic3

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
        ([*TABLES, "a/noteevents.csv", "b/c/noteevents.csv"], "holds both"),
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


def test_real_diagnoses_beside_generated_notes_are_not_synthetic(tmp_path):
    touch(tmp_path, ["notes.csv", "diagnoses.csv"])
    marker = {"files": {"notes.csv": 0, "diagnoses.csv": 0}}
    (tmp_path / "SYNTHETIC.json").write_text(json.dumps(marker))
    assert detect(tmp_path).synthetic
    (tmp_path / "diagnoses.csv").write_text("patient_id,code\n1,B20\n")
    assert not detect(tmp_path).synthetic


def mimic3(folder):
    write_mimic3(folder, [note(1, 10, "seen")])
    return {path for path in folder.iterdir() if path.name.split(".")[0].isupper()}


def mimic4(tables, notes=None):
    headers = {
        tables / "admissions.csv.gz": "subject_id hadm_id admittime admit_provider_id",
        tables / "patients.csv.gz": "subject_id anchor_age anchor_year",
        tables / "diagnoses_icd.csv.gz": "hadm_id icd_code icd_version",
    }
    if notes:
        headers[notes / "discharge.csv.gz"] = "note_id subject_id hadm_id text"
    return {write_csv(path, header, []) for path, header in headers.items()}


def files_of(path, dataset=None):
    return set(detect(path, dataset).files.values())


@pytest.mark.parametrize(
    ("third", "tables", "notes"),
    [
        ("mimic-iii", "mimic-iv/hosp", "mimic-iv/note"),
        (".", "hosp", "note"),
        ("iii/deep/down", ".", "."),
        ("iii", "a/b/tables", "notes"),
        (
            "physionet.org/files/mimiciii/1.4",
            "physionet.org/files/mimiciv/3.1/hosp",
            "physionet.org/files/mimic-iv-note/2.2/note",
        ),
    ],
)
def test_of_both_mimics_the_data_sets_own_is_read(tmp_path, third, tables, notes):
    expected = {"3": mimic3(tmp_path / third), "4": mimic4(tmp_path / tables, tmp_path / notes)}
    assert files_of(tmp_path, "mimic4-groups") == expected["4"]
    assert files_of(tmp_path, "mimic3-transfer") == expected["3"]
    with pytest.raises(InputError, match="more than one source"):
        detect(tmp_path, "table-groups")
    with pytest.raises(InputError, match="more than one source") as error:
        detect(tmp_path)
    for way in str(error.value).split("; "):
        advice = re.search(r"--dataset mimic(\d)[\w-]+(?:, or give (\S+?)\.?(?: |$))?", way)
        assert advice[2] is None or files_of(Path(advice[2])) == expected[advice[1]]


def test_one_mimics_tables_never_serve_the_others_notes(tmp_path):
    third = mimic3(tmp_path)
    touch(tmp_path, ["note/discharge.csv.gz"])
    assert files_of(tmp_path) == third
    with pytest.raises(InputError, match="the other MIMIC's"):
        detect(tmp_path, "mimic4-groups")


def test_the_named_mimic_without_its_notes_is_not_replaced_by_the_other(tmp_path):
    third = mimic3(tmp_path / "iii")
    assert files_of(tmp_path, "mimic4-groups") == third
    mimic4(tmp_path / "iv" / "hosp")
    assert files_of(tmp_path) == third
    with pytest.raises(InputError, match="MIMIC-IV-Note"):
        detect(tmp_path, "mimic4-groups")


def test_other_sources_side_by_side(tmp_path):
    mimic3(tmp_path / "mimic")
    touch(tmp_path, ["notes.csv", "open/release/train/trainD.tsv"])
    with pytest.raises(InputError, match=r"table-groups.*codiesp-groups.*mimic3-icd9-groups"):
        detect(tmp_path)
    for dataset, info in DATASETS.items():
        assert info.layout == "mimic4" or detect(tmp_path, dataset).name == info.layout


def test_what_wget_leaves_is_found_from_any_level(tmp_path):
    files = tmp_path / "me" / "downloads" / "physionet.org" / "files"
    expected = mimic3(files / "mimiciii" / "1.4")
    mimic3(files / "mimiciii" / "1.3")
    mimic3(files / "mimiciii-demo" / "1.4")
    touch(files, ["index.html", "../robots.txt", "mimiciii/1.4/index.html"])
    (files / "loop").symlink_to(files)
    for level in [files / "mimiciii", files, files.parent, files.parents[1], tmp_path]:
        assert files_of(level) == expected
    assert detect(tmp_path).release == "1.4"


def test_of_two_releases_the_newest_is_read_unless_one_is_given(tmp_path):
    files = tmp_path / "physionet.org" / "files"
    notes = files / "mimic-iv-note" / "2.2" / "note"
    old, new = (mimic4(files / "mimiciv" / release / "hosp", notes) for release in ("2.2", "3.1"))
    assert files_of(tmp_path) == files_of(files / "mimiciv") == new
    assert files_of(files / "mimiciv" / "2.2") == old
    assert detect(tmp_path).release == "3.1"


def test_a_huge_unrelated_tree_is_not_walked(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_search, "MAX_FOLDERS", 20)
    touch(tmp_path, [f"album{n:02}/day/photo.jpg" for n in range(50)])
    touch(tmp_path, ["album49/day/notes/noteevents.csv"])
    expected = mimic3(tmp_path / "physionet.org" / "files" / "mimiciii" / "1.4")
    assert files_of(tmp_path) == expected


def test_the_source_that_was_read_gets_the_credit():
    assert credit("mimic4-groups", "mimic4", "3.1").version == "3.1"
    assert credit("codiesp-groups", None).title == DATASETS["codiesp-groups"].title
    title, citation, version = credit("mimic4-groups", "mimic3")
    assert (title, version) == ("MIMIC-III notes, 19 ICD-9 groups", "1.4")
    assert "2016" in citation
    for dataset in DATASETS:
        assert not re.search("MIMIC|CodiEsp", " ".join(credit(dataset, "table")))
        assert all("CodiEsp" in text for text in credit(dataset, "codiesp")[:2])
