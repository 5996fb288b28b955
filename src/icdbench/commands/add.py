"""Enters the scores of a model that was trained elsewhere into a run."""

from numbers import Real

import numpy as np
import pandas as pd

from icdbench.commands.arguments import Data, as_data, as_encoding
from icdbench.commands.frames import as_file
from icdbench.commands.load import RunLike, load
from icdbench.commands.report import refresh_report
from icdbench.commands.score_files import ID, read_scores
from icdbench.engine.fingerprints import fingerprint
from icdbench.engine.progress import console
from icdbench.errors import InputError
from icdbench.runs.folder import CellResult, locked, write_cells
from icdbench.runs.records import OUTSIDE, Cell, CellRecord, Scores
from icdbench.runs.run import Run


def add(
    name: str,
    scores: Data,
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
    scores : path or DataFrame
        ``document_id`` (or an index of those) and a column for each label; or ``document_id``,
        ``label`` and ``score``.
    run : Run or path, optional
        By default, the latest.
    threshold : float, optional
        A label is predicted above it. By default 0.5, for scores from 0 to 1.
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

    splits = _by_split(run, scores, threshold, as_encoding(encoding))
    outcome = run.answer_key().outcome(splits, run.suite.stats.draws, run.suite.seed)
    titles = {"aggregation": "Outside", "embedding": "Outside", "classifier": name}
    record = CellRecord(cell=cell, key=fingerprint([name, splits]), titles=titles)
    with locked(run.path):
        result = CellResult(record, splits, outcome.results, outcome.intervals)
        write_cells(run.path, load(run).manifest, [result])
    updated = load(run)
    if with_report:
        refresh_report(updated)
    return updated


def _by_split(run: Run, given: Data, threshold: float | None, encoding: str) -> dict[str, Scores]:
    cohort, source = run.cohorts[-1], as_data(given, "scores")
    split = run.documents[f"split_{cohort}"]
    scored = np.flatnonzero(~split.isin(["train", ""]))
    if isinstance(source, pd.DataFrame) and pd.api.types.is_string_dtype(source.index):
        source = source.rename_axis(source.index.name or ID)
    scores = np.zeros(run.truth.shape)
    with as_file(source, run.private) as file:
        scores[scored] = read_scores(
            file, pd.Index(run.documents[ID].iloc[scored]), run.labels, encoding
        )
    console.print(f"Read {file.name}: scores of {len(scored):,} documents, matched by {ID}.")
    if threshold is None and (scores.min() < 0 or scores.max() > 1):
        raise InputError(
            f"{file.name} has scores outside 0 to 1, so they are not probabilities. "
            "Give the score above which a label is predicted, as in --threshold 0."
        )
    predictions = scores > (0.5 if threshold is None else threshold)

    splits = {}
    for name in [*run.summary["cohorts"][cohort]["splits"], "transfer"]:
        rows = np.flatnonzero(split == name)
        if name != "train" and len(rows):
            splits[name] = Scores(rows, scores[rows], predictions[rows])
    return splits
