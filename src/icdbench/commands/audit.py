"""An audit from end to end: a cross-validated run, and the sheet of its disagreements."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from icdbench.audit.evidence import explain, weigh_flags
from icdbench.audit.flags import furthest_from_record
from icdbench.audit.ranking import Cut, rank, shortlist
from icdbench.audit.sheet import write_sheet
from icdbench.commands.arguments import Data, Options, PathLike
from icdbench.commands.cells import plan_cells, run_cells
from icdbench.commands.session import Session, start_session
from icdbench.engine.executor import Executor
from icdbench.engine.step import Cost, Step
from icdbench.errors import InputError
from icdbench.pipeline.cell_plan import CellPlan
from icdbench.pipeline.suite_methods import load_method
from icdbench.runs.run import Run
from icdbench.text.cues import KINDS

_REMARK = (
    "A score is the probability, from a model that saw none of this patient's notes or codes, "
    "that such a text is coded the other way."
)
_SECONDS_PER_EXPLANATION = 0.005


@dataclass(frozen=True, repr=False)  # the default repr would print notes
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
    data: Data | None = None,
    *,
    suite: PathLike = "audit",
    top: int | None = None,
    min_score: float | None = None,
    dataset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    cache: PathLike | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Audit:
    """Rank likely missing codes, and recorded codes with no support in the text.

    Parameters
    ----------
    data : path or DataFrame, optional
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
    options = Options(
        dataset=dataset, settings=settings, out=out, cache=cache, seed=seed, jobs=jobs
    )
    with start_session(suite, data, options) as session:
        _check(session)
        work = plan_cells(session, kept_fits=frozenset(session.suite.classifiers))
        run_cells(session, work)
        findings, flag_weights = _findings(session.executor, work.cells[0], cut)
    run = Run(session.folder)
    sheet, rows = write_sheet(run, findings, _REMARK)
    return Audit(run, sheet, rows, dict(zip(KINDS, np.exp(flag_weights).tolist(), strict=True)))


def _check(session: Session) -> None:
    suite = session.suite
    if suite.evaluation.design != "cv" or suite.evaluation.subset or suite.search.grid:
        raise InputError(
            "An audit scores every document once, out of fold. "
            "Leave evaluation.design, evaluation.subset and search as they are."
        )
    classifier = load_method(suite, session.loader, "classifier", suite.classifiers[0])
    explains = classifier.contract.input == "text" and hasattr(classifier.estimator, "explain")
    if len(suite.grid()) > 1 or not explains:
        raise InputError(
            "An audit takes its evidence from one model that explains its scores, such as the "
            "recommended model. Leave the lists of models as they are."
        )


def _findings(executor: Executor, cell: CellPlan, cut: Cut) -> tuple[pd.DataFrame, np.ndarray]:
    """The sheet's rows in order, and the mean weight of each flag."""
    plan, model, task = cell.plan, cell.model, cell.inputs.task
    weighing = [
        Step(
            "weigh flags",
            weigh_flags,
            Cost(500 * _SECONDS_PER_EXPLANATION),
            fit=plan.fit(model, fold),
            task=cell.inputs.task_step,
            features=plan.features(model, fold),
            seed=plan.seed_of(plan.classifier(model), fold.name),
        )
        for fold in cell.partitions
    ]
    executor.compute("Weighing flags", weighing)
    weights = [executor.result(step) for step in weighing]

    truth = task.truth.toarray()
    probabilities, furthest = np.empty(truth.shape), np.empty(truth.shape)
    for fold, fold_weights in zip(cell.partitions, weights, strict=True):
        scores = executor.result(plan.scores(model, fold)).scores
        probabilities[fold.test] = scores
        furthest[fold.test] = furthest_from_record(scores, truth[fold.test], fold_weights)
    unscored = (task.documents[f"split_{cell.cell.cohort}"] == "").to_numpy()
    probabilities[unscored] = furthest[unscored] = truth[unscored]
    pairs = shortlist(probabilities, furthest, truth, cut)

    explaining = []
    for fold, fold_weights in zip(cell.partitions, weighing, strict=True):
        own_pairs = pairs[np.isin(pairs[:, 0], fold.test)]
        step = Step(
            "find evidence",
            explain,
            Cost(0.02 + len(own_pairs) * _SECONDS_PER_EXPLANATION),
            fit=plan.fit(model, fold),
            features=plan.features(model, fold),
            test=fold.test,
            answers=plan.scores(model, fold),
            flag_weights=fold_weights,
            pairs=own_pairs,
        )
        explaining.append(step)
    executor.compute("Finding evidence", explaining)
    explained = pd.concat([executor.result(step) for step in explaining], ignore_index=True)
    rows, labels = explained["row"].to_numpy(), explained["label"].to_numpy()
    explained["code"] = np.array(task.labels)[labels]
    explained["recorded"] = truth[rows, labels]
    return rank(explained, cut), np.mean(weights, axis=0)[: len(KINDS)]
