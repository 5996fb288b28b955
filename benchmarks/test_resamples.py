"""The 2021 paper's training bootstrap against scikit-learn's solvers, on synthetic TF-IDF."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logit
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.peers.resamples import SOLVERS, refit
from benchmarks.peers.term_counts import synthetic_counts
from icdbench.classifiers.folds import Fold, score_resamples
from icdbench.classifiers.linear import LogisticOvR

RESAMPLES, C, POSITIVE_WEIGHT = 30, 1.0, 50
PREVALENCES = [0.003, 0.01, 0.015, 0.02, 0.03, 0.05, 0.08, 0.12]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_training_bootstrap(versus, short):
    notes, terms = (4000, 3000) if short else (100_000, 50_000)
    counts, Y = synthetic_counts(notes + notes // 10, terms, 150, PREVALENCES)
    X = sparse.csr_array(TfidfTransformer().fit_transform(counts), dtype=np.float32)
    X.sort_indices()
    fold = Fold(X, Y, np.arange(notes), np.arange(notes, len(Y)))
    drawn = np.random.default_rng(0).multinomial(notes, np.full(notes, 1 / notes), RESAMPLES)
    X_train, Y_train, X_test = X[fold.train], Y[fold.train], X[fold.test]

    def objective(coef, scores):
        """Of the first resample, per label. The intercept is read back from the test scores."""
        coef = coef.astype(np.float64)
        log_odds = X_train @ coef.T + np.median(logit(scores) - X_test @ coef.T, axis=0)
        loss = np.logaddexp(0, np.where(Y_train, -log_odds, log_odds))
        loss *= np.where(Y_train, POSITIVE_WEIGHT, 1)
        return C * drawn[0] @ loss + (coef**2).sum(axis=1) / 2

    def check(ours, theirs):
        excess = objective(*theirs) / objective(ours[0].coef, ours[0].scores) - 1
        assert excess.min() > -1e-6, "the peer found a lower objective"
        assert excess.max() < 2e-3, "the peer stopped short of the optimum"

    peers = {
        f"{name}, scaled from one resample": partial(
            refit, X_train, Y_train, X_test, drawn[0], C, POSITIVE_WEIGHT, settings
        )
        for name, settings in SOLVERS.items()
    }
    versus(
        f"{RESAMPLES} bootstraps × {len(PREVALENCES)} logistic regressions, {notes:,} notes",
        ours=lambda: score_resamples(LogisticOvR(C, POSITIVE_WEIGHT), fold, drawn, keep_coef=True),
        peers=peers,
        check=check,
        rounds=1,
        scale=dict.fromkeys(peers, RESAMPLES),
    )
