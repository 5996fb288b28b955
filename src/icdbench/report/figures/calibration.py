"""Predicted probability against observed frequency."""

from math import ceil
from typing import NamedTuple

import numpy as np

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import SquareGrid
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.style import PALE, PALETTE, SMALL_TYPE, Properties, look
from icdbench.report.lookup import ranked_or_missing
from icdbench.report.wording import sentences
from icdbench.runs.records import CV, Cell
from icdbench.runs.run import Run
from icdbench.stats.cells import titles

_BINS = 10
_MOST_VOTE_SHARES = 6  # of five voters


class Reliability(NamedTuple):
    """For each bin, its pairs of document and label, their mean score, and the share positive."""

    counts: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    brier: float

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


def reliability(truth: np.ndarray, scores: np.ndarray) -> Reliability:
    """Bin `scores`, which are probabilities, and set each bin against the `truth`."""
    truth, scores = truth.ravel(), scores.ravel()
    bins = np.minimum((scores * _BINS).astype(np.intp), _BINS - 1)
    counts = np.bincount(bins, minlength=_BINS)
    predicted, observed = (
        np.bincount(bins, values, _BINS) / np.maximum(counts, 1) for values in (scores, truth)
    )
    return Reliability(counts, predicted, observed, float(np.mean((scores - truth) ** 2)))


def _of_cell(run: Run, cell: Cell) -> Reliability | None:
    """None where the scores are margins or votes. The run does not say, so their values do."""
    parts = run.scores(cell, run.headline_split).values()
    scores = np.concatenate([part.scores for part in parts])
    if scores.min() < -1e-6 or scores.max() > 1 + 1e-6:
        return None
    if len(np.unique(scores)) <= _MOST_VOTE_SHARES:
        return None
    return reliability(run.truth[np.concatenate([part.rows for part in parts])], scores)


def build(run: Run) -> Figure:
    models = ranked_or_missing(run)
    shown: dict[Cell, Reliability] = {}
    for cell in models:
        found = _of_cell(run, cell)
        if found:
            shown[cell] = found
        if len(shown) == len(PALETTE):
            break
    if not shown:
        raise Missing("No model's scores are probabilities.")

    # Names are long, and a panel's heading is all that tells its model: so fewer, wider panels.
    columns = 1 if len(shown) == 1 else 2 if len(shown) in (2, 4) else 3
    grid = SquareGrid(ceil(len(shown) / columns), columns)
    for i, (name, (cell, bins)) in enumerate(
        zip(titles(run, list(shown)), shown.items(), strict=True)
    ):
        axes = grid.panel(*divmod(i, columns), "", "Predicted probability", "Observed frequency")
        axes.set_title(fit(name, grid.panel_width, SMALL_TYPE), size=SMALL_TYPE, pad=12)
        grid.subtitle(axes, f"Brier {bins.brier:.3f}, ECE {bins.error:.3f}")
        large = bins.counts >= SMALLEST_COUNT
        shares = bins.counts * large / bins.counts.sum()
        axes.stairs(shares, np.linspace(0, 1, _BINS + 1), fill=True, color=PALE, linewidth=0)
        axes.plot([0, 1], [0, 1], color="black", linewidth=0.5, linestyle=":")
        style: Properties = look(run, cell) | {"linestyle": "-"}
        axes.plot(bins.predicted[large], bins.observed[large], clip_on=False, **style)

    scored = "all folds" if run.headline_split == CV else "the test set"
    caption = sentences(
        f"Every pair of document and label in {scored}, in {_BINS} bins of equal width.",
        "A calibrated model follows the dotted diagonal; pale bars give each bin's share of the "
        f"pairs. Bins of under {SMALLEST_COUNT} pairs are not drawn.",
        "ECE is the expected calibration error; for it and the Brier score, lower is better.",
        f"Shown, best first, are the leading {len(shown)} of {len(models)} models; those whose "
        "scores are margins or votes are passed over."
        if len(shown) < len(models)
        else "",
    )
    return Figure("Calibration", caption, grid.figure)
