"""From the sources to the cohorts, with counts and demographics (2021, Fig. 1)."""

from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from icdbench.datasets.demographics import ATTRIBUTES
from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.bars import hidden_note
from icdbench.report.figures.canvas import sheet
from icdbench.report.figures.lettering import fit, inches
from icdbench.report.figures.style import COLUMN, PAGE, SLATE, SMALL_TYPE, Properties
from icdbench.report.numbers import count, percent
from icdbench.report.wording import sentences, split_title
from icdbench.runs.records import DataRecord
from icdbench.runs.run import Run

_MOST_VALUES = 5
# Inches.
_MARGIN, _PAD, _TITLE, _LINE, _ARROW = 0.03, 0.07, 0.22, 0.13, 0.3


class Row(NamedTuple):
    """A name and two columns of numbers."""

    name: str
    first: str = ""
    second: str = ""
    heading: bool = False


class Box(NamedTuple):
    """A source or a cohort, as it is drawn."""

    title: str
    rows: list[Row]


def build(run: Run) -> Figure:
    described, transfer = run.summary["cohorts"], run.manifest.transfer
    if not run.summary["funnel"]:
        raise Missing("The run's funnel was lost. Repeat the run's command to get it back.")
    sources = [_source(run.manifest.data, run.summary["funnel"])]
    cohorts = [_cohort(_title(run, name), described[name]) for name in reversed(run.cohorts)]
    if transfer:
        sources.append(_source(transfer, described["transfer"]["funnel"]))
        cohorts.append(_cohort("Transfer", described["transfer"]))

    width = PAGE if len(cohorts) > 1 else COLUMN
    upper, lower = _height(sources), _height(cohorts)
    top = _MARGIN + upper + _ARROW
    figure, axes = sheet(width, top + lower + _MARGIN)
    _draw_row(axes, sources, width, _MARGIN)
    spans = _draw_row(axes, cohorts, width, top)
    for left, right in [spans[0], spans[-1]][: len(sources)]:
        _arrow(axes, ((left + right) / 2, top - _ARROW), ((left + right) / 2, top))
    if len(run.cohorts) > 1:
        _arrow(axes, (spans[0][1], top + lower / 2), (spans[1][0], top + lower / 2))

    hidden = any(row.first == "hidden" for box in sources + cohorts for row in box.rows)
    caption = sentences(
        "Above, the notes and patients that each filter leaves. Below, the documents that result, "
        "and their patients as of each one's first document.",
        "Cohort 1 is a random subset of Cohort 2." if len(run.cohorts) > 1 else "",
        "Its demographics are left out where they would help to work out a small count."
        if len(run.cohorts) > 1 and _has_fewer_tables(run)
        else "",
        hidden_note("“Hidden”") if hidden else "",
    )
    return Figure("The cohorts", caption, figure)


def _has_fewer_tables(run: Run) -> bool:
    subset, whole = (run.summary["cohorts"][name]["demographics"] for name in run.cohorts)
    return any(whole[name] and not subset[name] for name in ATTRIBUTES)


def _title(run: Run, cohort: str) -> str:
    return split_title(run, cohort, run.headline_split) if len(run.cohorts) > 1 else "Cohort"


def _source(data: DataRecord, funnel: list[dict[str, Any]]) -> Box:
    name = data.title.partition(",")[0]  # what follows a comma describes the labels
    steps = []
    for step in funnel:
        if step["patients"] is None:
            steps.append(Row(step["description"], "hidden"))
        else:
            steps.append(
                Row(step["description"], count(step["notes"]).text, count(step["patients"]).text)
            )
    return Box(
        f"Synthetic: {name}" if data.synthetic else name,
        [Row("", "Notes", "Patients", heading=True), *steps],
    )


def _cohort(title: str, cohort: dict[str, Any]) -> Box:
    def sizes(name: str, counts: dict[str, Any]) -> Row:
        return Row(name, count(counts["documents"]).text, count(counts["patients"]).text)

    rows = [Row("", "Documents", "Patients", heading=True), sizes("All", cohort)]
    if not cohort["splits"].keys().isdisjoint({"validation", "test"}):
        rows += [sizes(name.capitalize(), part) for name, part in cohort["splits"].items()]
    people = cohort["demographics"]
    median = people["age_median"]
    if median is not None:
        rows += [
            Row("Age", heading=True),
            Row("Median", "over 89" if median > 89 else f"{median:.0f}"),
        ]
    for name in ("sex", "ethnicity"):
        if people[name]:
            rows += [
                Row(name.capitalize(), "Patients", "Share", heading=True),
                *_shares(people[name], cohort["patients"]),
            ]
    return Box(title, rows)


def _shares(counts: dict[str, int | None], patients: int) -> list[Row]:
    largest = sorted(counts.items(), key=lambda item: -(item[1] or 0))
    rows = [
        Row(value, "hidden") if n is None else Row(value, count(n).text, percent(n / patients).text)
        for value, n in largest
    ]
    more = len(rows) - _MOST_VALUES
    return [*rows[:_MOST_VALUES], Row(f"and {more} more")] if more > 1 else rows


def _height(boxes: list[Box]) -> float:
    return _TITLE + max(len(box.rows) for box in boxes) * _LINE + 1.5 * _PAD


def _draw_row(axes: Axes, boxes: list[Box], room: float, top: float) -> list[tuple[float, float]]:
    """Draw boxes of one size side by side, and return the left and right edge of each."""
    width = (room - 2 * _MARGIN - _ARROW * (len(boxes) - 1)) / len(boxes)
    lefts = [_MARGIN + i * (width + _ARROW) for i in range(len(boxes))]
    for box, left in zip(boxes, lefts, strict=True):
        axes.add_patch(Rectangle((left, top), width, _height(boxes), fill=False, ec=SLATE, lw=0.7))
        axes.add_patch(Rectangle((left, top), width, _TITLE, color=SLATE, lw=0.7))
        axes.text(left + _PAD, top + 0.15, fit(box.title, width - 2 * _PAD), color="white")
        _draw_table(axes, box.rows, left + _PAD, left + width - _PAD, top + _TITLE + _PAD / 2)
    return [(left, left + width) for left in lefts]


def _draw_table(axes: Axes, rows: list[Row], left: float, right: float, top: float) -> None:
    middle = right - max(inches(row.second, SMALL_TYPE) for row in rows) - 0.14
    for i, row in enumerate(rows, start=1):
        name = fit(row.name, middle - left - inches(row.first, SMALL_TYPE) - 0.06, SMALL_TYPE)
        style: Properties = {"size": SMALL_TYPE, "weight": "bold" if row.heading else "normal"}
        cells = (left, name, "left"), (middle, row.first, "right"), (right, row.second, "right")
        for x, text, side in cells:
            if text:
                axes.text(x, top + i * _LINE - 0.02, text, ha=side, **style)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": SLATE, "shrinkA": 0})
