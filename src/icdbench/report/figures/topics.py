"""Heat maps of the leading terms in the leading topics (2019, Fig. 5)."""

from math import ceil
from string import ascii_lowercase

import numpy as np
import seaborn
from matplotlib.ticker import MaxNLocator

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import plain
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.style import COLUMN, PAGE, SMALL_TYPE
from icdbench.report.wording import sentences
from icdbench.runs.run import Run

_ACROSS, _MOST_PANELS = 3, 6


def build(run: Run) -> Figure:
    found = run.detail("topics") or {}
    titles = {cell.embedding: run.records[cell].titles["embedding"] for cell in run.cells}
    names = [name for name in titles if found.get(name)]
    if not names:
        raise Missing("The run has no topic model.")
    shown = names[:_MOST_PANELS]

    columns = min(len(shown), _ACROSS)
    rows, width = ceil(len(shown) / columns), COLUMN if columns == 1 else PAGE
    figure = plain(width, 2.3 * rows)
    for i, name in enumerate(shown):
        axes, model = figure.add_subplot(rows, columns, i + 1), found[name]
        seaborn.heatmap(
            100 * np.transpose(model["weights"]),
            vmin=0,
            cmap="mako_r",
            linewidths=0.4,
            xticklabels=model["topics"],
            yticklabels=[fit(term, 0.75, SMALL_TYPE) for term in model["terms"]],
            cbar_kws={"ticks": MaxNLocator(4), "format": "{x:g}%", "aspect": 25},
            ax=axes,
        )
        axes.tick_params(length=0, rotation=0)
        axes.set_xlabel("Topic")
        axes.set_title(fit(f"({ascii_lowercase[i]}) {titles[name]}", width / columns - 0.7))
    caption = sentences(
        "The probability of the leading terms in each model's most prevalent topics, the most "
        "prevalent on the left. Each panel has its own scale.",
        f"The first {len(shown)} of {len(names)} topic models are shown." if shown != names else "",
    )
    return Figure("Terms and topics", caption, figure, private=True)
