"""Tables and figures of the user's choosing, from finished runs."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from icdbench.commands.arguments import Data, PathLike, as_data, as_encoding, as_path
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.commands.own_columns import find_own_columns, source_path
from icdbench.errors import InputError
from icdbench.report.artefacts import Figure, Table
from icdbench.report.own import captions
from icdbench.report.own.confusions import confusions_table
from icdbench.report.own.errors import error_analysis as analyse
from icdbench.report.own.exhibit import Exhibit, check_file_name
from icdbench.report.own.kinds import withholding
from icdbench.report.own.options import (
    Choices,
    ConfusionChoices,
    ErrorChoices,
    FigureChoices,
    TableChoices,
)
from icdbench.report.own.results import results_table
from icdbench.report.wording import sentences
from icdbench.runs.places import MANIFEST, SHAREABLE
from icdbench.runs.run import Run

Runs = RunLike | Sequence[RunLike] | Mapping[Any, str]
# "name", "name=Title", a list of these, or a dict from names to titles.
Named = str | Sequence[str] | Mapping[str, str] | None
Files = PathLike | Sequence[PathLike] | None

_NOT_FOR_SHARING = "Not for sharing: this may describe fewer than 11 patients."


def table(
    runs: Runs = None,
    *,
    models: Named = None,
    metrics: Named = None,
    splits: Named = None,
    label: str | None = None,
    spread: str | None = None,
    marks: str | None = None,
    baseline: str | None = None,
    stack: bool = False,
    digits: int | None = None,
    percent: bool = False,
    title: str | None = None,
    caption: str | None = None,
    width: str | None = None,
    include_small: bool = False,
    out: Files = None,
) -> Exhibit:
    """A table of models and metrics, from one run or several side by side.

    Parameters
    ----------
    runs : Run or path, or a list of them, or a dict from them to titles, optional
        By default, the latest.
    models, metrics, splits : str, list or dict, optional
        In the order wanted. "name=Title", or a dict's value, gives the name to show. By default,
        every model, the usual metrics, and each run's headline split.
    label : str, optional
        Show this label's own metrics, such as "auroc".
    spread : {"sd", "interval", "none"}, optional
        What follows a value. By default, the standard deviation over seeds, if there are several.
    marks : {"best", "runs", "none"}, optional
        Test each value against the best of its column (the default), or against the same model in
        the first run.
    baseline : str, optional
        Test each value against this model's instead.
    stack : bool
        Set runs and splits one above the other.
    digits : int, optional
        Decimal places.
    percent : bool
    title, caption : str, optional
        In place of the usual ones. A warning of synthetic data or of a quick run stays.
    width : {"column", "page"}, optional
        In a paper of two columns. By default, whichever fits.
    include_small : bool
        Allow what is withheld of restricted data: rare labels and small groups.
    out : path or list of paths, optional
        Files to write: .tex, .md or .csv.
    """
    choices = TableChoices.of(
        {
            "models": models,
            "metrics": metrics,
            "splits": splits,
            "label": label,
            "spread": spread,
            "marks": marks,
            "baseline": baseline,
            "stack": stack,
            "digits": digits,
            "percent": percent,
            "title": title,
            "caption": caption,
            "width": width,
        }
    )
    opened = _open_all(runs, include_small)
    shown = [run for run, _ in opened]
    files = _files(out, False, shown)
    return _finish(results_table(opened, choices), shown, choices, include_small, files)


def figure(
    runs: Runs = None,
    *,
    plot: str = "scores",
    models: Named = None,
    metrics: Named = None,
    splits: Named = None,
    label: str | None = None,
    percent: bool = False,
    title: str | None = None,
    caption: str | None = None,
    width: str | None = None,
    include_small: bool = False,
    out: Files = None,
) -> Exhibit:
    """A figure of chosen models, from one run or several.

    Parameters
    ----------
    runs, models, metrics, splits, label, percent, title, caption, include_small
        As for `table`.
    plot : {"scores", "roc", "precision-recall", "calibration"}
        "scores" has a panel for each metric, and the others one for each run and split.
    width : {"column", "page"}, optional
        By default, a column for one panel.
    out : path or list of paths, optional
        Files to write: .pdf, .png, .csv, or .tex, which comes with its .pdf.
    """
    from icdbench.report.figures.style import house_style
    from icdbench.report.own.figure import chosen_figure

    choices = FigureChoices.of(
        {
            "plot": plot,
            "models": models,
            "metrics": metrics,
            "splits": splits,
            "label": label,
            "percent": percent,
            "title": title,
            "caption": caption,
            "width": width,
        }
    )
    opened = _open_all(runs, include_small)
    shown = [run for run, _ in opened]
    files = _files(out, True, shown)
    with house_style():
        return _finish(chosen_figure(opened, choices), shown, choices, include_small, files)


def error_analysis(
    run: RunLike = None,
    *,
    by: Named = None,
    columns: Data | None = None,
    encoding: str = "utf-8",
    models: Named = None,
    metrics: Named = None,
    split: str | None = None,
    label: str | None = None,
    plot: bool = False,
    digits: int | None = None,
    percent: bool = False,
    title: str | None = None,
    caption: str | None = None,
    width: str | None = None,
    include_small: bool = False,
    out: Files = None,
) -> Exhibit:
    """How models do on groups of labels and of documents, with intervals.

    Parameters
    ----------
    run : Run or path, optional
        By default, the latest.
    by : str, list or dict, optional
        "frequency", "chapter", "length", "sex", "age", "ethnicity", or a column of the run's data
        or of `columns`. "name=Title", or a dict's value, gives the name to show.
    columns : path or DataFrame, optional
        A table with further columns, and a patient_id, encounter_id, note_id or document_id.
    encoding : str
        Of `columns`.
    models, metrics, label, digits, percent, title, caption, width, include_small
        As for `table`. By default, the best model's precision, recall and F1.
    split : str, optional
        By default, the run's headline split.
    plot : bool
        Make a figure. A .pdf or .png among `out` does so too.
    out : path or list of paths, optional
        As for `table`, or for `figure`.
    """
    plot = plot or any(path.suffix.lower() in (".pdf", ".png") for path in _paths(out))
    choices = ErrorChoices.of(
        {
            "by": by,
            "models": models,
            "metrics": metrics,
            "split": split,
            "label": label,
            "plot": plot,
            "digits": digits,
            "percent": percent,
            "title": title,
            "caption": caption,
            "width": width,
        }
    )
    shown = _open(run, include_small)
    shown.stored("documents.parquet")
    given = None if columns is None else as_data(columns, "columns")
    files = _files(out, plot, [shown], None if isinstance(given, pd.DataFrame) else given)
    with ExitStack() as stack:
        file = None if given is None else stack.enter_context(as_file(given, shown.private))
        own = find_own_columns(shown.whole, choices, file, as_encoding(encoding))
        if plot:
            from icdbench.report.figures.style import house_style

            stack.enter_context(house_style())
        return _finish(analyse(shown, choices, own), [shown], choices, include_small, files)


def confusions(
    run: RunLike = None,
    *,
    models: Named = None,
    split: str | None = None,
    top: int = 15,
    title: str | None = None,
    caption: str | None = None,
    width: str | None = None,
    include_small: bool = False,
    out: Files = None,
) -> Exhibit:
    """The labels most often confused: one is missed, and another is wrongly predicted.

    Parameters
    ----------
    run, models, split, title, caption, width, include_small, out
        As for `error_analysis`.
    top : int
        How many pairs to list for each model.
    """
    choices = ConfusionChoices.of(
        {
            "models": models,
            "split": split,
            "top": top,
            "title": title,
            "caption": caption,
            "width": width,
        }
    )
    shown = _open(run, include_small)
    files = _files(out, False, [shown])
    return _finish(confusions_table(shown, choices), [shown], choices, include_small, files)


def _open(run: RunLike, include_small: bool) -> Run:
    return load(run) if include_small else withholding(load(run))


def _open_all(runs: Runs, include_small: bool) -> list[tuple[Run, str]]:
    if isinstance(runs, Mapping):
        named = [(run, str(title)) for run, title in runs.items()]
    elif isinstance(runs, Sequence) and not isinstance(runs, str):
        named = [_with_title(run) for run in runs]
    else:
        named = [_with_title(runs)]
    opened = [(_open(run, include_small), title) for run, title in named or [(None, "")]]
    if len({run.path.resolve() for run, _ in opened}) < len(opened):
        raise InputError("A run is named twice. For two of its splits, repeat --split.")
    return opened


def _with_title(run: RunLike) -> tuple[RunLike, str]:
    """ "folder=Title" is cut where a folder ends, since either part may hold an equals sign."""
    if not isinstance(run, str) or "=" not in run or Path(run).expanduser().exists():
        return run, ""
    cuts = [at for at, character in enumerate(run) if character == "="]
    cut = next((at for at in reversed(cuts) if Path(run[:at]).expanduser().is_dir()), cuts[0])
    return run[:cut], run[cut + 1 :].strip()


def _paths(out: Files) -> list[Path]:
    given = out if isinstance(out, list | tuple) else [] if out is None else [out]
    return [as_path(path, "out") for path in given]


def _files(out: Files, is_figure: bool, runs: list[Run], table: Path | None = None) -> list[Path]:
    """The files to write, checked before any work. None may be an input."""
    inputs = [table, *(source_path(run, side) for run in runs for side in ("data", "transfer"))]
    inputs += [run.path / name for run in runs for name in (MANIFEST, *SHAREABLE.values())]
    taken = {path.resolve() for path in inputs if path is not None}
    for file in _paths(out):
        check_file_name(file, is_figure)
        is_table_of_source = file.exists() and file.resolve().parent in taken
        if file.resolve() in taken or (is_table_of_source and file.suffix.lower() == ".csv"):
            raise InputError(f"{file} is among the run's inputs or results. Choose another --out.")
    return _paths(out)


def _finish(
    artefact: Table | Figure,
    runs: list[Run],
    choices: Choices,
    include_small: bool,
    files: list[Path],
) -> Exhibit:
    stamp = captions.warnings(runs)
    if include_small and any(run.manifest.restricted for run in runs):
        stamp = sentences(stamp, _NOT_FOR_SHARING)
    source = captions.provenance(runs) if choices.caption is None else ""
    exhibit = Exhibit(replace(artefact, caption=sentences(artefact.caption, source, stamp)), stamp)
    for file in files:
        exhibit.save(file)
    return exhibit
