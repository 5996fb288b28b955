"""A large task's scores and predictions, as two long columns of a compressed Parquet file."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from icdbench.evaluation.scores import Scores

_VALUES_AT_ONCE = 2**22
_SCHEMA = pa.schema([("score", pa.float32()), ("predicted", pa.bool_())])


def write_packed(path: Path, splits: Iterable[Scores]) -> None:
    """Write each of `splits` in turn, row by row. No row group spans two."""
    # Byte by byte, the exponents and the unused last bytes of the scores compress well.
    options = {"use_dictionary": False, "use_byte_stream_split": ["score"], "compression": "zstd"}
    with pq.ParquetWriter(path, _SCHEMA, write_statistics=False, **options) as writer:
        for scored in splits:
            columns = [scored.scores.reshape(-1), scored.predictions.reshape(-1)]
            for start in range(0, scored.scores.size, _VALUES_AT_ONCE):
                block = [column[start : start + _VALUES_AT_ONCE] for column in columns]
                writer.write_table(pa.table(block, schema=_SCHEMA), _VALUES_AT_ONCE)


def read_packed(path: Path, skipped: int, rows: np.ndarray, labels: int) -> Scores:
    """The split of the documents `rows`, which comes after so many `skipped` documents."""
    scores, predictions = (
        np.empty(len(rows) * labels, np.float32),
        np.empty(len(rows) * labels, bool),
    )
    start = -skipped * labels
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if 0 <= start < len(scores):
                block = file.read_row_group(group)
                scores[start:end], predictions[start:end] = block["score"], block["predicted"]
            start = end
    return Scores(rows, scores.reshape(-1, labels), predictions.reshape(-1, labels))
