"""A table's LaTeX in pieces, from which the page puts together the rows that it shows.

The pieces are cut from what table.tex gives, so that they follow a user's own template.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from icdbench.report.artefacts import Row, Table
from icdbench.report.formats.layout import LINES_PER_PART, RULE

_BODY = re.compile(r"^\\midrule\n(.*?)^(?=\\bottomrule)", re.M | re.S)
_SELECTION = "Rows are chosen from a table of {:,}, to which bold type and marks refer."


def latex_pieces(table: Table, fill: Callable[[Table], str]) -> dict[str, Any] | None:
    """The pieces, or None if the template has no rules to cut at.

    Parameters
    ----------
    table : Table
    fill : callable
        Gives a table's LaTeX.

    Returns
    -------
    dict or None
        ``head``, ``foot`` and the ``turn`` from one page to the next; each row's lines; and, for a
        table of blocks, the lines of each row's label, which its ``rows`` then lack.
    """
    caption = f"{table.caption} {_SELECTION.format(len(table.rows))}"
    frame = _BODY.split(fill(replace(table, caption=caption)))[::2]
    if len(frame) < 2:
        return None

    def lines(row: Row) -> list[str]:
        bodies = _BODY.findall(fill(replace(table, caption="", rows=[row])))
        return "".join(bodies).splitlines()

    rows, labels = table.rows, []
    if table.blocks:
        blank: Row = [""] * (len(table.columns) - 1)
        printed = {
            label: [line.partition(" & ")[0] for line in lines([label, *blank])]
            for label in dict.fromkeys(row[0] for row in rows)
        }
        labels = [printed[row[0]] for row in rows]
        rows = [["", *row[1:]] for row in rows]
    return {
        "head": frame[0],
        "turn": frame[1] if len(frame) > 2 else "",
        "foot": frame[-1],
        "rows": [lines(row) for row in rows],
        "labels": labels,
        "linesPerPage": LINES_PER_PART,
        "linesPerRule": RULE,
    }
