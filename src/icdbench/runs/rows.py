"""The rows of results.csv, intervals.csv and seeds.csv.

They are held as text, so that a number is rounded once and is the same wherever it is read from.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.runs.apostrophes import guarded, unguarded
from icdbench.runs.records import (
    CELL_COLUMNS,
    INTERVAL_COLUMNS,
    RESULT_COLUMNS,
    SEED_COLUMNS,
    Cell,
    Manifest,
)

DIGITS = 12
# Far above the digits that are stored, far below any that a table prints.
TOLERANCE = 1e-9
COLUMNS = {"results": RESULT_COLUMNS, "intervals": INTERVAL_COLUMNS, "seeds": SEED_COLUMNS}
NUMBERS = ["value", "low", "high", "draws"]
# The columns that say whose rows these are. A cell's block has the others.
_NAMING = ["dataset", "protocol", *CELL_COLUMNS]
_USERS_TEXT = ["aggregation", "embedding", "classifier", "variant", "label"]


def as_block(table: str, rows: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    """One cell's `rows` of `table` (a key of `COLUMNS`), as text."""
    columns = {}
    for place, name in enumerate(_block_columns(table)):
        values = [row[place] for row in rows]
        if name in NUMBERS:
            values = ["" if isnan(value) else f"{value:.{DIGITS}g}" for value in values]
        columns[name] = pd.array(pa.array(values, pa.large_string()), dtype="str")
    return pd.DataFrame(columns)


def split_blocks(table: str, rows: pd.DataFrame) -> dict[Cell, pd.DataFrame]:
    """Each cell's block of the `rows` of `table`."""
    columns = _block_columns(table)
    return {Cell._make(key): part[columns] for key, part in rows.groupby(CELL_COLUMNS, sort=False)}


def join_blocks(
    table: str, blocks: Mapping[Cell, pd.DataFrame], manifest: Manifest
) -> pd.DataFrame:
    """The whole of `table`: the `blocks` of the `manifest`'s finished cells, in its order."""
    cells = [record.cell for record in manifest.cells if not record.error and record.cell in blocks]
    rows = pd.concat([as_block(table, []), *(blocks[cell] for cell in cells)], ignore_index=True)
    owner = np.repeat(np.arange(len(cells)), [len(blocks[cell]) for cell in cells])
    naming = pd.DataFrame(cells, columns=CELL_COLUMNS).assign(
        dataset=manifest.dataset, protocol=manifest.suite.protocol
    )
    naming = naming.astype("str").iloc[owner].reset_index(drop=True)
    return pd.concat([naming, rows], axis=1)[COLUMNS[table]]


def has_file(table: str, manifest: Manifest) -> bool:
    """Whether the run of a `manifest` has a file for `table`."""
    return table != "seeds" or any(record.seeds for record in manifest.cells if not record.error)


def with_numbers(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` with floats in the columns of numbers, NaN where empty."""
    numbers = {}
    for name in rows.columns.intersection(NUMBERS):
        numbers[name] = rows[name].replace("", "nan").astype(float)
    return rows.assign(**numbers)


def to_csv(rows: pd.DataFrame, guard: bool = True) -> bytes:
    """The file's content. With `guard`, no name can act as a formula; format 1 had none."""
    if guard:
        rows = _renamed(rows, guarded)
    # Joined by Arrow, which is several times faster than the csv module. Arrow's own writer would
    # quote every text, and the files have always had quotes only where they are needed.
    table = pa.Table.from_pandas(_renamed(rows, _quoted), preserve_index=False)
    comma, newline = (pa.scalar(sign, pa.large_string()) for sign in ",\n")
    lines = pc.binary_join_element_wise(*table.columns, comma).combine_chunks()
    header, end = pa.array([",".join(rows.columns)], lines.type), pa.array([""], lines.type)
    lines = pa.concat_arrays([header, lines, end])
    [text] = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), newline)
    return bytes(text.as_buffer())


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search('[,"\r\n]', text) else text


def from_csv(table: str, content: bytes, guard: bool = True) -> pd.DataFrame:
    """The rows that `to_csv` wrote.

    Raises
    ------
    ValueError
        If `content` is not such a file.
    """
    rows = pd.read_csv(BytesIO(content), dtype=str, keep_default_na=False, usecols=COLUMNS[table])
    return _renamed(rows, unguarded) if guard else rows


def _renamed(rows: pd.DataFrame, rename: Callable[[str], str]) -> pd.DataFrame:
    changed = {}
    for column in rows.columns.intersection(_USERS_TEXT):
        names = {name: rename(name) for name in rows[column].unique()}
        if any(old != new for old, new in names.items()):
            changed[column] = rows[column].map(names)
    return rows.assign(**changed)


def _block_columns(table: str) -> list[str]:
    return [name for name in COLUMNS[table] if name not in _NAMING]
