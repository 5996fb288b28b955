"""The ``evaluation`` section of a suite."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from icdbench.settings import Settings

Share = Annotated[float, Field(gt=0, lt=1)]


class EvaluationSettings(Settings):
    """How documents are split into those that train a model and those that score it."""

    design: Literal["cv", "holdout"] = "cv"
    folds: int = Field(10, ge=2)
    inner_folds: int = Field(3, ge=2)  # for searches and out-of-fold stacking
    validation: Share = 0.2
    test: Share = 0.2
    test_from: date | None = None  # documents from this day on are the test split
    # Which side keeps the documents of a patient who has some before that day and some after.
    returning: Literal["test-only", "train-only", "both"] = "test-only"
    subset: Share | None = None  # adds Cohort 1, this share of the documents
    subset_minimum: int = Field(5000, ge=1)
    resamples: int = Field(0, ge=0)  # training bootstraps of the first cohort
    # In a hold-out on a source's own splits: score validation by a fit on train, and test, if the
    # source has one, by a fit on both. Nothing is drawn in place of a missing test split.
    refit: bool = False
    thresholds: Literal["tuned", "own"] = "tuned"  # "own" is each model's predict()
    scored_labels: Literal["all", "present"] = "all"  # "present": those that a split has
    unseen_labels: Literal["scored", "missed"] = "scored"  # those that a fit was never shown
