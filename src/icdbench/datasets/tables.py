"""Any table file, as people save it, read as strings."""

from collections.abc import Generator, Iterable, Iterator, Sequence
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
from numpy.typing import ArrayLike, NDArray

from icdbench.datasets.columns import CANDIDATE, OTHERS, PART, POSITION, ROW, Columns, with_part
from icdbench.datasets.extra_rows import find_extra_rows
from icdbench.datasets.file_names import FORMATS, format_of
from icdbench.datasets.formats.common import NOT_TEXT, NOT_TEXT_PROBLEM, TEXT
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.zips import ZIP_DAMAGE, open_bytes
from icdbench.errors import InputError

DEFAULTS = DataSettings()
ENCODING_OPTION = "--set data.encoding="
DAMAGE: Any = (*ZIP_DAMAGE, OSError, isal_zlib.error, pa.ArrowInvalid, pa.ArrowNotImplementedError)
# A part of a table that lacked one of these would be joined, ordered or filtered unlike the rest.
IN_EVERY_PART = ("patient_id", "encounter_id", "note_id", "time", "category")

Paths = Path | Sequence[Path]


def read_table(
    path: Path | str,
    required: Sequence[str],
    settings: DataSettings = DEFAULTS,
    *,
    row_numbers: bool = False,
    encoding_option: str = ENCODING_OPTION,
) -> pa.Table:
    """Read every column of a CSV, TSV, JSON Lines, Parquet or Excel file as strings.

    The separator is found, and titles above the header and blank rows are passed over.

    Parameters
    ----------
    path
        The file.
    required
        The headers by which the header row is recognised. They name their columns in the result.
    settings
        Gives the encoding.
    row_numbers
        Add the column ``#row``: each row's number as a spreadsheet shows it, for messages.
    encoding_option
        As in `read_sheet`.

    Returns
    -------
    pyarrow.Table
        Other headers are in lower case. Cells are stripped, save in ``text``; none is null.
    """
    columns = replace(Columns.named(required), keep_others=True)
    sheet = read_sheet(Path(path), columns, settings.encoding, encoding_option=encoding_option)
    names = list(sheet.headers)
    return sheet.table.select([*names, ROW] if row_numbers else names)


@dataclass(frozen=True)
class Sheet:
    """Columns of strings that know where in which file each cell was.

    Attributes
    ----------
    path
        The table's file, or the first of them.
    headers
        The file's header for each column.
    table
        The columns, with `ROW` and, for a table in several parts, `PART`.
    all_headers, unread, settable
        As in `Columns`.
    """

    path: Path
    headers: dict[str, str]
    table: pa.Table
    all_headers: Sequence[str] = ()
    unread: Sequence[str] = ()
    settable: bool = False

    @classmethod
    def of(cls, paths: Paths, columns: Columns, batches: Iterable[pa.Table]) -> "Sheet":
        """The `batches` in which the `columns` of the files at `paths` were read, as one."""
        no_rows = pa.table({ROW: pa.array([], pa.int64())})
        table = pa.concat_tables([*batches, no_rows], promote_options="default")
        cells = {name: cls._filled(table, name) for name in columns.headers}
        added = [name for name in (ROW, PART, POSITION) if name in table.column_names]
        places = {name: table[name] for name in added}
        table = pa.table(cells | places)
        path = _listed(paths)[0]
        return cls(
            path, columns.headers, table, columns.all_headers, columns.unread, columns.settable
        )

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

    @property
    def candidates(self) -> list[str]:
        """The columns that were read in case they matter."""
        return [name for name in self.headers if name.startswith(CANDIDATE)]

    def only(self, keep: ArrayLike) -> "Sheet":
        """The rows where `keep` holds."""
        return replace(self, table=self.table.filter(keep))

    def take(self, rows: NDArray[np.intp]) -> "Sheet":
        """The `rows`, in that order. One that is -1 is empty."""
        taken = self.table.take(pa.array(rows, mask=rows < 0))
        return replace(self, table=taken)

    def assign(self, **columns: pd.Series) -> "Sheet":
        """The sheet with these `columns` of strings added or replaced."""
        table = self.table.drop_columns(
            [name for name in columns if name in self.table.schema.names]
        )
        for name, column in columns.items():
            table = table.append_column(name, pa.array(column.astype("str"), TEXT))
        return replace(self, headers={name: name for name in columns} | self.headers, table=table)

    def headed(self, **headers: str) -> "Sheet":
        """The sheet with other `headers` for its messages."""
        return replace(self, headers=self.headers | headers)

    def with_positions(self) -> "Sheet":
        """The sheet with the column `POSITION`, for notes that no filter has touched."""
        return replace(self, table=self.table.append_column(POSITION, [np.arange(len(self))]))

    def parts(self) -> pd.Series:
        """The file or sheet of each row."""
        if PART not in self.table.column_names:
            return pd.Series(pd.Categorical.from_codes(np.zeros(len(self), int), [self.path.name]))
        return self.table[PART].to_pandas()

    def error(self, position: int, name: str, problem: str) -> InputError:
        """An error that points at a cell without quoting it.

        Parameters
        ----------
        position, name
            The cell's row, counted from 0, and its column.
        problem
            The cause and the fix.
        """
        part = self.parts().iloc[position]
        row = self.table[ROW][position].as_py()
        return InputError(f"{part}, row {row}, column '{self.headers[name]}': {problem}")

    def refuse(self, bad: ArrayLike, name: str, problem: str) -> None:
        """Raise the `error` with `name` and `problem` for the first row that is `bad`, if any."""
        positions = np.flatnonzero(bad)
        if len(positions):
            others = f" ({len(positions):,} rows are like this.)" if len(positions) > 1 else ""
            raise self.error(int(positions[0]), name, problem + others)


