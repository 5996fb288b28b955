import numpy as np
import pytest
from scipy import sparse

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.scores import Scores


@pytest.fixture(scope="session")
def overall():
    """The metrics for all labels together, of arrays that are one test set."""

    def compute(truth, scores, predictions=None, **rules):
        truth, scores = np.array(truth, bool), np.array(scores)
        predictions = scores > 0.5 if predictions is None else np.array(predictions, bool)
        rows, labels = np.arange(len(truth)), [str(column) for column in range(truth.shape[1])]
        key = AnswerKey(sparse.csr_array(truth), rows, labels, False, **rules)
        table = key.metrics(Scores(rows, scores, predictions), "test")
        return {metric: value for label, metric, value in table if label == "all"}

    return compute
