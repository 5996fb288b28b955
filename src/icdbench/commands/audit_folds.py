"""An audit that trains on the audited data: each fold is audited by the fit to the others."""

from functools import partial
from typing import NamedTuple

import numpy as np

from icdbench.audit.findings import Auditor, Request, as_worklist, find
from icdbench.audit.ranking import Cut
from icdbench.audit.record import Record, is_coded
from icdbench.audit.result import Audit, Coverage, odds_ratios
from icdbench.audit.sheet import write_review
from icdbench.commands.cells import plan_cells, run_cells
from icdbench.commands.models import model_path, save_model
from icdbench.commands.session import Session
from icdbench.datasets.note_set import NoteSet
from icdbench.engine.executor import Executor
from icdbench.engine.step import Cost, Step
from icdbench.errors import InputError
from icdbench.evaluation.suggestions import row_blocks
from icdbench.interpret.explaining import Quote, can_explain
from icdbench.pipeline import explaining, fitting
from icdbench.pipeline.cell_plan import CellPlan
from icdbench.pipeline.evidence_plan import plan_flag_weights
from icdbench.pipeline.features import Features
from icdbench.pipeline.notes import Notes
from icdbench.pipeline.suite_methods import load_method, methods_of
from icdbench.predict.refitting import FullFit
from icdbench.runs.folder import claim
from icdbench.runs.run import Run
from icdbench.suites.resolve import vary

_REMARK = (
    "A score is the probability, from a model that was not trained on this encounter, that such a "
    "text is coded the other way."
)
# Half of this many documents teach nearly as much as four fifths, for a quarter of the work.
_MANY_DOCUMENTS = 20_000
_USUAL_FOLDS = 5


class _Share(NamedTuple):
    """Some documents, and the steps of the fit that audits them."""

    rows: np.ndarray
    fit: Step
    scores: Step
    flag_weights: Step


def audit_in_folds(whole: Session, cut: Cut, folds_are_given: bool) -> Audit:
    """Audit the documents of the session `whole`, and store a model fitted on the coded ones."""
    _check(whole)
    note_set = whole.read(whole.note_sets[0])
    coded = is_coded(note_set, whole.suite)
    session = _for_learning(whole, coded, folds_are_given)
    task, executor = session.task, session.executor

    work = plan_cells(session, kept_fits=frozenset(session.suite.classifiers))
    cell = work.cells[0]
    can_be_stored = all(m.can_be_saved for m in methods_of(cell.suite, session.loader, cell.model))
    full = FullFit(cell.suite, cell.inputs, cell.model, can_be_stored)
    shares = _folds(cell, np.flatnonzero(coded)) + _uncoded(full, note_set, np.flatnonzero(~coded))
    claim(session.folder, session.manifest)
    # Asked for together, so that the fit on everything runs beside those of the folds.
    steps = [step for share in shares for step in (share.scores, share.flag_weights)]
    executor.compute("Fitting", steps + (full.steps if can_be_stored else []))
    run_cells(session, work)

    auditors = [_auditor(executor, share) for share in shares]
    run = Run(session.folder)
    if can_be_stored and not model_path(run, cell.cell).exists():
        save_model(full.stored(executor), run, cell.cell)

    record = Record(note_set, task.labels, session.suite, task.truth.sum(axis=0))
    findings = find(auditors, partial(_quote, executor, shares, full.boilerplate), record, cut)
    coverage = Coverage.of(record, np.concatenate([share.rows for share in shares]))
    worklist = as_worklist(findings, record, f"{_REMARK} {coverage}", run.manifest.synthetic)
    sheet, rows = write_review(run.path, worklist)
    ratios = odds_ratios(np.mean([auditor.flag_weights for auditor in auditors], axis=0))
    return Audit(run, sheet, rows, ratios, coverage, run.manifest.synthetic)


def _check(session: Session) -> None:
    suite = session.suite
    design = suite.evaluation
    if design.design != "cv" or design.subset or suite.search.grid or suite.transfer_dataset:
        raise InputError(
            "An audit scores every document once, out of fold. "
            "Leave evaluation.design, evaluation.subset and search as they are."
        )
    classifier = load_method(suite, session.loader, "classifier", suite.classifiers[0])
    explains = classifier.contract.input == "text" and can_explain(classifier.estimator)
    if len(suite.grid()) > 1 or not explains:
        raise InputError(
            "An audit takes its evidence from one model that explains its scores, such as the "
            "recommended model. Leave the lists of models as they are."
        )


def _for_learning(whole: Session, coded: np.ndarray, folds_are_given: bool) -> Session:
    """The session on the coded documents alone. Any other may just not have been billed yet."""
    changes: dict[str, object] = {}
    if not coded.all():
        changes["cohort.require_codes"] = "any"
    has_usual_folds = whole.suite.evaluation.folds == _USUAL_FOLDS and not folds_are_given
    if coded.sum() >= _MANY_DOCUMENTS and has_usual_folds:
        changes["evaluation.folds"] = 2
    if not changes:
        return whole
    return Session(vary(whole.suite, changes), whole.loader, whole.places, whole.executor)


def _folds(cell: CellPlan, coded: np.ndarray) -> list[_Share]:
    """The `coded` documents are the cell's own, in the same order."""
    plan, model = cell.plan, cell.model
    return [
        _Share(
            coded[fold.test], plan.fit(model, fold), scores, plan_flag_weights(plan, model, fold)
        )
        for fold, scores in zip(cell.partitions, cell.scores(), strict=True)
    ]


def _uncoded(full: FullFit, note_set: NoteSet, rows: np.ndarray) -> list[_Share]:
    if not len(rows):
        return []
    texts = Features(rows, Notes([note_set]).joined(rows))
    scores = Step("score uncoded documents", fitting.score, fit=full.fit, features=texts, rows=rows)
    return [_Share(rows, full.fit, scores, full.flag_weights)]


def _auditor(executor: Executor, share: _Share) -> Auditor:
    scores = executor.result(share.scores).scores
    blocks = ((share.rows[block], scores[block]) for block in row_blocks(*scores.shape))
    return Auditor(blocks, executor.result(share.flag_weights))


def _quote(
    executor: Executor, shares: list[_Share], boilerplate: Step, requests: list[Request]
) -> list[list[Quote]]:
    steps = [
        Step(
            "find evidence",
            explaining.quote,
            Cost(0.02 + len(request.rows) * explaining.SECONDS_PER_QUOTE),
            fit=share.fit,
            boilerplate=boilerplate,
            **request._asdict(),
        )
        for share, request in zip(shares, requests, strict=True)
    ]
    executor.compute("Finding evidence", steps)
    return [executor.result(step) for step in steps]
