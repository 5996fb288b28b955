"""Error analysis: how chosen models do on groups of labels and of documents."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Column, Figure, Missing, Row, Table
from icdbench.report.formats.layout import with_width
from icdbench.report.label_choice import has_many_labels
from icdbench.report.lookup import Estimate
from icdbench.report.numbers import count
from icdbench.report.own import captions
from icdbench.report.own.group_results import measure_groups
from icdbench.report.own.groups import TITLES, Group, Inapplicable, TooSmall, find_groups
from icdbench.report.own.lineup import Lineup, find_label
from icdbench.report.own.options import OF_LABELS, ErrorChoices
from icdbench.report.own.small_groups import WHERE_SHOWN, Scope, withholds
from icdbench.report.own.values import chosen_metrics, label_phrase, origin, printed
from icdbench.report.wording import listed, sentences, withheld_note
from icdbench.runs.records import CV
from icdbench.runs.run import Run

OwnColumns = Mapping[str, Sequence[str]]  # by name, a value for each document of the run

_USUAL = ("frequency", "chapter", "length", "sex", "age")


class Line(NamedTuple):
    """A row of the analysis. `by` names its grouping, and `title` is that grouping's heading."""

    by: str
    title: str
    group: Group


def error_analysis(run: Run, choices: ErrorChoices, own: OwnColumns) -> Table | Figure:
    """The table, or its plot. By default, of the best model and each grouping that fits."""
    lineup = Lineup.of([(run, "")], choices.models, {choices.split: ""} if choices.split else {})
    lineup = lineup if choices.models else lineup.first(1)
    cohorts = {cell.cohort for cell in lineup.present(0).values()}
    if len(cohorts) > 1:
        raise Missing("The models are of different cohorts. Analyse one cohort at a time.")
    [part] = lineup.scored
    column = None if choices.label is None else run.label_columns[find_label(part, choices.label)]
    scope = Scope(run, cohorts.pop(), part.split, column)
    if withholds(run) and scope.is_small(scope.rows >= 0):
        raise Missing(f"Too few of the scored patients have the label, or any. {WHERE_SHOWN}")

    usual = ["precision", "recall", "f1"]
    usual = usual if choices.label is not None else [f"{name}_micro" for name in usual]
    metrics = chosen_metrics(
        choices, usual[-1:] if choices.plot or len(lineup.models) > 1 else usual
    )
    lines, left_out = _lines(scope, choices, own)
    values = _values(scope, lineup, lines, list(metrics))

    groupings = dict.fromkeys(choices.by.get(line.by) or line.by for line in lines[1:])
    named = ["label frequency" if name == "frequency" else name for name in groupings]
    title = choices.title or f"Results by {listed(named)}"
    notes = _caption(scope, lineup, choices, lines, metrics)
    if (values["value"].notna() & values["low"].isna()).any():
        notes.append("A value with no interval has too few patients or hits for one.")
    caption = captions.caption(choices, *notes, *left_out)
    if choices.plot:
        from icdbench.report.own.dots import groups_figure

        return Figure(title, caption, groups_figure(lineup, values, metrics, choices), data=values)
    columns, rows = _cells(lineup, lines, values, metrics, choices)
    return with_width(Table(title, caption, columns, rows, values, blocks=True), choices.width)


def _lines(scope: Scope, choices: ErrorChoices, own: OwnColumns) -> tuple[list[Line], list[str]]:
    """The rows, and why any chosen grouping has none."""
    usual = [name for name in _USUAL if choices.label is None or name not in OF_LABELS]
    if not has_many_labels(scope.run):
        usual = [name for name in usual if name != "chapter"]
    lines, reasons, too_small = [Line("all", "All", Group(""))], [], []
    for by, title in (choices.by or dict.fromkeys(usual, "")).items():
        try:
            if by in choices.own_columns and by not in own:
                raise Missing(f"The column '{by}' has not been read from the run's data.")
            groups = find_groups(scope, by, own.get(by))
        except TooSmall:
            too_small.append(title or by)
            continue
        except Missing as reason:
            if choices.by or not isinstance(reason, Inapplicable):
                reasons.append(str(reason))
            continue
        if len(groups) == 1 and not choices.by:
            continue
        title = title or (by if by in own else TITLES[by.lower()])
        lines += [Line(by, title, group) for group in groups]
    reasons = list(dict.fromkeys(reasons))
    if too_small:
        reasons.append(f"The groups by {listed(too_small)} are too small to be shown.")
    if len(lines) == 1:
        why = " ".join(reasons) or "The data has nothing that divides it into groups."
        raise Missing(sentences(why, WHERE_SHOWN if too_small else ""))
    return lines, reasons


