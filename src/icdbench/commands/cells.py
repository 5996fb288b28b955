"""Computes a run's cells and stores them: search, fit, score, write."""

from dataclasses import dataclass, field, replace
from typing import Any

from icdbench.commands.outdated import outdated_cells
from icdbench.commands.reopening import record_sources
from icdbench.commands.session import Session
from icdbench.engine.executor import Executor
from icdbench.engine.progress import console
from icdbench.engine.step import Step
from icdbench.errors import InputError
from icdbench.files import write_json, write_text
from icdbench.pipeline.cell_plan import CellPlan
from icdbench.pipeline.finding_plan import Finding, plan_findings
from icdbench.pipeline.search import Search
from icdbench.report.wording import listed
from icdbench.runs import folder as store
from icdbench.runs.names import short_names
from icdbench.runs.records import Cell, CellRecord


@dataclass(frozen=True)
class Work:
    """The cells to compute, and the records of outdated ones that cannot be computed again."""

    cells: list[CellPlan]
    withdrawn: list[CellRecord] = field(default_factory=list)


def plan_cells(
    session: Session, only: list[Cell] | None = None, kept_fits: frozenset[str] = frozenset()
) -> Work:
    """Plan the suite's cells, and the stored ones that its definitions have outdated.

    Parameters
    ----------
    session : Session
    only : list of Cell, optional
        In place of the suite's cells.
    kept_fits : frozenset of str
        The classifiers whose fits later steps will use.
    """
    task, suite = session.task, session.suite
    if task.unsplittable:
        raise InputError(task.unsplittable)
    cells = only or [Cell(cohort, *names) for cohort in task.partitions for names in suite.grid()]
    outdated = outdated_cells(session, cells)
    search = Search(outdated.suite, session.plan_inputs(kept_fits))
    return Work([CellPlan(cell, search) for cell in cells + outdated.cells], outdated.withdrawn)


def final_steps(cells: list[CellPlan]) -> list[Step]:
    """The steps whose results are stored, once the searches are settled."""
    steps: list[Any] = []
    for cell in cells:
        steps += [cell.outcome(), cell.resample_rows()]
    steps += [finding.value for finding in plan_findings(cells)]
    return [step for step in steps if isinstance(step, Step)]


def run_cells(session: Session, work: Work) -> list[str]:
    """Compute the cells into the session's folder, and return what failed, and why."""
    executor = session.executor
    store.claim(session.folder, session.manifest)

    executor.compute("Searching", [step for cell in work.cells for step in cell.search_steps])
    searched = [cell for cell in work.cells if not _error(executor, cell.search_steps)]
    for cell in searched:
        cell.choose(executor.result)
    executor.compute("Running", final_steps(searched))

    results = [_result(executor, cell) for cell in work.cells]
    if session.suite.seeds > 1:
        _tell_of_single_fits(results)
    results += [store.CellResult(record) for record in work.withdrawn]
    _store(session, results, _collect(executor, plan_findings(searched)))
    problems = [f"{step.name}: {failure.message}" for step, failure in executor.culprits]
    return list(dict.fromkeys(problems))


def _error(executor: Executor, steps: list[Step]) -> str | None:
    for step in steps:
        if step.key in executor.failures:
            culprit, failure = executor.failures[step.key]
            return f"{culprit.name}: {failure.brief}"
    return None


def _result(executor: Executor, cell: CellPlan) -> store.CellResult:
    evaluated, resampled = cell.outcome(), cell.resample_rows()
    error = _error(executor, [*cell.search_steps, evaluated, resampled or evaluated])
    if error:
        return store.CellResult(cell.failure_record(error))
    outcome = executor.result(evaluated)
    rows = outcome.results + cell.search_rows(executor.result)
    if resampled:
        rows += executor.result(resampled)
    record, fits = cell.finished(executor.result)
    return store.CellResult.of(record, fits, replace(outcome, results=rows))


def _tell_of_single_fits(results: list[store.CellResult]) -> None:
    once = [r.record.cell for r in results if not (r.record.error or r.record.seeds)]
    names = list(dict.fromkeys(short_names(once)))
    if names:
        console.print(f"No seed changes these models, so each counts as one fit: {listed(names)}.")


def _collect(executor: Executor, findings: list[Finding]) -> dict[str, Any]:
    found: dict[str, Any] = {"summary": {}, "details": {}}
    for place, source in findings:
        if isinstance(source, Step) and source.key in executor.failures:
            continue
        value = executor.result(source) if isinstance(source, Step) else source
        if value is not None:
            table = found
            for name in place[:-1]:
                table = table.setdefault(name, {})
            table.setdefault(place[-1], value)
    return found


def _store(session: Session, results: list[store.CellResult], findings: dict[str, Any]) -> None:
    folder, task, executor = session.folder, session.task, session.executor
    summary = session.summary | findings["summary"]
    with store.locked(folder):
        record_sources(session)
        if executor.timings:
            write_json(folder / "private" / "timings.json", executor.timings)
        traces = [f"{step.name}\n{failure.trace}\n" for step, failure in executor.culprits]
        write_text(folder / "private" / "errors.log", "".join(traces))
        replaced = store.write_run(
            folder,
            session.manifest,
            results,
            task.documents,
            task.truth,
            summary,
            findings["details"],
        )
    for record in replaced:
        console.print(f"Replaced {record.cell.name}: its definition or its code has changed.")
