"""ROC, precision-recall and calibration curves, with a panel for each split."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.sample import Sample
from icdbench.report.artefacts import Missing
from icdbench.report.figures.canvas import Legend, say
from icdbench.report.figures.extracts import score_blocks
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.reliability import reliability
from icdbench.report.figures.style import PALE, Properties
from icdbench.report.figures.tracing import FALSE_POSITIVE_RATES, RECALLS, Trace, trace_in_blocks
from icdbench.report.own.lineup import Lineup, Scored, find_label
from icdbench.report.own.options import FigureChoices
from icdbench.report.own.panels import figure_width, grid_shape, look_at, panel_grid
from icdbench.report.own.values import origin
from icdbench.runs.records import Cell

AXES = {
    "roc": ("False positive rate", "True positive rate"),
    "precision-recall": ("Recall", "Precision"),
    "calibration": ("Predicted probability", "Observed frequency"),
}
_TALLEST_PANEL = 2.6  # inches


class Curve(NamedTuple):
    """A line's points."""

    x: np.ndarray
    y: np.ndarray


def curves(lineup: Lineup, choices: FigureChoices) -> dict[tuple[int, int], Curve]:
    """The curves that are defined, by the places of their split and their model."""
    found = {}
    for place, part in enumerate(lineup.scored):
        column = None
        if choices.label is not None:
            column = part.run.label_columns[find_label(part, choices.label)]
        for row, cell in lineup.present(place).items():
            if choices.plot == "calibration":
                curve = _calibration(part, cell, column)
            else:
                curve = _ranking(part, cell, column, choices.plot)
            if curve is not None:
                found[place, row] = curve
    if not found and choices.plot == "calibration":
        raise Missing("No chosen model's scores are probabilities.")
    if not found:
        raise Missing("A curve needs documents with the label, and documents without it.")
    return found


def curve_points(lineup: Lineup, found: dict[tuple[int, int], Curve]) -> pd.DataFrame:
    """The data behind the figure."""
    frames = []
    for (place, row), curve in found.items():
        part = lineup.scored[place]
        about = {"run": part.title, "model": lineup.models[row].title}
        about |= origin(part.run, lineup.present(place)[row], part.split)
        frames.append(pd.DataFrame(about | curve._asdict()))
    return pd.concat(frames, ignore_index=True)


def curves_figure(
    lineup: Lineup, found: dict[tuple[int, int], Curve], choices: FigureChoices
) -> Figure:
    """Draw the `curves`. A model that has none is not in the legend."""
    width = figure_width(choices.width, len(lineup.scored))
    changes: Properties = {"linestyle": "-"} if choices.plot == "calibration" else {"marker": ""}
    looks = {row: look_at(row) | changes for row in sorted({row for _, row in found})}
    legend = Legend([(lineup.models[row].title, look) for row, look in looks.items()], width)
    columns = grid_shape(len(lineup.scored), width)[1]
    height = min(width / columns + 0.1, _TALLEST_PANEL)
    figure, panels = panel_grid(len(lineup.scored), width, height, legend)
    x_name, y_name = AXES[choices.plot]
    for place, (axes, part) in enumerate(zip(panels, lineup.scored, strict=True)):
        drawn = [row for row in looks if (place, row) in found]
        if not drawn:
            say(axes, "No curve")
        if choices.plot != "precision-recall":
            axes.plot([0, 1], [0, 1], color=PALE, linewidth=0.8)
        for row in drawn:
            axes.plot(*found[place, row], clip_on=False, **looks[row])
        axes.set_title(fit(part.title, width / columns - 0.4))
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xlabel=x_name)
        axes.set_ylabel("" if place % columns else y_name)
    return figure


def _ranking(part: Scored, cell: Cell, column: int | None, plot: str) -> Curve | None:
    """The mean over the seeds and folds, as the areas in tables are."""
    whole = part.run.whole
    key = whole.answer_key(cell.cohort)
    traces = []
    for seed in whole.seeds(cell):
        traces += [
            _trace(key.sample({name: scores}, column=column))
            for name, scores in whole.scores(cell, part.split, seed).items()
        ]
    defined = [found for found in traces if found is not None]
    if not defined:
        return None
    mean = Trace(*np.mean(defined, axis=0))
    if plot == "roc":
        return Curve(np.r_[0, FALSE_POSITIVE_RATES], np.r_[0, mean.true_positive_rates])
    return Curve(RECALLS, mean.precisions)


def _trace(sample: Sample) -> Trace | None:
    positive = np.concatenate([block.scores[block.truth] for block in sample.document_blocks()])
    return trace_in_blocks(positive, (b.scores[~b.truth] for b in sample.document_blocks()))


def _calibration(part: Scored, cell: Cell, column: int | None) -> Curve | None:
    whole = part.run.whole
    seeds = whole.seeds(cell)
    columns = slice(None) if column is None else slice(column, column + 1)

    def blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for seed in seeds:
            for truth, scores in score_blocks(whole, whole.scores(cell, part.split, seed).values()):
                yield truth[:, columns], scores[:, columns]

    bins = reliability(blocks())
    if bins is None:
        return None
    large = bins.counts >= SMALLEST_COUNT * len(seeds)
    return Curve(bins.predicted[large], bins.observed[large])