def _values(scope: Scope, lineup: Lineup, lines: list[Line], metrics: list[str]) -> pd.DataFrame:
    """A row for each model, line and metric, in that order."""
    run = scope.run
    present = run.sparse_truth[scope.rows].sum(axis=0) > 0
    records: list[dict[str, Any]] = []
    for row, cell in lineup.present(0).items():
        measured = measure_groups(scope, cell, [line.group for line in lines], metrics)
        for (by, title, group), estimates in zip(lines, measured, strict=True):
            about = {"model": lineup.models[row].title} | origin(run, cell, scope.split)
            about |= {"by": by, "grouping": title, "group": group.name}
            about["documents"] = len(scope.rows if group.rows is None else group.rows)
            about["labels"] = None
            if group.rows is None and scope.column is None:
                among = present if group.columns is None else present[group.columns]
                about["labels"] = int(among.sum())
            for metric, found in estimates.items():
                records.append(about | {"metric": metric} | found._asdict())
    return pd.DataFrame(records).astype({"labels": "Int64"})


def _cells(
    lineup: Lineup,
    lines: list[Line],
    values: pd.DataFrame,
    metrics: dict[str, str],
    choices: ErrorChoices,
) -> tuple[list[Column], list[Row]]:
    sizes = {}
    if any(line.group.columns is not None for line in lines):
        sizes["labels"] = "Labels"
    if any(line.group.rows is not None for line in lines):
        sizes["documents"] = "Documents"
    columns = [Column("Grouped by", wrap=16), Column("Group", wrap=40)]
    columns += map(Column, sizes.values())
    for model in lineup.models:
        if len(lineup.models) == 1:
            columns += map(Column, metrics.values())
        elif len(metrics) == 1:
            columns.append(Column(model.title, next(iter(metrics.values()))))
        else:
            columns += [Column(title, model.title) for title in metrics.values()]

    records = values.to_dict("records")
    rows: list[Row] = []
    for place, line in enumerate(lines):
        mine = [r for at, r in enumerate(records) if at // len(metrics) % len(lines) == place]
        blank = "labels" if line.group.rows is not None else "documents" if place else None
        row: Row = [line.title, line.group.name]
        row += ["" if size == blank else count(mine[0][size]) for size in sizes]
        for record in mine:
            found = Estimate(record["value"], record["low"], record["high"])
            row.append(printed(choices, record["metric"], found, "interval"))
        rows.append(row)
    return columns, rows


def _caption(
    scope: Scope, lineup: Lineup, choices: ErrorChoices, lines: list[Line], metrics: dict[str, str]
) -> list[str]:
    who = lineup.models[0].title if len(lineup.models) == 1 else "Each model"
    where = "on the folds' pooled scores" if scope.split == CV else captions.where(lineup)
    seeds = captions.seeds_phrase(lineup)
    how = [f"{who}{label_phrase(lineup, choices.label)} {where}"]
    how += ["in percent"] if choices.percent else []
    how += [f"averaged over {seeds}"] if seeds else []
    averages = {METRICS[name].average for name in metrics}
    of_labels = any(line.group.columns is not None for line in lines)
    of_documents = any(line.group.rows is not None for line in lines)
    return [
        f"{', '.join(how)}, with {captions.intervals_phrase(lineup)}.",
        "A label's frequency is its number of training documents."
        if any(line.by.lower() == "frequency" for line in lines)
        else "",
        "Only labels with a scored positive are counted." if of_labels and not choices.plot else "",
        "Macro values cover the labels that a group has, so they differ in what they average."
        if "macro" in averages and of_documents
        else "",
        "Metrics of whole documents are undefined for groups of labels."
        if "documents" in averages and of_labels
        else "",
        f"Groups with under {SMALLEST_COUNT} patients are pooled with others."
        if withholds(scope.run) and of_documents
        else "",
        withheld_note(scope.run) if of_labels else "",
    ]
