"""How much scores vary when the training notes are resampled (2021, Fig. 4)."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import Legend, plain, width_for
from icdbench.report.figures.choices import (
    MOST_MODELS,
    in_suite_order,
    labels_note,
    models_note,
    shown_labels,
)
from icdbench.report.figures.lettering import fit, label_name
from icdbench.report.figures.style import GREY, SMALL_TYPE, Properties, look
from icdbench.report.wording import heading, plural, sentences, split_title
from icdbench.runs.records import CELL_COLUMNS, Cell
from icdbench.runs.run import Run

_PANELS = {"A": "auroc", "B": "auprc"}


def build(run: Run) -> Figure:
    rows = run.results[run.results["resample"] != ""]
    by_cell = {Cell(*key): part for key, part in rows.groupby(CELL_COLUMNS)}
    candidates = run.ranked(by_cell)
    if not candidates:
        raise Missing(
            "The run has no training bootstrap: it needs a hold-out design and resamples."
        )
    cells, labels = in_suite_order(run, candidates[:MOST_MODELS]), shown_labels(run)

    width = width_for(len(labels))
    legend = Legend.of_models(run, cells, width, linestyle="")
    figure = plain(width, 3.8 + legend.height)
    legend.draw(figure)
    places = np.arange(len(labels))
    names = [fit(label_name(run, x), (width - 0.8) / len(labels), SMALL_TYPE) for x in labels]
    for axes, (letter, metric) in zip(figure.subplots(2), _PANELS.items(), strict=True):
        defined = np.zeros(len(labels), bool)
        for i, cell in enumerate(cells):
            values = by_cell[cell][by_cell[cell].metric == metric].groupby("label").value
            summaries = values.mean(), values.quantile(0.025), values.quantile(0.975)
            mean, low, high = (summary.reindex(labels).to_numpy() for summary in summaries)
            x, style = places + 0.13 * (i - (len(cells) - 1) / 2), look(run, cell)
            axes.vlines(x, low, high, color=style["color"])
            axes.plot(x, mean, **style | {"linestyle": ""})
            defined |= ~np.isnan(mean)
        across = axes.get_xaxis_transform()
        for place in places[~defined]:
            words: Properties = {"ha": "center", "va": "center", "size": SMALL_TYPE, "color": GREY}
            why = f"Only one\nclass in the\n{run.headline_split} set"
            axes.text(place, 0.5, why, transform=across, **words)
        axes.vlines(places[1:] - 0.5, 0, 1, transform=across, color="0.9", linewidth=0.5)
        axes.set_xticks(places, names)
        axes.tick_params(axis="x", length=0)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        bottom, top = axes.get_ylim() if defined.any() else (0, 1)
        axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(max(bottom, -0.03), min(top, 1.03)))
        axes.set(title=letter, ylabel=heading(metric))

    whose = f"{split_title(run, cells[0].cohort, 'test')}'s" if len(run.cohorts) > 1 else "the"
    caption = sentences(
        f"Each classifier was refitted on {plural(rows['resample'].nunique(), 'resample')} of "
        f"{whose} training documents, and scored on one fixed {run.headline_split} set: the mean, "
        "and the 2.5th to 97.5th percentile, of AUROC (A) and AUPRC (B). This shows how stable "
        f"training is. It is not a confidence interval for the {run.headline_split} score.",
        labels_note(run, len(labels)),
        models_note(run, len(cells), len(candidates)),
    )
    return Figure("Training stability", caption, figure)
