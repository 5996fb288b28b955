"""Published values: pROC's for DeLong, Demšar (2006) and scikit-learn's Nadeau-Bengio example."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.api import OLS, add_constant
from statsmodels.stats.multitest import multipletests

from icdbench.errors import InputError
from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.sample import Sample
from icdbench.stats.delong import Placements, delong
from icdbench.stats.differences import StudentDifference, corrected_t
from icdbench.stats.friedman import friedman
from icdbench.stats.holm import holm
from icdbench.stats.proportions import binomial_interval, clustered_proportions, two_proportions


def printed(*values):
    return pytest.approx(list(values), abs=5e-7)


@pytest.fixture
def asah(shared):
    return pd.read_csv(shared / "refs" / "asah.csv")


@pytest.fixture
def demsar(shared):
    return pd.read_csv(shared / "refs" / "demsar2006_table6.csv", index_col="dataset")


def placements(asah, marker):
    return Placements.of(asah["poor_outcome"].to_numpy(bool), asah[marker].to_numpy(float))


def test_corrected_t_on_the_moons(shared):
    moons = pd.read_csv(shared / "refs" / "nadeau_bengio_moons.csv")
    pair = moons["rbf"].to_numpy(), moons["linear"].to_numpy()
    corrected, plain = corrected_t(*pair, 10 / 90), corrected_t(*pair, 0)
    assert [corrected.statistic, corrected.p / 2] == printed(0.750313, 0.227423)
    assert [plain.statistic, plain.p / 2] == printed(2.611165, 0.005213)
    assert plain.interval() == pytest.approx(stats.ttest_rel(*pair).confidence_interval())


def test_corrected_t_on_ten_folds_ignores_an_undefined_one():
    differences = np.array([1, 2, 0, 3, 1, 2, 1, -1, 2, 1, np.nan]) / 100
    result = corrected_t(differences, np.zeros(11), 1 / 9)
    assert [result.statistic, result.p] == printed(2.300477, 0.046963)


def test_equivalence_matches_statsmodels():
    from statsmodels.stats.weightstats import ttost_paired

    a, b = np.random.default_rng(0).normal(size=(2, 12))
    for margin in [0.01, 0.5, 2]:
        expected = ttost_paired(a, b, -margin, margin)[0]
        assert corrected_t(a, b, 0).p_within(margin) == pytest.approx(expected)


def statistic(test):
    """Friedman's chi-squared, from Kendall's W."""
    return test.blocks * (test.models - 1) * test.concordance


def test_friedman_and_nemenyi(demsar):
    result = friedman(demsar, independent=True)
    assert list(result.mean_ranks[demsar.columns]) == printed(3.142857, 2, 2.892857, 1.964286)
    assert [statistic(result), stats.chi2.sf(statistic(result), 3)] == printed(9.278571, 0.025807)
    assert [result.f, result.p] == printed(3.686313, 0.019823)
    assert [result.critical_difference] == printed(1.253559)
    assert result.cliques == [["c45_m_cf", "c45_m", "c45_cf", "c45"]]
    assert "Descriptive" not in result.description

    looser = friedman(demsar, alpha=0.1, independent=True)
    assert [looser.critical_difference] == printed(1.118060)
    assert looser.cliques == [["c45_m_cf", "c45_m", "c45_cf"], ["c45_cf", "c45"]]
    assert statistic(friedman(demsar.round(3), independent=True)) == pytest.approx(9.857, abs=5e-4)


def test_scipy_differs_from_demsar_only_by_its_tie_correction(demsar):
    correction = np.mean([stats.tiecorrect(stats.rankdata(row)) for row in demsar.to_numpy()])
    chi2 = statistic(friedman(demsar, independent=True)) / correction
    assert [chi2, stats.chi2.sf(chi2, 3)] == printed(10.228346, 0.016722)


def test_friedman_at_its_extremes():
    agreed = pd.DataFrame([[1, 2, 3], [1, 2, 3]], columns=list("abc"))
    result = friedman(agreed, higher_is_better=False, independent=False)
    assert list(result.mean_ranks.index) == ["a", "b", "c"]
    assert result.p == pytest.approx(1 / 6)
    assert "Descriptive" in result.description
    tied = friedman(agreed * 0, independent=True)
    assert tied.p == 1
    with pytest.raises(InputError, match="3 models"):
        friedman(agreed[["a", "b"]], independent=True)


def test_holm():
    adjusted = holm([0.01, 0.04, np.nan, 0.03, 0.005])
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)
    p = np.random.default_rng(0).random(50) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize(
    ("marker", "auroc", "variance"),
    [
        ("wfns", 0.823678861788618, 0.00146991470882363),
        ("s100b", 0.731368563685637, 0.00266868245717244),
        ("ndka", 0.611957994579946, 0.0031908105493913),
    ],
)
def test_delong_variance(asah, marker, auroc, variance):
    ours = placements(asah, marker)
    assert [ours.auroc, ours.variance] == pytest.approx([auroc, variance], abs=1e-14)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("wfns", "s100b", [0.00119615567376754, 2.20898359144091, 0.0271757822291882]),
        ("wfns", "ndka", [-0.000532967856762438, 2.79777591868904, 0.00514557970691098]),
        ("ndka", "s100b", [-0.000756164938056579, -1.39077002573558, 0.164295175223054]),
    ],
)
def test_delong_pairs(asah, first, second, expected):
    a, b = placements(asah, first), placements(asah, second)
    result = delong(a, b)
    covariance = (a.variance + b.variance - result.standard_error**2) / 2
    assert [covariance, result.statistic, result.p] == pytest.approx(expected, abs=1e-13)


def test_delong_interval_and_identical_scores(asah):
    ndka = placements(asah, "ndka")
    interval = StudentDifference("", ndka.auroc, 0, ndka.variance**0.5).interval()
    assert interval == pytest.approx([0.501244999271703, 0.722670989888189], abs=1e-14)
    same = delong(ndka, ndka)
    assert (same.statistic, same.p) == (0, 1)


def test_repeating_a_patients_row_does_not_narrow_the_bootstrap(asah):
    repeated = asah.loc[asah.index.repeat(5)]
    truth, scores = repeated[["poor_outcome"]].to_numpy(), repeated[["s100b"]].to_numpy()

    def standard_error(groups):
        sample = Sample.of(truth, scores, truth, groups)
        return bootstrap([sample], [METRICS["auroc"]], 4000, 0)[0].draws.std()

    assert standard_error(repeated.index.to_numpy()) == pytest.approx(0.052, abs=0.002)
    assert standard_error(np.arange(len(repeated))) == pytest.approx(0.023, abs=0.001)


def test_two_proportions():
    result = two_proportions(45, 100, 30, 100)
    assert [result.z, result.p, result.z**2] == printed(2.190890, 0.028460, 4.8)
    assert 0 < result.low < result.difference == pytest.approx(0.15)
    assert two_proportions(0, 50, 0, 70).p == 1


def test_clustered_proportions_match_a_cluster_robust_regression():
    rng = np.random.default_rng(0)
    groups = rng.integers(400, size=1500)
    flags, first = rng.random(400)[groups] + rng.random(1500) / 3 < 0.5, groups < 200
    ours = clustered_proportions(flags[first], groups[first], flags[~first], groups[~first])
    model = OLS(flags.astype(float), add_constant(first.astype(float)))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert ours.z == pytest.approx(fit.tvalues[1], rel=0.003)


def test_binomial_interval():
    assert binomial_interval(0, 20) == pytest.approx((0, 1 - 0.025 ** (1 / 20)))
    assert binomial_interval(0, 0) == (0, 1)
