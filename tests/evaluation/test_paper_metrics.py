import itertools
import warnings

import numpy as np
import pytest
from sklearn import metrics as sk

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.scores import Scores

# Published: Gangavarapu et al. (2019), Table 3, and the TAGS + SVM row of Table 4.
PATIENTS = 6532
PATIENTS_PER_GROUP = [
    1856, 1319, 4785, 2705, 2614, 2611, 5393, 3301, 2903, 2912,
    31, 781, 1637, 269, 2432, 647, 299, 2978, 4853,
]  # fmt: skip
PUBLISHED = {
    "paper_acc": (0.7413, 0.001),
    "paper_auroc": (0.6801, 0.006),
    "paper_auprc": (0.5249, 0.006),
    "paper_mcc": (0.4007, 0.006),
    "paper_f1": (0.5207, 0.006),
    "paper_ce": (19.5542, 0.15),
    "paper_lrl": (0.5880, 0.006),
}


def paper_metrics(truth, predictions, empty_column):
    truth, predictions = np.array(truth, bool), np.array(predictions, bool)
    labels = [str(column) for column in range(truth.shape[1])]
    rows = np.arange(len(truth))
    scored = Scores(rows, np.zeros(truth.shape), predictions)
    table = AnswerKey(truth, rows, labels, empty_column).metrics(scored, "test")
    return {metric: value for _, metric, value in table if "paper_" in metric}


def by_scikit_learn(truth, predicted):
    some, both = truth.any(), truth.any() and not truth.all()
    with warnings.catch_warnings(action="ignore"):
        return {
            "paper_acc": sk.accuracy_score(truth, predicted),
            "paper_auroc": sk.roc_auc_score(truth, predicted) if both else np.nan,
            "paper_auprc": sk.average_precision_score(truth, predicted) if some else np.nan,
            "paper_mcc": sk.matthews_corrcoef(truth, predicted),
            "paper_f1": sk.f1_score(truth, predicted, zero_division=np.nan),
            "paper_ce": sk.coverage_error([truth], [predicted]) if some else np.nan,
            "paper_lrl": sk.label_ranking_loss([truth], [predicted]) if both else np.nan,
        }


@pytest.mark.parametrize("empty_column", [False, True])
def test_every_possible_row_and_their_mean_match_scikit_learn(empty_column):
    outcomes = itertools.product([0, 1], repeat=2)
    rows = np.array(list(itertools.combinations_with_replacement(outcomes, 5)))
    truth, predictions = rows[..., 0], rows[..., 1]
    expected = []
    for row in zip(truth, predictions, strict=True):
        expected.append(by_scikit_learn(*np.pad(row, [(0, 0), (0, int(empty_column))])))
        ours = paper_metrics([row[0]], [row[1]], empty_column)
        assert {name: ours[name] for name in PUBLISHED} == pytest.approx(expected[-1], nan_ok=True)

    together = paper_metrics(truth, predictions, empty_column)
    for name in PUBLISHED:
        values = [row[name] for row in expected]
        assert together[name] == pytest.approx(np.nanmean(values))
        assert together[f"undefined_{name}"] == np.isnan(values).sum()


def majority_predictor_on_table_3(seed, empty_column):
    """Exact group counts, joined by an equicorrelated Gaussian copula with correlation 0.1."""
    rng = np.random.default_rng(seed)
    latent = 0.1**0.5 * rng.normal(size=(PATIENTS, 1)) + 0.9**0.5 * rng.normal(size=(PATIENTS, 19))
    truth = latent.argsort(axis=0).argsort(axis=0) < PATIENTS_PER_GROUP
    predicted = np.isin(np.arange(1, 20), [3, 7, 8, 19])
    return paper_metrics(truth, np.tile(predicted, (PATIENTS, 1)), empty_column)


@pytest.mark.parametrize("seed", range(3))
def test_the_published_svm_row_is_the_majority_predictor(seed):
    ours = majority_predictor_on_table_3(seed, empty_column=True)
    for name, (published, tolerance) in PUBLISHED.items():
        assert ours[name] == pytest.approx(published, abs=tolerance), name


def test_nineteen_columns_do_not_give_the_published_row():
    ours = majority_predictor_on_table_3(0, empty_column=False)
    assert ours["paper_acc"] == pytest.approx(0.7277, abs=1e-4)
    assert ours["paper_ce"] < 19
