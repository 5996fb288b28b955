"""Text files, zips, and tables under their own names."""

import gzip
import zipfile

import pandas as pd
import pytest

from icdbench.datasets.layouts import detect
from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import MAX_NOTE_BYTES, CohortSettings, DataSettings
from icdbench.errors import InputError
from tests.datasets.advice import advised
from tests.datasets.sources import codes_of, load

NOTES = ["patient_id,encounter_id,text", "a,1,x", "b,2,y"]
CODES = ["patient_id,encounter_id,code", "a,1,I10", "b,2,E11.9"]
EXPECTED = {"1": {"I10"}, "2": {"E119"}}


@pytest.mark.parametrize("names", [("z.csv", "a.csv"), ("notes.csv", "billing.csv")])
def test_two_tables_are_told_apart_by_their_headers(write, tmp_path, names):
    write(*NOTES, name=names[0]), write(*CODES, name=names[1])
    write("About these files", name="README.txt")
    assert codes_of(load(tmp_path)) == EXPECTED


def test_ids_may_have_another_header_in_each_file(write, tmp_path):
    write("MRN,Visit,Body", "a,1,x", "b,2,y", name="a.txt")
    write("PAT,CSN,code", "a,1,I10", "b,2,E11.9", name="b.txt")
    with pytest.raises(InputError, match=r"Neither a\.txt nor b\.txt has a column 'text'"):
        load(tmp_path)
    columns = {"text": "Body", "patient_id": ["MRN", "PAT"], "encounter_id": ["Visit", "CSN"]}
    assert codes_of(load(tmp_path, data={"columns": columns})) == EXPECTED


def test_among_more_tables_the_user_names_the_codes(write, tmp_path):
    notes = write(*NOTES)
    write(*CODES, name="final.csv"), write(*CODES[:2], name="working.csv")
    (named,) = advised(lambda: load(tmp_path), r"Both final\.csv and working\.csv")
    assert codes_of(load(tmp_path, data=named)) == codes_of(load(notes, data=named)) == EXPECTED
    with pytest.raises(InputError, match=r"no table typo\.csv beside notes\.csv"):
        load(notes, data={"codes_file": "typo.csv"})


def test_notes_that_have_codes_take_none_from_another_table(write, tmp_path):
    write("patient_id,encounter_id,text,codes", "a,1,x,R51"), write(*CODES, name="other.csv")
    assert codes_of(load(tmp_path)) == {"1": {"R51"}}


@pytest.mark.parametrize("kind", ["csv.gz", "parquet", "xlsx"])
def test_any_format_is_read_inside_a_zip(write, tmp_path, kind):
    frame, path = pd.read_csv(write(*NOTES)), tmp_path / f"table.{kind}"
    writer = {"csv.gz": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}[kind]
    writer(path, index=False)
    with zipfile.ZipFile(tmp_path / "export.ZIP", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.write(path, f"March\\notes.{kind}")
        packed.writestr("March\\diagnoses.csv.gz", gzip.compress("\n".join(CODES).encode()))
        packed.writestr("__MACOSX/March/._notes.csv", "")
    assert codes_of(load(tmp_path / "export.ZIP")) == EXPECTED


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda zipped: zipped[:-30], "damaged or cut short"),
        (lambda zipped: zipped.replace(b"I10", b"I11"), "damaged"),
        (lambda z: z[: z.index(b"PK\1\2") + 8] + b"\1" + z[z.index(b"PK\1\2") + 9 :], "password"),
    ],
)
def test_a_zip_that_cannot_be_read(tmp_path, spoil, message):
    path = tmp_path / "export.zip"
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("march.csv", "patient_id,text,codes\na,x,I10\n")
    assert codes_of(load(path)) == {"1": {"I10"}}
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        load(path)


@pytest.fixture
def texts(write, tmp_path):
    """Three notes, and the given lines as their list."""

    def write_list(*lines):
        for name in ("001", "002", "003"):
            write(f"note {name}", name=f"{name}.txt")
        write(*lines, name="codes.csv")
        return tmp_path

    return write_list


@pytest.mark.parametrize("header", ["file", "note_id", "File Name", "encounter_id"])
def test_a_list_names_a_file_in_any_way(texts, header):
    rows = ["001.txt,I10", "C:\\out\\001.TXT,R51", "2,E11.9", "9,J18.9"]
    if header == "encounter_id":
        rows = ["001,I10", "001,R51", "002,E11.9", "009,J18.9"]
    cohort = load(texts(f"{header},code", *rows))
    assert codes_of(cohort) == {"001": {"I10", "R51"}, "002": {"E119"}}
    for said in ("a patient of its own", "1 note with no usable code", "rows with no file (1)"):
        assert said in cohort.reading


def test_a_list_gives_the_patients(texts):
    folder = texts("file,MRN,codes", "001,a,I10", "002,a,R51")
    named, _ = advised(lambda: load(folder), "'MRN' may be it")
    cohort = load(folder, data=named, unit="patient")
    assert codes_of(cohort) == {"a": {"I10", "R51"}}
    assert "1 note that the list of codes does not name" in cohort.reading
    with pytest.raises(InputError, match="row 3, column 'patient_id'"):
        load(texts("file,patient_id,codes", "001,a,I10", "001,b,R51"))


def test_new_files_that_the_list_lacks_are_scored_alone(texts):
    new = read_notes(texts("file,patient_id", "001,a"), DataSettings(), CohortSettings())
    assert new.documents["patient_id"].tolist() == ["a", "", ""]


def test_files_of_one_name_go_by_their_folders(write, tmp_path):
    for patient in "ab":
        (tmp_path / "notes" / patient).mkdir(parents=True)
        write(patient, name=f"notes/{patient}/1.txt")
    write("path,codes", "notes/a/1.txt,I10", "b/1,R51", name="list.csv")
    assert codes_of(load(tmp_path)) == {"a/1": {"I10"}, "b/1": {"R51"}}
    assert set(detect(tmp_path).files) == {"texts", "diagnoses"}  # roles are shared, so hold no id


def test_a_zip_of_the_texts_is_read_only_in_their_place(texts):
    folder = texts("file,codes", "001,I10")
    with zipfile.ZipFile(folder / "notes.zip", "w") as packed:
        packed.writestr("001.txt", "packed")
    assert load(folder).text[0].as_py() == "note 001\n"
    for file in folder.glob("*.txt"):
        file.unlink()
    assert load(folder).text.to_pylist() == ["packed"]


def test_text_files_that_cannot_be_read(texts):
    folder = texts("file,codes", "002,I10")
    (folder / "002.txt").write_bytes("café".encode("cp1252"))
    settings = advised(lambda: load(folder), "number 2 in order of name is not utf-8")[0]
    assert load(folder, data=settings).text[0].as_py() == "café"
    (folder / "002.txt").write_bytes(b"x" * (MAX_NOTE_BYTES + 1))
    with pytest.raises(InputError, match="over the limit"):
        load(folder)
    with pytest.raises(InputError, match=r"No row of codes\.csv names one of the 3"):
        load(texts("file,codes", "9,I10"))
    (folder / "codes.csv").unlink()
    with pytest.raises(InputError, match="no list of their codes"):
        load(folder)
