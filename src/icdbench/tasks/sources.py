"""Plans the reading of a run's data and of its transfer set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from icdbench.datasets.catalogue import DATASETS
from icdbench.datasets.further_files import with_further_files
from icdbench.datasets.layouts import Layout
from icdbench.datasets.settings import CohortSettings, DataSettings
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
        known = {role: input_file(path, cache).key for role, path in source.all_files.items()}
        files = reading.UserFiles(
            source, fingerprint([known, source.name, source.synthetic, source.release])
        )
        megabytes = sum(path.stat().st_size for path in source.files.values()) / 1e6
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
