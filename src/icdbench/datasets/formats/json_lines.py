"""JSON Lines: one object per line, whose keys may differ from line to line."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from icdbench.datasets.columns import Columns
from icdbench.datasets.formats.common import BATCH_ROWS, open_as_utf8, table_of
from icdbench.errors import InputError

# Numbers stay as they are written, so that the code 428.0 keeps its last digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    """Stream the wanted `columns` of the file at `path`, which is in `encoding`."""
    keys: dict[str, None] = {}
    with io.TextIOWrapper(open_as_utf8(path, encoding), "utf-8") as file:
        lines = ((row, line) for row, line in enumerate(file, start=1) if line.strip())
        while True:
            records = {row: _record(line, row, path) for row, line in islice(lines, BATCH_ROWS)}
            for record in records.values():
                keys.update(dict.fromkeys(record))
            header = list(keys)
            if not columns.fit(header):
                raise columns.not_found(path, [header])
            if not records:
                return
            cells = {}
            for name, place in columns.locate(header, path).items():
                cells[name] = [record.get(header[place]) for record in records.values()]
            try:
                yield table_of(cells, list(records))
            except UnicodeEncodeError:
                raise InputError(
                    f"{path.name}, rows {min(records)} to {max(records)}: a string has half of an "
                    "escaped pair, such as \\ud83d, which is no character. Remove that escape."
                ) from None


def _record(line: str, row: int, path: Path) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        if "\x00" in line and row == 1:
            raise UnicodeError from None
        record = None
    if not isinstance(record, dict):
        raise InputError(
            f"{path.name}, row {row}: not a JSON object. Write one whole object on each line, "
            "with no array around them."
        )
    return {key.strip().lower(): value for key, value in record.items()}
