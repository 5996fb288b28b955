"""The validation score against each searched setting."""

from math import ceil
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import CHOSEN, Legend, plain
from icdbench.report.figures.choices import in_suite_order
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.style import COLUMN, PAGE, PALETTE, SMALL_TYPE, look
from icdbench.report.wording import heading, search_note, sentences
from icdbench.runs.records import CELL_COLUMNS, CV, Cell
from icdbench.runs.run import Run

_MOST_PANELS, _MOST_TICKS = 6, 10


def build(run: Run) -> Figure:
    found = _profiles(run)
    if not found:
        raise Missing("No setting was searched, or no candidate could be scored.")
    profiles = dict(list(found.items())[:_MOST_PANELS])
    searched = run.ranked(cell for lines in profiles.values() for cell in lines)
    # Each panel's own best comes first, so that none is left empty.
    leaders = [run.ranked(lines)[0] for lines in profiles.values()]
    cells = in_suite_order(run, list(dict.fromkeys(leaders + searched))[: len(PALETTE)])

    columns = 2 if len(profiles) == 4 else min(len(profiles), 3)
    rows, width = ceil(len(profiles) / columns), COLUMN if columns == 1 else PAGE
    room = 2.7 if columns < 3 else 1.7  # inches along a panel's axis
    legend = Legend([*Legend.of_models(run, cells, width).entries, ("Chosen", CHOSEN)], width)
    figure = plain(width, 2 * rows + legend.height)
    legend.draw(figure)
    for i, (setting, lines) in enumerate(profiles.items()):
        axes, values = figure.add_subplot(rows, columns, i + 1), _values(run, setting)
        for cell in filter(lines.__contains__, cells):
            axes.plot(lines[cell], **look(run, cell))
            picks = [str(chosen.get(setting)) for chosen in run.records[cell].chosen.values()]
            places = [x for x, value in enumerate(values) if str(value) in picks]
            axes.plot(places, [lines[cell][x] for x in places], **CHOSEN)
        ticks = range(0, len(values), ceil(len(values) / _MOST_TICKS))
        axes.set_xticks(ticks, [fit(str(values[x]), room / len(ticks), SMALL_TYPE) for x in ticks])
        axes.set(xlabel=fit(setting, room), ylabel=heading(run.suite.search.metric))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.set_xlim(-0.4, len(values) - 0.6)
        axes.margins(y=0.1)

    caption = sentences(
        search_note(run),
        "Rings mark each value chosen in at least one fold; scores are means over all inner folds."
        if run.headline_split == CV
        else "Rings mark the chosen values.",
        "Where a model has several settings, each point is its best over the others."
        if len(found) > 1
        else "",
        f"{len(cells)} of {len(searched)} models are shown." if len(cells) < len(searched) else "",
        f"{len(profiles)} of {len(found)} settings are shown." if len(found) > _MOST_PANELS else "",
    )
    return Figure("The search for settings", caption, figure)


def _values(run: Run, setting: str) -> list[Any]:
    values = run.suite.search.grid[setting]
    return sorted(values) if all(isinstance(value, int | float) for value in values) else values


def _profiles(run: Run) -> dict[str, dict[Cell, list[float]]]:
    """For each setting, each model's best score at each of its values; NaN where undefined."""
    rows = run.results[run.results.variant != ""].dropna(subset="value")
    cohort = next((name for name in reversed(run.cohorts) if (rows.cohort == name).any()), None)
    best = "max" if METRICS[run.suite.search.metric].higher_is_better else "min"
    profiles: dict[str, dict[Cell, list[float]]] = {name: {} for name in run.suite.search.grid}
    for key, tried in rows[rows.cohort == cohort].groupby(CELL_COLUMNS):
        variants = ";" + tried.variant + ";"
        for setting in profiles if Cell(*key) in run.distinct else ():
            scores = [
                tried.value[variants.str.contains(f";{setting}={value};", regex=False)].agg(best)
                for value in _values(run, setting)
            ]
            if pd.notna(scores).any():
                profiles[setting][Cell(*key)] = scores
    return {setting: lines for setting, lines in profiles.items() if lines}
