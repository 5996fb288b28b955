import zipfile
from pathlib import Path

import pytest

import icdbench


@pytest.fixture
def stored(tmp_path):
    """The format-1 run, unpacked."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    return icdbench.load(tmp_path / "run")
