"""Counts that describe a task: what `inspect` prints and summary.json keeps."""

from typing import Any

import numpy as np
import pandas as pd

from icdbench.codes.labels import ungrouped
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.demographics import describe, suppress
from icdbench.datasets.note_set import NoteSet
from icdbench.datasets.source import Standing
from icdbench.evaluation.splits import Partition
from icdbench.tasks.task import TRANSFER, Task


def summarise(note_sets: list[NoteSet], task: Task, labels: LabelSettings) -> dict[str, Any]:
    """The counts of the data, and of each cohort and split."""
    data = note_sets[0]
    documents = pd.concat([each.documents for each in note_sets], ignore_index=True)
    patient = pd.factorize(documents["patient_id"])[0]

    def count(rows: np.ndarray) -> dict[str, Any]:
        return {
            "documents": len(rows),
            "patients": len(np.unique(patient[rows])),
            "labels": dict(zip(task.labels, task.truth[rows].sum(axis=0).tolist(), strict=True)),
        }

    def profile(splits: dict[str, np.ndarray]) -> dict[str, Any]:
        rows = np.unique(np.concatenate(list(splits.values())))
        return count(rows) | {
            "demographics": describe(documents.iloc[rows]),
            "splits": {name: count(part) for name, part in splits.items()},
        }

    cohorts = {name: profile(_splits(parts)) for name, parts in task.partitions.items()}
    for transfer in note_sets[1:]:
        rows = np.arange(len(task.own), len(documents))
        cohorts[TRANSFER] = profile({TRANSFER: rows}) | {"funnel": transfer.funnel}
    facts = {name: suppress(value) for name, value in data.facts.items() if name != "counts"}
    summary = count(task.own) | {
        "notes": int((data.notes["document"] >= 0).sum()),
        "funnel": data.funnel,
        "facts": {"counts": data.facts["counts"] | task.counts} | facts,
        "ungrouped": ungrouped(data.codes) if labels.scheme == "groups" else 0,
        "cohorts": cohorts,
    }
    if data.standing:
        summary["published_splits"] = _published_splits(data.standing, data.documents["split"])
    return summary


def _published_splits(standing: Standing, splits: pd.Series) -> dict[str, Any]:
    """How many documents each published split lists, and how many of them the data has."""
    documents = {}
    for split, listed in standing.listed.items():
        documents[split] = {"listed": listed, "found": int((splits == split).sum())}
    return {"documents": documents, "departures": standing.departures}


def _splits(partitions: list[Partition]) -> dict[str, np.ndarray]:
    """`train` is every row that is ever trained on, but for a validation split that is refitted."""
    splits = {"train": np.unique(np.concatenate([part.train for part in partitions]))}
    for part in partitions:
        splits |= part.scored
    if "validation" in splits:
        splits["train"] = np.setdiff1d(splits["train"], splits["validation"])
    splits.pop(TRANSFER, None)
    return splits
