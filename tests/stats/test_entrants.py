"""Seeds, planned pairs, and models of several runs."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import icdbench
from icdbench.errors import InputError
from icdbench.report.tables import comparisons
from icdbench.runs.run import Run
from icdbench.stats.best import could_be_best
from icdbench.stats.compare import against_best, compare
from icdbench.stats.entrants import Entrant, paired_groups
from icdbench.stats.planned import compare_pairs

SKILLS = {f"all/naive/tfidf/c{k}": 1.2 - k / 5 for k in range(4)}


def entrants(run):
    return [Entrant(run, cell) for cell in run.cells]


@pytest.mark.parametrize("design", ["holdout", "cv"])
def test_one_lucky_seed_is_no_better_model(make_run, design):
    skills = {"all/naive/tfidf/steady": 1.0, "all/naive/tfidf/lucky": 1.6}
    run = make_run(skills | {"all/naive/tfidf/erratic": [3.5, 0.5, 2.0]}, design)
    steady, lucky, erratic = run.cells
    assert compare(run, lucky, steady).significant
    result = compare(run, erratic, steady)
    assert "seeds" in result.test
    assert result.difference > 0
    assert not result.significant

    # With seeds this far apart, the test is all but a t-test on their values.
    values = [
        np.mean([roc_auc_score(run.truth[rows, :3], s[:, :3]) for rows, s, _ in folds.values()])
        for folds in (run.scores(erratic, seed=seed) for seed in run.seeds(erratic))
    ]
    assert result.value_a == pytest.approx(np.mean(values))
    assert result.p == pytest.approx(stats.ttest_1samp(values, result.value_b).pvalue, abs=0.02)
    assert against_best(run).members == [lucky, erratic]


def test_planned_pairs_are_adjusted_among_themselves(make_run):
    run = make_run(SKILLS, "cv", planned=[["c0", "c1"], ["c3", "c0"], ["c0", "later"]])
    weak, strong = icdbench.compare("c0", "c1", run), icdbench.compare("c0", "c3", run)
    assert (weak.adjusted_p, strong.adjusted_p) == pytest.approx((weak.p, 2 * strong.p))
    assert strong.p == against_best(run).comparisons[run.cells[3]].p
    assert weak.family == "2 planned comparisons"
    assert icdbench.compare("c0", "c2", run).family == "all 6 pairs of 4 models"
    alone = icdbench.compare("c0", "c2", run, planned=[("c2", "c0")])
    assert (alone.adjusted_p, alone.family) == (alone.p, "one planned comparison")
    with pytest.raises(InputError, match="names two models"):
        icdbench.compare("c0", "c2", run, planned=["c2", "c0"])

    table = comparisons.build(run, planned=True)
    assert table.data["adjusted_p"].tolist() == [weak.adjusted_p, strong.adjusted_p]
    assert "c0 against later was not tested" in table.caption


@pytest.mark.parametrize("design", ["holdout", "cv"])
def test_runs_on_the_same_documents_are_tested_like_one_run(make_run, design):
    run = make_run(SKILLS, design)
    first, again = entrants(run), entrants(make_run(SKILLS, design))
    mixed = [first[0], *again[1:]]
    assert paired_groups(mixed) == [mixed]
    [across] = compare_pairs([(first[0], again[1])], "auroc_macro")
    assert across == icdbench.compare("c0", "c1", run, planned=[("c0", "c1")])
    found = [c.adjusted_p for c in could_be_best(mixed, "auroc_macro").comparisons.values()]
    assert found == [c.adjusted_p for c in against_best(run).comparisons.values()]


def test_runs_on_other_documents_are_never_paired(make_run):
    first, other = entrants(make_run(SKILLS)), entrants(make_run(SKILLS, notes=3))
    assert paired_groups([*first, *other]) == [first, other]
    with pytest.raises(InputError, match="not scored on the same documents"):
        could_be_best([first[0], other[1]], "auroc_macro")
    with pytest.raises(InputError, match="not scored on the same documents"):
        compare_pairs([(first[0], other[1])], "auroc_macro")


@pytest.mark.parametrize("notes", [1, 2])
def test_a_comparison_reads_each_models_scores_once(make_run, monkeypatch, notes):
    run, read, scores = make_run(SKILLS, notes=notes), [], Run.scores
    monkeypatch.setattr(Run, "scores", lambda *given: read.append(given[1]) or scores(*given))
    compare(run, *run.cells[:2], "auroc", "I21")
    assert sorted(read) == run.cells
