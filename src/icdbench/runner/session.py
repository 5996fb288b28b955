"""One request, made ready to run: its suite, its data, and the workers and cache behind it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from joblib import cpu_count

from icdbench.codes.settings import LabelSettings
from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.layouts import detect
from icdbench.errors import InputError
from icdbench.files import RUNS
from icdbench.runner.cache import Cache, default_cache
from icdbench.runner.executor import Executor
from icdbench.runner.fingerprints import fingerprint, package_versions
from icdbench.runner.sources import file_input, sources
from icdbench.runner.step import Step
from icdbench.runner.study import Study, prepare
from icdbench.runner.workers import Cluster, InProcess, LocalPool
from icdbench.runs.records import Manifest
from icdbench.suites.resolve import resolve
from icdbench.suites.schema import Suite

Place = str | Path | None


@dataclass(frozen=True)
class Request:
    """Where a run's inputs and outputs are. `data` is None for the built-in synthetic data."""

    data: Path | None = None
    transfer: Path | None = None
    vectors: Path | None = None
    out: Path | None = None
    cache: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    folders: list[Path] = field(default_factory=list)  # where plug-ins are looked for

    PLACES = ("transfer", "vectors", "out", "cache", "jobs", "scheduler")

    @classmethod
    def of(
        cls,
        data: Place = None,
        transfer: Place = None,
        vectors: Place = None,
        out: Place = None,
        cache: Place = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "Request":
        if "" in (data, transfer, vectors):
            raise InputError("The path of the data is empty. Is a shell variable unset?")
        places = (data, transfer, vectors, out, cache)
        paths: list[Any] = [None if p is None else Path(p).expanduser() for p in places]
        return cls(*paths, jobs=jobs, scheduler=scheduler)  # type: ignore[misc]

    def resolve(self, suite: str | Path, settings: Mapping[str, Any] | None, **named: Any) -> Suite:
        """`named` are top-level settings, which count where they are given."""
        given = {key: value for key, value in named.items() if value or type(value) is int}
        overrides = {**(settings or {}), **given}
        layouts = (detect(path).name if path else None for path in (self.data, self.transfer))
        resolved, folders = resolve(suite, overrides, *layouts)
        self.folders.extend(folders)
        return resolved


class Session:
    def __init__(self, suite: Suite, request: Request, executor: Executor) -> None:
        self.suite, self.request, self.executor = suite, request, executor
        self.sources = sources(suite, request.data, request.transfer, executor.cache)
        self.vectors = file_input(request.vectors, executor.cache) if request.vectors else None
        self.cohorts = [source.cohort for source in self.sources]
        self.prepared = Step(
            "label and split",
            prepare,
            cohorts=self.cohorts,
            labels=suite.labels,
            evaluation=suite.evaluation,
            seed=suite.seed,
        )

    def result(self, step: Step) -> Any:
        """The value of a step that reads or describes the data."""
        together = [self.prepared, *(source.record for source in self.sources)]
        self.executor.compute("Reading", together, here=True)
        return self.executor.result(step, "Reading", here=True)

    @cached_property
    def study(self) -> Study:
        study: Study = self.result(self.prepared)
        return study

    @cached_property
    def manifest(self) -> Manifest:
        data, *transfer = (self.result(source.record) for source in self.sources)
        if transfer and transfer[0].files == data.files:
            raise InputError("--transfer is the same data as --data. Give another source.")
        if self.suite.labels != LabelSettings(**DATASETS[data.dataset].labels):
            source = data.title.rpartition(", ")[0]
            title = f"{source}, other labels (scheme {self.suite.labels.scheme})"
            data = data.model_copy(update={"title": title})
        manifest = Manifest(
            suite=self.suite,
            data=data,
            transfer=next(iter(transfer), None),
            vectors=self.vectors.key if self.vectors else None,
            packages=package_versions(),
        )
        return manifest.model_copy(update={"identity": fingerprint(manifest.question())})

    @property
    def folder(self) -> Path:
        name = f"{self.suite.name}-{self.manifest.dataset}-{self.manifest.identity[:8]}"
        return self.request.out or RUNS / name


@contextmanager
def open_session(suite: Suite, request: Request) -> Iterator[Session]:
    if request.jobs is not None and request.jobs < 1:
        raise InputError("--jobs must be at least 1.")
    cache = Cache(request.cache or default_cache(request.out))
    if request.out and cache.path.is_relative_to(request.out.resolve()):
        raise InputError("The cache holds the notes, so keep --cache outside the run folder.")
    jobs = request.jobs or cpu_count()
    workers = LocalPool(jobs) if jobs > 1 else InProcess()
    if request.scheduler:
        workers = Cluster(request.scheduler)
    try:
        yield Session(suite, request, Executor(cache.create(), workers))
    finally:
        workers.close()
