"""One year of encounters gives the same task in every form of export."""

import shutil

import pandas as pd
import pytest

import icdbench
from icdbench.datasets.note_set import read_notes
from icdbench.datasets.settings import CohortSettings, DataSettings
from tests.datasets import year
from tests.datasets.sources import codes_of, labels_of, load

WITH_PROCEDURES = ["omop", "fhir"]
FORMS = [*WITH_PROCEDURES, "clarity", "clarity_query", "text_files"]


@pytest.fixture(scope="module")
def encounters(codiesp):
    return year.year_of_encounters(codiesp)


@pytest.fixture(scope="module")
def exports(encounters, tmp_path_factory):
    folder = tmp_path_factory.mktemp("year")
    return {
        form: getattr(year, f"write_{form}")(folder / form, encounters)
        for form in ["plain", *FORMS]
    }


def assert_same(found, expected):
    assert found.text.to_pylist() == expected.text.to_pylist()
    for table in ("notes", "documents", "codes"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))


def test_the_plain_table_has_what_was_written(exports, encounters):
    cohort = load(exports["plain"], "table-codes")
    written = {e.id: {c.replace(".", "") for c in e.diagnoses + e.procedures} for e in encounters}
    assert len(written) == 750 and codes_of(cohort) == written
    texts = {note.id: note.text for _, note in year.each_note(encounters)}
    assert dict(zip(cohort.notes["note_id"], cohort.text.to_pylist(), strict=True)) == texts


@pytest.mark.parametrize("form", FORMS)
def test_documents_and_labels_are_the_plain_tables(exports, form):
    codes = "both" if form in WITH_PROCEDURES else "diagnoses"
    found, expected = (load(exports[each], "table-codes", codes=codes) for each in (form, "plain"))
    assert_same(found, expected)
    names, truth = labels_of(found, "table-codes")
    expected_names, expected_truth = labels_of(expected, "table-codes")
    assert names == expected_names and (truth == expected_truth).all()


@pytest.mark.parametrize("form", ["plain", *FORMS])
def test_a_zip_reads_as_its_folder_and_serves_new_notes(encounters, tmp_path, form):
    folder = getattr(year, f"write_{form}")(tmp_path / "export", encounters[-20:])
    packed = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "export")
    coded = load(folder, "table-codes")
    assert_same(load(packed, "table-codes"), coded)

    for path in folder.iterdir():
        if not any(word in path.name.lower() for word in ("note", "hno", "document", "texts")):
            path.unlink()
    new = read_notes(folder, DataSettings(), CohortSettings(unit="encounter"))
    assert sorted(new.text.to_pylist()) == sorted(coded.text.to_pylist())
    assert len(new.documents) == (40 if form == "text_files" else 20)


@pytest.mark.parametrize("packed", [False, True])
def test_a_changed_text_file_is_read_again(encounters, tmp_path, packed):
    folder = year.write_text_files(tmp_path / "export", encounters[:20])

    def notes():
        data = shutil.make_archive(folder, "zip", folder) if packed else folder
        return icdbench.inspect("fullcode", data, cache=tmp_path / "cache")["notes"]

    assert notes() == 40
    next((folder / "texts").iterdir()).write_text("")
    assert notes() == 39
