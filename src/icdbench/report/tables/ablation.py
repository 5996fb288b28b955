"""Every other model against one reference."""

from icdbench.evaluation.catalogue import MACRO_METRICS
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.headline import is_full_code
from icdbench.report.lookup import cells_of, comparison_frame, estimate, seed_sd
from icdbench.report.methods import seeds_note
from icdbench.report.numbers import UNDEFINED, over_sd, p_value, with_interval
from icdbench.report.wording import heading, scored_on, sentences
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.comparison import Comparison, name_of_test
from icdbench.stats.planned import compare_pairs, within_run


def build(run: Run, reference: str) -> Table:
    """`reference` names a classifier; its first cell is the one compared with."""
    cells = cells_of(run)
    base = next((cell for cell in cells if cell.classifier == reference), None)
    if base is None:
        raise Missing(f"The run has no results for the classifier {reference}.")
    others = [cell for cell in cells if cell != base]
    metrics = _metrics(run)
    found: dict[tuple[Cell, str], Comparison] = {}
    for metric in metrics:
        # The suite names the reference, so these pairs are chosen before any result is seen.
        family = compare_pairs(within_run(run, [(cell, base) for cell in others]), metric)
        found |= {(cell, metric): c for cell, c in zip(others, family, strict=True) if c}
    if not found:
        raise Missing(f"No other model can be compared with {reference}.")

    rows: list[Row] = []
    for cell in [base, *others]:
        rows.append([run.title(cell)])
        for metric in metrics:
            rows[-1].append(over_sd(estimate(run, cell, metric).value, seed_sd(run, cell, metric)))
            tested = found.get((cell, metric))
            if tested:
                difference = with_interval(tested.difference, tested.low, tested.high, sign="+")
                rows[-1] += [difference, p_value(tested.adjusted_p, bold=tested.significant)]
            else:
                rows[-1] += ["", ""] if cell == base else [UNDEFINED, UNDEFINED]
    columns = [Column("Model", wrap=28)]
    columns += [Column(t, heading(m)) for m in metrics for t in ("Value", "Δ (95% CI)", "p")]
    first, test = next(iter(found.values())), name_of_test(found.values())
    caption = sentences(
        f"Metrics {scored_on(run)}. Δ is each model less {run.title(base)}. Test: {test}; "
        f"p is Holm-adjusted for each metric over {first.family}, and bold below {first.alpha:g}.",
        seeds_note(run, cells),
    )
    return Table("Ablation", caption, columns, rows, comparison_frame(list(found.values())))


def _metrics(run: Run) -> list[str]:
    """Among thousands of rare labels, macro averages say little."""
    if is_full_code(run):
        return list(dict.fromkeys([run.suite.stats.metric, "f1_micro"]))
    return MACRO_METRICS
