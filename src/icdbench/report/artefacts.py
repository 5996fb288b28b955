"""What a kind of table or figure returns. All text is plain: each format does its own escaping."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from icdbench.errors import InputError

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd


class Missing(InputError):
    """The run lacks an artefact's input. The report leaves it out and shows this reason."""


@dataclass(frozen=True)
class Entry:
    """A table cell that holds a number."""

    text: str
    value: float | None = None  # what the HTML page sorts by
    bold: bool = False
    mark: str = ""  # a superscript that the caption explains
    below: str = ""  # a second line, in a table too wide to have it beside the first
    pad: str = ""  # text whose room is left blank after it, to keep a column's values in line


@dataclass(frozen=True)
class Column:
    """A table column. Neighbours with the same `group` share a heading above their titles."""

    title: str
    group: str = ""
    wrap: int = 30  # characters on a printed line


Row = list[str | Entry]


@dataclass(frozen=True)
class Table:
    """A table as it is shown, and the unrounded `data` behind it, which becomes its CSV file.

    With `blocks`, consecutive rows with the same first cell are a block that prints it once.
    """

    title: str
    caption: str
    columns: list[Column]
    rows: list[Row]
    data: pd.DataFrame = field(repr=False)
    blocks: bool = False
    private: bool = False  # it quotes notes or lists their words
    wide: bool | None = None  # whether it spans two columns; by default, if it or its caption must


@dataclass(frozen=True)
class Figure:
    """A figure, printed at its own size: up to 3.6 inches wide, it takes one column of two."""

    title: str
    caption: str
    figure: matplotlib.figure.Figure
    private: bool = False  # it quotes or plots single notes, or lists their words
    data: pd.DataFrame | None = field(default=None, repr=False)  # the values that it draws
