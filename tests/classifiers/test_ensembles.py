import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from icdbench.classifiers.ensembles import Stacking, Voting
from icdbench.classifiers.folds import score_fold
from icdbench.classifiers.linear import LogisticOvR
from icdbench.classifiers.neighbours import Knn
from icdbench.classifiers.svm import RbfSvm
from tests.classifiers.data import make_fold, split

MEMBERS = [Knn(5, "uniform"), LogisticOvR(tol=1e-10), RbfSvm()]


def votes(fold, members):
    results = [score_fold(member, fold, in_sample=True) for member in members]
    return [r.predictions for r in results], [r.train_predictions for r in results]


def combine(ensemble, fold, members):
    on_test, on_train = votes(fold, members)
    return ensemble.fit(None, fold.y_train, votes=on_train).predict_proba(None, votes=on_test)


@pytest.mark.parametrize("n_members", [2, 3])  # two can tie
def test_voting_equals_scikit_learns_hard_vote(n_members):
    fold = make_fold("dense")
    X, Y, X_test = split(fold)
    members = [
        ("knn", KNeighborsClassifier(5)),
        ("logreg", LogisticRegression(solver="newton-cholesky", tol=1e-10)),
        ("svm", SVC(C=2, gamma="auto")),
    ]
    plain = [VotingClassifier(members[:n_members]).fit(X, y).predict(X_test) for y in Y.T]
    scores = combine(Voting(), fold, MEMBERS[:n_members])
    assert_array_equal(Voting().decide(scores), np.column_stack(plain))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_stacking_equals_scikit_learns_mlp_over_the_votes():
    fold = make_fold("dense")
    on_test, on_train = votes(fold, MEMBERS)
    plain = MLPClassifier((20,), max_iter=15, random_state=4).fit(np.hstack(on_train), fold.y_train)
    scores = combine(Stacking(20, 15, 4), fold, MEMBERS)
    assert_allclose(scores, plain.predict_proba(np.hstack(on_test)), atol=1e-4)


@pytest.mark.parametrize("model", [Voting(MEMBERS), Stacking(epochs=5, members=MEMBERS)])
def test_reusing_the_members_votes_equals_fitting_them_again(model):
    fold = make_fold("dense")
    assert_array_equal(combine(model, fold, MEMBERS), score_fold(model, fold).scores)
