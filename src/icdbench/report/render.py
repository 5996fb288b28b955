"""From a run folder to its report."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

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
        Nothing outside its folder is read.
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
        templates.resolve().is_relative_to(f.resolve()) for f in (shared, private)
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

    # Drafts are made under private/, so a failure leaves the old report and exposes nothing.
    drafts = run.private / f"{PARTIAL}report"
    with FileLock(run.private / ".report.lock"):
        shutil.rmtree(drafts, ignore_errors=True)
        draft_of = {target: drafts / str(number) for number, target in enumerate(reports)}
        try:
            for target, contents in reports.items():
                write_report(run, *contents, filler, draft_of[target])
            with ThreadPoolExecutor() as pool:
                list(pool.map(compile_report, draft_of.values()))
            for target in (shared, private):
                if target.exists():
                    shutil.rmtree(target)
                if target in draft_of:
                    draft_of[target].rename(target)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
    return shared / "index.html"


def _may_be_quoted(run: Run) -> bool:
    sources = filter(None, [run.manifest.data, run.manifest.transfer])
    return all(source.public or source.synthetic for source in sources)
