"""Values as dots on their intervals, with a panel for each metric."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from icdbench.report.figures.canvas import Legend
from icdbench.report.figures.lettering import fit, printable
from icdbench.report.figures.style import SMALL_TYPE
from icdbench.report.own.lineup import Lineup
from icdbench.report.own.options import MetricChoices
from icdbench.report.own.panels import figure_width, look_at, panel_grid
from icdbench.report.own.values import scale

# Inches.
_ROW, _DOT, _AXIS, _LONGEST_NAME = 0.1, 0.07, 0.5, 1.7


def scores_figure(
    lineup: Lineup, values: pd.DataFrame, metrics: dict[str, str], choices: MetricChoices
) -> Figure:
    """A row for each model, and a series for each split. `values` are the `stored_values`."""
    places = values.index.to_frame()
    points = values.assign(series=places[0], row=places[1])
    names = [model.title for model in lineup.models]
    return _dots(points, names, [], [part.title for part in lineup.scored], metrics, choices)


def groups_figure(
    lineup: Lineup, values: pd.DataFrame, metrics: dict[str, str], choices: MetricChoices
) -> Figure:
    """A row for each group, under its grouping's heading, and a series for each model."""
    lines = values[["by", "grouping", "group"]].drop_duplicates()
    names: list[str] = []
    headings, rows = [], []
    for is_first, line in zip(~lines["by"].duplicated(), lines.itertuples(), strict=True):
        if is_first:
            headings.append(len(names))
            names.append(line.grouping)
        if line.group:
            names.append(line.group)
        rows.append(len(names) - 1)
    series, line_places = np.divmod(np.arange(len(values)) // len(metrics), len(lines))
    points = values.assign(series=series, row=np.array(rows)[line_places])
    titles = [model.title for model in lineup.models]
    return _dots(points, names, headings, titles, metrics, choices)


def _dots(
    points: pd.DataFrame,
    names: list[str],
    headings: list[int],
    series: list[str],
    metrics: dict[str, str],
    choices: MetricChoices,
) -> Figure:
    """`points` have a ``row`` and a ``series``. Of the rows' `names`, the `headings` are bold."""
    width = figure_width(choices.width, len(metrics))
    looks = [look_at(place) | {"linestyle": ""} for place in range(len(series))]
    legend = Legend(list(zip(series, looks, strict=True)), width) if len(series) > 1 else None
    row_height = _ROW + _DOT * len(series)
    height = max(len(names) * row_height, 1) + _AXIS
    figure, panels = panel_grid(len(metrics), width, height, legend)
    for axes, (metric, title) in zip(panels, metrics.items(), strict=True):
        factor = scale(choices, metric)
        for place, found in points[points["metric"] == metric].groupby("series"):
            y = found["row"] + (place - (len(series) - 1) / 2) * _DOT / row_height
            axes.hlines(y, factor * found["low"], factor * found["high"], looks[place]["color"])
            axes.plot(factor * found["value"], y, **looks[place])
        rules = headings[1:] if headings else range(1, len(names))
        for row in rules:
            axes.axhline(row - 0.5, color="0.88", linewidth=0.5)
        axes.set_yticks(range(len(names)), [fit(name, _LONGEST_NAME, SMALL_TYPE) for name in names])
        for row, tick in enumerate(axes.get_yticklabels()):
            tick.set_fontweight("bold" if row in headings else "normal")
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        axes.grid(axis="x", color="0.94", linewidth=0.5)
        axes.set_xlabel(printable(title) + (" (%)" if factor > 1 else ""))
        axes.set(ylim=(len(names) - 0.5, -0.5), axisbelow=True)
    return figure
