import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from icdbench.errors import InputError
from icdbench.stats import question
from icdbench.stats.compare import against_best, compare
from icdbench.stats.ranks import rank_cells

SKILLS = {
    "all/naive/tfidf/logreg": 1.6,
    "all/naive/tfidf/svm": 1.6,
    "all/naive/bow/logreg": 0.5,
    "all/fuzzy/bow/logreg": "all/naive/bow/logreg",
    "all/naive/bow/mlp": None,
}


def test_folds_get_the_corrected_t_test(make_run):
    run = make_run(SKILLS, design="cv")
    strong, _, weak, _ = run.cells
    a, b = (
        [roc_auc_score(run.truth[rows, :3], scores[:, :3]) for rows, scores, _ in folds.values()]
        for folds in (run.scores(strong), run.scores(weak))
    )
    t = stats.ttest_rel(a, b).statistic * (0.1 / (0.1 + 1 / 9)) ** 0.5

    result = compare(run, strong, weak)
    assert result.test == "corrected resampled t-test"
    assert result.p == pytest.approx(2 * stats.t.sf(t, 9))
    assert result.p < result.adjusted_p <= 3 * result.p
    assert result.effect_size == pytest.approx((np.mean(a) - np.mean(b)) / (1 - np.mean(b)))
    assert result.sentence.startswith(
        "Under cross-validation, tfidf + logreg was significantly better than bow + logreg in "
        f"macro AUROC ({np.mean(a):.4f} against {np.mean(b):.4f}; difference +"
    )
    assert result.sentence.endswith("over all 3 pairs of 3 models).")

    swapped = compare(run, weak, strong)
    assert (swapped.high, swapped.adjusted_p) == (-result.low, result.adjusted_p)
    assert "significantly worse" in swapped.sentence


@pytest.mark.parametrize(
    ("notes", "metric", "test"),
    [
        (1, "auroc", "paired DeLong test"),
        (2, "auroc", "paired bootstrap over patients"),
        (1, "auprc", "paired bootstrap over patients"),
    ],
)
def test_delong_is_only_for_auroc_on_one_row_per_patient(make_run, notes, metric, test):
    run = make_run(SKILLS, notes=notes)
    result = compare(run, run.cells[0], run.cells[2], metric, "I25")
    assert result.test == test
    row = run.results.query("metric == @metric and label == 'I25'").iloc[0]
    assert result.value_a == pytest.approx(row["value"])
    assert 0 < result.low < result.difference < result.high


@pytest.mark.parametrize("design", ["holdout", "cv"])
def test_cohorts_are_compared_on_the_rows_that_both_scored(make_run, design):
    run = make_run({"cohort1/naive/tfidf/logreg": 1, "cohort2/naive/tfidf/logreg": 2}, design)
    small, whole = run.cells
    expected = [
        roc_auc_score(run.truth[rows[rows < 300]], scores[rows < 300], average="micro")
        for rows, scores, _ in run.scores(whole).values()
    ]
    result = compare(run, whole, small, "auroc_micro")
    assert result.value_a == pytest.approx(np.mean(expected))
    assert result.significant
    assert result.title_b.endswith("on cohort1")
    assert run.cell("logreg") == whole
    assert run.cell("cohort1/logreg") == small


@pytest.mark.parametrize("design", ["holdout", "cv"])
def test_pitfall_identical_models_in_a_run(make_run, design):
    run = make_run(SKILLS, design)
    result = compare(run, run.cells[2], run.cells[3])
    assert (result.difference, result.effect_size, result.p, result.adjusted_p) == (0, 0, 1, 1)


@pytest.mark.parametrize("metric", ["auroc_macro", "paper_lrl"])
def test_only_clearly_weaker_models_are_marked(make_run, metric):
    run = make_run(SKILLS)
    standings = against_best(run, metric)
    assert [standings.worse(cell) for cell in run.cells] == [False, False, True, True]
    assert set(standings.members) == set(run.cells[:2])
    assert standings.runner_up.b == standings.members[1]
    pair = compare(run, standings.best, run.cells[2], metric)
    assert standings.comparisons[run.cells[2]].difference == pair.difference
    assert "95% model confidence set of 3 models" in standings.description


def test_a_large_family_gets_more_draws_and_one_bootstrap_per_model(make_run, monkeypatch):
    asked, bootstrap = [], question.bootstrap

    def counting(folds, metrics, draws, seed):
        asked.append(draws)
        return bootstrap(folds, metrics, draws, seed)

    monkeypatch.setattr(question, "bootstrap", counting)
    run = make_run({f"all/naive/tfidf/c{k}": k / 2 for k in range(8)})
    assert compare(run, run.cells[7], run.cells[0]).significant  # out of reach of 200 draws
    compare(run, run.cells[1], run.cells[2])
    assert asked == [2 * 28 * 20] * 8

    monkeypatch.setattr(question, "MAX_DRAWS", 500)
    result = compare(run, run.cells[7], run.cells[0], "auprc_macro")
    assert result.test.endswith("normal tails")
    assert result.significant
    assert asked[8:] == [200] * 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "aurocc"}, "Did you mean 'auroc'"),
        ({"metric": "auroc"}, "use auroc_macro"),
        ({"label": "I21"}, "covers all labels"),
        ({"metric": "f1", "label": "I2"}, "Unknown label"),
        ({"metric": "auroc", "label": "absent"}, "undefined"),
        ({"split": "transfer"}, "Its splits are: test"),
    ],
)
def test_bad_questions_say_what_to_do(make_run, arguments, message):
    run = make_run(SKILLS, notes=1)
    with pytest.raises(InputError, match=message):
        compare(run, *run.cells[:2], **arguments)


def test_standings_of_an_undefined_metric_mark_nothing(make_run):
    run = make_run(SKILLS)
    standings = against_best(run, "auroc", "absent")
    assert standings.best is None
    assert not any(map(standings.worse, run.cells))


def test_names_of_cells(make_run):
    run = make_run(SKILLS)
    for text, name in [
        ("svm", "all/naive/tfidf/svm"),
        ("tfidf/logreg", "all/naive/tfidf/logreg"),
        ("bow", "all/naive/bow/logreg"),
        ("fuzzy/bow/logreg", "all/fuzzy/bow/logreg"),
    ]:
        assert run.cell(text).name == name
    for text, message in [
        ("logreg", "Choose from: naive/tfidf/logreg, naive/bow/logreg"),
        ("tfidf/logrg", "Did you mean 'tfidf/logreg'"),
        ("", "Unknown model"),
        ("mlp", "failed"),
    ]:
        with pytest.raises(InputError, match=message):
            run.cell(text)


@pytest.mark.parametrize(
    ("metric", "blocks"), [("auroc_macro", "3 labels"), ("paper_lrl", "10 folds")]
)
def test_ranks_within_a_run_are_descriptive(make_run, metric, blocks):
    run = make_run(SKILLS, design="cv")
    result = rank_cells(run, metric)
    assert result.mean_ranks.index[-1] == "bow + logreg"
    assert f"3 models over {blocks}" in result.description
    assert result.descriptive
    assert rank_cells(run, metric, cells=run.cells[:2]) is None
    assert rank_cells(run, metric, split="transfer") is None
