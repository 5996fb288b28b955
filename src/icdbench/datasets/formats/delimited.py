"""CSV and its relatives, a block at a time.

The blocks are cut here. pyarrow's streaming reader scans each byte twice, loses the LF of a CRLF
at a block's edge inside a note, and lets a stray quote swallow the rows that follow it.
"""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from icdbench.datasets.columns import BETWEEN_OTHERS, HEADER_SEARCH_ROWS, OTHERS, ROW, Columns
from icdbench.datasets.formats.common import TEXT, open_as_utf8
from icdbench.datasets.formats.quotes import Dialect, UnclearQuoteError
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.errors import InputError

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"  # in a file of one column, a comma is part of the cell
BLOCK_BYTES = 2**22
HEAD_BYTES = 120_000  # under the csv module's limit on a field
LINE = re.compile(rb"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
HOW_TO_QUOTE = "put quotes around its whole cell, and double each quote inside"


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    """Stream the wanted `columns` of the file at `path`, which is in `encoding`."""
    with open_as_utf8(path, encoding) as stream:
        lines = LINE.findall(stream.read(HEAD_BYTES))
        above, separator, header = _find_header(lines, columns, path)
        newline = b"\r" if lines[above - 1].endswith(b"\r") else b"\n"
        dialect = Dialect(separator.encode(), newline, len(header))
        parser = _Parser(path, dialect, columns.locate(header, path), columns.keep_blank, above)
        blocks = chain([b"".join(lines[above:])], iter(lambda: stream.read(BLOCK_BYTES), b""))
        try:
            if columns.tabs_are_unquoted and separator == "\t" and b'"' not in lines[above - 1]:
                yield from _parse_blocks((block.replace(b'"', b"'") for block in blocks), parser)
            else:
                yield from _parse_blocks(blocks, parser)
        except UnclearQuoteError as unclear:
            raise parser.error(
                unclear.rows_before + 1,
                "a quote opens here and the next one is lines below, so the lines between could "
                f"be one cell or several rows. Where a quote is part of a note, {HOW_TO_QUOTE}; "
                "or export the table as Parquet, JSON Lines or a workbook.",
            ) from None


def _parse_blocks(blocks: Iterator[bytes], parser: "_Parser") -> Iterator[pa.Table]:
    pending, following = next(blocks), next(blocks, b"")
    at_end = False
    while not at_end:
        overlong = len(pending) > MAX_NOTE_BYTES
        pending += following
        following = next(blocks, b"")
        at_end = not following
        if at_end:
            pending = pending.rstrip(b"\r\n")
            if not pending:
                return
            pending += parser.dialect.newline
        rows, pending = parser.dialect.whole_rows(pending, complete=at_end or overlong)
        if rows:
            yield parser.parse(rows)
        if at_end and pending:
            raise parser.error(
                1,
                "a quote is never closed. If the file was cut short, fetch it again. "
                f"If the quote is part of a note, {HOW_TO_QUOTE}.",
            )
        if overlong and len(pending) > 3 * MAX_NOTE_BYTES:
            raise parser.error(
                1,
                "a quote is never closed, or a note is over the limit of "
                f"{MAX_NOTE_BYTES:,} bytes. Close it, or split it.",
            )


def _find_header(lines: list[bytes], columns: Columns, path: Path) -> tuple[int, str, list[str]]:
    """The number of lines down to the header, the separator, and the header's cells."""
    top = [line.decode("utf-8-sig", errors="replace") for line in lines[:HEADER_SEARCH_ROWS]]
    tried: list[list[str]] = []
    for number, line in enumerate(top, start=1):
        splits = {}
        for mark in SEPARATORS:
            splits[mark] = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        tried += splits.values()
        fitting = [mark for mark in SEPARATORS if columns.fit(splits[mark])]
        if fitting:
            separator = max(fitting, key=lambda mark: len(splits[mark]))
            header = splits[separator]
            return number, separator if len(header) > 1 else NO_SEPARATOR, header
    if top and ("\x00" in top[0] or "\ufffd" in top[0]):
        raise UnicodeError
    raise columns.not_found(path, tried)


@dataclass
class _Parser:
    path: Path
    dialect: Dialect
    places: dict[str, int]
    keep_blank: bool
    last_row: int

    def error(self, rows_on: int, problem: str) -> InputError:
        """An error about the row that comes `rows_on` after those parsed so far."""
        return InputError(f"{self.path.name}, row {self.last_row + rows_on}: {problem}")

    def parse(self, rows: memoryview | bytes) -> pa.Table:
        if self.keep_blank and self.dialect.width == 1:
            # Python's csv module ends lines so on Windows. It is no empty note.
            rows = bytes(rows).replace(b"\r\r\n", b"\r\n")
        blank: list[int] = []
        try:
            table = self._read(rows)
        except pa.ArrowInvalid:  # its message quotes the row, so it goes no further
            blank = self._short_blank_rows(rows)
            table = self._read(rows, lambda row: "skip")
        count = len(table) + len(blank)
        numbers = np.delete(np.arange(1, count + 1), np.array(blank, dtype=int) - 1)
        cells = {name: table[str(place)] for name, place in self.places.items()}
        wanted = pa.table({**cells, ROW: self.last_row + numbers})
        self.last_row += count
        try:
            wanted.validate(full=True)
        except pa.ArrowInvalid:
            raise UnicodeError from None
        if self.keep_blank and self.dialect.width > 1:
            return wanted.append_column(OTHERS, self._others(table)).filter(_has_any_cell(table))
        return wanted

    def _others(self, table: pa.Table) -> pa.ChunkedArray | pa.Array:
        places = sorted(set(range(self.dialect.width)) - set(self.places.values()))
        cells = [table[str(place)].cast(pa.large_binary()) for place in places]
        nothing = pa.repeat(pa.scalar(b"", pa.large_binary()), len(table))
        between = pa.scalar(BETWEEN_OTHERS.encode(), pa.large_binary())
        return pc.binary_join_element_wise(nothing, *cells, between)

    def _short_blank_rows(self, rows: memoryview | bytes) -> list[int]:
        """The blank rows with the wrong number of cells. Any other such row is an error."""
        blank = []
        ragged = []

        def note(row: Any) -> str:
            if row.text.strip(self.dialect.separator.decode() + ' \t\r\n"\x1a'):
                ragged.append(row)
                return "error"
            blank.append(row.number)
            return "skip"

        try:
            # pyarrow would print a traceback for a ragged row that is not UTF-8.
            self._read(str(rows, "utf-8", errors="replace").encode(), note)
        except pa.ArrowInvalid:
            if not ragged:
                raise
            raise self.error(
                ragged[0].number,
                f"the header has {self.dialect.width} cells and this row "
                f"{ragged[0].actual_columns}. Give each row all its cells, put quotes around a "
                "cell that holds the separator or a line break, double each quote inside it, "
                "and remove rows that are not data.",
            ) from None
        return blank

    def _read(
        self, rows: memoryview | bytes, on_ragged: Callable[[Any], str] | None = None
    ) -> pa.Table:
        names = [str(place) for place in range(self.dialect.width)]
        taken = names if self.keep_blank else sorted({names[at] for at in self.places.values()})
        return arrow_csv.read_csv(
            pa.BufferReader(rows),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(rows), column_names=names),
            arrow_csv.ParseOptions(
                delimiter=self.dialect.separator.decode(),
                newlines_in_values=True,
                ignore_empty_lines=False,  # they count towards row numbers
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(
                include_columns=taken, column_types=dict.fromkeys(taken, TEXT), check_utf8=False
            ),
        )


def _has_any_cell(table: pa.Table) -> np.ndarray:
    filled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        filled |= pc.match_substring_regex(column.cast(pa.large_binary()), r"\S").to_numpy()
    return filled
