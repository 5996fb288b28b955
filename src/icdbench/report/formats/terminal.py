"""A table as plain text."""

from textwrap import shorten

from icdbench.report.artefacts import Entry, Table
from icdbench.report.formats.layout import numeric, spans, tails

_GAP = "  "
_LONGEST = 50  # characters of a cell


def as_text(table: Table) -> str:
    """The headings and rows of `table`, in aligned columns. It has no bold and no caption."""
    numbers, endings = numeric(table), tails(table)
    lines = [[_one_line(column.title) for column in table.columns]]
    for place, row in enumerate(table.rows):
        cells = [_cell(cell, ending) for cell, ending in zip(row, endings, strict=True)]
        if table.blocks and place and row[0] == table.rows[place - 1][0]:
            cells[0] = ""
        lines.append(cells)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]

    above = []
    for span in spans(table):
        covered = widths[span.first - 1 : span.last]
        room = sum(covered) + len(_GAP) * (len(covered) - 1)
        widths[span.first - 1] += max(len(_one_line(span.title)) - room, 0)
        above.append(_one_line(span.title).center(room))
    lines.insert(1, ["-" * width for width in widths])
    aligned = [
        [c.rjust(w) if n else c.ljust(w) for c, w, n in zip(line, widths, numbers, strict=True)]
        for line in lines
    ]
    return "\n".join(_GAP.join(line).rstrip() for line in filter(None, [above, *aligned]))


def _cell(cell: str | Entry, tail: str) -> str:
    if not isinstance(cell, Entry):
        return (
            shorten(_one_line(cell), _LONGEST, placeholder="...")
            if len(cell) > _LONGEST
            else _one_line(cell)
        )
    padding = "" if " " in cell.text else " " * len(tail and f" {tail}")
    return f"{cell.text}{cell.mark or ' '}{padding}"


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
