"""Any table file, as people save it, read as strings."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib
from numpy.typing import ArrayLike

from icdbench.datasets.columns import ROW, Columns
from icdbench.datasets.file_names import FORMATS, format_of
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.settings import DataSettings
from icdbench.errors import InputError

DEFAULTS = DataSettings()
DAMAGE: Any = (EOFError, OSError, isal_zlib.error, pa.ArrowInvalid, pa.ArrowNotImplementedError)


def read_table(
    path: Path | str,
    required: Sequence[str],
    settings: DataSettings = DEFAULTS,
    *,
    row_numbers: bool = False,
) -> pa.Table:
    """Read every column of a CSV, TSV, JSON Lines, Parquet or Excel file as strings.

    The separator is found, and titles above the header and blank rows are passed over.

    Parameters
    ----------
    required
        The headers by which the header row is recognised. They name their columns in the result.
    settings
        Gives the encoding.
    row_numbers
        Add the column ``#row``: each row's number as a spreadsheet shows it, for messages.

    Returns
    -------
    pyarrow.Table
        Other headers are in lower case. Cells are stripped, save in ``text``; none is null.
    """
    columns = replace(Columns.named(required), keep_others=True)
    table = read_sheet(Path(path), columns, settings.encoding).table
    return table if row_numbers else table.drop_columns(ROW)


@dataclass(frozen=True)
class Sheet:
    """Columns of strings that know where in which file each cell was."""

    path: Path
    headers: dict[str, str]
    table: pa.Table

    @classmethod
    def of(cls, path: Path, columns: Columns, batches: Iterable[pa.Table]) -> "Sheet":
        no_rows = pa.table({ROW: pa.array([], pa.int64())})
        table = pa.concat_tables([*batches, no_rows], promote_options="default")
        cells = {name: cls._filled(table, name) for name in columns.headers}
        return cls(path, columns.headers, pa.table({**cells, ROW: table[ROW]}))

    @staticmethod
    def _filled(table: pa.Table, name: str) -> pa.Array | pa.ChunkedArray:
        if name not in table.column_names:
            return pa.repeat(pa.scalar("", TEXT), len(table))
        return table[name].fill_null("") if table[name].null_count else table[name]

    def __len__(self) -> int:
        return len(self.table)

    def __contains__(self, name: str) -> bool:
        return name in self.headers

    def __getitem__(self, name: str) -> pd.Series:
        """A column, still held by Arrow; empty strings if the file does not have it."""
        return pd.Series(pd.array(self._filled(self.table, name), dtype="str"))

    def error(self, position: int, name: str, problem: str) -> InputError:
        """An error that points at a cell without quoting it."""
        row = self.table[ROW][position].as_py()
        return InputError(f"{self.path.name}, row {row}, column '{self.headers[name]}': {problem}")

    def refuse(self, bad: ArrayLike, name: str, problem: str) -> None:
        """Raise the error for the first row where `bad` holds, if there is one."""
        positions = np.flatnonzero(bad)
        if len(positions):
            others = f" ({len(positions):,} rows are like this.)" if len(positions) > 1 else ""
            raise self.error(int(positions[0]), name, problem + others)


def read_sheet(path: Path, columns: Columns, encoding: str = "utf-8") -> Sheet:
    return Sheet.of(path, columns, list(read_batches(path, columns, encoding)))


def read_batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    """Stream the wanted columns, and turn every failure into a message that names the file."""
    kind = format_of(path)
    if kind is None:
        raise InputError(f"{path.name} is not a table. Give one of: {', '.join(FORMATS)}.")
    reader = import_module(f"icdbench.datasets.formats.{kind}")
    try:
        path.open("rb").close()  # the libraries word a missing or locked file each in their way
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with closing(reader.batches(path, columns, encoding)) as batches:
            for batch in batches:
                yield _tidy(batch, columns.headers)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding} text. Save it as UTF-8, or name its encoding, "
            "as in --set data.encoding=cp1252 (or utf-16)."
        ) from None
    except DAMAGE:
        raise InputError(
            f"{path.name} is damaged, cut short, or not what its name says. "
            "Download or export it again."
        ) from None


def _tidy(batch: pa.Table, headers: dict[str, str]) -> pa.Table:
    """Strip cells, and drop blank rows and the repeated headers of files joined end to end."""
    names = [name for name in batch.column_names if name != ROW]
    cells = {n: batch[n] if n == "text" else pc.utf8_trim_whitespace(batch[n]) for n in names}
    batch = pa.table({**cells, ROW: batch[ROW]})
    filler = np.ones(len(batch), dtype=bool)
    for name in sorted(names, key=lambda name: name == "text"):  # the notes last, if at all
        no_data = pa.array(["", headers[name], "\ufeff" + headers[name]], TEXT)
        column = pc.utf8_trim_whitespace(batch[name].filter(filler))
        filler[filler] = pc.is_in(column, no_data).to_numpy()
        if not filler.any():
            return batch
    return batch.filter(~filler)
