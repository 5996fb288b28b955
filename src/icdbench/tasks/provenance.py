"""The step that says where a run's data came from."""

from icdbench.datasets.catalogue import credit
from icdbench.engine.fingerprints import fingerprint_file
from icdbench.runs.records import DataRecord
from icdbench.tasks.reading import GeneratedFiles, UserFiles, on_disk


def describe(
    dataset: str, files: UserFiles | GeneratedFiles, fingerprints: dict[str, str]
) -> DataRecord:
    """The manifest's record of a source. `fingerprints` are by role, where they are known."""
    with on_disk(files) as layout:
        info = credit(dataset, None if layout.synthetic else layout.name, layout.release)
        return DataRecord(
            dataset=dataset,
            title=info.title,
            citation=info.citation,
            version=info.version,
            layout=layout.name,
            public=layout.public,
            synthetic=layout.synthetic,
            files=fingerprints or {role: fingerprint_file(f) for role, f in layout.files.items()},
            raised=layout.raised,
        )
