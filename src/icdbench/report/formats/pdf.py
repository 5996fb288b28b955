"""report.tex to report.pdf, where pdflatex is installed."""

import logging
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

log = logging.getLogger(__name__)

_LATEX = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
_PASSES = [
    [*_LATEX, "-draftmode", "report"],
    ["bibtex", "report"],
    [*_LATEX, "-draftmode", "report"],
    [*_LATEX, "report"],
]


def compile_report(folder: Path) -> None:
    """Add report.pdf to `folder`, or warn why not. The other formats never depend on it."""
    if not (shutil.which("pdflatex") and shutil.which("bibtex")):
        log.warning("No report.pdf: pdflatex is not installed. Everything else is written.")
        return
    # LaTeX's logs hold paths and dates, so it works on a copy. That copy may hold notes' text,
    # so it stays beside the report.
    with TemporaryDirectory(dir=folder.parent, prefix=".latex-") as scratch:
        copy = Path(shutil.copytree(folder, Path(scratch) / "report"))
        for command in _PASSES:
            done = subprocess.run(
                command,
                cwd=copy,
                env=os.environ | {"SOURCE_DATE_EPOCH": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
            # bibtex also fails when a user's template cites nothing, which is no fault.
            if done.returncode and command[0] == "pdflatex":
                cause = next((x for x in done.stdout.splitlines() if x.startswith("!")), "")
                log.warning("No report.pdf: pdflatex failed on report.tex. %s", cause)
                return
        shutil.copyfile(copy / "report.pdf", folder / "report.pdf")
