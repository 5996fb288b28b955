"""Write tables as PhysioNet does: gzipped CSV with text quoted, and numbers and times bare."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pyarrow as pa
from isal.igzip import IGzipFile
from pyarrow.csv import CSVWriter


def write_gzipped(path: Path, chunks: Iterable[pa.Table]) -> None:
    """Stream tables of one schema to a file whose bytes do not depend on the clock."""
    rest = iter(chunks)
    first = next(rest)
    with (
        IGzipFile(path, "wb", compresslevel=1, mtime=0) as file,
        CSVWriter(file, first.schema) as writer,
    ):
        for table in chain([first], rest):
            writer.write_table(table)
