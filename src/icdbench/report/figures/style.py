"""What all figures share: widths, type, colours, and one look for each model."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import matplotlib.style
import seaborn

from icdbench.registry import FLOOR
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

COLUMN, PAGE = 3.4, 7.0  # inches: one column of a journal's two, and both
TYPE, SMALL_TYPE = 7.5, 6.5  # points

_COLOURBLIND = seaborn.color_palette("colorblind").as_hex()
# No yellow, which is too pale for text, and no grey. The most distinct come first.
PALETTE = [_COLOURBLIND[i] for i in (0, 1, 2, 4, 3, 9, 5, 6)]
BLUE, RED = _COLOURBLIND[0], _COLOURBLIND[3]
SLATE, GREY, PALE = "#4d5d6c", "#767676", "#d9d9d9"  # for what is not one of the best models
MARKERS = "osD^vPX<"
DASHES = ["-", "--", "-.", ":"]

Properties = dict[str, Any]  # keyword arguments of a Matplotlib artist

_SETTINGS = {
    "font.size": TYPE,
    "axes.titlesize": TYPE,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.titley": 1.0,  # a fixed place saves measuring the ticks at every draw
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "hatch.linewidth": 0.5,
    "text.parse_math": False,  # names may hold dollar signs
    "text.hinting": "no_hinting",  # so that text is as wide in the PNG as in the PDF
    **{f"{axis}tick.labelsize": SMALL_TYPE for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
}


@contextmanager
def house_style() -> Iterator[None]:
    """Matplotlib's settings for making or drawing a figure, whatever the user's own are."""
    with matplotlib.style.context(_SETTINGS, after_reset=True):
        yield


def look(run: Run, cell: Cell) -> dict[str, Any]:
    """A model's `color`, `marker` and `linestyle`: the same in every figure and cohort."""
    return _looks(run).get(cell[1:], {"color": GREY, "marker": "x", "linestyle": ":"})


@lru_cache(maxsize=1)
def _looks(run: Run) -> dict[tuple[str, ...], dict[str, Any]]:
    """Only so many colours can be told apart: the best models get them, and the rest are grey."""
    order = sorted(run.ranked(), key=lambda cell: cell.classifier == FLOOR)
    # In the suite's order, so that a model keeps its colour when the ranking changes.
    order[: len(PALETTE)] = sorted(order[: len(PALETTE)], key=run.cells.index)
    looks = {}
    for i, cell in enumerate(order):
        coloured = i < len(PALETTE) and cell.classifier != FLOOR
        looks[run.computation(cell)] = {
            "color": PALETTE[i] if coloured else GREY,
            "marker": MARKERS[i % len(MARKERS)],
            "linestyle": DASHES[(i + i // len(MARKERS)) % len(DASHES)],
        }
    whole = [cell for cell in run.cells if cell.cohort == run.cohorts[-1]]
    return {cell[1:]: looks[run.computation(cell)] for cell in whole}
