"""An audit of new encounters by a stored model, which is also scored against their codes."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from icdbench.audit.agreement import Agreement
from icdbench.audit.batch_folder import BatchFolder
from icdbench.audit.findings import Auditor, Request, as_worklist, find
from icdbench.audit.ranking import Cut
from icdbench.audit.record import Record
from icdbench.audit.result import Audit, Coverage, odds_ratios
from icdbench.audit.sheet import write_review
from icdbench.commands.arguments import Places
from icdbench.commands.models import EVERY_CODE_SCHEMES, ModelChoice
from icdbench.datasets.note_set import load_cohort
from icdbench.errors import InputError
from icdbench.interpret.explaining import Quote, quote_evidence
from icdbench.methods.calling import Answers
from icdbench.predict.blocks import in_blocks
from icdbench.predict.trained_model import TrainedModel
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.run import Run

_REMARK = (
    "A score is the probability, from a model that was trained on other encounters, that such a "
    "text is coded the other way."
)


def audit_new(
    run: Run,
    places: Places,
    settings: Mapping[str, Any] | None,
    cut: Cut,
    any_language: bool,
    jobs: int | None,
) -> Audit:
    """Audit the data of `places` with the default model of a `run`."""
    if places.data is None:
        raise InputError("--model audits new encounters. Give them with --data.")
    choice = ModelChoice.of(run, None, Places(cache=places.cache))
    notes = choice.read(places.data, settings, load_cohort)
    folder = BatchFolder(notes.note_set, notes.name, places.out)
    model = choice.load_for(notes, any_language)
    model.require_probabilities()
    rows = np.flatnonzero(~model.was_trained_on(notes.note_set))
    if not len(rows):
        raise InputError(
            "The model was trained on all of these encounters, so it would only repeat their "
            "codes. To audit them, leave out --model."
        )

    record = Record(notes.note_set, model.labels, model.suite, model.cases)
    coverage = Coverage.of(record, rows)
    agreement, weights = Agreement(model.conflicting), model.stored.site.flag_weights
    auditor = Auditor(_scored(model, record, rows, agreement, jobs), weights)
    findings = find([auditor], partial(_quote, model), record, cut)
    remark = " ".join([_REMARK, str(coverage), *model.remarks])
    worklist = as_worklist(findings, record, remark, notes.synthetic)

    private = folder.create()
    sheet, offered = write_review(folder.path, worklist)
    table = None
    if coverage.recorded:
        has_every_code = model.suite.labels.scheme in EVERY_CODE_SCHEMES
        table = agreement.table(model.held_out, coverage.recorded if has_every_code else None)
        write_csv(table.round(4), private / "agreement.csv")
    return Audit(run, sheet, offered, odds_ratios(weights), coverage, notes.synthetic, table)


def _scored(
    model: TrainedModel, record: Record, rows: np.ndarray, agreement: Agreement, jobs: int | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of rows and scores. Those with final codes are counted in `agreement` on the way."""
    notes = model.scorer.merged(record.note_set)
    for block, answers in in_blocks(model, TrainedModel.score, notes, jobs, rows):
        coded = record.is_coded[block]
        own = Answers(answers.scores[coded], answers.predictions[coded])
        agreement.add(own.scores, model.choose(own, None, None), record.truth[block[coded]])
        yield block, answers.scores


def _quote(model: TrainedModel, requests: list[Request]) -> list[list[Quote]]:
    with model.scorer.explainer() as explainer:
        return [quote_evidence(explainer, *request, model.boilerplate) for request in requests]
