"""Each model against the best."""

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import comparison_frame, ranked_or_missing
from icdbench.report.numbers import number, p_value, percent, with_interval
from icdbench.report.wording import heading
from icdbench.runs.run import Run
from icdbench.stats.compare import against_best


def build(run: Run) -> Table:
    standings, metric = against_best(run), run.suite.stats.metric
    found = [
        standings.comparisons[cell]
        for cell in ranked_or_missing(run)
        if cell in standings.comparisons
    ]
    if not found:
        raise Missing(f"It needs two models with values of {METRICS[metric].title}.")
    rows: list[Row] = [
        [
            c.title_b,
            number(c.value_b, 4),
            with_interval(c.difference, c.low, c.high, 4, sign="+"),
            percent(c.effect_size),
            p_value(c.p),
            p_value(c.adjusted_p, bold=c.significant),
        ]
        for c in found
    ]
    columns = [Column("Model", wrap=50), Column(heading(metric))]
    columns += [
        Column(title, "The best, less this model")
        for title in ("Difference (95% CI)", "Effect", "p", "Adjusted p")
    ]
    caption = (
        f"The best {METRICS[metric].title} is that of {found[0].title_a} "
        f"({found[0].value_a:.4f}). Differences are from it. Bold: significant. "
        f"{standings.description} The intervals are not adjusted. Effect: the share of a "
        "model's gap to a perfect score that the best closes."
    )
    return Table("Comparisons with the best model", caption, columns, rows, comparison_frame(found))
