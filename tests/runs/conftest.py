import zipfile
from pathlib import Path

import pytest

import icdbench


def unpack(name, home):
    with zipfile.ZipFile(Path(__file__).with_name(name)) as archive:
        archive.extractall(home)
    return home


@pytest.fixture
def stored(tmp_path):
    """The synthetic run of format 1."""
    return icdbench.load(unpack("format-1.zip", tmp_path) / "run")


@pytest.fixture
def old_home(tmp_path):
    """The inputs of `hospital`, and release 0.1.0's `run` and `audit` of them."""
    return unpack("format-1-restricted.zip", tmp_path)


@pytest.fixture
def home(tmp_path):
    """The inputs of `hospital`, and their `run` in format 2."""
    return unpack("format-2.zip", tmp_path)


@pytest.fixture
def no_pdf(monkeypatch):
    """Leaves out the slowest part of a report, for tests that do not read it."""
    monkeypatch.setattr("icdbench.report.documents.compile_report", lambda folder: None)
