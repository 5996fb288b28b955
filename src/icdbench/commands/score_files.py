"""Reads a table of scores that a model gave elsewhere, a block at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from icdbench.codes.spelling import codes_of_labels, dotted
from icdbench.datasets.columns import ROW, Columns, header_key
from icdbench.datasets.file_names import format_of
from icdbench.datasets.tables import DAMAGE, read_batches
from icdbench.errors import InputError
from icdbench.methods.precision import compact
from icdbench.runs.apostrophes import unguarded

ID = "document_id"
# Columns that a table made from the export may still have.
CARRIED_OVER = {ROW, ID, "patient_id", "encounter_id", "split", "text", "", "__index_level_0__"}
# Beyond this, a CSV file must be plain, since tidying each column would take hours.
TIDIED_LABELS = 2_000
_VALUES_AT_ONCE = 2**22


def read_scores(
    path: Path, documents: pd.Index, labels: list[str], encoding: str, large: bool
) -> np.ndarray:
    """Documents × labels, from a column for each label or from `label` and `score` columns.

    Parameters
    ----------
    path : Path
    documents, labels
        The ids and names that it must cover, each pair once. A code's dot is optional.
    encoding : str
    large : bool
        Return compact scores.
    """
    matrix = _ScoreMatrix(path.name, documents, labels, large)
    try:
        for block in _blocks(path, len(labels), encoding):
            matrix.fill(block)
    except UnicodeError:
        raise InputError(f"{path.name} is not {encoding} text. Name its --encoding.") from None
    except (*DAMAGE, pd.errors.ParserError):
        raise InputError(f"{path.name} cannot be read, or is cut short. Write it again.") from None
    return matrix.finished()


def _blocks(path: Path, labels: int, encoding: str) -> Iterator[pd.DataFrame]:
    """Parts of the table, each with the columns `ID` and `ROW`. Other headers are in lower case."""
    if path.is_file() and format_of(path) == "parquet":
        yield from _parquet_blocks(path)
    elif path.is_file() and format_of(path) == "delimited" and labels > TIDIED_LABELS:
        yield from _plain_blocks(path, encoding)
    else:
        columns = replace(Columns.named([ID]), keep_others=True)
        for batch in read_batches(path, columns, encoding, "--encoding "):
            yield batch.to_pandas()


def _parquet_blocks(path: Path) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path) as file:
        names = file.schema_arrow.names
        key = _id_header(names, path)
        others = [name for name in names if name != key]
        if _is_long(name.lower() for name in names):
            start = 0
            for batch in file.iter_batches(_VALUES_AT_ONCE // 4):
                yield _named(batch.to_pandas(ignore_metadata=True), key, start + 1)
                start += len(batch)
            return
        # By columns: Parquet holds a page of every column that is being read.
        width = max(1, _VALUES_AT_ONCE // max(1, file.metadata.num_rows))
        for start in range(0, len(others), width):
            table: pa.Table = file.read([key, *others[start : start + width]])
            yield _named(table.to_pandas(ignore_metadata=True), key, 1)


def _plain_blocks(path: Path, encoding: str) -> Iterator[pd.DataFrame]:
    separator = "\t" if ".tsv" in path.suffixes else ","
    names = list(pd.read_csv(path, sep=separator, encoding=encoding, nrows=0).columns)
    key = _id_header(names, path)
    as_text = {name: str for name in names if name == key or name.lower() == "label"}
    size = max(1, _VALUES_AT_ONCE // len(names))
    options = {"dtype": as_text, "keep_default_na": False, "low_memory": False}
    with pd.read_csv(path, sep=separator, encoding=encoding, chunksize=size, **options) as chunks:
        for number, chunk in enumerate(chunks):
            unnamed = [name for name in chunk if name.startswith("Unnamed: ")]
            yield _named(chunk.drop(columns=unnamed), key, number * size + 2)


def _id_header(names: list[str], path: Path) -> str:
    for name in names:
        if header_key(name) == header_key(ID):
            return name
    raise InputError(f"{path.name} has no column '{ID}' in its first row. Add the export's ids.")


def _named(block: pd.DataFrame, key: str, first_row: int) -> pd.DataFrame:
    ids = block[key].astype("str").str.strip().to_numpy()
    rest = block.drop(columns=key).rename(columns=lambda name: name.strip().lower())
    numbers = pd.DataFrame({ID: ids, ROW: np.arange(len(block)) + first_row}, block.index)
    return pd.concat([numbers, rest], axis=1)


def _is_long(headers: Iterable[str]) -> bool:
    return {"label", "score"} <= set(headers)


class _ScoreMatrix:
    """Documents × labels, NaN where no score has been read yet."""

    def __init__(self, file: str, documents: pd.Index, labels: list[str], large: bool) -> None:
        self.file, self.documents, self.large = file, documents, large
        self.labels = pd.Index([label.lower() for label in labels])
        if self.labels.has_duplicates:
            raise InputError("Two of the run's labels differ only in case. Rename one in the data.")
        self.spellings = _other_spellings(labels)
        shape = (len(documents), len(labels))
        self.scores = np.full(shape, np.nan, np.float32 if large else np.float64)
        self.ids_read: set[str] = set()
        self.labels_read: set[str] = set()

    def fill(self, block: pd.DataFrame) -> None:
        rows = _positions(block[ID], self.documents, self.ids_read)[:, None]
        if _is_long(block.columns):
            names = self._as_labels(block["label"].astype("str").str.lower())
            cells, columns = block[["score"]], _positions(names, self.labels, self.labels_read)
            columns = columns[:, None]
        else:
            cells = block.loc[
                :, block.columns.isin(self.labels) | ~block.columns.isin(CARRIED_OVER)
            ]
            names = self._as_labels(cells.columns.to_series())
            columns = _positions(names, self.labels, self.labels_read)[None, :]
        known = (rows >= 0) & (columns >= 0)  # the others are reported at the end
        places = np.where(known, rows * len(self.labels) + columns, -1)
        values, flat = _numbers(cells), self.scores.reshape(-1)

        def refuse(bad: np.ndarray, problem: str) -> None:
            if (bad & known).any():
                row, column = np.argwhere(bad & known)[0]
                where = f"row {block[ROW].iloc[row]}, column '{cells.columns[column]}'"
                raise InputError(f"{self.file}, {where}: {problem}")

        if _is_long(block.columns):
            repeated = pd.Index(places[:, 0]).duplicated()[:, None]
        else:
            repeated = (
                pd.Index(rows[:, 0]).duplicated()[:, None] | pd.Index(columns[0]).duplicated()
            )
        refuse(repeated | ~np.isnan(flat[places]), "this document and label were scored before.")
        refuse(~np.isfinite(values), "the score is missing or not a number.")
        flat[places[known]] = compact(values[known]) if self.large else values[known]

    def _as_labels(self, names: pd.Series) -> pd.Series:
        return names.map(self.spellings).fillna(names).astype("str")

    def finished(self) -> np.ndarray:
        problem = _mismatch(self.labels_read, self.labels, _some_labels)
        if problem:
            raise InputError(f"{self.file} does not have the run's labels: {problem}.")
        problem = _mismatch(self.ids_read, self.documents, lambda ids: f"{len(ids):,}")
        if problem:
            raise InputError(
                f"{self.file} does not have the run's documents: {problem}. Score exactly those "
                "whose split in private/export/folds.csv is not 'train'."
            )
        absent = int(np.isnan(self.scores).sum())
        if absent:
            raise InputError(
                f"{self.file} lacks {absent:,} pairs of document and label. Score them all."
            )
        return self.scores


def _other_spellings(labels: list[str]) -> dict[str, str]:
    """The label that each code with or without its dot stands for, where only one can be meant."""
    meanings = defaultdict(set)
    for label, code in zip(labels, codes_of_labels(labels), strict=True):
        for spelling in (label, code.code, dotted(*code)) if code else (label,):
            meanings[spelling.lower()].add(label.lower())
    return {spelling: found.pop() for spelling, found in meanings.items() if len(found) == 1}


def _positions(names: pd.Series, among: pd.Index, read: set[str]) -> np.ndarray:
    """Where each name stands in `among`, or -1. The names are added to `read`."""
    numbers, distinct = pd.factorize(names.fillna(""))
    plain = [unguarded(name) for name in distinct]
    read.update(plain)
    return np.asarray(among.get_indexer(pd.Index(plain, dtype="str"))[numbers])


def _numbers(cells: pd.DataFrame) -> np.ndarray:
    if all(pd.api.types.is_numeric_dtype(dtype) for dtype in set(cells.dtypes)):
        return cells.to_numpy(float, na_value=np.nan)
    # A score has no thousands, so a comma is a decimal comma.
    written = pd.Series(cells.to_numpy().reshape(-1), dtype="str").str.replace(",", ".")
    values = pd.to_numeric(written, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.asarray(values.reshape(cells.shape))


def _some_labels(names: list[str]) -> str:
    return ", ".join(name or "an empty one" for name in names[:8])


def _mismatch(found: Iterable[str], wanted: Iterable[str], show: Callable[[list[str]], str]) -> str:
    differences = {"missing": set(wanted) - set(found), "unexpected": set(found) - set(wanted)}
    return "; ".join(f"{show(sorted(names))} {how}" for how, names in differences.items() if names)
