"""A table of chosen models and metrics, on one run or several."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Column, Entry, Row, Table
from icdbench.report.formats.layout import with_width
from icdbench.report.lookup import Estimate
from icdbench.report.numbers import UNDEFINED, embolden_best
from icdbench.report.own import captions
from icdbench.report.own.lineup import Lineup
from icdbench.report.own.marks import Marks, find_marks
from icdbench.report.own.options import TableChoices
from icdbench.report.own.values import chosen_metrics, label_phrase, printed, scale, stored_values
from icdbench.runs.run import Run


def results_table(runs: Sequence[tuple[Run, str]], choices: TableChoices) -> Table:
    """The models in rows, and the metrics of each of the `runs`, with its title, in columns."""
    lineup = Lineup.of(runs, choices.models, dict(choices.splits.items()))
    usual = [lineup.runs[0].suite.stats.metric, "auroc_macro", "f1_macro", "f1_micro"]
    metrics = chosen_metrics(choices, usual if choices.label is None else ["auroc", "auprc", "f1"])
    values = stored_values(lineup, list(metrics), choices.label)
    marks = find_marks(lineup, list(metrics), choices)
    spread = choices.spread or ("sd" if values["sd"].notna().any() else "none")
    values = _with_tests(values, marks)

    places = range(len(lineup.scored))
    blocks = [_block(lineup, place, list(metrics), values, choices, spread) for place in places]
    names: list[Row] = [[model.title] for model in lineup.models]
    columns = [Column("Model", wrap=40)]
    stacked = choices.stack and len(blocks) > 1
    if stacked:
        columns = [Column("", wrap=16), *columns, *map(Column, metrics.values())]
        rows: list[Row] = [
            [part.title, *names[row], *block[row]]
            for place, (part, block) in enumerate(zip(lineup.scored, blocks, strict=True))
            for row in lineup.present(place)
        ]
    else:
        columns += [Column(name, part.title) for part in lineup.scored for name in metrics.values()]
        rows = [
            [*name, *(entry for block in blocks for entry in block[row])]
            for row, name in enumerate(names)
        ]

    in_percent = [scale(choices, metric) > 1 for metric in metrics]
    has_dash = any(cell == UNDEFINED for row in rows for cell in row)
    caption = captions.caption(
        choices,
        f"{'Percentages' if all(in_percent) else 'Values'}"
        f"{label_phrase(lineup, choices.label)} {captions.where(lineup)}.",
        "Shares are in percent." if any(in_percent) and not all(in_percent) else "",
        _spread_note(lineup, values, spread),
        "Bold: the best." if len(lineup.models) > 1 else "",
        marks.legend.replace("column", "column and block") if stacked else marks.legend,
        "A dash: not run, or undefined." if has_dash else "",
    )
    data = values.reset_index(drop=True)
    table = Table(choices.title or "Results", caption, columns, rows, data, blocks=stacked)
    return with_width(table, choices.width)


def _with_tests(values: pd.DataFrame, marks: Marks) -> pd.DataFrame:
    tested = [marks.tested.get(place) for place in values.index]
    return values.assign(
        mark=[found.mark if found else "" for found in tested],
        p=[found.comparison.p if found else None for found in tested],
        adjusted_p=[found.comparison.adjusted_p if found else None for found in tested],
    ).astype({"p": float, "adjusted_p": float})


def _block(
    lineup: Lineup,
    place: int,
    metrics: list[str],
    values: pd.DataFrame,
    choices: TableChoices,
    spread: str,
) -> list[Row]:
    """Each model's entries on the split at `place`."""

    def entry(row: int, metric: str) -> Entry:
        if (place, row, metric) not in values.index:
            return UNDEFINED
        found = values.loc[place, row, metric]
        estimate = Estimate(found["value"], found["low"], found["high"])
        return replace(printed(choices, metric, estimate, spread, found["sd"]), mark=found["mark"])

    rows: list[Row] = [
        [entry(row, metric) for metric in metrics] for row in range(len(lineup.models))
    ]
    for column, metric in enumerate(metrics):
        if len(lineup.present(place)) > 1:
            embolden_best(rows, column, METRICS[metric].higher_is_better)
    return rows


def _spread_note(lineup: Lineup, values: pd.DataFrame, spread: str) -> str:
    seeds = captions.seeds_phrase(lineup)
    if spread == "interval" and values["low"].notna().any():
        means = f"Means over {seeds}, with" if seeds else "In parentheses,"
        return f"{means} {captions.intervals_phrase(lineup)}."
    if not seeds:
        return ""
    if spread != "sd":
        return f"Means over {seeds}."
    once = "; a model with no ± was fitted once" if (values["seeds"] == 1).any() else ""
    return f"Mean ± standard deviation over {seeds}{once}."
