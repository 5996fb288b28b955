"""JSON Lines: one object per line, whose keys may differ from line to line."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from icdbench.datasets.columns import Columns
from icdbench.datasets.formats.common import BATCH_ROWS, open_bytes, table_of
from icdbench.errors import InputError

# Numbers stay as they are written, so that the code 428.0 keeps its last digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def _record(line: str, row: int, path: Path) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"{path.name}, row {row}: not a JSON object. Write one whole object per line, "
            "in UTF-8 unless data.encoding names another encoding."
        )
    return {key.strip().lower(): value for key, value in record.items()}


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    keys: dict[str, None] = {}
    with io.TextIOWrapper(open_bytes(path), encoding) as file:
        lines = ((row, line) for row, line in enumerate(file, start=1) if line.strip())
        while records := {row: _record(line, row, path) for row, line in islice(lines, BATCH_ROWS)}:
            keys |= {key: None for record in records.values() for key in record}
            header = list(keys)
            if not columns.fit(header):
                break
            cells = {
                name: [record.get(header[place]) for record in records.values()]
                for name, place in columns.locate(header, path).items()
            }
            yield table_of(cells, list(records))
    if not columns.fit(list(keys)):
        raise columns.not_found(path, [list(keys)])
