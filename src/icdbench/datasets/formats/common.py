"""What the formats share."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import IO, Any, cast

import pyarrow as pa
from isal import igzip

from icdbench.datasets.columns import ROW
from icdbench.datasets.zips import open_bytes, zip_of

TEXT = pa.large_string()  # 32-bit offsets would overflow when 2 GB of notes are joined
BATCH_ROWS = 4096
# Takes the place of a value that has no plain form, such as a JSON object.
NOT_TEXT = "\x02not text\x03"
NOT_TEXT_PROBLEM = (
    "a nested object or binary value, not text. Give the value itself a column of its own, "
    "as a string, a number or a list of them."
)


def open_unpacked(path: Path) -> IO[bytes]:
    """Open the file at `path`, which may be a .gz, or in a zip."""
    if path.suffix.lower() != ".gz":
        return open_bytes(path)
    return cast(IO[bytes], igzip.open(open_bytes(path) if zip_of(path) else path, "rb"))


def open_as_utf8(path: Path, encoding: str) -> pa.NativeFile:
    """Open a text file, packed or not, as a stream of UTF-8.

    Parameters
    ----------
    path
        The file.
    encoding
        The file's encoding. UTF-8 passes unchecked, so a reader checks only the cells it takes.
    """
    file = pa.PythonFile(open_unpacked(path), mode="r")
    return pa.transcoding_input_stream(file, encoding, "utf-8")


def list_separator(column: str) -> str:
    """What joins the items of a list in `column`: a note's are lines, and others' are codes."""
    return "\n" if column == "text" else ";"


def as_text(value: Any, separator: str = ";") -> str:
    """A cell of a workbook or a JSON value, as it would be written in a CSV file.

    Parameters
    ----------
    value
        The value. An object, or a list that holds one, gives `NOT_TEXT`.
    separator
        Joins the items of a list.
    """
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, dict):
        return NOT_TEXT
    if isinstance(value, list):
        if any(isinstance(item, dict | list) for item in value):
            return NOT_TEXT
        return separator.join(map(as_text, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value)


def table_of(cells: dict[str, list[Any]], rows: Sequence[int]) -> pa.Table:
    """A table of strings.

    Parameters
    ----------
    cells
        The values of each column.
    rows
        Each row's number in the file.
    """
    columns = {}
    for name, values in cells.items():
        separator = list_separator(name)
        columns[name] = pa.array([as_text(value, separator) for value in values], TEXT)
    return pa.table({**columns, ROW: pa.array(rows, pa.int64())})
