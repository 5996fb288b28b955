"""Finding the columns of the user's that an error analysis groups by."""

import logging
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from icdbench.datasets import own_columns
from icdbench.datasets.layouts import Layout, detect
from icdbench.datasets.settings import DataSettings
from icdbench.engine.fingerprints import fingerprint
from icdbench.errors import InputError
from icdbench.files import read_json
from icdbench.report.own.options import OF_LABELS, TRAITS, ErrorChoices
from icdbench.runs.folder import write_detail
from icdbench.runs.run import Run
from icdbench.suites.resolve import transfer_settings
from icdbench.suites.schema import Suite

log = logging.getLogger(__name__)

OWN_COLUMNS = "own_columns"  # by side, "data" or "transfer", and by name: each document's value


def check_own_columns(suite: Suite, data: Layout | None, transfer: Layout | None) -> None:
    """Raise an `InputError` if an artefact of `suite` groups by a column that its source lacks."""
    for stem, side, name in _listed(suite):
        layout = transfer if side == "transfer" else data
        try:
            if layout is not None:
                own_columns.table_with(layout, name, _settings(suite, side))
            elif get_close_matches(name, [*OF_LABELS, *TRAITS], cutoff=0.8):
                # A suite is tried on built-in data first, which lacks the user's real columns.
                raise own_columns.no_such_column(name, [], "the data")
        except InputError as error:
            raise InputError(f"artefacts.{stem} in the suite: {error}") from None


def store_own_columns(run: Run) -> None:
    """Keep the columns that the `run`'s artefacts group by, so that its report needs no data."""
    for stem, side, name in _listed(run.suite):
        stored = _stored(run)
        if name not in stored.get(side, {}):
            try:
                stored.setdefault(side, {})[name] = _from_source(run, side, name)
                write_detail(run.path, OWN_COLUMNS, stored)
            except InputError as error:
                log.warning("artefacts.%s is not grouped by '%s'. %s", stem, name, error)


def find_own_columns(
    run: Run, choices: ErrorChoices, file: Path | None, encoding: str
) -> dict[str, list[str]]:
    """Each document's values of the chosen groupings that come from a column.

    Parameters
    ----------
    run : Run
    choices : ErrorChoices
    file : Path, optional
        A table that is searched before the run's own data. It may also replace a built-in
        grouping of documents, such as sex.
    encoding : str
        Of `file`.
    """
    side = _side(choices)
    stored = _stored(run).get(side, {})
    found = {}
    if file is not None:
        settings = _settings(run.suite, side).model_copy(update={"encoding": encoding})
        headers = own_columns.headers_of([file], settings)
        for name in choices.by:
            if name.lower() not in OF_LABELS and own_columns.has_column(headers, name):
                found[name] = _read(run, side, name, [file], settings)
        if not found and not choices.by:
            raise InputError(f"Name the columns of {file.name} to group by, with --by.")
        if not found:
            name = next(iter(choices.own_columns or choices.by))
            raise InputError(
                f"{file.name} has no column '{name}'. Its columns are: {', '.join(headers[:30])}."
            )
    for name in choices.own_columns:
        if name not in found:
            found[name] = stored.get(name) or _from_source(run, side, name)
    return found


def source_path(run: Run, side: str = "data") -> Path | None:
    """Where the `run` read its "data" or its "transfer" data; None for the built-in."""
    sources = run.private / "sources.json"
    path = read_json(sources).get(side) if sources.exists() else None
    return Path(path) if path else None


def _stored(run: Run) -> dict[str, Any]:
    """A later release may have put other documents into the same folder."""
    empty = {"documents": fingerprint(run.documents["document_id"].tolist())}
    stored = run.detail(OWN_COLUMNS) or empty
    return stored if stored["documents"] == empty["documents"] else empty


def _listed(suite: Suite) -> list[tuple[str, str, str]]:
    """The artefact, side and name of each column that a suite groups by."""
    found = []
    for stem, artefact in suite.artefacts.items():
        if artefact.kind == "errors":
            choices = ErrorChoices.of(artefact.arguments)
            found += [(stem, _side(choices), name) for name in choices.own_columns]
    return found


def _side(choices: ErrorChoices) -> str:
    return "transfer" if choices.split == "transfer" else "data"


def _settings(suite: Suite, side: str) -> DataSettings:
    return transfer_settings(suite) if side == "transfer" else suite.data


def _from_source(run: Run, side: str, name: str) -> list[str]:
    path, settings = source_path(run, side), _settings(run.suite, side)
    advice = "For a column of another table, give that with --columns."
    if path is not None and not path.exists():
        raise InputError(
            f"'{name}' is no built-in grouping, and the run's data is not where it was. Give a "
            "table that has this column with --columns."
        )
    try:
        if path is None:
            raise own_columns.no_such_column(name, [], "the data")
        dataset = run.suite.transfer_dataset if side == "transfer" else run.suite.dataset
        files = own_columns.table_with(detect(path, dataset), name, settings)
    except InputError as error:
        raise InputError(f"{error} {advice}") from None
    return _read(run, side, name, files, settings)


def _read(run: Run, side: str, name: str, files: list[Path], settings: DataSettings) -> list[str]:
    """A value for every document of the run. Those of the other side are empty."""
    is_transfer = run.documents[f"split_{run.cohorts[-1]}"] == "transfer"
    documents = run.documents[is_transfer == (side == "transfer")]
    unit = run.suite.cohort.unit
    if side == "transfer":
        ids = documents["document_id"].str.removeprefix("transfer-")
        documents = documents.assign(document_id=ids)
        is_patient = (ids == documents["patient_id"]).all()
        unit = "patient" if is_patient else "encounter"
    values = own_columns.read_column(files, name, documents, settings, unit)
    lacking = int(np.count_nonzero(values.isna()))
    if lacking:
        log.warning(
            "%s has no row for %s of the run's %s documents, so their %s counts as unknown.",
            files[0].name,
            f"{lacking:,}",
            f"{len(values):,}",
            name,
        )
    return list(values.reindex(run.documents.index).fillna(""))
