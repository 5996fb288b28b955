"""Runs a suite's cells: check the models, search, fit, and store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from icdbench.errors import InputError
from icdbench.files import read_json, write_json, write_text
from icdbench.registry import KINDS, TEXT
from icdbench.report.catalogue import check_kind
from icdbench.runner.blueprint import Part
from icdbench.runner.extras import Extra, extras
from icdbench.runner.job import Job
from icdbench.runner.plan import Ground
from icdbench.runner.progress import console
from icdbench.runner.revisit import INPUTS
from icdbench.runner.search import Search
from icdbench.runner.session import Session
from icdbench.runner.step import Step
from icdbench.runner.trial import reads_text, try_out
from icdbench.runs import folder as store
from icdbench.runs.records import Cell
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Component, Suite


def check_models(suite: Suite, folders: Sequence[Path]) -> Suite:
    """Build and try every model. Classifiers that read text are paired with the text itself."""
    for artefact in suite.artefacts.values():
        check_kind(artefact.kind)
    for name in suite.classifiers:
        part = Part(suite, "classifier", name, folders)
        if not part.component.on and reads_text(part):
            table = suite.classifier.get(name, Component()).model_copy(update={"on": [TEXT]})
            suite = suite.model_copy(update={"classifier": suite.classifier | {name: table}})
        try_out(part, on_text=suite.component("classifier", name).on == [TEXT])
        for member in part.component.members or ():
            if Part(suite, "classifier", member, folders).component.members:
                raise InputError(f"The ensemble '{name}' cannot have an ensemble as a member.")
    for position, kind in enumerate(KINDS[:2]):
        for name in dict.fromkeys(model[position] for model in suite.grid()):
            if name != TEXT:
                try_out(Part(suite, kind, name, folders))
    for key, options in suite.search.grid.items():
        section, name, *_ = *key.split("."), ""
        for variant in (vary(suite, {key: option}) for option in options):
            if section in KINDS:
                Part(variant, section, name, folders)
    return suite


def plan_jobs(session: Session, cells: list[Cell] | None = None, job: type[Job] = Job) -> list[Job]:
    study, suite = session.study, session.suite
    if study.unsplittable:
        raise InputError(study.unsplittable)
    ground = Ground(
        session.cohorts, session.prepared, study, session.vectors, session.request.folders
    )
    search = Search(suite, ground)
    cells = cells or [Cell(cohort, *model) for cohort in study.partitions for model in suite.grid()]
    return [job(cell, search) for cell in cells]


def final_steps(jobs: list[Job]) -> list[Step]:
    steps = [step for job in jobs for step in (job.outcome(), job.resample_rows())]
    return [
        step for step in [*steps, *(value for _, value in extras(jobs))] if isinstance(step, Step)
    ]


def run_grid(session: Session, cells: list[Cell] | None = None, job: type[Job] = Job) -> list[str]:
    """Compute the cells and store them in the session's folder. Returns what failed, and why."""
    executor = session.executor
    jobs = plan_jobs(session, cells, job)
    store.claim(session.folder, session.manifest)

    executor.compute("Searching", (step for job in jobs for step in job.search_steps))
    searched = [job for job in jobs if not _error(session, job.search_steps)]
    for each in searched:
        each.choose(executor.result)
    executor.compute("Running", final_steps(searched))

    entries = [_entry(session, job) for job in jobs]
    findings = _collect(session, list(extras(searched)))
    _store(session, entries, findings)
    problems = (f"{step.name}: {failure.message}" for step, failure in executor.culprits)
    return list(dict.fromkeys(problems))


def _error(session: Session, steps: list[Step]) -> str | None:
    failures = session.executor.failures
    culprits = (failures[step.key] for step in steps if step.key in failures)
    return next((f"{step.name}: {failure.brief}" for step, failure in culprits), None)


def _entry(session: Session, job: Job) -> store.CellResult:
    result, evaluated, resampled = session.executor.result, job.outcome(), job.resample_rows()
    if error := _error(session, [*job.search_steps, evaluated, resampled or evaluated]):
        return store.CellResult(job.record(None, error))
    outcome = result(evaluated)
    rows = [*outcome.results, *job.search_rows(result), *(result(resampled) if resampled else [])]
    return store.CellResult(job.record(outcome.scores), outcome.scores, rows, outcome.intervals)


def _collect(session: Session, wanted: list[Extra]) -> dict[str, Any]:
    found: dict[str, Any] = {"summary": {}, "details": {}}
    for (*tables, last), source in wanted:
        if isinstance(source, Step) and source.key in session.executor.failures:
            continue
        value = session.executor.result(source) if isinstance(source, Step) else source
        if value is not None:
            table = found
            for name in tables:
                table = table.setdefault(name, {})
            table.setdefault(last, value)
    return found


def _store(session: Session, entries: list[store.CellResult], findings: dict[str, Any]) -> None:
    folder, study, request = session.folder, session.study, session.request
    private = folder / "private"
    with store.locked(folder):
        paths = {name: getattr(request, name) for name in INPUTS}
        earlier = read_json(private / "sources.json") if (private / "sources.json").exists() else {}
        folders = [str(path.resolve()) for path in request.folders] + earlier.get("folders", [])
        store.update_json(
            private / "sources.json",
            {name: path and str(path.resolve()) for name, path in paths.items()}
            | {"folders": list(dict.fromkeys(folders))}
            | session.suite.model_dump(mode="json", include={*map(str, KINDS)}),
            KINDS,
        )
        if session.executor.timings:
            write_json(private / "timings.json", session.executor.timings)
        culprits = session.executor.culprits
        write_text(private / "errors.log", "".join(f"{s.name}\n{f.trace}\n" for s, f in culprits))

        summary = study.summary | findings["summary"]
        for record in store.write_run(
            folder,
            session.manifest,
            entries,
            study.documents,
            study.truth,
            summary,
            findings["details"],
        ):
            console.print(f"Replaced {record.cell.name}: its definition or its code has changed.")
