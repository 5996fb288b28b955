"""Precision, recall and suggestions for each document, against the threshold."""

import numpy as np

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.operating_points import THRESHOLDS
from icdbench.report.artefacts import Figure
from icdbench.report.figures.canvas import Legend, plain
from icdbench.report.figures.style import PAGE, PALE, look
from icdbench.report.held_out import held_out_note, held_out_of_models
from icdbench.report.wording import sentences
from icdbench.runs.run import Run

_HEIGHT = 1.9  # inches
_ON_SCALE_FROM = 0.05  # below this threshold, the number of suggestions may run off the panel


def build(run: Run) -> Figure:
    models = held_out_of_models(run)
    legend = Legend.of_models(run, list(models), PAGE, marker="")
    figure = plain(PAGE, _HEIGHT + legend.height)
    legend.draw(figure)
    panels = figure.subplots(1, 3)
    for cell, counts in models.items():
        precision = np.where(counts.suggested >= SMALLEST_COUNT, counts.precision, np.nan)
        curves = precision, counts.recall, counts.per_document
        for axes, values in zip(panels, curves, strict=True):
            axes.plot(THRESHOLDS, values, **look(run, cell) | {"marker": ""})
    start = np.searchsorted(THRESHOLDS, _ON_SCALE_FROM)
    most = max(1, *(counts.per_document[start] for counts in models.values()))
    titles = "Precision", "Recall", "Suggestions for each document"
    for axes, title, top in zip(panels, titles, (1, 1, most), strict=True):
        axes.set(title=title, xlabel="Threshold", xlim=(0, 1), ylim=(0, 1.02 * top))
        axes.grid(color=PALE, linewidth=0.4)
    caption = sentences(
        "What is suggested at each threshold on the score.",
        held_out_note(models),
        f"Precision is not drawn where under {SMALLEST_COUNT} suggestions remain.",
    )
    return Figure("Operating curves", caption, figure)
