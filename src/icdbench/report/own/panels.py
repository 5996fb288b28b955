"""An empty figure of a few panels, as wide as a column or a page."""

from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from icdbench.report.figures.canvas import PANELS_ACROSS, Legend, plain
from icdbench.report.figures.style import COLUMN, DASHES, MARKERS, PAGE, PALETTE, Properties


def figure_width(chosen: str | None, panels: int) -> float:
    """In inches. Unless a width is `chosen`, a single panel takes a column."""
    return COLUMN if chosen == "column" or (chosen is None and panels == 1) else PAGE


def grid_shape(panels: int, width: float) -> tuple[int, int]:
    """Rows and columns. In a column of text, panels stand one above the other."""
    rows = ceil(panels / (PANELS_ACROSS if width == PAGE else 1))
    return rows, ceil(panels / rows)


def panel_grid(
    panels: int, width: float, height: float, legend: Legend | None
) -> tuple[Figure, list[Axes]]:
    """So many `panels` of this `height` each, which share their y axis, under any `legend`."""
    rows, columns = grid_shape(panels, width)
    figure = plain(width, rows * height + (legend.height if legend else 0))
    if legend:
        legend.draw(figure)
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for unused in grid[panels:]:
        unused.remove()
    return figure, grid[:panels]


def look_at(place: int) -> Properties:
    """The colour, marker and dashes of the series at `place`, which also tell it apart in grey."""
    return {
        "color": PALETTE[place % len(PALETTE)],
        "marker": MARKERS[place % len(MARKERS)],
        "linestyle": DASHES[place % len(DASHES)],
    }
