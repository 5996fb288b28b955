"""Rendering a run's report."""

from pathlib import Path

from icdbench.commands.arguments import PathLike, as_path
from icdbench.commands.load import RunLike, load
from icdbench.commands.own_columns import OWN_COLUMNS, store_own_columns
from icdbench.engine.fingerprints import fingerprint, fingerprint_code, fingerprint_files
from icdbench.engine.progress import console
from icdbench.report.own.options import titled
from icdbench.runs.folder import locked
from icdbench.runs.places import MANIFEST
from icdbench.runs.run import Run
from icdbench.source_code import PACKAGE, files_under

_STAMP = "reported"  # under private/: what the last report was made from


def write_report(
    run: RunLike = None, *, templates: PathLike | None = None, include_text: bool = False
) -> Path:
    """Render a run's tables, figures and documents, and return the path of index.html.

    Parameters
    ----------
    run : Run or path, optional
        By default, the latest.
    templates : path, optional
        A folder of templates to use in place of the built-in ones.
    include_text : bool
        Put artefacts that quote notes into the shareable report.
    """
    from icdbench.report.render import render

    folder = None if templates is None else as_path(templates, "templates")
    loaded = load(run)
    with locked(loaded.path):
        store_own_columns(loaded)
        (loaded.private / _STAMP).unlink(missing_ok=True)
        return render(load(loaded), folder, include_text)


def refresh_report(run: Run) -> None:
    """Render the report, unless the last one was made from the same results by the same code."""
    from icdbench.audit.sheet import write_false_positive_sheet

    stamp = run.private / _STAMP
    is_there = (run.path / "report" / "index.html").exists()
    if is_there and stamp.exists() and stamp.read_text() == _report_inputs(run):
        return
    console.print("Writing the report")
    write_false_positive_sheet(run)
    state = _report_inputs(run)
    write_report(run)
    stamp.write_text(state)


def _report_inputs(run: Run) -> str:
    from icdbench.report.formats.templating import BUILT_IN

    names = ("manifest.json", "results.csv", "intervals.csv", "summary.json")
    files = [run.path / name for name in names if (run.path / name).exists()]
    files += _other_manifests(run)
    for folder in (run.private / "details", PACKAGE / "report", BUILT_IN):
        files += files_under(folder)
    files = [path for path in files if path.stem != OWN_COLUMNS]  # the report itself stores these
    return fingerprint([fingerprint_files(files), fingerprint_code("icdbench.report.render")])


def _other_manifests(run: Run) -> list[Path]:
    """Those of the other runs that its artefacts show. They hold their files' checksums."""
    listed = (each.arguments.get("runs") for each in run.suite.artefacts.values())
    manifests = [run.path / name / MANIFEST for runs in listed for name in titled(runs)]
    return [path for path in manifests if path.exists()]
