"""Hands a run's documents, labels and folds to a model that is trained elsewhere."""

from pathlib import Path

import numpy as np
import pandas as pd

from icdbench.errors import InputError
from icdbench.files import atomic
from icdbench.report.spreadsheet import write_csv
from icdbench.runner.notes import Notes
from icdbench.runner.revisit import changed_inputs, recall
from icdbench.runner.session import Request, open_session
from icdbench.runs.folder import locked
from icdbench.runs.run import Run


def export_run(run: Run, given: Request) -> Path:
    with open_session(*recall(run, given, ("data", "transfer"))) as session:
        if changed := [name for name in changed_inputs(run, session) if name != "vectors"]:
            raise InputError(
                f"These are not the files that the run read ({changed[0]} differs). "
                "Give the original ones with --data."
            )
        notes = Notes([session.result(step) for step in session.cohorts])
    ids = run.documents[["document_id"]]
    folds = ids.assign(split=run.documents[f"split_{run.cohorts[-1]}"])
    documents = run.documents[["document_id", "patient_id"]].assign(
        split=folds["split"], text=notes.text_of(np.arange(len(ids)))
    )
    labels = pd.concat([ids, pd.DataFrame(run.truth.astype(int), columns=run.labels)], axis=1)

    folder = run.private / "export"
    with locked(run.path):
        with atomic(folder / "documents.parquet") as partial:
            documents.to_parquet(partial, index=False)
        write_csv(labels, folder / "labels.csv")
        write_csv(folds, folder / "folds.csv")
    return folder
