"""Each label's counts and values on the headline split, as one table for each model."""

import numpy as np
import pandas as pd

from icdbench.runs.records import CELL_COLUMNS, CV, Cell, belongs
from icdbench.runs.run import Run


def label_results(run: Run, cell: Cell) -> pd.DataFrame:
    """A row for each label of the whole `run`, for its model `cell`.

    ``positives``, ``predicted`` and ``hits`` are summed over any folds; ``auroc`` and ``f1`` are
    the values behind the macro means.
    """
    rows = {}
    for metric in ("positives", "predicted", "recall", "auroc", "f1"):
        found = run.whole.main_results(metric)
        found = found[(found[CELL_COLUMNS] == list(cell)).all(axis=1)]
        rows[metric] = found.set_index(["label", "split"])["value"]
    table = pd.DataFrame(rows)
    table["hits"] = (table["recall"] * table["positives"]).round()
    by_label = table.groupby("label")
    counts = by_label[["positives", "predicted", "hits"]].sum()
    return counts.join(by_label[["auroc", "f1"]].mean()).reindex(run.whole.labels)


def training_documents(run: Run, cohort: str, scored: str) -> pd.Series:
    """For each label of the whole `run`, its documents in the `cohort`'s fit for a `scored` split.

    Under cross-validation, those in all the folds.
    """
    split = run.documents[f"split_{cohort}"]
    names = ["train"] + [name for name in split.unique() if belongs(name, CV)]
    if run.suite.evaluation.refit and scored != "validation" and (split == "test").any():
        names.append("validation")
    counts = run.sparse_truth[np.flatnonzero(split.isin(names))].sum(axis=0)
    return pd.Series(counts, index=run.whole.labels)


def scored_documents(run: Run, cohort: str, split: str) -> np.ndarray:
    """The rows of the `run`'s documents that are in a `cohort`'s `split`, which may be "cv"."""
    names = run.documents[f"split_{cohort}"]
    return np.flatnonzero(names.isin([name for name in names.unique() if belongs(name, split)]))


def scored_patients(run: Run, cohort: str, split: str, labels: list[str]) -> int:
    """How many patients of a `cohort`'s `split` have any of `labels`."""
    rows = scored_documents(run, cohort, split)
    columns = [run.whole.label_columns[label] for label in labels]
    has_any = run.sparse_truth[rows][:, columns].sum(axis=1) > 0
    return int(run.documents["patient_id"].iloc[rows[has_any]].nunique())
