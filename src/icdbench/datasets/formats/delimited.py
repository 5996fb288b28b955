"""CSV and its relatives, streamed."""

import codecs
import csv
import io
from collections.abc import Iterator
from pathlib import Path
from threading import Lock
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from icdbench.datasets.columns import HEADER_SEARCH_ROWS, ROW, Columns
from icdbench.datasets.formats.common import TEXT, open_bytes
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.errors import InputError

SEPARATORS = ",\t;|"
BLOCK_BYTES = 2**21  # a row must fit in one block; pyarrow reads up to 32 blocks ahead
HEAD_BYTES = 120_000  # under the csv module's limit on a field
# pyarrow lets a quote that is never closed swallow the rest of a file. We add a last row of
# these: if it does not come back as a row, that is what happened.
LAST_CELL = "\x00end\x00"


class _Body:
    """`start`, then the rest of `stream`, then `end`. pyarrow reads it from another thread."""

    closed = False

    def __init__(self, start: bytes, stream: IO[bytes], end: bytes) -> None:
        self._parts = [io.BytesIO(start), stream, io.BytesIO(end)]
        self._lock = Lock()
        self._decoder = codecs.getincrementaldecoder("utf-8")()

    def read(self, size: int = -1) -> bytes:
        block = b""
        with self._lock:
            while self._parts and len(block) < size:
                if more := self._parts[0].read(size - len(block)):
                    block += more
                else:
                    del self._parts[0]
        # Checked here, since pyarrow prints a traceback when a ragged row is not UTF-8.
        if not block.isascii() or self._decoder.getstate()[0]:
            self._decoder.decode(block)
        return block

    def close(self) -> None:
        with self._lock:
            self._parts.clear()


def _find_header(lines: list[bytes], columns: Columns, path: Path) -> tuple[int, str, list[str]]:
    """The number of lines down to the header, the separator, and the header's cells."""
    tried = []
    for number, line in enumerate(lines[:HEADER_SEARCH_ROWS], start=1):
        text = line.decode("utf-8-sig")
        if "\x00" in text:
            raise UnicodeError
        splits = {
            mark: next(csv.reader([text], delimiter=mark, skipinitialspace=True), [])
            for mark in SEPARATORS
        }
        tried += splits.values()
        if fitting := [mark for mark in SEPARATORS if columns.fit(splits[mark])]:
            separator = max(fitting, key=lambda mark: len(splits[mark]))
            return number, separator, splits[separator]
    raise columns.not_found(path, tried)


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    with open_bytes(path) as file:
        stream = file
        if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
            stream = pa.transcoding_input_stream(pa.PythonFile(file, mode="r"), encoding, "utf-8")
        lines = stream.read(HEAD_BYTES).splitlines(keepends=True)
        above, separator, header = _find_header(lines, columns, path)
        last_row = "\n" + separator.join([LAST_CELL] * len(header)) + "\n"
        body = _Body(b"".join(lines[above:]), stream, last_row.encode())
        try:
            yield from _parse(body, path, above, separator, header, columns.locate(header, path))
        finally:
            body.close()


def _parse(
    body: _Body, path: Path, above: int, separator: str, header: list[str], places: dict[str, int]
) -> Iterator[pa.Table]:
    ragged: list[Any] = []
    skipped: list[int] = []

    def on_ragged(row: Any) -> str:
        if row.text.replace(separator, "").strip(' \t\r\n"\x1a'):
            ragged.append(row)
            return "error"
        skipped.append(above + row.number - len(skipped))
        return "skip"

    wanted = [str(place) for place in places.values()]
    last, closed = above, False
    try:
        for batch in arrow_csv.open_csv(
            pa.PythonFile(body, mode="r"),
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=BLOCK_BYTES,
                column_names=[str(place) for place in range(len(header))],
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,  # they count towards row numbers
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, TEXT), check_utf8=False
            ),
        ):
            closed = len(batch) > 0 and batch.column(0)[-1].as_py() == LAST_CELL
            rows = np.arange(last + 1, last + 1 + len(batch) - closed)
            last += len(rows)
            rows += np.searchsorted(skipped, rows, side="right")
            yield pa.table([*batch.slice(0, len(rows)).columns, rows], names=[*places, ROW])
    except pa.ArrowInvalid as error:
        # pyarrow's own message quotes the row, so it goes no further.
        if ragged:
            raise _ragged(path, above + ragged[0].number, ragged[0]) from None
        if "straddl" not in str(error):
            raise
        raise InputError(
            f"{path.name}, after row {last}: a row is over the limit of {MAX_NOTE_BYTES:,} bytes, "
            "or a quote is never closed. Split the note, or close the quote."
        ) from None
    if not closed:
        raise _unclosed(path, last)


def _unclosed(path: Path, row: int) -> InputError:
    return InputError(
        f"{path.name}, row {row}: a quote is never closed, so the file may be cut short. "
        "Fetch it again, or close the quote."
    )


def _ragged(path: Path, number: int, row: Any) -> InputError:
    if LAST_CELL in row.text:
        return _unclosed(path, number)
    return InputError(
        f"{path.name}, row {number}: {row.actual_columns} cells under {row.expected_columns} "
        "headers. Put quotes around a cell that holds the separator or a line break, and remove "
        "rows that are not data."
    )
