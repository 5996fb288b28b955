"""Writing results.csv and intervals.csv, a block of lines for each cell."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from icdbench.files import atomic
from icdbench.runs.records import CELL_COLUMNS, Cell

DIGITS = 12


def write_rows(
    path: Path,
    columns: list[str],
    constant: dict[str, str],
    cells: list[Cell],
    new: dict[Cell, list[tuple[Any, ...]]],
) -> None:
    """Each cell's `new` rows, or else the ones that the file has. Naming columns come first."""
    kept = _stored_rows(path, columns) if set(cells) - new.keys() else {}
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for cell in cells:
            named = constant | cell._asdict()
            start = [named[column] for column in columns if column in named]
            rows = ([*start, *_texts(row)] for row in new[cell]) if cell in new else kept[cell]
            writer.writerows(rows)


def _texts(row: Iterable[Any]) -> list[str]:
    return [v if type(v) is str else "" if v != v else f"{v:.{DIGITS}g}" for v in row]


def _stored_rows(path: Path, columns: list[str]) -> dict[Sequence[str], list[list[str]]]:
    cell_of = itemgetter(*map(columns.index, CELL_COLUMNS))
    rows: dict[Sequence[str], list[list[str]]] = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.reader(file):
            rows[cell_of(row)].append(row)
    return rows
