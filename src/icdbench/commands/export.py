"""Hands a run's documents, labels and folds to a model that is trained elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, PathLike, Places
from icdbench.commands.load import RunLike, load
from icdbench.commands.reopening import reopen, stored_suite
from icdbench.engine.progress import console
from icdbench.files import setting_aside
from icdbench.pipeline.notes import Notes
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.folder import locked
from icdbench.runs.run import Run

# A column for each of mimic4-icd10's labels would make a file of 2 GB, nearly all of it zeros.
MAX_LABEL_COLUMNS = 2_000


def export(
    run: RunLike = None,
    data: Data | None = None,
    *,
    transfer: Data | None = None,
    cache: PathLike | None = None,
) -> Path:
    """Write a run's documents, labels and folds under private/, and return that folder.

    Parameters
    ----------
    run : Run or path, optional
        By default, the latest.
    data, transfer : path or DataFrame, optional
        The run's own, if they have moved.
    cache : path, optional
        By default, the run's.
    """
    run = load(run)
    places = Places.of(data, transfer, cache=cache)
    with reopen(run, stored_suite(run), places, ("data", "transfer")) as session:
        texts = Notes([session.read(step) for step in session.note_sets]).joined()
    ids = run.documents[["document_id"]]
    folds = ids.assign(split=run.documents[f"split_{run.cohorts[-1]}"])
    documents = run.documents[["document_id", "patient_id"]].assign(
        split=folds["split"], text=texts
    )
    in_use = folds["split"] != ""
    tables = _label_table(run, np.flatnonzero(in_use)) | {"folds.csv": folds[in_use]}

    folder = run.private / "export"
    with locked(run.path):
        with setting_aside(folder / "documents.parquet", console.print) as file:
            documents[in_use].to_parquet(file, index=False)
        for name, table in tables.items():
            with setting_aside(folder / name, console.print) as file:
                write_csv(table, file)
    return folder


def _label_table(run: Run, rows: np.ndarray) -> dict[str, pd.DataFrame]:
    """The labels of the documents in `rows`, by the name of their file."""
    ids, truth = run.documents["document_id"].to_numpy()[rows], run.sparse_truth[rows]
    if len(run.labels) > MAX_LABEL_COLUMNS:
        row, column = truth.nonzero()
        pairs = {"document_id": ids[row], "label": np.array(run.labels)[column]}
        return {"label-pairs.csv": pd.DataFrame(pairs)}
    columns = pd.DataFrame(truth.toarray().view(np.int8), columns=run.labels)
    return {"labels.csv": pd.concat([pd.DataFrame({"document_id": ids}), columns], axis=1)}
