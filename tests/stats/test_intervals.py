import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.bootstrap import Resampled, bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.draws import weight_blocks
from icdbench.evaluation.sample import Sample
from icdbench.runs.records import Scores
from icdbench.stats.differences import corrected_t, paired_bootstrap

LABELS = [str(number) for number in range(8)]


@pytest.fixture
def small_folds():
    """Ten folds of 40 documents, with about three positives per label in each."""
    rng = np.random.default_rng(0)
    truth = rng.random((400, 8)) < 0.08
    scores = truth + rng.normal(size=truth.shape)
    folds = np.split(np.arange(400), 10)
    return truth, np.arange(400) // 2, [Scores(f, scores[f], scores[f] > 1) for f in folds]


def intervals(truth, groups, parts, seed=0):
    folds = {f"fold-{number}": part for number, part in enumerate(parts, 1)}
    table = AnswerKey(truth, groups, LABELS, empty_column=True).outcome(folds, 300, seed).intervals
    return {(label, metric): rest for _, label, metric, *rest in table}


def all_weights(*arguments):
    return np.hstack(list(weight_blocks(*arguments)))


def test_draws_are_independent_uniform_picks():
    weights = all_weights(50, 4000, 0, 0).astype(int)
    assert (weights.sum(axis=0) == 50).all()
    assert stats.chisquare(weights.sum(axis=1)).pvalue > 0.01
    shares = np.bincount(weights.ravel())[:5] / weights.size
    assert shares == pytest.approx(stats.binom.pmf(range(5), 50, 1 / 50), abs=0.004)
    assert np.abs(np.cov(weights) - (np.eye(50) - 1 / 50)).max() < 0.08


def test_halves_have_the_mean_and_variance_of_picks():
    weights = all_weights(50, 4000, 0, 0, True).astype(int)
    assert set(weights.ravel()) == {0, 2}
    assert weights.mean() == pytest.approx(1, abs=0.01)
    assert np.abs(np.cov(weights) - np.eye(50)).max() < 0.08


def test_more_draws_extend_fewer_and_folds_and_seeds_differ():
    weights = all_weights(30, 300, 0, 0)
    assert np.array_equal(all_weights(30, 700, 0, 0)[:, :300], weights)
    assert not np.array_equal(all_weights(30, 300, 0, 1), weights)
    assert not np.array_equal(all_weights(30, 300, 1, 0), weights)


def test_value_and_draws_are_means_over_folds_as_scikit_learn_scores_them(small_folds):
    truth, groups, parts = small_folds
    parts = parts[:3]

    def by_scikit_learn(draw):
        means = []
        for fold, (rows, scores, _) in enumerate(parts):
            weight = (
                np.ones(40) if draw is None else all_weights(20, 300, 0, fold)[:, draw].repeat(2)
            )
            present = weight @ truth[rows] > 0
            columns = truth[rows][:, present], scores[:, present]
            means.append(average_precision_score(*columns, sample_weight=weight.astype(float)))
        return np.mean(means)

    folds = [Sample.of(truth[p.rows], p.scores, p.predictions, groups[p.rows]) for p in parts]
    [estimate] = bootstrap(folds, [METRICS["auprc_macro"]], 300, 0)
    assert estimate.value == pytest.approx(by_scikit_learn(None))
    assert estimate.draws[[0, 299]] == pytest.approx([by_scikit_learn(0), by_scikit_learn(299)])


def test_intervals_hold_the_value_where_plain_percentiles_miss_it(small_folds):
    truth, groups, parts = small_folds
    folds = [Sample.of(truth[p.rows], p.scores, p.predictions, groups[p.rows]) for p in parts]
    [estimate] = bootstrap(folds, [METRICS["auprc_macro"]], 300, 0)
    assert np.quantile(estimate.draws, 0.025) > estimate.value

    for (_, metric), (value, low, high, _) in intervals(*small_folds).items():
        lowest, highest = METRICS[metric].bounds
        assert lowest <= low <= value <= high <= highest


def test_draws_with_one_class_are_left_out_and_counted(small_folds):
    truth, groups, parts = small_folds
    truth[:, :2] = False
    truth[0, 1] = True
    table = intervals(truth, groups, parts)
    assert table["0", "auroc"] == pytest.approx([np.nan, np.nan, np.nan, 0], nan_ok=True)
    assert table["1", "auroc"][3] == np.count_nonzero(all_weights(20, 300, 0, 0)[0])


def test_a_single_patient_gives_no_interval(small_folds):
    truth, groups, parts = small_folds
    value, low, high, used = intervals(truth, groups * 0, parts[:1])["all", "auroc_micro"]
    assert 0 < value < 1
    assert np.isnan([low, high]).all()
    assert used == 0


def test_pitfall_hidden_state_in_intervals(small_folds):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first = intervals(*small_folds)
    assert intervals(*small_folds, seed=1)["all", "f1_micro"] != first["all", "f1_micro"]
    np.testing.assert_equal(intervals(*small_folds), first)
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_pitfall_identical_models():
    values = np.random.default_rng(0).random(200)
    estimate = Resampled(0.5, values)
    for result in [
        corrected_t(values, values, 1 / 9),
        corrected_t(np.full(10, 0.1 + 0.2), np.full(10, 0.3), 1 / 9),
        paired_bootstrap(estimate, estimate),
        paired_bootstrap(estimate, estimate, normal_tails=True),
    ]:
        assert result.p == 1
        assert result.interval() == pytest.approx((0, 0))


def test_pitfall_resampling_p_value_of_zero():
    noise = np.random.default_rng(0).normal(0, 0.01, 199)
    assert paired_bootstrap(Resampled(0.9, 0.9 + noise), Resampled(0.5, 0.5 - noise)).p == 1 / 200
