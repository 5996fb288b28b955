"""Plans the reading of a run's data and of its transfer set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from xxhash import xxh3_128_hexdigest

from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.exports.text_folder import note_files
from icdbench.datasets.further_files import with_further_files
from icdbench.datasets.layouts import Layout
from icdbench.datasets.settings import MAX_NOTE_BYTES, CohortSettings, DataSettings
from icdbench.datasets.zips import is_file, read_starts, size_of, zip_of
from icdbench.engine.cache import Cache
from icdbench.engine.fingerprints import fingerprint
from icdbench.engine.input_files import input_file
from icdbench.engine.step import Cost, Step
from icdbench.suites.resolve import transfer_settings
from icdbench.suites.schema import Suite
from icdbench.tasks import provenance, reading
from icdbench.tasks.transfer import apart_from


@dataclass(frozen=True)
class SourceSteps:
    """The step that gives a source's notes, and the step that says where they came from."""

    notes: Step
    record: Step


def plan_sources(
    suite: Suite, data: Layout | None, transfer: Layout | None, cache: Cache
) -> list[SourceSteps]:
    """The data's steps, then the transfer set's if there is one. None means synthetic files."""
    size = suite.synthetic.model_dump(exclude={"transfer_patients"})
    own = _plan_source(suite.dataset, data or size, suite.data, suite.cohort, cache, reading.read)
    if not suite.transfer_dataset:
        return [own]
    other = _plan_source(
        suite.transfer_dataset,
        transfer or {"patients": suite.synthetic.transfer_patients},
        transfer_settings(suite) if transfer else DataSettings(),
        CohortSettings(**DATASETS[suite.transfer_dataset].cohort),
        cache,
        reading.read_transfer,
    )
    apart = Step("keep the transfer set apart", apart_from, data=own.notes, transfer=other.notes)
    return [own, replace(other, notes=apart)]


def fingerprints(layout: Layout, cache: Cache) -> dict[str, str]:
    """By role, those of the files of a `layout`. The `cache` remembers those of large ones."""
    known = {}
    of_zips: dict[Path, str] = {}
    for role, path in layout.all_files.items():
        archive = zip_of(path)
        if archive and role != "zip":  # CodiEsp's is read as one file
            if archive not in of_zips:
                of_zips[archive] = input_file(archive, cache).key
            known[role] = fingerprint([of_zips[archive], path.relative_to(archive).as_posix()])
        elif role == "texts":  # one for them all, as their names may be patients' ids
            known[role] = _fingerprint_of_texts(path)
        else:
            known[role] = input_file(path, cache).key
    return known


def _fingerprint_of_texts(folder: Path) -> str:
    files = note_files(folder)
    names = [file.relative_to(folder).as_posix() for file in files]
    return fingerprint(
        [names, list(map(xxh3_128_hexdigest, read_starts(files, MAX_NOTE_BYTES + 1)))]
    )


def _plan_source(
    dataset: str,
    source: Layout | dict[str, Any],
    data: DataSettings,
    cohort: CohortSettings,
    cache: Cache,
    read: Callable[..., Any],
) -> SourceSteps:
    files: reading.UserFiles | Step
    if isinstance(source, Layout):
        source = with_further_files(source, data, cohort)
        known = fingerprints(source, cache)
        files = reading.UserFiles(
            source, fingerprint([known, source.name, source.synthetic, source.release])
        )
        megabytes = sum(size_of(path) for path in source.files.values() if is_file(path)) / 1e6
        cost = Cost(megabytes / 60, megabytes)
    else:
        data = data.model_copy(update={"splits": ""})  # no list names a synthetic admission
        kind, known, cost = DATASETS[dataset].synthetic, {}, Cost(1)
        if kind == "summaries-mimic4":
            source = source | {"icd_version": 9 if cohort.require_codes == "icd9" else 10}
        files = Step("generate synthetic data", reading.generate, cost, kind=kind, size=source)
    return SourceSteps(
        Step(f"read {dataset}", read, cost, files=files, data=data, cohort=cohort),
        Step(
            f"describe {dataset}",
            provenance.describe,
            dataset=dataset,
            files=files,
            fingerprints=known,
        ),
    )
