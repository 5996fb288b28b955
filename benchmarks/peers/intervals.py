"""The patient bootstrap as a loop over scikit-learn's metrics."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score


def scikit_learn_loop(truth, scores, groups, picks):
    """AUROC and AUPRC in each draw; `picks` says how often each draw holds each patient."""
    values = []
    for counts in picks:
        rows = np.repeat(np.arange(len(truth)), counts[groups])
        drawn = truth[rows], scores[rows]
        values.append([roc_auc_score(*drawn), average_precision_score(*drawn)])
    return np.transpose(values)
