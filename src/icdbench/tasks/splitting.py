"""Which documents train each fit, and which score it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from icdbench.evaluation.settings import EvaluationSettings
from icdbench.evaluation.splits import Partition, cross_validate, hold_out, subset
from icdbench.seeds import seed_for
from icdbench.tasks.task import TRANSFER

LEFT_OUT = "left out"


def keep_copies_apart(
    given: np.ndarray, patients: np.ndarray, groups: np.ndarray, settings: EvaluationSettings
) -> np.ndarray:
    """A source's own splits, with `LEFT_OUT` where a patient's notes recur on a held-out side.

    The held-out side stays as the source defines it.

    Parameters
    ----------
    given : ndarray of str
        Each document's split in the source; empty if it names none.
    patients, groups : ndarray of int
        Each document's, before and after joining patients who share notes.
    settings : EvaluationSettings
    """
    sides = {"validation": 1 if settings.design == "holdout" else 0, "test": 2}
    side = pd.Series(given).map(sides).fillna(0)
    furthest_of_group = side.groupby(groups).transform("max")
    furthest_of_patient = side.groupby(patients).transform("max")
    return np.where(furthest_of_patient < furthest_of_group, LEFT_OUT, given)


def partition(
    given: np.ndarray,
    groups: np.ndarray,
    transfer: np.ndarray,
    settings: EvaluationSettings,
    seed: int,
) -> dict[str, list[Partition]]:
    """The fits of each cohort, the smallest cohort first.

    Parameters
    ----------
    given, groups
        As for `keep_copies_apart`.
    transfer : ndarray of int
        The rows that the largest fit also scores.
    settings : EvaluationSettings
    seed : int
    """
    if settings.design == "cv":
        whole = _folds(given, groups, settings, seed, has_transfer=len(transfer) > 0)
    elif settings.refit:
        whole = _validation_then_test(given, groups, settings, seed)
    else:
        whole = [_holdout(given, groups, settings, seed)]
    share = max(settings.subset or 1, settings.subset_minimum / len(given))
    small = [subset(p, share, seed_for(seed, "subset")) for p in whole if p.scored and share < 1]
    if len(transfer):
        whole[-1] = replace(whole[-1], scored=whole[-1].scored | {TRANSFER: transfer})
    return {"cohort1": small or whole, "cohort2": whole} if settings.subset else {"all": whole}


def _folds(
    given: np.ndarray,
    groups: np.ndarray,
    settings: EvaluationSettings,
    seed: int,
    has_transfer: bool,
) -> list[Partition]:
    """The folds, and a fit on all of them if there is a test or transfer set to score."""
    pool = np.flatnonzero(~np.isin(given, ["test", LEFT_OUT]))
    test = np.flatnonzero(given == "test")
    partitions = cross_validate(pool, groups, settings.folds, seed_for(seed, "folds"))
    if len(test) or has_transfer:
        partitions.append(Partition("test", pool, {"test": test} if len(test) else {}))
    return partitions


def _holdout(
    given: np.ndarray, groups: np.ndarray, settings: EvaluationSettings, seed: int
) -> Partition:
    """The source's own splits where it has them; the others are drawn from the remaining rows."""
    shares = {"validation": settings.validation, "test": settings.test}
    fixed = {split: np.flatnonzero(given == split) for split in shares if split in given}
    to_draw = {split: share for split, share in shares.items() if split not in fixed}
    pool = np.flatnonzero(~np.isin(given, [*shares, LEFT_OUT]))
    train, drawn = hold_out(pool, groups, to_draw, seed_for(seed, "holdout"))
    held_out = fixed | drawn
    return Partition("test", train, {split: held_out[split] for split in shares})


def _validation_then_test(
    given: np.ndarray, groups: np.ndarray, settings: EvaluationSettings, seed: int
) -> list[Partition]:
    """A fit that scores validation and, if the source has a test split, a larger one for that."""
    pool = np.flatnonzero(~np.isin(given, ["test", LEFT_OUT]))
    validation, test = np.flatnonzero(given == "validation"), np.flatnonzero(given == "test")
    if not len(validation):
        shares = {"validation": settings.validation}
        validation = hold_out(pool, groups, shares, seed_for(seed, "holdout"))[1]["validation"]
    partitions = [
        Partition("validation", np.setdiff1d(pool, validation), {"validation": validation})
    ]
    if len(test):
        partitions.append(Partition("test", pool, {"test": test}))
    return partitions


def split_columns(partitions: dict[str, list[Partition]], documents: int) -> dict[str, Any]:
    """For each cohort, the column ``split_<cohort>``: empty for a document that is not in it."""
    columns = {}
    for cohort, parts in partitions.items():
        split = np.full(documents, "", dtype=object)
        split[parts[-1].train] = "train"
        for part in parts:
            for name, rows in part.scored.items():
                split[rows] = name
        columns[f"split_{cohort}"] = pd.array(split, dtype="str")
    return columns
