"""CSV and its relatives, a block at a time.

The blocks are cut here. pyarrow's streaming reader scans each byte twice, loses the LF of a CRLF
at a block's edge inside a note, and lets a quote that is never closed swallow the rest of a file.
"""

import codecs
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from icdbench.datasets.columns import HEADER_SEARCH_ROWS, ROW, Columns
from icdbench.datasets.formats.common import TEXT, open_bytes
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.errors import InputError

SEPARATORS = ",\t;|"
BLOCK_BYTES = 2**22
HEAD_BYTES = 120_000  # under the csv module's limit on a field
# Each block gets a last row of these. It comes back as a row only if the block ends outside quotes.
LAST_CELL = "\x1eend\x1e"


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    with open_bytes(path) as file:
        stream = file
        if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
            stream = pa.transcoding_input_stream(pa.PythonFile(file, mode="r"), encoding, "utf-8")
        lines = stream.read(HEAD_BYTES).splitlines(keepends=True)
        above, separator, header = _find_header(lines, columns, path)
        parser = _Parser(path, separator, len(header), columns.locate(header, path), above)

        pending = b"".join(lines[above:])
        while more := stream.read(BLOCK_BYTES):
            pending += more
            for end in _likely_row_ends(pending):
                if (table := parser.parse(memoryview(pending)[:end])) is not None:
                    yield table
                    pending = pending[end:]
                    break
            else:
                if len(pending) > 3 * MAX_NOTE_BYTES:
                    raise InputError(
                        f"{path.name}, row {parser.open_row}: a quote is never closed, or a note "
                        f"is over the limit of {MAX_NOTE_BYTES:,} bytes. Close it, or split it."
                    )
        if (table := parser.parse(memoryview(pending + b"\n"))) is None:
            raise InputError(
                f"{path.name}, row {parser.open_row}: a quote is never closed, so the file may be "
                "cut short. Fetch it again, or close the quote."
            )
        yield table


def _find_header(lines: list[bytes], columns: Columns, path: Path) -> tuple[int, str, list[str]]:
    """The number of lines down to the header, the separator, and the header's cells."""
    tried: list[list[str]] = []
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


def _likely_row_ends(block: bytes) -> Iterator[int]:
    """The last line end after an even number of quotes; then, for a stray quote, an odd number."""
    newline = b"\n" if b"\n" in block or block.endswith(b"\r") else b"\r"
    total = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord('"')))
    for parity in (0, 1):
        quotes, end = total, len(block)
        while (previous := block.rfind(newline, 0, end)) >= 0:
            quotes -= block.count(b'"', previous, end)
            end = previous
            if quotes % 2 == parity:
                yield end + 1
                break


@dataclass
class _Parser:
    path: Path
    separator: str
    width: int
    places: dict[str, int]
    last_row: int
    unfinished: int = 1

    @property
    def open_row(self) -> int:
        """The row in which the last block that failed to parse had ended."""
        return self.last_row + self.unfinished

    def parse(self, lines: memoryview) -> pa.Table | None:
        """The rows in `lines`, or None if they end inside quotes."""
        block = b"".join([lines, self.separator.join([LAST_CELL] * self.width).encode(), b"\n"])
        if not block.isascii():
            block.decode()  # pyarrow would print a traceback for a ragged row that is not UTF-8
        blank: list[int] = []
        ragged: list[Any] = []

        def on_ragged(row: Any) -> str:
            if row.text.replace(self.separator, "").strip(' \t\r\n"\x1a'):
                ragged.append(row)
                return "error"
            blank.append(row.number)
            return "skip"

        try:
            table = self._read(block, on_ragged)
        except pa.ArrowInvalid:  # its message quotes the row, so it goes no further
            if not ragged:
                raise
            if LAST_CELL not in ragged[0].text:
                raise self._ragged(ragged[0]) from None
            self.unfinished = ragged[0].number
            return None
        count = len(table) + len(blank)
        if table.column(0)[-1].as_py() != LAST_CELL:
            self.unfinished = count
            return None
        rows = self.last_row + np.setdiff1d(np.arange(1, count), blank).astype(np.int64)
        self.last_row, self.unfinished = self.last_row + count - 1, 1
        return pa.table([*table.slice(0, len(rows)).columns, rows], names=[*self.places, ROW])

    def _read(self, block: bytes, on_ragged: Any) -> pa.Table:
        names = [str(place) for place in range(self.width)]
        wanted = [names[place] for place in self.places.values()]
        return arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(block), column_names=names),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,  # they count towards row numbers
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(
                include_columns=wanted, column_types=dict.fromkeys(wanted, TEXT), check_utf8=False
            ),
        )

    def _ragged(self, row: Any) -> InputError:
        return InputError(
            f"{self.path.name}, row {self.last_row + row.number}: the header has {self.width} "
            f"cells and this row {row.actual_columns}. Put quotes around a cell that holds the "
            "separator or a line break, and remove rows that are not data."
        )
