import json

import pandas as pd
import pytest

from icdbench.datasets.synthetic import folder, prose, write_synthetic
from icdbench.errors import InputError

NOTE_FILES = {
    "nursing": "NOTEEVENTS.csv.gz",
    "discharge": "NOTEEVENTS.csv.gz",
    "outpatient": "notes.csv.gz",
}


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


@pytest.mark.parametrize("kind", NOTE_FILES)
def test_a_seed_fixes_every_byte(kind, tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        write_synthetic(kind, tmp_path / name, 20, seed)
    files = contents(tmp_path / "a")
    assert files == contents(tmp_path / "b")
    assert files[NOTE_FILES[kind]] != contents(tmp_path / "c")[NOTE_FILES[kind]]
    assert files[NOTE_FILES[kind]][4:8] == bytes(4)  # gzip's time stamp
    assert {"SYNTHETIC.json", *json.loads(files["SYNTHETIC.json"])["files"]} == set(files)


@pytest.mark.parametrize("kind", NOTE_FILES)
def test_size_is_as_asked_across_chunks(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(prose, "WORDS_PER_CHUNK", 9000)
    write_synthetic(kind, tmp_path, 100, notes=613, words=360)
    notes = pd.read_csv(tmp_path / NOTE_FILES[kind])
    assert [len(notes), notes.iloc[:, 0].nunique(), notes.iloc[:, 1].nunique()] == [613, 613, 100]
    assert notes.iloc[:, -1].str.split().str.len().mean() == pytest.approx(360, rel=0.05)


@pytest.mark.parametrize("kind", NOTE_FILES)
@pytest.mark.parametrize("patients", [1, 2, 5])
def test_smallest_sizes(kind, patients, tmp_path):
    write_synthetic(kind, tmp_path, patients, notes=patients, words=10, min_positives=100)
    assert len(pd.read_csv(tmp_path / NOTE_FILES[kind])) == patients


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "nurse"}, "Did you mean 'nursing'"),
        ({"patients": 0}, "patients between"),
        ({"patients": 10**12}, "patients between"),
        ({"notes": 9}, "notes between 10 and"),
        ({"words": 0}, "words between"),
        ({"seed": -1}, "seed"),
        ({"kind": "outpatient", "other_notes": True}, "other categories"),
    ],
)
def test_bad_requests_write_nothing(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_synthetic(**{"kind": "nursing", "folder": tmp_path, "patients": 10} | arguments)
    assert not contents(tmp_path)


@pytest.mark.parametrize("name", ["NOTEEVENTS.csv.gz", "NOTEEVENTS.CSV", "export.parquet"])
def test_real_tables_are_neither_overwritten_nor_marked(name, tmp_path):
    (tmp_path / name).write_bytes(b"real")
    with pytest.raises(InputError, match="not synthetic"):
        write_synthetic("nursing", tmp_path, 10)
    assert contents(tmp_path) == {name: b"real"}


def test_earlier_synthetic_tables_are_replaced(tmp_path):
    write_synthetic("nursing", tmp_path / "reused", 10)
    write_synthetic("outpatient", tmp_path / "reused", 10)
    write_synthetic("outpatient", tmp_path / "fresh", 10)
    assert contents(tmp_path / "reused") == contents(tmp_path / "fresh")


def test_an_interrupted_write_leaves_the_earlier_data(tmp_path, monkeypatch):
    def interrupted(rng, scratch, request):
        (scratch / "PATIENTS.csv.gz").write_bytes(b"half")
        raise KeyboardInterrupt

    write_synthetic("nursing", tmp_path, 10)
    before = contents(tmp_path)
    monkeypatch.setattr(folder, "write_mimic", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_synthetic("nursing", tmp_path, 20)
    assert contents(tmp_path) == before
