"""Predicted probability against observed frequency."""

from math import ceil

import numpy as np

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import SquareGrid
from icdbench.report.figures.extracts import extract
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.reliability import BINS, Reliability
from icdbench.report.figures.style import PALE, PALETTE, SMALL_TYPE, Properties, look
from icdbench.report.label_choice import has_many_labels
from icdbench.report.lookup import ranked_or_missing
from icdbench.report.wording import scored_rows, sentences
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.cells import titles


def build(run: Run) -> Figure:
    models = ranked_or_missing(run)
    shown: dict[Cell, Reliability] = {}
    for cell in models:
        found = extract(run, cell, run.headline_split).reliability
        if found:
            shown[cell] = found
        if len(shown) == len(PALETTE):
            break
    if not shown:
        raise Missing("No model's scores are probabilities.")

    # Names are long, and a panel's heading is all that tells its model: so fewer, wider panels.
    columns = 1 if len(shown) == 1 else 2 if len(shown) in (2, 4) else 3
    digits = 5 if has_many_labels(run) else 3  # nearly all pairs are then easy negatives
    grid = SquareGrid(ceil(len(shown) / columns), columns)
    for i, (name, (cell, bins)) in enumerate(
        zip(titles(run, list(shown)), shown.items(), strict=True)
    ):
        axes = grid.panel(*divmod(i, columns), "", "Predicted probability", "Observed frequency")
        axes.set_title(fit(name, grid.panel_width, SMALL_TYPE), size=SMALL_TYPE, pad=12)
        grid.subtitle(axes, f"Brier {bins.brier:.{digits}f}, ECE {bins.error:.{digits}f}")
        large = bins.counts >= SMALLEST_COUNT
        shares = bins.counts * large / bins.counts.sum()
        axes.stairs(shares, np.linspace(0, 1, BINS + 1), fill=True, color=PALE, linewidth=0)
        axes.plot([0, 1], [0, 1], color="black", linewidth=0.5, linestyle=":")
        style: Properties = look(run, cell) | {"linestyle": "-"}
        axes.plot(bins.predicted[large], bins.observed[large], clip_on=False, **style)

    caption = sentences(
        f"Every pair of document and label in {scored_rows(run)}, in {BINS} bins of equal width.",
        "A calibrated model follows the dotted diagonal; pale bars give each bin's share of the "
        f"pairs. Bins of under {SMALLEST_COUNT} pairs are not drawn.",
        "ECE is the expected calibration error; for it and the Brier score, lower is better.",
        f"Shown, best first, are the leading {len(shown)} of {len(models)} models; those whose "
        "scores are margins or votes are passed over."
        if len(shown) < len(models)
        else "",
    )
    return Figure("Calibration", caption, grid.figure)