def read_sheet(
    path: Paths,
    columns: Columns,
    encoding: str = "utf-8",
    *,
    encoding_option: str = ENCODING_OPTION,
) -> Sheet:
    """Read some columns of a table.

    Parameters
    ----------
    path
        The table's file, or its files in order.
    columns
        The columns wanted. In CSV, the cells of the others are never decoded.
    encoding
        The encoding of text files.
    encoding_option
        What the user types before an encoding's name, for the advice in an error. Empty where
        there is no such option.
    """
    # A copy, since `columns` notes down what reading finds and may be used again.
    columns = replace(columns, headers={}, all_headers=[], unread=[])
    return Sheet.of(path, columns, list(read_batches(path, columns, encoding, encoding_option)))


def read_batches(
    paths: Paths, columns: Columns, encoding: str, encoding_option: str = ENCODING_OPTION
) -> Generator[pa.Table, None, None]:
    """Stream a table. `paths`, `columns`, `encoding` and `encoding_option` are `read_sheet`'s."""
    files = _listed(paths)
    found: dict[str, set[str]] = {}
    for path in files:
        for number, batch in enumerate(_file_batches(path, columns, encoding, encoding_option)):
            if len(files) > 1 and PART not in batch.column_names:
                batch = with_part(batch, path.name)
            batch = _tidy(batch, columns)
            if columns.is_users:
                batch = _without_extra_rows(batch, columns, path, is_first=number == 0)
            _check_is_text(Sheet(path, columns.headers, batch))
            if len(batch) and PART in batch.column_names:
                found.setdefault(batch[PART][0].as_py(), set()).update(batch.column_names)
            yield batch
    for part, names in found.items():
        for name in IN_EVERY_PART:
            if name in columns.headers and name not in names:
                raise InputError(
                    f"{part} has no column '{columns.headers[name]}', which another part of the "
                    "table has. Give every part the same header."
                )


def _listed(paths: Paths) -> Sequence[Path]:
    return [paths] if isinstance(paths, Path) else paths


def _file_batches(
    path: Path, columns: Columns, encoding: str, encoding_option: str
) -> Iterator[pa.Table]:
    """Stream one file, and turn every failure into a message that names it."""
    kind = format_of(path)
    if kind is None:
        raise InputError(f"{path.name} is not a table. Give one of: {', '.join(FORMATS)}.")
    reader = import_module(f"icdbench.datasets.formats.{kind}")
    try:
        open_bytes(path).close()  # the libraries word a missing or locked file each in their way
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ZIP_DAMAGE:
        pass  # said below
    try:
        with closing(reader.batches(path, columns, encoding)) as batches:
            yield from batches
    except UnicodeError:
        advice = "Save it as UTF-8"
        if encoding_option:
            advice += f", or name its encoding, as in {encoding_option}cp1252 (or utf-16)"
        raise InputError(f"{path.name} is not {encoding} text. {advice}.") from None
    except DAMAGE:
        raise InputError(
            f"{path.name} is damaged, cut short, or not what its name says. "
            "Download or export it again."
        ) from None


def _tidy(batch: pa.Table, columns: Columns) -> pa.Table:
    """Strip cells, and drop blank rows and the repeated headers of files joined end to end."""
    names = [name for name in batch.column_names if name not in (ROW, PART, OTHERS)]
    for place, name in enumerate(batch.column_names):
        if name in names and name != "text":
            batch = batch.set_column(place, name, pc.utf8_trim_whitespace(batch[name]))

    filler = np.ones(len(batch), dtype=bool)
    for name in sorted(names, key=lambda name: name == "text"):  # the notes last, if at all
        header = columns.headers[name]
        no_data = [header, "\ufeff" + header]
        if not (columns.keep_blank and name == "text"):
            no_data.append("")
        column = pc.utf8_trim_whitespace(batch[name].filter(filler))
        filler[filler] = pc.is_in(column, pa.array(no_data, TEXT)).to_numpy()
        if not filler.any():
            return batch
    return batch.filter(~filler)


def _without_extra_rows(batch: pa.Table, columns: Columns, path: Path, is_first: bool) -> pa.Table:
    extra = find_extra_rows(batch, is_first)
    for place, kind in sorted(extra.items()):
        part = batch[PART][place].as_py() if PART in batch.column_names else path.name
        columns.unread.append(f"row {batch[ROW][place].as_py()} of {part} ({kind})")
    if OTHERS in batch.column_names:
        batch = batch.drop_columns(OTHERS)
    return batch.filter(~np.isin(np.arange(len(batch)), list(extra))) if extra else batch


def _check_is_text(sheet: Sheet) -> None:
    for name in sheet.table.column_names:
        if name in sheet and not name.startswith(CANDIDATE):
            sheet.refuse(pc.equal(sheet.table[name], NOT_TEXT).to_numpy(), name, NOT_TEXT_PROBLEM)
