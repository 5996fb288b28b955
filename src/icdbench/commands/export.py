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
    labels = pd.concat([ids, pd.DataFrame(run.truth.view(np.int8), columns=run.labels)], axis=1)
    in_use = folds["split"] != ""

    folder = run.private / "export"
    with locked(run.path):
        with setting_aside(folder / "documents.parquet", console.print) as file:
            documents[in_use].to_parquet(file, index=False)
        for name, table in (("labels.csv", labels), ("folds.csv", folds)):
            with setting_aside(folder / name, console.print) as file:
                write_csv(table[in_use], file)
    return folder
