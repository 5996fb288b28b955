"""What the report says of the two papers."""

import pytest

from icdbench.cli.ranking import print_ranking
from icdbench.evaluation.catalogue import METRICS
from icdbench.report.catalogue import builder
from icdbench.report.lookup import estimate
from icdbench.report.terms import define_terms
from icdbench.stats.compare import against_best
from icdbench.suites.resolve import resolve
from tests.report.runs import cells_as_text, edited


def test_no_filter_is_set_beside_a_loss_that_it_cannot_cause(run2019):
    data = builder("funnel")(run2019, published=True).data.set_index("step")
    assert data.published_patients.dropna().to_dict() == {
        "category": 7704,
        "age": 7638,
        "duplicates": 6532,
    }
    steps = list(data.index)
    assert steps.index("age") < steps.index("first_admission") < steps.index("duplicates")


def test_a_run_that_is_not_comparable_shows_only_the_papers_best(run2019):
    table = builder("replication")(run2019)
    assert [row[:2] for row in cells_as_text(table)] == [
        [f"Term weighting + LR as OvR ({aggregation})", line]
        for aggregation in ("fuzzy", "naive")
        for line in ("Published", "This run")
    ]
    assert set(table.data.classifier) == {"knn", "logreg"}


def test_the_shipped_search_holds_the_papers_values_and_is_no_deviation(run2019):
    search = resolve("paper2019-search", {})[0].search
    for value, tried in zip((0.825, 15, 75), search.grid.values(), strict=True):
        assert min(tried) < value < max(tried) and value in tried
    found = builder("deviations")(edited(run2019, {"search": search})).data.set_index("topic")
    assert set(found.kind[["Merging", "KNN"]]) == {"Reading"}
    assert "over 5, 10, 15, 20 and 25" in found.this_run["KNN"]


def test_fig_2_has_the_bar_for_several_codes_and_states_its_svd(run2021):
    made = builder("tsne")(run2021)
    assert made.figure.axes[-1].get_xticklabels()[-1].get_text() == "> 1 code"
    assert "dimensions by SVD" in made.caption


def test_the_terminal_gives_the_transfer_scores(run2021, capsys):
    print_ranking(run2021)
    transfer = capsys.readouterr().out.partition("On the transfer data")[2]
    assert ("Could be the best (2 of 2)" in transfer) == (len(against_best(run2021).members) == 2)
    found = estimate(run2021, run2021.cell("bow"), "auroc_macro", split="transfer")
    [row] = [line for line in transfer.splitlines() if line.startswith("BOW")]
    assert row.split()[3:7] == [f"{found.value:.4f}", f"{found.low:.4f}", "to", f"{found.high:.4f}"]


@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if not metric.per_label])
def test_any_ranking_metric_is_defined(run2019, name):
    stats = run2019.suite.stats.model_copy(update={"metric": name})
    run = edited(run2019, {"stats": stats})
    run.models = []
    [(term, meaning)] = define_terms(run, []).in_findings.items()
    assert term.lower() == METRICS[name].title.lower() and meaning.endswith(".")
