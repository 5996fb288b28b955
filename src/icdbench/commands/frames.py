"""DataFrames as input. Each is written as Parquet, so that it is read just as a file would be."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from icdbench.engine.cache import Cache
from icdbench.engine.fingerprints import fingerprint_file
from icdbench.engine.scratch import scratch_folder
from icdbench.errors import InputError

FILE_NAME = "DataFrame.parquet"  # which messages show


@contextmanager
def as_file(data: Path | pd.DataFrame, private: Path) -> Iterator[Path]:
    """The path itself, or a temporary file under `private` that holds the DataFrame."""
    if isinstance(data, Path):
        yield data
        return
    with scratch_folder(private) as folder:
        pq.write_table(_as_table(data), folder / FILE_NAME)
        yield folder / FILE_NAME


def as_cached_file(data: Path | pd.DataFrame, cache: Cache) -> Path:
    """The path itself, or a file in the cache, where later commands on the run can find it."""
    if isinstance(data, Path):
        return data
    with as_file(data, cache.scratch) as file:
        folder = cache.scratch / fingerprint_file(file)
        folder.mkdir(exist_ok=True)
        return file.replace(folder / FILE_NAME)


def _as_table(frame: pd.DataFrame) -> pa.Table:
    named_index = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named_index) if named_index else frame
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise InputError("Two columns of the DataFrame have the same name. Rename or drop one.")
    return pa.table([_as_array(column) for _, column in frame.items()], names=names)


def _as_array(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # values of several types, such as 428 and "V10"
        return pa.array(column.map(str, na_action="ignore").astype("str"))
