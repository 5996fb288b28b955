"""An audit from end to end: a cross-validated run, and the sheet of its disagreements."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.audit.flags import furthest_from_record
from icdbench.audit.folds import AuditJob
from icdbench.audit.ranking import Cut, rank, shortlist
from icdbench.audit.sheet import write_sheet
from icdbench.errors import InputError
from icdbench.runner.grid import check_models, plan_jobs, run_grid
from icdbench.runner.session import Place, Request, Session, open_session
from icdbench.runs.run import Run
from icdbench.suites.schema import Suite
from icdbench.text.cues import KINDS

_REMARK = (
    "A score is the probability, from a model that saw none of this patient's notes or codes, "
    "that such a text is coded the other way."
)


@dataclass(frozen=True)
class Audit:
    """What an audit found.

    Attributes
    ----------
    run : Run
        The run folder, with the model's cross-validated metrics.
    sheet : Path
        The CSV file. The page has the same name, and ends in ``.html``.
    rows : pandas.DataFrame
        The sheet's rows.
    odds_ratios : dict
        What each flag multiplies the model's odds by, against no flag; a mean over the folds.
    """

    run: Run
    sheet: Path
    rows: pd.DataFrame
    odds_ratios: dict[str, float]


def audit_codes(
    data: Place = None,
    *,
    suite: str | Path = "audit",
    top: int | None = None,
    min_score: float | None = None,
    dataset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    out: Place = None,
    cache: Place = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Audit:
    """Rank likely missing codes, and recorded codes with no support in the text.

    Parameters
    ----------
    data : path, optional
        The notes and their codes. Without it, synthetic notes are audited.
    suite : str or Path
        A file that extends "audit", to keep the settings for an export in.
    top : int, optional
        The most rows for each of the two findings: by default 100, or 10,000 with `min_score`.
    min_score : float, optional
        Leave out rows that score less.
    dataset, settings, out, cache, seed, jobs : optional
        As for `icdbench.run`.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        For bad data or settings.
    """
    cut = Cut.of(top, min_score)
    request = Request.of(data, out=out, cache=cache, jobs=jobs)
    resolved = request.resolve(suite, settings, dataset=dataset, seed=seed)
    _check(resolved)
    with open_session(check_models(resolved, request.folders), request) as session:
        run_grid(session, job=AuditJob)
        findings, flag_weights = _findings(session, cut)
    run = Run(session.folder)
    sheet, rows = write_sheet(run, findings, _REMARK)
    return Audit(run, sheet, rows, dict(zip(KINDS, np.exp(flag_weights).tolist(), strict=True)))


def _check(suite: Suite) -> None:
    if suite.evaluation.design != "cv" or suite.evaluation.subset or suite.search.grid:
        raise InputError(
            "An audit scores every document once, out of fold. "
            "Leave evaluation.design, evaluation.subset and search as they are."
        )
    model = suite.component("classifier", "recommended").use
    if suite.grid() != [("naive", "text", "recommended")] or not str(model).endswith(
        ":Recommended"
    ):
        raise InputError(
            "An audit takes its evidence from the recommended model. "
            "Leave the lists of models as they are."
        )


def _findings(session: Session, cut: Cut) -> tuple[pd.DataFrame, np.ndarray]:
    """The sheet's rows in order, and the mean weight of each flag."""
    study, executor = session.study, session.executor
    [job] = plan_jobs(session, job=AuditJob)
    assert isinstance(job, AuditJob)
    probabilities, furthest = np.empty((2, *study.truth.shape))
    flag_weights = []
    for partition, step in zip(job.partitions, job.fits(), strict=True):
        fitted = executor.result(step)
        rows, weights = partition.test, fitted.flag_weights
        probabilities[rows] = fitted.scores
        furthest[rows] = furthest_from_record(fitted.scores, study.truth[rows], weights)
        flag_weights.append(weights[: len(KINDS)])

    steps = job.explanations(shortlist(probabilities, furthest, study.truth, cut))
    executor.compute("Finding evidence", steps)
    explained = pd.concat([executor.result(step) for step in steps], ignore_index=True)
    rows, labels = explained["row"].to_numpy(), explained["label"].to_numpy()
    explained["code"] = np.array(study.labels)[labels]
    explained["recorded"] = study.truth[rows, labels]
    return rank(explained, cut), np.mean(flag_weights, axis=0)
