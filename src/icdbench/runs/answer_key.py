"""What a run's models are scored against."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.named_labels import named_labels
from icdbench.evaluation.scores import CV, belongs
from icdbench.suites.schema import Suite


@dataclass(frozen=True)
class ScoringRules:
    """The settings that say how one cohort is scored."""

    cohort: str
    empty_column: bool
    only_present: bool
    unseen_are_missed: bool
    refit: bool

    @classmethod
    def of(cls, suite: Suite, cohort: str) -> "ScoringRules":
        """Those of a `suite` for a `cohort`."""
        settings = suite.evaluation
        return cls(
            cohort,
            suite.empty_column,
            settings.scored_labels == "present",
            settings.unseen_labels == "missed",
            settings.refit,
        )

    def answer_key(self, documents: pd.DataFrame, truth: Any, labels: list[str]) -> AnswerKey:
        """The key for a run's `documents`, their `truth` and the `labels`."""
        split, missed = documents[f"split_{self.cohort}"], {}
        if self.unseen_are_missed:
            is_named = named_labels(documents, labels)
            for name in set(split) - {"", "train"}:
                training = np.flatnonzero(_is_trained_on(split, name, self.refit))
                missed[name] = np.flatnonzero((truth[training].sum(axis=0) == 0) & ~is_named)
        groups = documents["group_number"].to_numpy()
        return AnswerKey(truth, groups, labels, self.empty_column, self.only_present, missed)


def _is_trained_on(split: pd.Series, scored: str, refit: bool) -> pd.Series:
    """Which documents are behind the fit that scores a split."""
    training = {"train"} | {name for name in set(split) if belongs(name, CV)}
    if refit:
        training.add("validation")
    return split.isin(training - {scored})
