"""What remained after each filter."""

import pandas as pd

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import has_transfer
from icdbench.report.numbers import count
from icdbench.report.published.values import on_papers_data, paper
from icdbench.report.wording import sentences
from icdbench.runs.run import Run

_COUNTS = ("notes", "patients")


def build(run: Run, published: bool = False) -> Table:
    """With `published`, the paper's counts stand beside the steps that they belong to."""
    if not run.summary["funnel"]:
        raise Missing("The run's funnel was lost. Repeat the run's command to get it back.")
    funnels = {"Main": run.summary["funnel"]}
    if has_transfer(run):
        funnels["Transfer"] = run.summary["cohorts"]["transfer"]["funnel"]
    steps = [{"data": name, **step} for name, funnel in funnels.items() for step in funnel]
    theirs = paper(run).get("funnel", {}) if published else {}
    if not any(step["step"] in theirs for step in funnels["Main"]):
        theirs = {}
    data = pd.DataFrame(steps)[["data", "step", "description", *_COUNTS]]
    columns = [Column("Step", wrap=64)]
    columns += [Column(name.title(), "This run" if theirs else "") for name in _COUNTS]
    for name in _COUNTS if theirs else ():
        counts = [theirs.get(step["step"], {}).get(name) for step in funnels["Main"]]
        data[f"published_{name}"] = pd.Series(counts)
        columns.append(Column(name.title(), "Published"))
    numbers = list(data.columns[3:])
    data[numbers] = data[numbers].astype("Int64")

    blocks = len(funnels) > 1
    rows: list[Row] = []
    for step in data.to_dict("records"):
        row: Row = [step["data"], step["description"]] if blocks else [step["description"]]
        rows.append(row + [count(step[name]) for name in numbers])
    comparison = (
        "The counts may differ from the published ones."
        if on_papers_data(run)
        else "The published counts are of other data, and are not comparable."
    )
    hidden = any(step["patients"] is None for step in steps)
    caption = sentences(
        "Notes and patients left after each step.",
        f"A dash hides counts that would show a filter removing under {SMALLEST_COUNT} patients."
        if hidden
        else "",
        sentences(comparison, paper(run).get("funnel_note", "")) if theirs else "",
    )
    columns = [Column("Data"), *columns] if blocks else columns
    return Table("Funnel", caption, columns, rows, data, blocks=blocks)
