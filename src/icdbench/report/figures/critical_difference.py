"""The models' mean ranks, as Demšar (2006) draws them."""

from math import ceil, floor

import numpy as np
from matplotlib.ticker import MaxNLocator

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import sheet
from icdbench.report.figures.lettering import fit, inches
from icdbench.report.figures.style import PAGE, SMALL_TYPE, Properties, look
from icdbench.report.wording import sentences
from icdbench.runs.run import Run
from icdbench.stats.ranks import rank_cells

_MOST_MODELS = 16
# Inches.
_NAME_ROOM, _ELBOW = 2.2, 0.38
_RULER_Y, _AXIS_Y, _BAR_STEP, _NAME_STEP = 0.18, 0.52, 0.07, 0.17


def build(run: Run) -> Figure:
    test = rank_cells(run)
    if test is None:
        raise Missing("Ranking needs 3 models, and 2 labels or folds on which all have a score.")
    ranks, difference = test.mean_ranks.iloc[:_MOST_MODELS], test.critical_difference
    cells = {name: cell for cell in run.models for name in (run.title(cell), cell.name)}
    names = [fit(name, _NAME_ROOM, SMALL_TYPE) for name in ranks.index]
    bars = visible_bars(test.cliques, list(ranks.index))
    on_left = ceil(len(ranks) / 2)
    names_y = _AXIS_Y + 0.2 + len(bars) * _BAR_STEP
    figure, axes = sheet(PAGE, names_y + (on_left - 0.4) * _NAME_STEP)

    left = max(inches(name, SMALL_TYPE) for name in names[:on_left]) + _ELBOW + 0.1
    right = PAGE - max(inches(name, SMALL_TYPE) for name in names[on_left:]) - _ELBOW - 0.1
    first = 1 if len(ranks) == test.models else floor(ranks.iloc[0])
    last = test.models if len(ranks) == test.models else ceil(ranks.iloc[-1])
    span = [first, max(last, first + 1)]

    def x(rank: float) -> float:
        return float(np.interp(rank, span, [left, right]))

    steps = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(*span)
    ticks = [int(tick) for tick in steps if first <= tick <= span[1]]
    rule: Properties = {"color": "black", "linewidth": 0.7}
    axes.plot([left, right], [_AXIS_Y] * 2, **rule)
    axes.vlines([x(tick) for tick in ticks], _AXIS_Y - 0.04, _AXIS_Y, **rule)
    for tick in ticks:
        axes.text(x(tick), _AXIS_Y - 0.07, str(tick), ha="center", size=SMALL_TYPE)
    axes.text(left - 0.12, _AXIS_Y - 0.07, "Mean rank", ha="right", size=SMALL_TYPE)
    ruler = f"Critical difference = {difference:.2f}"
    if first + difference <= span[1]:
        axes.plot([left, x(first + difference)], [_RULER_Y] * 2, marker="|", **rule)
    else:
        ruler += ", longer than this axis"
    axes.text(left, _RULER_Y - 0.06, ruler, size=SMALL_TYPE)

    for i, (name, (title, rank)) in enumerate(zip(names, ranks.items(), strict=True)):
        # Each side's outermost model is its top line, so that no lines cross.
        row, end, outward = (i, left, -1) if i < on_left else (len(ranks) - 1 - i, right, 1)
        y, end = names_y + row * _NAME_STEP, end + outward * _ELBOW
        style: Properties = look(run, cells[title]) | {
            "linestyle": "-",
            "linewidth": 0.9,
            "markevery": [0],
        }
        axes.plot([x(rank), x(rank), end], [_AXIS_Y, y, y], **style)
        away, back = ("right", "left")[::-outward]
        axes.text(end + outward * 0.05, y, name, ha=away, va="center", size=SMALL_TYPE)
        axes.text(end, y - 0.025, f"{rank:.2f}", ha=back, size=SMALL_TYPE)
    for row, (start, stop) in enumerate(bars):
        ends = [x(ranks.iloc[start]) - 0.02, x(ranks.iloc[stop]) + 0.02]
        axes.plot(ends, [_AXIS_Y + 0.11 + row * _BAR_STEP] * 2, color="black", linewidth=2)

    metric = METRICS[run.suite.stats.metric.removesuffix("_macro")].title
    caption = sentences(
        f"Rank 1 is the best {metric}. Thick bars join models that the test cannot tell apart.",
        test.description,
        f"Only the first {len(ranks)} are drawn; ranks and test cover all {test.models}."
        if len(ranks) < test.models
        else "",
    )
    return Figure("Critical-difference diagram", caption, figure)


def visible_bars(cliques: list[list[str]], shown: list[str]) -> list[tuple[int, int]]:
    """The first and last place in `shown` of each clique, less those that another then covers."""
    bars: dict[int, int] = {}
    for clique in cliques:
        places = [i for i, name in enumerate(shown) if name in clique]
        if len(places) > 1:
            bars.setdefault(places[-1], places[0])
    return [(start, stop) for stop, start in bars.items()]
