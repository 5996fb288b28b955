"""How a table falls on a printed page: wrapped cells, column headings, and page-sized parts.

This is worked out here because longtable fails in a two-column article, and booktabs and graphicx
alone cannot wrap a cell and still tell how tall a table is.
"""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from textwrap import wrap

from icdbench.report.artefacts import Entry, Row, Table
from icdbench.report.formats.escaping import printable

LINES_PER_PART = 53
RULE = 0.5  # lines that a rule between blocks takes
ONE_COLUMN = 60  # characters that fit one column of a two-column page
LONG_CAPTION = 350  # characters, beyond which a caption in one column crowds out its table
_SPREAD = re.compile(r"± \S+$|\(\S+, \S+\)$")


@dataclass(frozen=True)
class Span:
    """A heading over the columns `first` to `last`, counted from 1."""

    title: str
    first: int
    last: int


@dataclass(frozen=True)
class PrintedTable:
    """A table as parts, each a list of blocks, each a list of printed lines."""

    headings: list[list[str]]
    parts: list[list[list[Row]]]
    wide: bool
    centred: list[bool]  # for each heading: its values have a spread, so their ends are no guide


def spans(table: Table) -> list[Span]:
    """The upper row of headings; empty where no column has a group."""
    found, first = [], 1
    for title, columns in groupby(table.columns, lambda column: column.group):
        count = len(list(columns))
        found.append(Span(title, first, first + count - 1))
        first += count
    return found if any(span.title for span in found) else []


def numeric(table: Table) -> list[bool]:
    """For each column, whether it holds numbers, which are set flush right."""
    columns = range(len(table.columns))
    return [any(isinstance(row[i], Entry) for row in table.rows) for i in columns]


def tails(table: Table) -> list[str]:
    """For each column, the spread or interval that its bare values leave room for, or ""."""
    found = []
    for column in range(len(table.columns)):
        texts = (cell.text for row in table.rows if isinstance(cell := row[column], Entry))
        found.append(next((tail[0] for tail in map(_SPREAD.search, texts) if tail), ""))
    return found


def with_width(table: Table, width: str | None) -> Table:
    """For a paper's "column" or "page"; by default, for whichever its cells need."""
    if width is None:
        return replace(table, wide=lay_out(replace(table, caption="")).wide)
    return replace(table, wide=width == "page")


def lay_out(table: Table) -> PrintedTable:
    """Wrap the cells, and cut the table into parts that each fit a page."""
    endings = tails(table)
    padded_rows = [list(map(_padded, row, endings)) for row in table.rows]
    blocks = [list(rows) for _, rows in groupby(padded_rows, lambda row: table.blocks and row[0])]
    parts: list[list[list[Row]]] = [[]]
    for piece in (piece for block in blocks for piece in _pieces(table, block)):
        if (
            parts[-1]
            and sum(len(other) + RULE for other in parts[-1]) + len(piece) > LINES_PER_PART
        ):
            parts.append([])
        parts[-1].append(piece)

    lines = [line for part in parts for block in part for line in block]
    widths = [
        max([len(_text(line[i])) for line in lines] + [10]) for i in range(len(table.columns))
    ]
    titles = [
        _wrap(c.title, max(width, 16)) for c, width in zip(table.columns, widths, strict=True)
    ]
    depth = max(map(len, titles))
    padded = [[""] * (depth - len(title)) + title for title in titles]
    headings = [list(line) for line in zip(*padded, strict=True)]
    wide = sum(widths) + 2 * len(widths) > ONE_COLUMN or len(table.caption) > LONG_CAPTION
    centred = [bool(ending) for ending in endings]
    return PrintedTable(headings, parts, wide if table.wide is None else table.wide, centred)


def _padded(cell: str | Entry, tail: str) -> str | Entry:
    return replace(cell, pad=tail) if isinstance(cell, Entry) and " " not in cell.text else cell


def _pieces(table: Table, block: list[Row]) -> list[list[Row]]:
    """A block's printed lines, cut between rows where they exceed a page."""
    start = 1 if table.blocks else 0
    pieces: list[list[Row]] = [[]]
    for row in block:
        cells = [
            _lines(cell) if isinstance(cell, Entry) else _wrap(cell, column.wrap)
            for cell, column in zip(row[start:], table.columns[start:], strict=True)
        ]
        depth = max(map(len, cells))
        if pieces[-1] and len(pieces[-1]) + depth > LINES_PER_PART:
            pieces.append([])
        pieces[-1] += [[_at(cell, i) for cell in cells] for i in range(depth)]
    if not table.blocks:
        return pieces
    label = _wrap(_text(block[0][0]), table.columns[0].wrap)
    blank: Row = [""] * (len(table.columns) - 1)
    return [
        [
            [_at(label, i), *(lines[i] if i < len(lines) else blank)]
            for i in range(max(len(label), len(lines)))
        ]
        for lines in pieces
    ]


def _lines(entry: Entry) -> list[Entry]:
    first = replace(entry, text=printable(entry.text))
    return [first, Entry(printable(entry.below))] if entry.below else [first]


def _wrap(text: str, width: int) -> list[str]:
    lines = [line for given in text.split("\n") for line in wrap(printable(given), width)]
    return lines or [""]


def _at(lines: list[str] | list[Entry], index: int) -> str | Entry:
    return lines[index] if index < len(lines) else ""


def _text(cell: str | Entry) -> str:
    return cell.text if isinstance(cell, Entry) else cell
