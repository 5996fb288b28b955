"""The best models with and without merging, beside a published benchmark (2019, Fig. 7)."""

from math import isnan

from icdbench.evaluation.catalogue import METRICS
from icdbench.registry import FLOOR
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import plain
from icdbench.report.figures.lettering import fit
from icdbench.report.figures.style import GREY, PAGE, SMALL_TYPE, look
from icdbench.report.lookup import estimate
from icdbench.report.numbers import decimal
from icdbench.report.wording import heading, merging_note, scored_on, sentences
from icdbench.runs.records import OUTSIDE, Cell
from icdbench.runs.run import Run

# Published by Purushotham et al. (2018) for the code groups, as Gangavarapu et al. quote them.
PUBLISHED = {"paper_auroc": 0.7772, "paper_auprc": 0.6008}
_NAME_ROOM = 2.2  # inches


def build(run: Run) -> Figure:
    best = _best_by_aggregation(run)
    merges = run.summary.get("merging", {})
    if {aggregation in merges for aggregation in best} != {True, False}:
        raise Missing("It needs a model with merging and one without.")
    comparable = run.suite.labels.scheme == "groups"
    floor = next((cell for cell in run.ranked() if cell.classifier == FLOOR), None)
    names = [_name(run, cell) for cell in best.values()]
    if comparable:
        names.append("Published\nPurushotham et al. (2018)")

    figure = plain(PAGE, 0.5 + 0.38 * len(names))
    panels = figure.subplots(1, len(PUBLISHED), sharey=True)
    for axes, (metric, published) in zip(panels, PUBLISHED.items(), strict=True):
        ends = []
        for y, cell in enumerate(best.values()):
            value, low, high = estimate(run, cell, metric)
            if not isnan(value):
                axes.barh(y, value, 0.6, color=look(run, cell)["color"])
                axes.plot([low, high], [y, y], color="black", linewidth=0.8, marker="|")
            ends.append((value, max(0, value, high)))
        if comparable:
            axes.barh(len(best), published, 0.6, color="white", ec=GREY, hatch="////", lw=0.6)
            ends.append((published, published))
        for y, (value, end) in enumerate(ends):
            axes.text(end + 0.02, y, decimal(value, 4), va="center", size=SMALL_TYPE)
        if floor:
            value = estimate(run, floor, metric).value
            axes.axvline(value, color="black", linestyle=":", linewidth=0.8)
        axes.set(xlim=(0, 1), xlabel=heading(metric))
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)

    caption = sentences(
        f"Each aggregation's best model by {METRICS[run.suite.stats.metric].title}, "
        f"{scored_on(run)}, with 95% intervals.",
        "The dotted line is the majority floor." if floor else "",
        *(merging_note(run, aggregation) for aggregation in best),
        "Hatched bars are published values, from MIMIC-III's structured data: they were not "
        "measured on this run's documents."
        if comparable
        else "",
    )
    return Figure("With and without merging", caption, figure)


def _best_by_aggregation(run: Run) -> dict[str, Cell]:
    place = {run.computation(cell): i for i, cell in enumerate(run.ranked())}
    cells = [c for c in run.cells if c.cohort == run.cohorts[-1] and c.aggregation != OUTSIDE]
    return {
        aggregation: min(
            (cell for cell in cells if cell.aggregation == aggregation),
            key=lambda cell: place[run.computation(cell)],
        )
        for aggregation in dict.fromkeys(cell.aggregation for cell in cells)
    }


def _name(run: Run, cell: Cell) -> str:
    aggregation = run.records[cell].titles["aggregation"]
    lines = f"{aggregation} aggregation", run.title(cell).removesuffix(f" ({aggregation.lower()})")
    return "\n".join(fit(line, _NAME_ROOM, SMALL_TYPE) for line in lines)
