"""Empty figures to draw on, and the legend above them."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from icdbench.report.figures.lettering import fit, inches
from icdbench.report.figures.style import COLUMN, GREY, PAGE, SMALL_TYPE, look
from icdbench.report.formats.images import STAMP_INCHES
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.cells import titles

PANELS_ACROSS = 4
# The ring around a value that a search chose.
CHOSEN: dict[str, Any] = {
    "ls": "",
    "marker": "o",
    "ms": 8,
    "mfc": "none",
    "mec": "black",
    "mew": 0.7,
}
# Inches.
_HANDLE, _LEGEND_ROW = 0.5, 0.15
_LEFT, _RIGHT, _GAP, _ABOVE, _BELOW = 0.42, 0.08, 0.16, 0.31, 0.3
_TALLEST = 7.3  # leaves a page room for the caption


@dataclass(frozen=True)
class Legend:
    """Names, each with the properties of its line, for a figure `width` inches wide."""

    entries: list[tuple[str, dict[str, Any]]]
    width: float

    @classmethod
    def of_models(cls, run: Run, cells: list[Cell], width: float, **changes: Any) -> "Legend":
        looks = [look(run, cell) | changes for cell in cells]
        return cls(list(zip(titles(run, cells), looks, strict=True)), width)

    @property
    def names(self) -> list[str]:
        return [fit(name, COLUMN - _HANDLE - 0.1) for name, _ in self.entries]

    @property
    def rows(self) -> int:
        across = int((self.width - 0.1) / (max(map(inches, self.names)) + _HANDLE))
        return ceil(len(self.entries) / max(across, 1))

    @property
    def height(self) -> float:
        return self.rows * _LEGEND_ROW + 0.08

    def draw(self, figure: Figure) -> None:
        figure.legend(
            [Line2D([], [], **properties) for _, properties in self.entries],
            self.names,
            loc="outside upper center",
            ncols=ceil(len(self.entries) / self.rows),
            handlelength=2.6,
            handletextpad=0.5,
            columnspacing=1.4,
            labelspacing=0.3,
            borderaxespad=0.1,
        )


def plain(width: float, height: float) -> Figure:
    """A figure that Matplotlib lays out, with `height` inches above the report's stamp."""
    return Figure(figsize=(width, height + STAMP_INCHES), layout="constrained")


def sheet(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure for diagrams, whose coordinates are inches from its top left corner."""
    figure = Figure(figsize=(width, height + STAMP_INCHES))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height + STAMP_INCHES, 0))
    axes.set_axis_off()
    return figure, axes


def width_for(panels: int) -> float:
    """The width in inches of a figure with this many panels across."""
    return COLUMN if panels <= 2 else PAGE


class SquareGrid:
    """Panels whose axes both run from 0 to 1, under two lines of heading each.

    They are all alike, so they are placed by rule: measuring them would double the drawing time.
    """

    def __init__(self, rows: int, columns: int, legend: Legend | None = None) -> None:
        width, self._top = width_for(columns), legend.height if legend else 0
        self.panel_width = (width - _LEFT - _RIGHT - _GAP * (columns - 1)) / columns
        tallest = (_TALLEST - self._top) / rows - _ABOVE - _BELOW
        self._panel_height = min(0.9 * self.panel_width, tallest)
        self._row_height = _ABOVE + self._panel_height + _BELOW
        height = self._top + rows * self._row_height + 0.03 + STAMP_INCHES
        self.figure = Figure(figsize=(width, height))
        if legend:
            legend.draw(self.figure)

    def panel(self, row: int, column: int, title: str, x_name: str, y_name: str) -> Axes:
        size = self.figure.get_size_inches()
        left = _LEFT + column * (self.panel_width + _GAP)
        bottom = size[1] - self._top - (row + 1) * self._row_height + _BELOW
        box = np.array([left, bottom, self.panel_width, self._panel_height]) / np.tile(size, 2)
        axes = self.figure.add_axes(tuple(box), xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.set_title(fit(title, self.panel_width), pad=12)
        ticks, names = [0, 0.5, 1], ["0", "0.5", "1"]
        axes.set_xticks(ticks, names)
        axes.set_yticks(ticks, names)
        axes.tick_params(labelleft=column == 0)
        axes.set_xlabel(x_name, size=SMALL_TYPE, va="top")
        axes.xaxis.set_label_coords(0.5, -0.16 / self._panel_height)
        axes.set_ylabel("" if column else y_name, size=SMALL_TYPE)
        axes.yaxis.set_label_coords(-0.25 / self.panel_width, 0.5)
        return axes

    def subtitle(self, axes: Axes, text: str, x: float = 0, colour: str = "black") -> None:
        """The second line of a panel's heading, from the share `x` of its width."""
        y = 1 + 0.04 / self._panel_height
        axes.text(x, y, text, transform=axes.transAxes, size=SMALL_TYPE, color=colour)


def say(axes: Axes, text: str) -> None:
    """Write in an empty panel why it is empty."""
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color=GREY)
