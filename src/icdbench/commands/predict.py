"""From a file of new notes to a file of scores."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, PathLike, Places, as_data, as_path, as_settings
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.commands.reopening import reopen, stored_loader, stored_suite
from icdbench.commands.session import Session
from icdbench.datasets.layouts import detect
from icdbench.datasets.note_set import NoteSet, read_notes
from icdbench.engine.fingerprints import fingerprint
from icdbench.engine.progress import console
from icdbench.errors import InputError
from icdbench.evaluation.thresholds import NEW_NOTES
from icdbench.files import private_dir
from icdbench.methods.calling import Answers
from icdbench.pipeline.suite_methods import Model, methods_of
from icdbench.predict.applying import apply_model
from icdbench.predict.choice import choose_cell, chosen_suite, require_as_in_run
from icdbench.predict.destination import LEADING, check_destination, write_scores
from icdbench.predict.refitting import fit_on_everything, language_of_notes
from icdbench.predict.store import StoredModel, load_model, save_model
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

# This filter chose notes worth learning from. Any note can be scored.
_KEEP_SHORT_NOTES = {"cohort.min_words": 0}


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
        The run's own data, if it has moved. It is read only the first time that a model is used.
    cache : path, optional
        For that first fit. By default, the run's.
    replace : bool
        Let `out` replace a file of other scores.
    any_language : bool
        Score notes in another language than the model's.
    """
    run = load(run)
    suite, loader = stored_suite(run), stored_loader(run)
    cell = choose_cell(run, suite, loader, model)
    require_as_in_run(run, suite, loader, cell)
    suite = chosen_suite(run, suite, cell)
    destination = None if out is None else as_path(out, "out")
    if destination:
        check_destination(destination, run)
    with as_file(as_data(data, "data"), run.private) as source:
        notes = _read(suite, source, as_settings(settings))

    training = Places.of(train_data, cache=cache)
    stored, model_path = _stored_model(run, suite, cell, training)
    if not any_language:
        _require_same_language(run, suite, stored, notes, training)
    methods = {method.kind: method for method in methods_of(suite, loader, Model(*cell[1:]))}
    answers = apply_model(stored, methods, notes)
    thresholds = run.records[cell].thresholds if cell in run.records else {}
    if NEW_NOTES in thresholds:
        answers = answers._replace(predictions=answers.scores > thresholds[NEW_NOTES])
    scores = _table(stored.labels, notes, answers)

    name = f"{source.resolve().name.partition('.')[0]}-{fingerprint(cell)[:8]}"
    path = write_scores(scores, run, name, destination, replace)
    return Predictions(scores, path, model_path, cell, notes.funnel, _remarks(run, cell))


def _read(suite: Suite, source: Path, settings: dict[str, Any]) -> NoteSet:
    for key in settings:
        if not key.startswith(("data.", "cohort.")):
            raise InputError(f"'{key}' is fixed by the run. Only data.* and cohort.* can be set.")
    suite = vary(suite, _KEEP_SHORT_NOTES | settings)
    notes = read_notes(detect(source, suite.dataset), suite.data, suite.cohort)
    console.print(notes.reading)
    return notes


def _stored_model(run: Run, suite: Suite, cell: Cell, training: Places) -> tuple[StoredModel, Path]:
    """The cell's model and its file. It is fitted unless the run holds it already."""
    # A cell that a later run redefines has another record, and so another file.
    record = run.records.get(cell)
    identity = [cell, record and [record.key, record.parameters, record.chosen]]
    path = run.private / "models" / f"{fingerprint(identity)[:16]}.npz"
    if not path.exists():
        with _training_session(run, suite, cell, training) as session:
            console.print(f"Fitting on all {len(session.task.own):,} documents")
            model = Model(*cell[1:])
            fitted = fit_on_everything(suite, session.plan_inputs(), model, session.executor)
        private_dir(path.parent)
        save_model(fitted, path)
    return load_model(path), path


def _training_session(
    run: Run, suite: Suite, cell: Cell, training: Places
) -> AbstractContextManager[Session]:
    """The run's own data, with no need of its transfer set or its other models."""
    alone = suite.model_copy(update={"transfer_dataset": None, "classifiers": [cell.classifier]})
    return reopen(run, alone, training, ("data",), "--train-data")


def _require_same_language(
    run: Run, suite: Suite, model: StoredModel, notes: NoteSet, training: Places
) -> None:
    new, trained = language_of_notes(notes), model.language
    if new and trained is None:  # format 1 did not record it, but the notes may be at hand
        with suppress(InputError), _training_session(run, suite, run.cells[0], training) as session:
            trained = language_of_notes(session.read(session.note_sets[0]))
    if new and trained and new != trained:
        raise InputError(
            f"The model learned from notes in the language '{trained}', and these are in '{new}', "
            "so its scores would mean little. Give notes in the model's language, or train a model "
            "on notes like these. To score them all the same, pass --any-language."
        )


def _table(labels: list[str], notes: NoteSet, answers: Answers) -> pd.DataFrame:
    names = np.array(labels)
    predicted = [";".join(names[row]) for row in answers.predictions]
    columns = [f"label {name}" if name in LEADING else name for name in labels]
    leading = notes.documents.assign(predicted=predicted)[LEADING]
    return pd.concat([leading, pd.DataFrame(answers.scores.round(6), columns=columns)], axis=1)


def _remarks(run: Run, cell: Cell) -> list[str]:
    remarks = []
    if run.manifest.data.synthetic:
        remarks.append("The model learned from synthetic data.")
    if cell not in run.cells:
        remarks.append("The run has not evaluated this model.")
    return remarks
