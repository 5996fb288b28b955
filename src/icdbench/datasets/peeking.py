"""A look at the top of a table whose columns are not known yet."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd

from icdbench.codes.parse import versions_of
from icdbench.datasets import headers
from icdbench.datasets.columns import Columns
from icdbench.datasets.tables import read_batches
from icdbench.errors import InputError

SAMPLE_ROWS = 2000
_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w #.()/-]{0,40}")


class _HeaderFoundError(Exception):
    """Ends reading before any cell is decoded."""


class _HeaderAlone(Columns):
    def locate(self, header: Sequence[str], path: Path) -> dict[str, int]:
        self.all_headers = [cell.strip() for cell in header]
        raise _HeaderFoundError


class _AnyHeader(Columns):
    def fit(self, header: Sequence[str]) -> bool:
        """Whether the row is of names, and so neither a title nor a patient's row."""
        cells = [cell.strip() for cell in header if cell.strip()]
        are_names = all(_NAME.fullmatch(cell) and not versions_of(cell) for cell in cells)
        return len(cells) > 1 and are_names


def header_of(path: Path, encoding: str, named: Iterable[str] = ()) -> list[str]:
    """The first row at `path`, in `encoding`, that has a familiar header or one of those `named`.

    It is empty if there is none, or if the file cannot be read.
    """
    spellings = {"any": (*named, "text")}
    columns = _HeaderAlone(spellings, ["any"], stand_ins={"any": headers.is_familiar})
    try:
        next(read_batches(path, columns, encoding), None)
    except _HeaderFoundError:
        return columns.all_headers
    except InputError:
        pass  # reading it in earnest will say what is wrong
    return []


def first_rows(path: Path, encoding: str) -> pd.DataFrame:
    """The top of the table at `path`, which is in `encoding`, under its own headers."""
    columns: Columns = _AnyHeader({}, [], keep_others=True)
    header = list(filter(None, header_of(path, encoding)))
    if header:
        columns = replace(Columns.named(header), keep_others=True)
    with closing(read_batches(path, columns, encoding)) as batches:
        batch = next(batches, None)
    if batch is None:
        return pd.DataFrame()
    rows = batch.select(list(columns.headers)).slice(0, SAMPLE_ROWS).to_pandas()
    return rows.rename(columns=columns.headers)
