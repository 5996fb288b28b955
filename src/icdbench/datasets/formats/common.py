"""What the formats share."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from isal import igzip

from icdbench.datasets.columns import ROW

TEXT = pa.large_string()  # 32-bit offsets would overflow when 2 GB of notes are joined
BATCH_ROWS = 4096


def open_bytes(path: Path) -> IO[bytes]:
    return igzip.open(path, "rb") if path.suffix.lower() == ".gz" else path.open("rb")


def as_text(value: Any) -> str:
    """A cell of a workbook or a JSON value, as it would be written in a CSV file."""
    if value is None:
        return ""
    if isinstance(value, list):
        return ";".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return value.isoformat() if isinstance(value, date) else str(value)


def table_of(cells: dict[str, list[Any]], rows: Sequence[int]) -> pa.Table:
    columns = {name: pa.array(map(as_text, values), TEXT) for name, values in cells.items()}
    return pa.table({**columns, ROW: pa.array(rows, pa.int64())})
