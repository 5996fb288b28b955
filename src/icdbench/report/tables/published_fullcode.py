"""Published full-code results beside ours."""

from icdbench.report.artefacts import Missing, Table
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    raise Missing("This kind is not written yet.")
