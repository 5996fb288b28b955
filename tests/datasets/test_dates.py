import pandas as pd
import pytest

from icdbench.datasets.columns import Columns
from icdbench.datasets.dates import times
from icdbench.datasets.tables import read_sheet
from icdbench.errors import InputError
from tests.datasets.sources import write_csv


@pytest.fixture
def read(tmp_path):
    def read_cells(*cells, order="auto"):
        path = write_csv(tmp_path / "t.csv", "n time", enumerate(cells))
        return times(read_sheet(path, Columns.named(["n", "time"])), "time", order).tolist()

    return read_cells


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 14:30",
        "2024-01-31T14:30:00Z",
        "2024-01-31T15:30:00.000+01:00",
        "2024/1/31 14:30:00",
        "31/01/2024 14:30",
        "31.1.2024, 14:30",
        "1/31/2024 2:30 PM",
        "1/31/24 2:30\u202fpm",
        "31-JAN-24 14:30",
        "31JAN2024:14:30:00",
        "Wednesday, January 31st, 2024 2:30 PM",
        "20240131 14:30",
        "20240131143000",
    ],
)
def test_spellings_of_one_time(read, cell):
    assert read(cell, "NULL", "2024-02-01") == [
        pd.Timestamp("2024-01-31 14:30"),
        pd.NaT,
        pd.Timestamp("2024-02-01"),
    ]


def test_one_clear_date_settles_the_order(read):
    assert read("01/02/2024", "13/02/2024")[0] == pd.Timestamp("2024-02-01")


@pytest.mark.parametrize("cell", ["01/02/2024", "24-01-13"])
def test_an_ambiguous_date_needs_the_setting(read, cell):
    with pytest.raises(InputError, match=r"row 2, column 'time'.*data\.date_order"):
        read(cell)


def test_the_setting_decides(read):
    assert read("01/02/2024", order="mdy") == [pd.Timestamp("2024-01-02")]


@pytest.mark.parametrize("cell", ["02/13/2024", "2024-02-30", "13/02/2024 25:00"])
def test_a_date_that_cannot_be(read, cell):
    with pytest.raises(InputError, match=r"row 4, column 'time': not a date"):
        read("13/02/2024", "14/02/2024", cell)


def test_day_numbers_keep_their_order(read):
    late, early, middle = read("45322.5", "-3", "10")
    assert early < middle < late


@pytest.mark.parametrize(
    "cells",
    [
        ["20240131143000", "202402011430", "2024020115", "20240202"],
        ["202401311430", "20240201", "2024-02-02"],
        ["20240131 1430", "20240131T1431", "20240131143200.5", "20240131153300+0100"],
        ["20240131.0", "20240201.0"],
        ["31012024", "01022024"],
        ["311299", "010200"],
        ["999999999", "1706711400"],
    ],
)
def test_compact_times_of_any_length_are_in_order(read, cells):
    found = read(*cells)
    assert found == sorted(set(found))


@pytest.mark.parametrize("cells", [["1706711400000", "1706797800"], ["1706711400", "45323"]])
def test_numbers_in_different_units(read, cells):
    with pytest.raises(InputError, match=r"row 3, column 'time'.*different units"):
        read(*cells)
