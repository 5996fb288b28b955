"""From a file of new notes to each encounter's ranked codes, with their evidence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, PathLike, Places, as_path, check_jobs
from icdbench.commands.load import RunLike, load
from icdbench.commands.models import ModelChoice
from icdbench.datasets.note_set import NoteSet
from icdbench.engine.fingerprints import fingerprint
from icdbench.pipeline.note_places import find_notes
from icdbench.predict.blocks import in_blocks
from icdbench.predict.destination import SUGGESTIONS
from icdbench.predict.trained_model import TrainedModel, check_choice
from icdbench.runs.run import IDS

COLUMNS = [*SUGGESTIONS.leading, "code", "title", "score", "note_id", "evidence", "start", "end"]


@dataclass(frozen=True, repr=False)  # the default repr would print notes
class Suggestions:
    """What `suggest` wrote.

    Attributes
    ----------
    rows : pandas.DataFrame
        One for each document and code. ``evidence`` is ``text[start:end]`` of the note ``note_id``.
    path : Path
        The CSV file of `rows`.
    model : TrainedModel
    documents : int
        How many were read. One with no suggestion has no row.
    threshold : float or None
        The one that a precision chose.
    remarks : list of str
        What a reader of the suggestions should know.
    """

    rows: pd.DataFrame
    path: Path
    model: TrainedModel
    documents: int
    threshold: float | None
    remarks: list[str]


def suggest(
    run: RunLike,
    data: Data,
    *,
    precision: float | None = None,
    top: int | None = None,
    model: str | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    train_data: Data | None = None,
    cache: PathLike | None = None,
    replace: bool = False,
    any_language: bool = False,
    jobs: int | None = None,
) -> Suggestions:
    """Rank codes for new encounters, each with its title and a quotation from the notes.

    Parameters
    ----------
    run : Run, path or None
        The run whose stored model is used. None for the latest.
    data : path or DataFrame
        The new notes, in any layout. A table needs only a ``text`` column.
    precision : float, optional
        Give the codes above the threshold that had this precision on held-out encounters.
    top : int, optional
        Give this many codes for each encounter. With neither, those that the model predicts.
    out : path, optional
        The CSV file to write. By default, one under the run's private/suggestions.
    model, settings, train_data, cache, replace, any_language, jobs : optional
        As for `icdbench.score_notes`.

    Returns
    -------
    Suggestions

    Raises
    ------
    InputError
        For bad data or settings, or if no threshold had that precision.
    """
    check_choice(precision, top)
    check_jobs(jobs)
    choice = ModelChoice.of(load(run), model, Places.of(train_data, cache=cache))
    destination = None if out is None else as_path(out, "out")
    SUGGESTIONS.check(destination, choice.run)
    notes = choice.read(data, settings)
    trained = choice.load_for(notes, any_language)
    threshold = None if precision is None else trained.threshold_for(precision)

    note_set = notes.note_set
    rows = _table(trained, note_set, threshold, top, jobs)
    name = f"{notes.name}-{fingerprint(choice.cell)[:8]}"
    path = SUGGESTIONS.write(rows, choice.run, name, destination, replace)
    remarks = trained.remarks + _remarks(trained, note_set)
    return Suggestions(rows, path, trained, len(note_set.documents), threshold, remarks)


def _table(
    model: TrainedModel,
    note_set: NoteSet,
    threshold: float | None,
    top: int | None,
    jobs: int | None,
) -> pd.DataFrame:
    merged = model.scorer.merged(note_set)
    work = partial(TrainedModel.suggest_each, threshold=threshold, top=top)
    blocks = in_blocks(model, work, merged, jobs)
    table = pd.concat([own.assign(row=rows[own["row"]]) for rows, own in blocks], ignore_index=True)
    rows = table["row"].to_numpy()
    notes, origins = find_notes(merged, rows, table["start"].to_numpy(np.int64, na_value=-1))
    return table.assign(
        **{name: note_set.documents[name].array.take(rows) for name in IDS},
        note_id=note_set.notes["note_id"].array.take(notes, allow_fill=True, fill_value=""),
        start=table["start"] - origins,
        end=table["end"] - origins,
    )[COLUMNS]


def _remarks(model: TrainedModel, note_set: NoteSet) -> list[str]:
    remarks = []
    known = int(model.was_trained_on(note_set).sum())
    if known:
        remarks.append(
            f"The model was trained on {known:,} of these documents, so their scores are too sure."
        )
    if model.suite.labels.scheme in ("frequent", "groups") and not model.has_plain_labels:
        remarks.append(
            "This model knows only categories or groups. For full codes, train one with "
            "`icdbench audit --full-codes`."
        )
    if not model.scorer.can_explain:
        remarks.append("This model cannot point to words, so the evidence is empty.")
    return remarks
