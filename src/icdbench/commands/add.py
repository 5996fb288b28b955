"""Enters the scores of a model that was trained elsewhere into a run."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, as_data, as_encoding
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.commands.report import refresh_report
from icdbench.commands.score_files import ID, read_scores
from icdbench.engine.progress import console
from icdbench.errors import InputError
from icdbench.evaluation.thresholds import apply_thresholds, tune_thresholds
from icdbench.methods.precision import is_large
from icdbench.runs.folder import CellResult, locked, write_cells
from icdbench.runs.records import OUTSIDE, Cell, CellRecord, Scores
from icdbench.runs.run import Run
from icdbench.runs.score_files import file_names
from icdbench.suites.schema import MAX_SEEDS


def add(
    name: str,
    scores: Data | Sequence[Data],
    run: RunLike = None,
    *,
    threshold: float | None = None,
    replace: bool = False,
    encoding: str = "utf-8",
    with_report: bool = True,
) -> Run:
    """Enter a model's scores into every table and test of a run, and return the run.

    Parameters
    ----------
    name : str
        The model's name in tables.
    scores : path or DataFrame, or a list of them
        ``document_id`` (or an index of those) and a column for each label; or ``document_id``,
        ``label`` and ``score``. Several tables are the seeds of one model.
    run : Run or path, optional
        By default, the latest.
    threshold : float, optional
        A label is predicted above it. By default it is tuned as for the run's other models; in the
        two papers' suites it is 0.5, for scores from 0 to 1.
    replace : bool
        Replace an added model of this name.
    encoding : str
        Of a CSV file.
    with_report : bool
        Also render the report again.
    """
    if not isinstance(name, str) or not name.strip() or "/" in name or not name.isprintable():
        raise InputError("A model's name must be printable text and have no '/'.")
    if threshold is not None and not (isinstance(threshold, Real) and np.isfinite(threshold)):
        raise InputError("--threshold must be a number.")
    run = load(run)
    cell = Cell(run.cohorts[-1], OUTSIDE, OUTSIDE, name)
    if cell in run.records and not replace:
        raise InputError(f"The run already has '{name}'. Choose another name, or pass --replace.")

    tables = list(scores) if isinstance(scores, list | tuple) else [scores]
    if not 1 <= len(tables) <= MAX_SEEDS:
        raise InputError(f"Give from 1 to {MAX_SEEDS} tables of scores, one for each seed.")
    fits = [_by_split(run, table, threshold, as_encoding(encoding)) for table in tables]
    _store(run, cell, dict(enumerate(fits, run.suite.model_seeds[0])), threshold)
    updated = load(run)
    if with_report:
        refresh_report(updated)
    return updated


def _store(
    run: Run, cell: Cell, fits: dict[int, dict[str, Scores]], threshold: float | None
) -> None:
    thresholds = []
    if threshold is None and run.suite.evaluation.thresholds == "tuned":
        for seed, splits in fits.items():
            thresholds.append(tune_thresholds(run.sparse_truth, run.groups, splits))
            fits[seed] = apply_thresholds(splits, thresholds[-1], run.groups)
    record = CellRecord(
        cell=cell,
        titles={"aggregation": "Outside", "embedding": "Outside", "classifier": cell.classifier},
        thresholds=thresholds[0] if thresholds else {},
        **file_names(cell.classifier, fits),
    )
    _refuse_repeats(record.score_files)
    draws, seed = run.suite.stats.draws, run.suite.seed
    outcome = run.answer_key().outcome_over_seeds(fits.items(), draws, seed)
    with locked(run.path):
        write_cells(run.path, load(run).manifest, [CellResult.of(record, fits, outcome)])


def _refuse_repeats(names: list[str]) -> None:
    """One fit that is counted twice would make the model look steadier than it is."""
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError(
                f"Tables {names.index(name) + 1} and {place + 1} hold the same scores, so they are "
                "not two seeds. Give each fit once."
            )


def _by_split(run: Run, given: Data, threshold: float | None, encoding: str) -> dict[str, Scores]:
    cohort, source = run.cohorts[-1], as_data(given, "scores")
    split = run.documents[f"split_{cohort}"]
    names = [name for name in run.summary["cohorts"][cohort]["splits"] if name != "train"]
    rows = {name: np.flatnonzero(split == name) for name in [*names, "transfer"]}
    ids = pd.Index(run.documents[ID].iloc[np.concatenate(list(rows.values()))])
    if isinstance(source, pd.DataFrame) and pd.api.types.is_string_dtype(source.index):
        source = source.rename_axis(source.index.name or ID)
    with as_file(source, run.private) as file:
        large = is_large(len(run.documents), len(run.labels))
        scores = read_scores(file, ids, run.labels, encoding, large)
    console.print(f"Read {file.name}: scores of {len(ids):,} documents, matched by {ID}.")
    is_fixed = threshold is None and run.suite.evaluation.thresholds == "own"
    if is_fixed and (scores.min() < 0 or scores.max() > 1):
        raise InputError(
            f"{file.name} has scores outside 0 to 1, so they are not probabilities. "
            "Give the score above which a label is predicted, as in --threshold 0."
        )

    splits, start = {}, 0
    for name, own_rows in rows.items():
        own = scores[start : start + len(own_rows)]
        start += len(own_rows)
        if len(own_rows):
            splits[name] = Scores(own_rows, own, own > (0.5 if threshold is None else threshold))
    return splits
