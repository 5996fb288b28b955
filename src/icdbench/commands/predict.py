"""From a file of new notes to a file of scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, PathLike, Places, as_path, check_jobs
from icdbench.commands.load import RunLike, load
from icdbench.commands.models import ModelChoice
from icdbench.datasets.note_set import NoteSet
from icdbench.engine.fingerprints import fingerprint
from icdbench.predict.blocks import in_blocks
from icdbench.predict.destination import SCORES
from icdbench.predict.trained_model import TrainedModel
from icdbench.runs.records import Cell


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
    run: RunLike,
    data: Data,
    *,
    model: str | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    train_data: Data | None = None,
    cache: PathLike | None = None,
    replace: bool = False,
    any_language: bool = False,
    jobs: int | None = None,
) -> Predictions:
    """Score unlabelled notes with one of a run's models, refitted on all of the run's data.

    Parameters
    ----------
    run : Run, path or None
        None for the latest.
    data : path or DataFrame
        The new notes, in any layout. A table needs only a ``text`` column.
    model : str, optional
        "recommended", or a name such as "tfidf/logreg". By default the recommended model if the
        run has it, or else the run's best model that can be stored.
    out : path, optional
        The CSV file to write. By default, one under the run's private/predictions.
    settings : dict, optional
        Changes to the run's ``data.*`` and ``cohort.*`` settings, for reading the new notes.
    train_data : path or DataFrame, optional
        The run's own data, if it has moved. It is read only if the model is not stored yet.
    cache : path, optional
        For that fit. By default, the run's.
    replace : bool
        Let `out` replace a file of other scores.
    any_language : bool
        Score notes in another language than the model's.
    jobs : int, optional
        Worker processes for many notes; by default, one for each core.
    """
    check_jobs(jobs)
    choice = ModelChoice.of(load(run), model, Places.of(train_data, cache=cache))
    destination = None if out is None else as_path(out, "out")
    SCORES.check(destination, choice.run)
    notes = choice.read(data, settings)
    trained = choice.load_for(notes, any_language)
    scores = _table(trained, notes.note_set, jobs)
    name = f"{notes.name}-{fingerprint(choice.cell)[:8]}"
    path = SCORES.write(scores, choice.run, name, destination, replace)
    funnel = notes.note_set.funnel
    return Predictions(scores, path, trained.path, choice.cell, funnel, trained.remarks)


def _table(model: TrainedModel, notes: NoteSet, jobs: int | None) -> pd.DataFrame:
    names = np.array(model.labels)
    scores, predicted = np.empty((len(notes.documents), len(names))), []
    for rows, answers in in_blocks(model, TrainedModel.score, model.scorer.merged(notes), jobs):
        scores[rows] = answers.scores.round(6)
        predicted += [";".join(names[row]) for row in answers.predictions]
    columns = [f"label {name}" if name in SCORES.leading else name for name in model.labels]
    leading = notes.documents.assign(predicted=predicted)[SCORES.leading]
    return pd.concat([leading, pd.DataFrame(scores, columns=columns, copy=False)], axis=1)
