"""Fitting a model on every document of a run, once."""

from pathlib import Path
from typing import Any

from icdbench.datasets.cohort import Cohort
from icdbench.errors import InputError
from icdbench.files import private_dir, read_json
from icdbench.predict.choice import chosen_suite
from icdbench.predict.model import Model
from icdbench.predict.store import load_model, save_model
from icdbench.registry import TEXT, Kind
from icdbench.runner.blueprint import Part
from icdbench.runner.cache import default_cache
from icdbench.runner.fingerprints import fingerprint
from icdbench.runner.progress import console
from icdbench.runner.session import Request, open_session
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.seeds import seed_for


def stored_model(run: Run, cell: Cell, train_data: Path | None) -> tuple[Model, Path]:
    """The cell's model and its file. It is fitted unless the run holds it already."""
    # A cell that a later run redefines has another record, and so another file.
    record = run.records.get(cell)
    identity = [cell, record and [record.key, record.parameters, record.chosen]]
    path = run.private / "models" / f"{fingerprint(identity)[:16]}.npz"
    if not path.exists():
        cohort = _training_cohort(run, train_data)
        console.print(f"Fitting on all {len(cohort.documents):,} documents")
        model = _unfitted(run, cell)
        model.fit(cohort, run.truth[: len(cohort.documents)])  # transfer documents come after
        private_dir(path.parent)
        save_model(model, path)
    return load_model(path), path


def _unfitted(run: Run, cell: Cell) -> Model:
    suite = chosen_suite(run, cell)

    def build(kind: Kind) -> Any:
        name = getattr(cell, kind)
        blueprint = Part(suite, kind, name, []).blueprint
        return blueprint.build(seed_for(suite.seed, kind, name), labels=run.labels)

    embedding = None if cell.embedding == TEXT else build("embedding")
    return Model(run.labels, suite.text, build("aggregation"), embedding, build("classifier"))


def _training_cohort(run: Run, given: Path | None) -> Cohort:
    """The run's own source, with no need of its transfer data or word vectors."""
    recorded = read_json(run.stored("sources.json"))["data"]
    data = given or (recorded and Path(recorded))
    if data and not data.exists():
        raise InputError(
            f"The model is not fitted yet, and the run's data is not at {data}. "
            "Give its path with --train-data."
        )
    suite = run.suite.model_copy(update={"transfer_dataset": None})
    with open_session(suite, Request(data, cache=default_cache(run.path), jobs=1)) as session:
        if session.manifest.data.files != run.manifest.data.files:
            raise InputError(
                "These are not the files that the run read. "
                "Give the original ones with --train-data."
            )
        cohort: Cohort = session.result(session.cohorts[0])
    return cohort
