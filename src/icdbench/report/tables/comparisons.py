"""Each model against the best, and the comparisons that a suite planned."""

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Column, Entry, Missing, Row, Table
from icdbench.report.lookup import comparison_frame, ranked_or_missing
from icdbench.report.numbers import number, p_value, percent, with_interval
from icdbench.report.wording import heading, scored_on, sentences
from icdbench.runs.run import Run
from icdbench.stats.compare import against_best
from icdbench.stats.comparison import Comparison, name_of_test
from icdbench.stats.planned import compare_pairs, suite_pairs, within_run

_TESTED = ("Difference (95% CI)", "Effect", "p", "Adjusted p")


def build(run: Run, planned: bool = False) -> Table:
    """With `planned`, the table has the suite's planned pairs."""
    return _planned(run) if planned else _against_best(run)


def _against_best(run: Run) -> Table:
    standings, metric = against_best(run), run.suite.stats.metric
    found = [
        standings.comparisons[cell]
        for cell in ranked_or_missing(run)
        if cell in standings.comparisons
    ]
    if not found:
        raise Missing(f"It needs two models with values of {METRICS[metric].title}.")
    rows: list[Row] = [[c.title_b, number(c.value_b, 4), *_tested(c)] for c in found]
    columns = [Column("Model", wrap=50), Column(heading(metric))]
    columns += [Column(title, "The best, less this model") for title in _TESTED]
    caption = (
        f"The best {METRICS[metric].title} is that of {found[0].title_a} "
        f"({found[0].value_a:.4f}). Differences are from it. Bold: significant. "
        f"{standings.description} The intervals are not adjusted. Effect: the share of a "
        "model's gap to a perfect score that the best closes."
    )
    return Table("Comparisons with the best model", caption, columns, rows, comparison_frame(found))


def _planned(run: Run) -> Table:
    pairs, lacking = suite_pairs(run)
    metric = run.suite.stats.metric
    found = [c for c in compare_pairs(within_run(run, pairs), metric) if c]
    if not found:
        raise Missing(sentences(*lacking) or "The suite's `planned` lists no pair with values.")
    rows: list[Row] = [
        [c.title_a, c.title_b, number(c.value_a, 4), number(c.value_b, 4), *_tested(c)]
        for c in found
    ]
    columns = [Column(side, "Model", wrap=24) for side in "AB"]
    columns += [Column(side, heading(metric)) for side in "AB"]
    columns += [Column(title, "A less B") for title in _TESTED]
    caption = sentences(
        f"{heading(metric)} {scored_on(run)}. Test: {name_of_test(found)}; p is Holm-adjusted over "
        f"{found[0].family}, and bold below {found[0].alpha:g}. The intervals are not adjusted. "
        "Effect: the share of the weaker model's gap to a perfect score that the other closes.",
        *lacking,
    )
    return Table("Planned comparisons", caption, columns, rows, comparison_frame(found))


def _tested(comparison: Comparison) -> list[Entry]:
    return [
        with_interval(comparison.difference, comparison.low, comparison.high, 4, sign="+"),
        percent(comparison.effect_size),
        p_value(comparison.p),
        p_value(comparison.adjusted_p, bold=comparison.significant),
    ]
