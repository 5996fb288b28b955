"""Storing a run's model, loading it, and reading the new notes that it is applied to."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from icdbench.commands.arguments import Data, PathLike, Places, as_data, as_settings
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.commands.reopening import reopen, stored_loader, stored_suite
from icdbench.commands.session import Session
from icdbench.datasets.layouts import detect
from icdbench.datasets.note_set import NoteSet, read_notes
from icdbench.engine.fingerprints import fingerprint
from icdbench.engine.progress import console
from icdbench.errors import InputError, StepError
from icdbench.files import private_dir
from icdbench.pipeline.suite_methods import Model
from icdbench.predict import store
from icdbench.predict.choice import RECOMMENDED, choose_cell, chosen_suite, require_as_in_run
from icdbench.predict.refitting import FullFit, language_of_notes
from icdbench.predict.trained_model import TrainedModel
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

# These filters chose the notes and codes worth learning from. Any note can be scored.
_KEEP_EVERYTHING = {
    "cohort.min_words": 0,
    "cohort.min_code_cases": 1,
    "cohort.require_codes": "none",
}
EVERY_CODE_SCHEMES = ("all", "as-given")


def load_model(
    run: RunLike = None,
    model: str | None = None,
    *,
    train_data: Data | None = None,
    cache: PathLike | None = None,
) -> TrainedModel:
    """Load a run's model, to call its `suggest` on single notes.

    Parameters
    ----------
    run : Run or path, optional
        By default, the latest.
    model : str, optional
        "recommended", or a name such as "tfidf/logreg". By default the recommended model if the
        run has it, or else the run's best model that can be stored.
    train_data : path or DataFrame, optional
        The run's own data, if it has moved. It is read only if the model is not stored yet.
    cache : path, optional
        For that fit. By default, the run's.

    Returns
    -------
    TrainedModel
    """
    trained = ModelChoice.of(load(run), model, Places.of(train_data, cache=cache)).load()
    trained.suggest("No fever.", top=1)  # loads code lists and kernels, so that no call has to
    return trained


@dataclass(frozen=True)
class NewNotes:
    """Notes that a stored model is applied to, the stem of their file's name, and their kind."""

    note_set: NoteSet
    name: str
    synthetic: bool


@dataclass(frozen=True)
class ModelChoice:
    """One of a run's models, which may not have been stored yet.

    Attributes
    ----------
    run : Run
    cell : Cell
    suite : Suite
        The run's, with the values that its search chose for this model.
    training : Places
        The run's data and cache, where they have moved.
    """

    run: Run
    cell: Cell
    suite: Suite
    training: Places

    @classmethod
    def of(cls, run: Run, name: str | None, training: Places) -> "ModelChoice":
        """The model of this `name`, or the default one."""
        suite, loader = stored_suite(run), stored_loader(run)
        cell = choose_cell(run, suite, loader, name)
        require_as_in_run(run, suite, loader, cell)
        return cls(run, cell, chosen_suite(run, suite, cell), training)

    def read(
        self,
        data: Data,
        settings: Mapping[str, Any] | None,
        read: Callable[..., NoteSet] = read_notes,
    ) -> NewNotes:
        """New notes, as documents like the run's. `settings` may change how they are read."""
        settings = as_settings(settings)
        for key in settings:
            if not key.startswith(("data.", "cohort.")):
                raise InputError(
                    f"'{key}' is fixed by the run. Only data.* and cohort.* can be set."
                )
        suite = vary(self.suite, _KEEP_EVERYTHING | settings)
        with as_file(as_data(data, "data"), self.run.private) as source:
            layout = detect(source, suite.dataset)
            note_set = read(layout, suite.data, suite.cohort)
        console.print(note_set.reading)
        return NewNotes(note_set, source.resolve().name.partition(".")[0], layout.synthetic)

    def load(self) -> TrainedModel:
        """The model, which is fitted and stored first unless the run holds it."""
        path = model_path(self.run, self.cell)
        if not path.exists():
            with self._training_session() as session:
                self.store(session)
        return TrainedModel(self.run, self.cell, path, self.suite, stored_loader(self.run).folders)

    def load_for(self, notes: NewNotes, any_language: bool) -> TrainedModel:
        """Like `load`, but `notes` in another language are refused unless `any_language`."""
        model = self.load()
        new, trained = language_of_notes(notes.note_set), model.stored.language
        if any_language or not new:
            return model
        if trained is None:  # format 1 did not record it, but the notes may be at hand
            with suppress(InputError), self._training_session() as session:
                trained = language_of_notes(session.read(session.note_sets[0]))
        if trained and new != trained:
            raise InputError(
                f"The model learned from notes in the language '{trained}', and these are in "
                f"'{new}', so its scores would mean little. Give notes in the model's language, or "
                "train a model on notes like these. To score them all the same, pass "
                "--any-language."
            )
        return model

    def store(self, session: Session) -> None:
        """Fit the model on the run's documents, which the `session` has, and store it."""
        inputs = replace(
            session.plan_inputs(), loader=stored_loader(self.run), kept_fits=frozenset()
        )
        fit = FullFit(self.suite, inputs, Model(*self.cell[1:]))
        save_model(fit.stored(session.executor), self.run, self.cell)

    def _training_session(self) -> AbstractContextManager[Session]:
        """The run's own data, with no need of its transfer set or its other models."""
        changes = {"transfer_dataset": None, "classifiers": [self.cell.classifier]}
        alone = self.suite.model_copy(update=changes)
        return reopen(self.run, alone, self.training, ("data",), "--train-data")


def model_path(run: Run, cell: Cell) -> Path:
    """Where a `run` stores the model of a `cell`."""
    # A cell that a later run redefines has another record, and so another file.
    record = run.records.get(cell)
    identity = [cell, record and [record.key, record.parameters, record.chosen]]
    return run.private / "models" / f"{fingerprint(identity)[:16]}.npz"


def save_model(model: store.StoredModel, run: Run, cell: Cell) -> None:
    """Store a `model` as that of a `run`'s `cell`."""
    path = model_path(run, cell)
    private_dir(path.parent)
    store.save_model(model, path)


def store_for_later_use(session: Session) -> None:
    """After a run, store its default model if it is one to suggest codes with.

    The user may then delete the notes. A run on published splits is a benchmark, and is spared
    the extra fit.
    """
    suite = session.suite
    if session.places.data is None or suite.cohort.standard_splits != "none":
        return
    has_every_code = suite.labels.scheme in EVERY_CODE_SCHEMES
    if not (has_every_code or RECOMMENDED in suite.classifiers):
        return
    try:
        choice = ModelChoice.of(Run(session.folder), None, session.places)
        if choice.cell in choice.run.cells and not model_path(choice.run, choice.cell).exists():
            choice.store(session)
    except (InputError, StepError) as error:
        console.print(f"No model was stored for `icdbench suggest`. {error}")
