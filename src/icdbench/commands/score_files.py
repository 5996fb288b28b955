"""Reading a table of scores that a model gave elsewhere."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.datasets.columns import ROW
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.tables import read_table
from icdbench.errors import InputError
from icdbench.runs.apostrophes import unguarded

ID = "document_id"
# Columns that a table made from the export may still have.
CARRIED_OVER = {ROW, ID, "patient_id", "encounter_id", "split", "text", ""}


def read_scores(path: Path, documents: pd.Index, labels: list[str], encoding: str) -> np.ndarray:
    """Documents × labels, from a column for each label or from `label` and `score` columns."""
    table = read_table(
        path, [ID], DataSettings(encoding=encoding), row_numbers=True, encoding_option="--encoding "
    ).to_pandas()
    table[ID] = table[ID].map(unguarded)
    wanted = [label.lower() for label in labels]
    if len(set(wanted)) < len(wanted):
        raise InputError("Two of the run's labels differ only in case. Rename one in the data.")
    if {"label", "score"} <= set(table):
        table = table.assign(label=table["label"].map(unguarded).str.lower(), column="score")
    else:
        columns = [c for c in table if c in wanted or c not in CARRIED_OVER]
        table = table.melt([ID, ROW], columns, var_name="column", value_name="score")
        table["label"] = table["column"].astype("str").map(unguarded)

    found = table["label"].unique().tolist()
    if problem := _mismatch(found, wanted, lambda names: ", ".join(names[:8])):
        raise InputError(f"{path.name} does not have the run's labels: {problem}.")
    if problem := _mismatch(table[ID].unique().tolist(), documents, lambda ids: f"{len(ids):,}"):
        raise InputError(
            f"{path.name} does not have the run's documents: {problem}. Score exactly those whose "
            "split in private/export/folds.csv is not 'train'."
        )

    def refuse(bad: pd.Series, problem: str) -> None:
        if bad.any():
            first = table[bad].iloc[0]
            raise InputError(
                f"{path.name}, row {first[ROW]}, column '{first['column']}': {problem}"
            )

    refuse(table.duplicated([ID, "label"]), "this document and label were scored before.")
    # A score has no thousands, so a comma is a decimal comma.
    values = pd.to_numeric(table["score"].str.replace(",", "."), errors="coerce").astype(float)
    refuse(~np.isfinite(values), "the score is missing or not a number.")
    if (absent := len(documents) * len(labels) - len(table)) > 0:
        raise InputError(
            f"{path.name} lacks {absent:,} pairs of document and label. Score them all."
        )
    scores = np.empty((len(documents), len(labels)))
    scores[documents.get_indexer(table[ID]), pd.Index(wanted).get_indexer(table["label"])] = values
    return scores


def _mismatch(found: Iterable[str], wanted: Iterable[str], show: Callable[[list[str]], str]) -> str:
    differences = {"missing": set(wanted) - set(found), "unexpected": set(found) - set(wanted)}
    return "; ".join(f"{show(sorted(names))} {how}" for how, names in differences.items() if names)
