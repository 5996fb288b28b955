"""The steps that read a run's inputs: the user's files, or synthetic ones."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.cohort import Cohort, load_cohort
from icdbench.datasets.layouts import detect
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import InputError
from icdbench.runner.cache import Cache, LostEntryError
from icdbench.runner.fingerprints import fingerprint, fingerprint_file
from icdbench.runner.step import Cost, Step
from icdbench.runs.records import DataRecord
from icdbench.suites.schema import Suite

# Above this size, a file's fingerprint is remembered until the file is touched.
REMEMBER_BYTES = 50_000_000


@dataclass(frozen=True)
class Input:
    """A path, which a cache key knows by its content alone."""

    path: Path
    key: str


@dataclass(frozen=True)
class Source:
    """The step that gives a Cohort, and the step that says where it came from."""

    cohort: Step
    record: Step


def sources(suite: Suite, data: Path | None, transfer: Path | None, cache: Cache) -> list[Source]:
    """The training side, then the transfer side if there is one."""
    size = suite.synthetic.model_dump(exclude={"transfer_patients"})
    found = [_source(suite.dataset, data or size, suite.data, suite.cohort, cache)]
    if suite.transfer_dataset:
        cohort = CohortSettings(**DATASETS[suite.transfer_dataset].cohort)
        size = {"patients": suite.synthetic.transfer_patients}
        found.append(
            _source(suite.transfer_dataset, transfer or size, DataSettings(), cohort, cache)
        )
    return found


def file_input(path: Path, cache: Cache) -> Input:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    status = path.stat()
    if status.st_size < REMEMBER_BYTES:
        return Input(path.resolve(), fingerprint_file(path))
    key = fingerprint([str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    try:
        content = cache.load(key)
    except LostEntryError:
        cache.store(key, content := fingerprint_file(path))
    return Input(path.resolve(), content)


def _source(
    dataset: str,
    origin: Path | dict[str, Any],
    data: DataSettings,
    cohort: CohortSettings,
    cache: Cache,
) -> Source:
    if isinstance(origin, Path):
        layout = detect(origin)
        paths = layout.files
        files = {role: file_input(path, cache).key for role, path in paths.items()}
        where: Input | Step = Input(origin.resolve(), fingerprint([files, layout.synthetic]))
        megabytes = sum(path.stat().st_size for path in paths.values()) / 1e6
        cost = Cost(megabytes / 60, megabytes)
    else:
        kind, files, cost = DATASETS[dataset].synthetic, {}, Cost(1)
        where = Step("generate synthetic data", synthesise, cost, kind=kind, size=origin)
    return Source(
        Step(f"read {dataset}", read, cost, where=where, data=data, cohort=cohort),
        Step(f"describe {dataset}", describe, dataset=dataset, where=where, files=files),
    )


def synthesise(kind: Any, size: dict[str, Any]) -> dict[str, bytes]:
    from icdbench.datasets.synthetic import write_synthetic

    with tempfile.TemporaryDirectory() as folder:
        write_synthetic(kind, Path(folder), **size)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def _on_disk(where: Input | dict[str, bytes], use: Any) -> Any:
    """Synthetic files go through the same readers as real ones."""
    if isinstance(where, Input):
        return use(where.path)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in where.items():
            Path(folder, name).write_bytes(content)
        return use(Path(folder))


def read(where: Input | dict[str, bytes], data: DataSettings, cohort: CohortSettings) -> Cohort:
    loaded: Cohort = _on_disk(where, lambda path: load_cohort(path, data, cohort))
    return loaded


def describe(dataset: str, where: Input | dict[str, bytes], files: dict[str, str]) -> DataRecord:
    def record(path: Path) -> DataRecord:
        layout, info = detect(path), DATASETS[dataset]
        return DataRecord(
            dataset=dataset,
            title=info.title,
            citation=info.citation,
            version=info.version,
            layout=layout.name,
            public=layout.public,
            synthetic=layout.synthetic,
            files=files or {role: fingerprint_file(file) for role, file in layout.files.items()},
            raised=layout.raised,
        )

    described: DataRecord = _on_disk(where, record)
    return described
