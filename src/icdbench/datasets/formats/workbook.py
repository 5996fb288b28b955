"""Excel and OpenDocument workbooks. A table may go on over several sheets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from icdbench.datasets.columns import BETWEEN_OTHERS, HEADER_SEARCH_ROWS, OTHERS, Columns, with_part
from icdbench.datasets.formats.common import as_text, table_of
from icdbench.datasets.zips import seekable
from icdbench.errors import InputError

SAMPLE_ROWS = 200


@dataclass
class _Worksheet:
    number: int  # messages give this, since a sheet may be named after a patient
    name: str
    rows: list[list[Any]]

    def top(self, count: int = HEADER_SEARCH_ROWS) -> list[list[str]]:
        return [list(map(as_text, row)) for row in self.rows[:count]]

    def header_row(self, columns: Columns) -> int:
        """The header's row number, or 0 if there is none."""
        for number, cells in enumerate(self.top(), start=1):
            if columns.fit(cells):
                return number
        return 0


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    """The wanted `columns` of each sheet that has them. A workbook needs no `encoding`."""
    try:
        with CalamineWorkbook.from_object(seekable(path)) as book:
            yield from _tables(book, path, columns)
    except CalamineError as error:
        raise OSError from error


def _tables(book: CalamineWorkbook, path: Path, columns: Columns) -> Iterator[pa.Table]:
    sheets = []
    for number, name in enumerate(book.sheet_names, start=1):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        sheets.append(_Worksheet(number, name, sheet.to_python(skip_empty_area=False)))
    with_table = [sheet for sheet in sheets if sheet.header_row(columns)]
    if not with_table:
        tops = []
        for worksheet in sheets:
            tops += worksheet.top()
        raise columns.not_found(path, tops)

    for other in sheets:
        if other.rows and not other.header_row(columns):
            _check_unrelated(other, with_table[0], path, columns)
            columns.unread.append(f"sheet {other.number} of {path.name}")
    for worksheet in with_table:
        table = _table(book, worksheet, path, columns)
        if len(with_table) > 1:
            table = with_part(table, f"{path.name}, sheet {worksheet.number}")
        yield table


def _table(book: CalamineWorkbook, sheet: _Worksheet, path: Path, columns: Columns) -> pa.Table:
    above = sheet.header_row(columns)
    header = sheet.top(above)[-1]
    places = columns.locate(header, path)
    body = sheet.rows[above:]
    if any(row[place] == "" for row in body for place in places.values()):
        _fill_merged_cells(book, sheet, above)  # takes a second pass over the file

    numbers = list(range(above + 1, len(sheet.rows) + 1))
    if columns.keep_blank and sum(map(bool, header)) > 1:
        numbers = [number for number in numbers if _is_filled(sheet.rows[number - 1])]
        body = [sheet.rows[number - 1] for number in numbers]
    cells = {}
    for name, place in places.items():
        cells[name] = [row[place] for row in body]
    table = table_of(cells, numbers)
    if columns.keep_blank:
        unwanted = sorted(set(range(len(header))) - set(places.values()))
        others = [BETWEEN_OTHERS.join(as_text(row[place]) for place in unwanted) for row in body]
        table = table.append_column(OTHERS, pa.array(others, pa.large_binary()))
    return table


def _is_filled(row: list[Any]) -> bool:
    return any(as_text(cell).strip() for cell in row)


def _fill_merged_cells(book: CalamineWorkbook, sheet: _Worksheet, above: int) -> None:
    """Give the value of a cell that is merged over several rows to each of them."""
    merged = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
    for (first, column), (last, _) in merged or []:
        if above <= first < len(sheet.rows) and column < len(sheet.rows[first]):
            for row in sheet.rows[first + 1 : last + 1]:
                row[column] = sheet.rows[first][column]


def _check_unrelated(other: _Worksheet, table: _Worksheet, path: Path, columns: Columns) -> None:
    """Refuse a sheet that lacks the table's header but seems to hold more of its rows."""
    top = other.top()
    if any(columns.fit(column) for column in zip_longest(*top, fillvalue="")):
        return  # it lists the table's columns, to describe them
    shares_header = any(len(columns.required) - len(columns.missing(row)) > 1 for row in top)
    if shares_header or (other.number > table.number and _looks_alike(other, table, columns)):
        raise InputError(
            f"{path.name}, sheet {other.number}: it seems to continue the table on sheet "
            f"{table.number}, but lacks that table's header. Give it the same header and columns; "
            "or, if it is no part of the table, move it to another workbook."
        )


def _looks_alike(other: _Worksheet, table: _Worksheet, columns: Columns) -> bool:
    """Whether half of the sheet's rows have cells like the table's in the columns that matter."""
    above = table.header_row(columns)
    rows = _without_margin(table.top(above + SAMPLE_ROWS)[above - 1 :])
    header, body = rows[0], rows[1:]
    known = {}
    for place, cell in enumerate(header):
        if columns.is_required(cell):
            known[place] = {_shape(row[place]) for row in body}
    others = _without_margin(other.top(SAMPLE_ROWS))
    alike = 0
    for row in others:
        shapes = [_shape(cell) for cell in row] + [""] * len(header)
        if all(shapes[place] in known[place] | {""} for place in known):
            filled = sum(shapes[place] != "" for place in known)
            alike += filled >= min(2, len(known))
    return alike > 0 and 2 * alike >= len(others)


def _without_margin(rows: list[list[str]]) -> list[list[str]]:
    """The rows that are not blank, from the first column in which any has a cell."""
    filled = [row for row in rows if _is_filled(row)]
    margin = 0
    while filled and not any(row[margin].strip() for row in filled):
        margin += 1
    return [row[margin:] for row in filled]


def _shape(cell: str) -> str:
    """Whether a cell is empty, a number, an id or code, or words."""
    words = cell.split()
    if not words:
        return ""
    if re.fullmatch(r"[\d.;,]+", words[0]) and not re.search("[a-z]{3}", cell):
        return "number"
    return "id" if re.search(r"\d", words[0]) and not re.search(" [a-z]{3}", cell) else "words"
