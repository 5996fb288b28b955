"""Counts that describe a study: what `inspect` prints and summary.json keeps."""

from typing import Any

import numpy as np
import pandas as pd

from icdbench.codes.labels import ungrouped
from icdbench.codes.settings import LabelSettings
from icdbench.datasets.cohort import Cohort
from icdbench.datasets.demographics import describe, suppress
from icdbench.evaluation.splits import Partition


def census(
    cohorts: list[Cohort],
    documents: pd.DataFrame,
    labels: list[str],
    truth: np.ndarray,
    partitions: dict[str, list[Partition]],
    settings: LabelSettings,
) -> dict[str, Any]:
    main = cohorts[0]
    own, transfer = np.split(np.arange(len(documents)), [len(main.documents)])
    patient = pd.factorize(documents["patient_id"])[0]

    def count(rows: np.ndarray) -> dict[str, Any]:
        return {
            "documents": len(rows),
            "patients": len(np.unique(patient[rows])),
            "labels": dict(zip(labels, truth[rows].sum(axis=0).tolist(), strict=True)),
        }

    def profile(splits: dict[str, np.ndarray]) -> dict[str, Any]:
        rows = np.unique(np.concatenate(list(splits.values())))
        return count(rows) | {
            "demographics": describe(documents.iloc[rows]),
            "splits": {name: count(part) for name, part in splits.items()},
        }

    described = {name: profile(_splits(parts)) for name, parts in partitions.items()}
    if len(transfer):
        described["transfer"] = profile({"transfer": transfer}) | {"funnel": cohorts[1].funnel}
    return count(own) | {
        "notes": int((main.notes["document"] >= 0).sum()),
        "funnel": main.funnel,
        "facts": {k: v if k == "counts" else suppress(v) for k, v in main.facts.items()},
        "ungrouped": ungrouped(main.codes) if settings.scheme == "groups" else 0,
        "cohorts": described,
    }


def _splits(partitions: list[Partition]) -> dict[str, np.ndarray]:
    """`train` is every row that is ever trained on."""
    train = np.unique(np.concatenate([part.train for part in partitions]))
    scored = {name: rows for part in partitions for name, rows in part.scored.items()}
    scored.pop("transfer", None)
    return {"train": train} | scored
