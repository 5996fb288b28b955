"""From a run folder to its report."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from icdbench.errors import InputError
from icdbench.files import PARTIAL
from icdbench.report.catalogue import BY_GROUP
from icdbench.report.contents import build_contents
from icdbench.report.documents import write_report
from icdbench.report.formats.templating import Templates
from icdbench.runs import report_files
from icdbench.runs.opening import upgrade
from icdbench.runs.report_files import FULL, SHARED
from icdbench.runs.run import Run
from icdbench.runs.shared_run import SharedRun, shareable

WITHHELD = "It draws on single notes, so it is in private/report/ only."


def render(run: Run, templates: Path | None = None, include_text: bool = False) -> Path:
    """Write a run's report, in place of the earlier one. Other files in its folder stay.

    Where ``report/`` must leave something out, a second, full report goes to ``private/report/``.

    Parameters
    ----------
    run : Run
        Nothing outside its folder is read. The caller holds the folder's lock.
    templates : Path, optional
        A folder whose files replace the built-in templates of the same names.
    include_text : bool
        Put what quotes or plots single notes into ``report/``, even if the data is not public.
        Rare labels and small counts are left out all the same.

    Returns
    -------
    Path
        ``report/index.html``.
    """
    if templates and templates.resolve() in [
        (run.path / name).resolve() for name in (SHARED, FULL)
    ]:
        raise InputError("--templates is the report's own folder. Move them to a folder of theirs.")
    filler = Templates(templates)
    run.stored("documents.parquet")  # a copy without private/ must keep its report
    has_groups = any(map(run.suite.draws_on, BY_GROUP))
    shared_run = SharedRun(run) if has_groups and run.manifest.restricted else shareable(run)
    full = build_contents(run)
    items, left_out = full if shared_run is run else build_contents(shared_run, full[0])
    withheld = {}
    if run.manifest.restricted and not include_text:
        withheld = {item.stem: WITHHELD for item in items if item.artefact.private}
    items = [item for item in items if item.stem not in withheld]

    with _scratch(run.private / f"{PARTIAL}report") as scratch:
        drafts = {SHARED: scratch / "shared"}
        endings = [write_report(shared_run, items, left_out | withheld, filler, drafts[SHARED])]
        if withheld or shared_run is not run:
            drafts[FULL] = scratch / "full"
            endings.append(write_report(run, *full, filler, drafts[FULL]))
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda finish: finish(), endings))
        report_files.replace(run.path, drafts)
    upgrade(run.path)
    return run.path / SHARED / "index.html"


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Room for drafts, so that a failure leaves the old report. It may hold a killed run's."""
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
