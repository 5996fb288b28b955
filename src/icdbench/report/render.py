"""From a run folder to its report."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from icdbench.errors import InputError
from icdbench.files import PARTIAL
from icdbench.report.contents import build_contents
from icdbench.report.documents import write_report
from icdbench.report.formats.pdf import compile_report
from icdbench.report.formats.templating import Templates
from icdbench.runs.run import Run

WITHHELD = "It draws on single notes, so it is in private/report/ only."


def render(run: Run, templates: Path | None = None, include_text: bool = False) -> Path:
    """Write a run's report, in place of the earlier one.

    Parameters
    ----------
    run : Run
        Nothing outside its folder is read. The caller holds the folder's lock.
    templates : Path, optional
        A folder whose files replace the built-in templates of the same names.
    include_text : bool
        Put what quotes or plots single notes into ``report/``, even if the data is not public.
        Otherwise it goes into a second, full report, in ``private/report/``.

    Returns
    -------
    Path
        ``report/index.html``.
    """
    shared, private = run.path / "report", run.private / "report"
    if templates and any(
        map(templates.resolve().is_relative_to, (shared.resolve(), private.resolve()))
    ):
        raise InputError("--templates is inside the report, which is replaced. Move it elsewhere.")
    filler = Templates(templates)
    run.stored("truth.npy")  # a copy without private/ must keep the report that it came with
    items, left_out = build_contents(run)
    reports = {shared: (items, left_out)}
    withheld = {item.stem: WITHHELD for item in items if item.artefact.private}
    if withheld and not (include_text or _may_be_quoted(run)):
        others = [item for item in items if item.stem not in withheld]
        reports = {shared: (others, left_out | withheld), private: (items, left_out)}

    with _scratch(run.private / f"{PARTIAL}report") as scratch:
        drafts = {target: scratch / str(number) for number, target in enumerate(reports)}
        for target, draft in drafts.items():
            write_report(run, *reports[target], filler, draft)
        with ThreadPoolExecutor() as pool:
            list(pool.map(compile_report, drafts.values()))
        for old in filter(Path.exists, (shared, private)):
            shutil.rmtree(old)
        for target, draft in drafts.items():
            draft.rename(target)
    return shared / "index.html"


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Room for drafts, so that a failure leaves the old report. It may hold a killed run's."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _may_be_quoted(run: Run) -> bool:
    sources = filter(None, [run.manifest.data, run.manifest.transfer])
    return all(source.public or source.synthetic for source in sources)
