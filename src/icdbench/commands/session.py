"""A suite and its data, with the workers and the cache that a command needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from icdbench.codes.settings import LabelSettings
from icdbench.commands.arguments import Data, Options, PathLike, Places, check_jobs
from icdbench.commands.cache import default_cache, remember_cache
from icdbench.commands.frames import as_cached_file
from icdbench.commands.own_columns import check_own_columns
from icdbench.commands.resolving import resolve_suite
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.layouts import detect
from icdbench.engine.cache import Cache
from icdbench.engine.executor import Executor
from icdbench.engine.fingerprints import fingerprint, package_versions
from icdbench.engine.input_files import input_file
from icdbench.engine.progress import console
from icdbench.engine.step import Step
from icdbench.engine.workers import start_workers
from icdbench.errors import InputError
from icdbench.files import numbered
from icdbench.methods.loading import MethodLoader
from icdbench.pipeline.feature_plan import PlanInputs
from icdbench.pipeline.suite_methods import check_methods, possible_members
from icdbench.report.checking import check_artefacts
from icdbench.runs.folder import default_folder, holds_other_task
from icdbench.runs.records import Manifest
from icdbench.suites.schema import Suite
from icdbench.tasks.preparing import prepare
from icdbench.tasks.reading import with_file_names
from icdbench.tasks.sources import plan_sources
from icdbench.tasks.standard import standing
from icdbench.tasks.summary import summarise
from icdbench.tasks.task import Task


class Session:
    """The steps that read a suite's data, and the means to compute more.

    Parameters
    ----------
    suite : Suite
    loader : MethodLoader
    places : Places
    executor : Executor
    """

    def __init__(
        self, suite: Suite, loader: MethodLoader, places: Places, executor: Executor
    ) -> None:
        self.suite, self.loader, self.executor = suite, loader, executor
        cache = executor.cache
        data = None if places.data is None else as_cached_file(places.data, cache)
        transfer = None if places.transfer is None else as_cached_file(places.transfer, cache)
        self.places = replace(places, data=data, transfer=transfer)
        self.layouts = [
            detect(data, suite.dataset) if data else None,
            detect(transfer, suite.transfer_dataset) if transfer else None,
        ]
        self.sources = plan_sources(suite, self.layouts[0], self.layouts[1], cache)
        self.vectors = input_file(places.vectors, cache) if places.vectors else None
        self.note_sets = [source.notes for source in self.sources]
        self._task = Step(
            "label and split",
            prepare,
            note_sets=self.note_sets,
            labels=suite.labels,
            evaluation=suite.evaluation,
            seed=suite.seed,
        )
        self._summary = Step(
            "count", summarise, note_sets=self.note_sets, task=self._task, labels=suite.labels
        )

    def read(self, step: Step) -> Any:
        """The value of a step that reads or describes the data."""
        together = [self._summary] + [source.record for source in self.sources]
        self.executor.compute("Reading", together, here=True)
        return self.executor.result(step, "Reading", here=True)

    @property
    def file_fingerprints(self) -> dict[str, dict[str, str]]:
        """By role, those of the data and of the transfer set, without reading any as a table."""
        records = [
            self.executor.result(source.record, "Reading", here=True) for source in self.sources
        ]
        return {side: r.files for side, r in zip(("data", "transfer"), records, strict=False)}

    @cached_property
    def task(self) -> Task:
        """The documents, labels and splits."""
        task: Task = self.read(self._task)
        return task

    def tell_what_was_read(self) -> None:
        """Print a line for each source: what was read, how it was joined, what was left out."""
        task = self.task
        lines = list(map(with_file_names, task.readings, self.layouts))
        counts = [f"{name.replace('_', ' ')} ({n:,})" for name, n in task.counts.items()]
        console.print(f"{lines[0]} Found {', '.join(counts)}." if counts else lines[0])
        for line in lines[1:]:
            console.print(f"Transfer: {line}")
        if self.summary["why_not_standard"]:
            reasons = " ".join(self.summary["why_not_standard"])
            console.print(f"This is not the standard task {self.suite.dataset}. {reasons}")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The counts that summary.json is made from."""
        counts = dict(self.read(self._summary))
        return counts | standing(self.suite, self.read(self.sources[0].record), counts)

    @cached_property
    def manifest(self) -> Manifest:
        records = [self.read(source.record) for source in self.sources]
        data = records[0].model_copy(update={"standard": bool(self.summary["standard_task"])})
        if self.suite.labels != LabelSettings(**DATASETS[data.dataset].labels):
            source = data.title.rpartition(", ")[0]
            title = f"{source}, other labels (scheme {self.suite.labels.scheme})"
            data = data.model_copy(update={"title": title})
        manifest = Manifest(
            suite=self.suite,
            data=data,
            transfer=records[1] if len(records) > 1 else None,
            vectors=self.vectors.key if self.vectors else None,
            packages=package_versions(),
        )
        return manifest.model_copy(update={"identity": fingerprint(manifest.question())})

    @cached_property
    def folder(self) -> Path:
        """The run folder: --out, or one named after the question."""
        if self.places.out:
            return self.places.out
        task = self.task
        return next(
            folder
            for folder in numbered(default_folder(self.manifest))
            if not holds_other_task(folder, task.documents, task.truth, task.labels)
        )

    def plan_inputs(self, kept_fits: frozenset[str] = frozenset()) -> PlanInputs:
        """What plans are built from. The fits of the classifiers `kept_fits` are cached."""
        kept = kept_fits | possible_members(self.suite, self.loader)
        return PlanInputs(self.note_sets, self._task, self.task, self.vectors, self.loader, kept)


@contextmanager
def open_session(
    suite: Suite,
    loader: MethodLoader,
    places: Places,
    cache: Cache,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Session]:
    """A session, whose workers stop at the end of the block."""
    check_jobs(jobs)
    workers = start_workers(jobs, scheduler)
    try:
        yield Session(suite, loader, places, Executor(cache, workers))
    finally:
        workers.close()


def open_cache(places: Places) -> Cache:
    """The cache, made if need be. The user is told where it is, since it holds the notes."""
    cache = Cache(places.cache or default_cache(places.out))
    if places.out and cache.path.is_relative_to(places.out.resolve()):
        raise InputError("The cache holds the notes, so keep --cache outside the run folder.")
    remember_cache(cache.create())
    here = Path.cwd().resolve()
    shown = cache.path.relative_to(here) if cache.path.is_relative_to(here) else cache.path
    console.print(f"Cache: {shown} (holds the notes until `icdbench cache --clear`)")
    return cache


@contextmanager
def start_session(
    suite: PathLike, data: Data | None, options: Options, with_models: bool = True
) -> Iterator[Session]:
    """A session for the arguments of `icdbench.run`.

    With `with_models`, the models and artefacts are checked before any data is read.
    """
    places = Places.of(
        data,
        options.get("transfer"),
        options.get("vectors"),
        options.get("out"),
        options.get("cache"),
    )
    resolved, loader = resolve_suite(suite, places, options)
    if with_models:
        check_artefacts(resolved)
        resolved = check_methods(resolved, loader)
    jobs, scheduler = options.get("jobs"), options.get("scheduler")
    with open_session(resolved, loader, places, open_cache(places), jobs, scheduler) as session:
        if with_models:
            check_own_columns(resolved, *session.layouts)
        session.tell_what_was_read()
        yield session
