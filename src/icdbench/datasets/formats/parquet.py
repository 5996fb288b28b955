"""Parquet, streamed, with columns of any plain type or lists of one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from icdbench.datasets.columns import ROW, Columns
from icdbench.datasets.formats.common import BATCH_ROWS, NOT_TEXT, TEXT, list_separator
from icdbench.datasets.zips import seekable


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    """Stream the wanted `columns` of the file at `path`. Parquet needs no `encoding`."""
    with ParquetFile(seekable(path), buffer_size=2**20, pre_buffer=False) as file:
        # pandas saves its row index under such names.
        header = [name for name in file.schema_arrow.names if not name.startswith("__index_level")]
        if not columns.fit(header):
            raise columns.not_found(path, [header])
        wanted = {name: header[place] for name, place in columns.locate(header, path).items()}
        last = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=list(set(wanted.values()))):
            cells = {name: _as_text(batch[source], name) for name, source in wanted.items()}
            yield pa.table({**cells, ROW: np.arange(last + 1, last + 1 + len(batch))})
            last += len(batch)


def _as_text(column: pa.Array, name: str) -> pa.Array:
    try:
        text = _cast(column, list_separator(name)).fill_null("")
        text.validate(full=True)
    except pa.ArrowException:  # structs, maps, lists of lists, and bytes that are not UTF-8
        return pc.if_else(column.is_valid(), pa.scalar(NOT_TEXT, TEXT), pa.scalar("", TEXT))
    return text


def _cast(column: pa.Array, separator: str) -> pa.Array:
    if pa.types.is_nested(column.type):
        lists = column.cast(pa.large_list(TEXT))
        filled = pa.LargeListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
        return pc.binary_join(filled, pa.scalar(separator, TEXT))
    if pa.types.is_floating(column.type):
        # Ids turn into floats wherever pandas meets a missing one; 1e+10 must keep its digits.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e15))
        digits = column.cast(pa.int64(), safe=False).cast(TEXT)
        return pc.if_else(whole, digits, column.cast(TEXT))
    return column.cast(TEXT)
