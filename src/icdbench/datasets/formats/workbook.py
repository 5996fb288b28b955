"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from icdbench.datasets.columns import HEADER_SEARCH_ROWS, Columns
from icdbench.datasets.formats.common import as_text, table_of
from icdbench.errors import InputError


def batches(path: Path, columns: Columns, encoding: str) -> Iterator[pa.Table]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise OSError from error

    tops = {
        (name, row): [as_text(cell) for cell in cells]
        for name, rows in sheets.items()
        for row, cells in enumerate(rows[:HEADER_SEARCH_ROWS], start=1)
    }
    header_rows: dict[str, int] = {}
    for (name, row), cells in tops.items():
        if columns.fit(cells):
            header_rows.setdefault(name, row)
    if not header_rows:
        raise columns.not_found(path, tops.values())
    if len(header_rows) > 1:
        raise InputError(
            f"{path.name} has such a table on {len(header_rows)} sheets. Put the rows on one sheet."
        )
    [(name, above)] = header_rows.items()
    rows = sheets[name][above:]
    places = columns.locate(tops[name, above], path)
    values = {column: [row[place] for row in rows] for column, place in places.items()}
    yield table_of(values, range(above + 1, above + 1 + len(rows)))
