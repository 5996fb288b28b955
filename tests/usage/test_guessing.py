"""`inspect` on unknown columns writes a suite file that then reads the data."""

import json
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from icdbench.cli import app
from icdbench.errors import InputError
from tests.datasets.sources import write_csv

CODES = ["I10", "E11.9", "J18.9"]
VISITS = [
    (f"P{n // 2}", 500 + n, f"2024-03-{n + 1:02}", f"Mr X, seen on day {n}") for n in range(24)
]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def inspect(suite, data, *more):
    arguments = ["inspect", "--suite", suite, "--data", str(data), "--json", *more]
    return json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)


def guessed(data, *more, name="fullcode-columns.toml"):
    with pytest.raises(InputError, match=f"repeat this command with --suite {name}") as error:
        inspect("fullcode", data, *more)
    assert "Mr X" not in str(error.value) and "P0" not in str(error.value)
    return tomllib.loads(Path(name).read_text("utf-8"))["data"]["columns"]


def test_one_table():
    rows = [("1950-01-01", *visit, CODES[n % 3], "R51", "R07.9") for n, visit in enumerate(VISITS)]
    header = 'DOB MRN CSN Seen Said"\\ Main Extra Admitting'
    columns = guessed(write_csv(Path("export.csv"), header, rows))
    assert columns == {
        "text": 'Said"\\',
        "patient_id": "MRN",
        "encounter_id": "CSN",
        "time": "Seen",
        "codes": ["Main", "Extra"],
    }
    found = inspect("fullcode-columns.toml", "export.csv")
    assert (found["documents"], found["patients"]) == (24, 12)
    assert found["labels"] == {"E11.9": 8, "I10": 8, "J18.9": 8, "R51": 24}


def test_two_tables_with_no_familiar_header():
    write_csv(Path("data/informes.csv"), "NHC Episodio Fecha Informe", VISITS)
    rows = [(patient, visit, CODES[visit % 3]) for patient, visit, _, _ in VISITS]
    write_csv(Path("data/cmbd.csv"), "Historia Contacto CIE", rows)
    columns = guessed("data")
    assert columns["patient_id"] == ["NHC", "Historia"]
    assert columns["encounter_id"] == ["Episodio", "Contacto"]
    assert "UNSURE" in Path("fullcode-columns.toml").read_text()
    assert inspect("fullcode-columns.toml", "data")["labels"] == dict.fromkeys(CODES, 8)


def test_the_users_settings_and_edits_are_kept():
    rows = [(*visit, "I10") for visit in VISITS]
    path = write_csv(Path("export.csv"), "MRN CSN Seen Said codes", rows)
    Path("fullcode-columns.toml").write_text("# edited")
    flags = ["--set", "data.columns.patient_id=CSN"]
    for _ in range(2):
        assert guessed(path, *flags, name="fullcode-columns-2.toml")["patient_id"] == "CSN"
    assert Path("fullcode-columns.toml").read_text() == "# edited"


def test_a_table_with_no_header_gets_no_file():
    Path("export.csv").write_text("P0,Mr X is unwell,I10\nP1,Mr X is well,R51\n")
    with pytest.raises(InputError, match="has no column"):
        inspect("fullcode", "export.csv")
    assert not list(Path().glob("*.toml"))
