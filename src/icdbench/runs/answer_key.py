"""What a run's models are scored against."""

from typing import Any

import numpy as np
import pandas as pd

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.scores import CV, belongs
from icdbench.suites.schema import Suite


def answer_key(
    suite: Suite, documents: pd.DataFrame, truth: Any, labels: list[str], cohort: str
) -> AnswerKey:
    """The key of one cohort.

    Parameters
    ----------
    suite : Suite
    documents, truth, labels
        The run's.
    cohort : str
    """
    settings, split = suite.evaluation, documents[f"split_{cohort}"]
    missed = {}
    if settings.unseen_labels == "missed":
        for name in set(split) - {"", "train"}:
            training = np.flatnonzero(_is_trained_on(split, name, settings.refit))
            missed[name] = np.flatnonzero(truth[training].sum(axis=0) == 0)
    groups = documents["group_number"].to_numpy()
    only_present = settings.scored_labels == "present"
    return AnswerKey(truth, groups, labels, suite.empty_column, only_present, missed)


def _is_trained_on(split: pd.Series, scored: str, refit: bool) -> pd.Series:
    """Which documents are behind the fit that scores a split."""
    training = {"train"} | {name for name in set(split) if belongs(name, CV)}
    if refit:
        training.add("validation")
    return split.isin(training - {scored})
