"""The chosen tables and figures as kinds of artefact, which a suite file can list."""

from dataclasses import replace
from typing import Any, TypeVar

from icdbench.errors import InputError
from icdbench.report.artefacts import Figure, Missing, Table
from icdbench.report.own import captions
from icdbench.report.own.confusions import confusions_table
from icdbench.report.own.errors import error_analysis
from icdbench.report.own.options import (
    ConfusionChoices,
    ErrorChoices,
    FigureChoices,
    RunChoices,
    TableChoices,
)
from icdbench.report.own.results import results_table
from icdbench.report.wording import sentences
from icdbench.runs.places import has_private
from icdbench.runs.run import Run
from icdbench.runs.shared_run import SharedRun

Shown = TypeVar("Shown", Table, Figure)


def table(run: Run, **options: Any) -> Table:
    choices = TableChoices.of(options)
    runs = _runs(run, choices)
    return _naming_other_runs(results_table(runs, choices), run, runs)


def figure(run: Run, **options: Any) -> Figure:
    from icdbench.report.own.figure import chosen_figure

    choices = FigureChoices.of(options)
    runs = _runs(run, choices)
    return _naming_other_runs(chosen_figure(runs, choices), run, runs)


def errors(run: Run, **options: Any) -> Table | Figure:
    choices = ErrorChoices.of(options)
    stored = run.detail("own_columns") or {}
    side = "transfer" if choices.split == "transfer" else "data"
    return error_analysis(run, choices, stored.get(side, {}))


def confusions(run: Run, **options: Any) -> Table:
    choices = ConfusionChoices.of(options)
    return confusions_table(run, choices)


def withholding(run: Run) -> Run:
    """The view of `run` that leaves out rare labels and small groups, where there can be any."""
    return SharedRun(run) if run.manifest.restricted and has_private(run.path) else run


def _runs(run: Run, choices: RunChoices) -> list[tuple[Run, str]]:
    runs = []
    for name, title in (choices.runs or {".": ""}).items():
        folder = (run.path / name).resolve()
        if folder == run.path.resolve():
            runs.append((run, title))
            continue
        try:
            other = Run(folder)
        except InputError:  # its message has an absolute path
            raise Missing(f"There is no finished run at {name}, seen from this one.") from None
        if not has_private(other.path):
            raise Missing(f"The run at {name} has no private/.")
        runs.append((withholding(other), title))
    return runs


def _naming_other_runs(shown: Shown, run: Run, runs: list[tuple[Run, str]]) -> Shown:
    """The report names its own run's data in every caption."""
    others = [other for other, _ in runs if other is not run]
    further = captions.provenance(others, "Further data")
    return replace(shown, caption=sentences(shown.caption, further, captions.warnings(others)))
