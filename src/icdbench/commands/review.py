"""Reading reviewers' verdicts back."""

from pathlib import Path

from icdbench.audit.ledger import has_ledger
from icdbench.audit.outcomes import Review
from icdbench.audit.review import take_in_verdicts
from icdbench.audit.verdict_files import read_verdict_file
from icdbench.audit.verdicts import as_name
from icdbench.commands.arguments import Data, PathLike, as_data, as_encoding, as_path
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.engine.progress import console
from icdbench.errors import InputError
from icdbench.files import setting_aside
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.manifest import has_manifest
from icdbench.runs.places import locked
from icdbench.runs.run import Run


def review(
    run: RunLike,
    sheet: Data | list[Data] | None = None,
    encoding: str = "utf-8",
    *,
    reviewer: str | None = None,
    settle: str | None = None,
    export: PathLike | None = None,
) -> Review:
    """Add reviewers' verdicts to a run, and to its table of false positives if it has one.

    Parameters
    ----------
    run : Run or path
        The run, or other folder, in which the sheet was written.
    sheet : path or DataFrame, or a list of them, optional
        Files saved from the page, or tables with the columns ``item`` and ``verdict``. A typed
        verdict counts only if it was changed since the sheet was written or last handed in.
        Without any, the verdicts so far are summed up.
    encoding : str
        Of CSV files.
    reviewer : str, optional
        Who gave the verdicts that have no name beside them.
    settle : str, optional
        The reviewer whose verdicts stand where others disagree.
    export : path, optional
        A CSV file to write the accepted changes to.

    Returns
    -------
    Review
        A dict with the `Precision` of each finding, over all the verdicts that the run now holds.
        It also has ``counts``, ``agreement``, ``conflicts`` and ``changes``.

    Raises
    ------
    InputError
        For a file that cannot be read whole. No verdict of any file is then stored.
    """
    folder = _folder(run)
    destination = None if export is None else _csv_path(export)
    given = [] if sheet is None else sheet if isinstance(sheet, list | tuple) else [sheet]
    files = []
    for each in given:
        with as_file(as_data(each, "sheet"), folder / "private") as file:
            files.append(read_verdict_file(file, as_encoding(encoding)))
    found = take_in_verdicts(folder, files, _name(reviewer, "reviewer"), _name(settle, "settle"))
    for read in files:
        console.print(f"Read the verdicts of {read.path.name}, matched to the run's rows by item.")
    if destination:
        with setting_aside(destination, console.print) as partial:
            write_csv(found.changes, partial, encoding="utf-8-sig")
    if (files or settle) and has_manifest(folder):
        _renew_false_positives(load(folder))
    return found


def _folder(run: RunLike) -> Path:
    if run is None or isinstance(run, Run) or not has_ledger(as_path(run, "run")):
        folder = load(run).path
    else:
        folder = as_path(run, "run")
    if not has_ledger(folder):
        raise InputError(f"{folder} has no rows to review. Give the run that wrote the sheet.")
    return folder


def _name(given: str | None, option: str) -> str:
    if given is not None and not (isinstance(given, str) and as_name(given)):
        raise InputError(f"--{option} takes a reviewer's name.")
    return as_name(given or "")


def _csv_path(export: PathLike) -> Path:
    path = as_path(export, "export")
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InputError("--export writes a CSV file. Give a name such as changes.csv.")
    return path


def _renew_false_positives(run: Run) -> None:
    if run.detail("false_positives"):
        from icdbench.report.render import render

        with locked(run.path):
            render(run)
