"""An audit that trains on the audited data: each fold is audited by the fit to the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from icdbench.audit.findings import Auditor, as_worklist, find
from icdbench.audit.ranking import Cut
from icdbench.audit.record import Record
from icdbench.audit.result import Audit, Coverage, odds_ratios
from icdbench.audit.sheet import write_review
from icdbench.commands.cells import plan_cells, run_cells
from icdbench.commands.models import model_path, save_model
from icdbench.commands.session import Session
from icdbench.engine.executor import Executor
from icdbench.engine.step import Cost, Step
from icdbench.errors import InputError
from icdbench.evaluation.suggestions import row_blocks
from icdbench.interpret.explaining import Quote, can_explain
from icdbench.pipeline import explaining, fitting
from icdbench.pipeline.cell_plan import CellPlan
from icdbench.pipeline.evidence_plan import plan_boilerplate, plan_flag_weights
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


def audit_in_folds(whole: Session, cut: Cut, folds_are_given: bool) -> Audit:
    """Audit the documents of the session `whole`, and store a model fitted on the coded ones."""
    _check(whole)
    note_set = whole.read(whole.note_sets[0])
    is_coded = np.isin(np.arange(len(note_set.documents)), note_set.codes["document"])
    is_coded |= whole.suite.data.code_system == "none"
    coded, uncoded = np.flatnonzero(is_coded), np.flatnonzero(~is_coded)
    session = _for_learning(whole, len(coded), folds_are_given)
    task, executor = session.task, session.executor

    work = plan_cells(session, kept_fits=frozenset(session.suite.classifiers))
    cell = work.cells[0]
    can_be_stored = all(m.can_be_saved for m in methods_of(cell.suite, session.loader, cell.model))
    full = FullFit(cell.suite, cell.inputs, cell.model, can_be_stored)
    fits = [
        (coded[fold.test], cell.plan.fit(cell.model, fold), scores, weights)
        for fold, scores, weights in zip(
            cell.partitions, cell.scores(), _weighing(cell), strict=True
        )
    ]
    if len(uncoded):
        texts = Features(uncoded, Notes([note_set]).joined(uncoded))
        scores = Step("score uncoded", fitting.score, fit=full.fit, features=texts, rows=uncoded)
        fits.append((uncoded, full.fit, scores, full.flag_weights))

    # Asked for together, so that the fit on everything runs beside those of the folds.
    claim(session.folder, session.manifest)
    steps = [step for _, _, *uses in fits for step in uses]
    executor.compute("Fitting", steps + (full.steps if can_be_stored else []))
    run_cells(session, work)

    boilerplate = plan_boilerplate(cell.inputs)
    auditors = [
        Auditor(
            _blocks(rows, executor.result(scores).scores),
            executor.result(weights),
            partial(_quote, executor, fit, boilerplate),
        )
        for rows, fit, scores, weights in fits
    ]
    run = Run(session.folder)
    if can_be_stored and not model_path(run, cell.cell).exists():
        save_model(full.stored(executor), run, cell.cell)

    record = Record(note_set, task.labels, session.suite, task.truth.sum(axis=0))
    coverage = Coverage.of(record, np.concatenate([rows for rows, *_ in fits]))
    findings, synthetic = find(auditors, record, cut), run.manifest.synthetic
    worklist = as_worklist(findings, record, f"{_REMARK} {coverage}", synthetic)
    sheet, rows = write_review(run.path, worklist)
    ratios = odds_ratios(np.mean([auditor.flag_weights for auditor in auditors], axis=0))
    return Audit(run, sheet, rows, ratios, coverage, synthetic)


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


def _for_learning(whole: Session, coded: int, folds_are_given: bool) -> Session:
    """The session on the coded documents alone. Any other may just not have been billed yet."""
    changes: dict[str, object] = {}
    if coded < len(whole.task.own):
        changes["cohort.require_codes"] = "any"
    has_usual_folds = whole.suite.evaluation.folds == _USUAL_FOLDS and not folds_are_given
    if coded >= _MANY_DOCUMENTS and has_usual_folds:
        changes["evaluation.folds"] = 2
    if not changes:
        return whole
    return Session(vary(whole.suite, changes), whole.loader, whole.places, whole.executor)


def _weighing(cell: CellPlan) -> list[Step]:
    return [plan_flag_weights(cell.plan, cell.model, fold) for fold in cell.partitions]


def _blocks(rows: np.ndarray, scores: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for block in row_blocks(*scores.shape):
        yield rows[block], scores[block]


def _quote(
    executor: Executor,
    fit: Step,
    boilerplate: Step,
    texts: list[str],
    rows: np.ndarray,
    labels: np.ndarray,
) -> list[Quote]:
    step = Step(
        "find evidence",
        explaining.quote,
        Cost(0.02 + len(rows) * explaining.SECONDS_PER_QUOTE),
        fit=fit,
        texts=texts,
        rows=rows,
        labels=labels,
        boilerplate=boilerplate,
    )
    return list(executor.result(step, "Finding evidence"))
