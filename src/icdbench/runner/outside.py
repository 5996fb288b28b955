"""Enters the scores of a model that was trained elsewhere into a run."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.datasets.columns import ROW
from icdbench.datasets.tables import read_table
from icdbench.errors import InputError
from icdbench.evaluation.answer_key import AnswerKey
from icdbench.runner.fingerprints import fingerprint
from icdbench.runs.folder import CellResult, locked, write_cells
from icdbench.runs.records import OUTSIDE, Cell, CellRecord, Scores
from icdbench.runs.run import Run

ID = "document_id"
# Columns that a table made from the export may still have.
CARRIED_OVER = {ROW, ID, "patient_id", "split", "text", ""}


def add_scores(run: Run, name: str, path: Path, threshold: float | None, replace: bool) -> Cell:
    cohort = run.cohorts[-1]
    cell = Cell(cohort, OUTSIDE, OUTSIDE, name)
    if not name.strip() or "/" in name or not name.isprintable():
        raise InputError("A model's name must be printable and have no '/'.")
    if cell in run.records and not replace:
        raise InputError(f"The run already has '{name}'. Choose another name, or pass --replace.")

    split = run.documents[f"split_{cohort}"]
    scored = np.flatnonzero(split != "train")
    scores = np.zeros(run.truth.shape)
    scores[scored] = read_scores(path, pd.Index(run.documents[ID].iloc[scored]), run.labels)
    if threshold is None and (scores.min() < 0 or scores.max() > 1):
        raise InputError(
            f"{path.name} has scores outside 0 to 1, so they are not probabilities. "
            "Give the score above which a label is predicted, as in --threshold 0."
        )
    predictions = scores > (0.5 if threshold is None else threshold)

    order = [*run.summary["cohorts"][cohort]["splits"], "transfer"]
    rows = {part: np.flatnonzero(split == part) for part in order if part != "train"}
    splits = {part: Scores(r, scores[r], predictions[r]) for part, r in rows.items() if len(r)}
    judge = AnswerKey(run.truth, run.groups, run.labels, run.suite.empty_column)
    outcome = judge.outcome(splits, run.suite.stats.draws, run.suite.seed)
    titles = {"aggregation": "Outside", "embedding": "Outside", "classifier": name}
    record = CellRecord(cell=cell, key=fingerprint([name, splits]), titles=titles)
    with locked(run.path):
        write_cells(
            run.path, run.manifest, [CellResult(record, splits, outcome.results, outcome.intervals)]
        )
    return cell


def read_scores(path: Path, documents: pd.Index, labels: list[str]) -> np.ndarray:
    """Documents × labels, from a column for each label or from `label` and `score` columns."""
    table = read_table(path, [ID], row_numbers=True).to_pandas()
    table[ID] = _unguarded(table[ID])
    wanted = [label.lower() for label in labels]
    if len(set(wanted)) < len(wanted):
        raise InputError("Two of the run's labels differ only in case. Rename one in the data.")
    if {"label", "score"} <= set(table):
        table = table.assign(label=_unguarded(table["label"]).str.lower(), column="score")
    else:
        columns = [c for c in table if c in wanted or c not in CARRIED_OVER]
        table = table.melt([ID, ROW], columns, var_name="column", value_name="score")
        table["label"] = _unguarded(table["column"].astype("str"))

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


def _unguarded(cells: pd.Series) -> pd.Series:
    """Without the quote that the export puts before what a spreadsheet would run."""
    return cells.str.replace(r"^'([-+=@])", r"\1", regex=True)


def _mismatch(found: Iterable[str], wanted: Iterable[str], show: Callable[[list[str]], str]) -> str:
    missing, extra = sorted({*wanted} - {*found}), sorted({*found} - {*wanted})
    parts = [
        f"{show(names)} {how}"
        for names, how in ((missing, "missing"), (extra, "unexpected"))
        if names
    ]
    return "; ".join(parts)
