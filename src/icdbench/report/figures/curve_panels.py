"""A page of ROC and precision-recall panels: what `curves` and `transfer-curves` draw."""

from math import ceil
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import PANELS_ACROSS, Legend, SquareGrid, say, width_for
from icdbench.report.figures.choices import (
    MOST_MODELS,
    in_suite_order,
    labels_note,
    models_note,
)
from icdbench.report.figures.lettering import fit, inches, label_name
from icdbench.report.figures.style import PALE, Properties, look
from icdbench.report.figures.tracing import FALSE_POSITIVE_RATES, RECALLS, Trace, traces
from icdbench.report.lookup import estimate, is_pooled, prevalence
from icdbench.report.numbers import decimal
from icdbench.report.wording import sentences, split_title, transfer_withheld_note
from icdbench.runs.records import CV
from icdbench.runs.run import Run

_AXES = {"auroc": ("False positive rate", "True positive rate"), "auprc": ("Recall", "Precision")}
_CURVES = {"auroc": "ROC", "auprc": "precision-recall"}


def curve_figure(
    run: Run, title: str, opening: str, cohorts: list[str], split: str, labels: list[str]
) -> Figure:
    """A lettered block of panels, one for each label, for each kind of curve and each cohort."""
    candidates = run.ranked(cell for cell in run.cells if cell.cohort == cohorts[-1])
    if not candidates:
        raise Missing("No model finished on this cohort.")
    models = in_suite_order(run, candidates[:MOST_MODELS])
    cells = {c: [model._replace(cohort=c) for model in models] for c in cohorts}
    finished = [cell for c in cohorts for cell in cells[c] if cell in run.cells]
    curves = {cell: traces(run, cell, split, labels) for cell in finished}

    blocks = [(metric, cohort) for metric in _AXES for cohort in cohorts]
    columns = min(len(labels), PANELS_ACROSS)
    rows = ceil(len(labels) / columns)
    legend = Legend.of_models(run, models, width_for(columns), marker="")
    grid = SquareGrid(len(blocks) * rows, columns, legend)
    key = []
    for block, (metric, cohort) in enumerate(blocks):
        letter, (x_name, y_name) = ascii_uppercase[block], _AXES[metric]
        where = split_title(run, cohort, split) if len(cohorts) > 1 else ""
        key.append(
            f"{letter}: {_CURVES[metric]}, {where}" if where else f"{letter}: {_CURVES[metric]}"
        )
        for i, label in enumerate(labels):
            share = prevalence(run, cohort, split, label)
            heading = _heading(f"{letter}{i + 1}", label_name(run, label), share, grid.panel_width)
            row, column = divmod(i, columns)
            y_title = f"{where}: {y_name.lower()}" if where else y_name
            axes = grid.panel(block * rows + row, column, heading, x_name, y_title)
            found = [curves.get(cell, {}).get(label) for cell in cells[cohort]]
            if not any(found):
                say(axes, _why_empty(share))
                continue
            chance = [0, 1] if metric == "auroc" else [share, share]
            axes.plot([0, 1], chance, color=PALE, linewidth=0.8)
            for place, (cell, curve) in enumerate(zip(cells[cohort], found, strict=True)):
                style = look(run, cell) | {"marker": ""}
                area = decimal(estimate(run, cell, metric, label, split).value, 2)
                area = "1.0" if area == "1.00" else area.removeprefix("0")
                grid.subtitle(axes, area, place / MOST_MODELS, style["color"])
                if curve:
                    _draw(axes, metric, curve, style)

    caption = sentences(
        f"{opening} {'; '.join(key)}.",
        "Headings give the prevalence, then each model's AUROC or AUPRC in the legend's order.",
        "Pale lines show chance.",
        "Curves are means over the folds that hold both classes." if split == CV else "",
        "AUPRC is of the folds' pooled scores, and AUROC of the pairs within folds."
        if split == CV and is_pooled(run, "auroc")
        else "",
        "A dash marks a model with no result."
        if len(finished) < len(models) * len(cohorts)
        else "",
        labels_note(run, len(labels)),
        transfer_withheld_note(run) if split == "transfer" else "",
        models_note(run, len(models), len(candidates)),
    )
    return Figure(title, caption, grid.figure)


def _heading(panel: str, name: str, share: float, room: float) -> str:
    percent = f" ({100 * share:.2g}%)" if share < 0.1 else f" ({share:.0%})"
    return f"{panel} {fit(name, room - inches(f'{panel} {percent}'))}{percent}"


def _why_empty(share: float) -> str:
    return {0.0: "No positive cases", 1.0: "No negative cases"}.get(share, "No result")


def _draw(axes: Axes, metric: str, curve: Trace, style: Properties) -> None:
    if metric == "auroc":
        points = np.r_[0, FALSE_POSITIVE_RATES], np.r_[0, curve.true_positive_rates]
    else:
        points = RECALLS, curve.precisions
    axes.plot(*points, linewidth=0.9, scalex=False, scaley=False, **style)
