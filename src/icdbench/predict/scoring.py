"""From a file of new notes to a file of scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.datasets.cohort import Cohort, read_notes
from icdbench.errors import InputError
from icdbench.predict.choice import choose_cell
from icdbench.predict.model import Model
from icdbench.predict.refit import stored_model
from icdbench.report.spreadsheet import write_csv
from icdbench.runner.fingerprints import fingerprint
from icdbench.runner.session import Place, Request
from icdbench.runner.study import IDS
from icdbench.runs.records import Cell
from icdbench.runs.run import Run, latest_run
from icdbench.suites.resolve import vary

_LEADING = [*IDS, "predicted"]
# These filters chose notes worth learning from. Any note can be scored.
_KEEP_SHORT_NOTES = {"cohort.min_words": 0, "cohort.drop_empty": False}


@dataclass(frozen=True, repr=False)  # the default repr would print ids
class Predictions:
    """What `score_notes` wrote.

    Attributes
    ----------
    scores
        A row per document: its ids, the ``predicted`` labels joined by ";", and each label's score.
    path, model_path
        The CSV file of `scores`, and the stored model.
    cell
        The model's name in the run.
    funnel
        The new notes left after each filter.
    remarks
        What a reader of the scores should know.
    """

    scores: pd.DataFrame
    path: Path
    model_path: Path
    cell: Cell
    funnel: list[dict[str, Any]]
    remarks: list[str]


def score_notes(
    run: Run | Place,
    data: str | Path,
    *,
    model: str | None = None,
    out: Place = None,
    settings: Mapping[str, Any] | None = None,
    train_data: Place = None,
) -> Predictions:
    """Score unlabelled notes with one of a run's linear models, refitted on all of the run's data.

    Parameters
    ----------
    run
        A run or its folder; None for the latest.
    data
        The new notes, in any layout. A table needs only a ``text`` column.
    model
        "recommended", or a name such as "tfidf/logreg". By default the recommended model if the
        run has it, or else the run's best linear model.
    out
        The CSV file to write. By default, one under the run's private/predictions.
    settings
        Changes to the run's ``data.*`` and ``cohort.*`` settings, for reading the new notes.
    train_data
        The run's own data, if it has moved. It is read only the first time that a model is used.
    """
    run = run if isinstance(run, Run) else Run(run or latest_run())
    new, training = Request.of(data, out=out), Request.of(train_data)
    cell = choose_cell(run, model)
    if new.out is not None:
        _check_destination(new.out, run)
    source = Path(str(new.data)).resolve()
    cohort = _read(run, source, settings or {})
    fitted, model_path = stored_model(run, cell, training.data)
    scores = _table(fitted, cohort)

    name = f"{source.name.partition('.')[0]}-{fingerprint([str(source), cell, settings])[:8]}.csv"
    path = new.out or run.private / "predictions" / name
    write_csv(scores, path)
    path.chmod(0o600)
    return Predictions(scores, path, model_path, cell, cohort.funnel, _remarks(run, cell))


def _check_destination(out: Path, run: Run) -> None:
    place = out.resolve()
    if place.is_relative_to(run.path.resolve()) and not place.is_relative_to(run.private.resolve()):
        raise InputError(
            "Scores name patients, and this part of the run folder is for sharing. "
            "Choose an --out under private/ or outside the run."
        )
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, and {out} is not one.")
    if out.exists():
        header = ",".join(_LEADING).encode()
        with out.open("rb") as file:
            if file.read(len(header)) not in (header, b""):
                raise InputError(f"{out} exists and is not a file of scores. Choose another --out.")


def _read(run: Run, source: Path, settings: Mapping[str, Any]) -> Cohort:
    for key in settings:
        if not key.startswith(("data.", "cohort.")):
            raise InputError(f"'{key}' is fixed by the run. Only data.* and cohort.* can be set.")
    suite = vary(run.suite, {**_KEEP_SHORT_NOTES, **settings})
    return read_notes(source, suite.data, suite.cohort)


def _table(model: Model, cohort: Cohort) -> pd.DataFrame:
    scores, labels = model.score(cohort), np.array(model.labels)
    predicted = [";".join(labels[row]) for row in model.decide(scores)]
    columns = [f"label {name}" if name in _LEADING else name for name in model.labels]
    leading = cohort.documents[IDS].assign(predicted=predicted)
    return pd.concat([leading, pd.DataFrame(scores.round(6), columns=columns)], axis=1)


def _remarks(run: Run, cell: Cell) -> list[str]:
    remarks = {
        "The model learned from synthetic data.": run.manifest.data.synthetic,
        "The run has not evaluated this model.": cell not in run.cells,
    }
    return [remark for remark, holds in remarks.items() if holds]
