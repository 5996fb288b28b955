"""Every other model against one reference."""

from contextlib import suppress

from icdbench.errors import InputError
from icdbench.evaluation.catalogue import MACRO_METRICS
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import cells_of, comparison_frame, estimate
from icdbench.report.numbers import UNDEFINED, number, p_value, with_interval
from icdbench.report.wording import heading, scored_on
from icdbench.runs.run import Run
from icdbench.stats.compare import compare


def build(run: Run, reference: str) -> Table:
    """`reference` names a classifier; its first cell is the one compared with."""
    cells = cells_of(run)
    base = next((cell for cell in cells if cell.classifier == reference), None)
    if base is None:
        raise Missing(f"The run has no results for the classifier {reference}.")
    others = [cell for cell in cells if cell != base]
    found = {}
    for cell in others:
        for metric in MACRO_METRICS:
            with suppress(InputError):  # the metric is undefined in too many folds
                found[cell, metric] = compare(run, cell, base, metric)
    if not found:
        raise Missing(f"No other model can be compared with {reference}.")

    rows: list[Row] = []
    for cell in [base, *others]:
        rows.append([run.title(cell)])
        for metric in MACRO_METRICS:
            rows[-1].append(number(estimate(run, cell, metric).value))
            tested = found.get((cell, metric))
            if tested:
                difference = with_interval(tested.difference, tested.low, tested.high, sign="+")
                rows[-1] += [difference, p_value(tested.adjusted_p, bold=tested.significant)]
            else:
                rows[-1] += ["", ""] if cell == base else [UNDEFINED, UNDEFINED]
    columns = [Column("Model", wrap=28)]
    columns += [Column(t, heading(m)) for m in MACRO_METRICS for t in ("Value", "Δ (95% CI)", "p")]
    first = next(iter(found.values()))
    caption = (
        f"Metrics {scored_on(run)}. Δ is each model less {run.title(base)}. Test: {first.test}; "
        f"p is Holm-adjusted for each metric over {first.family}, and bold below {first.alpha:g}."
    )
    return Table("Ablation", caption, columns, rows, comparison_frame(list(found.values())))
