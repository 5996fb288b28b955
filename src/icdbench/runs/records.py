"""The records that a run folder is made of."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from icdbench.evaluation.scores import CV as CV
from icdbench.evaluation.scores import Scores as Scores
from icdbench.evaluation.scores import belongs as belongs
from icdbench.registry import KINDS, registered
from icdbench.runs.dataset_name import apart_from_standard, dataset_name
from icdbench.suites.schema import Suite

FORMAT = 2
CELL_COLUMNS = ["cohort", "aggregation", "embedding", "classifier"]
RESULT_COLUMNS = [
    "dataset",
    "cohort",
    "protocol",
    "aggregation",
    "embedding",
    "classifier",
    "variant",
    "resample",
    "split",
    "label",
    "metric",
    "value",
]
INTERVAL_COLUMNS = [*CELL_COLUMNS, "split", "label", "metric", "value", "low", "high", "draws"]
SEED_COLUMNS = [*CELL_COLUMNS, "seed", "split", "label", "metric", "value"]

# The aggregation and embedding of a model that was trained elsewhere.
OUTSIDE = "outside"


class Cell(NamedTuple):
    """One model on one cohort."""

    cohort: str
    aggregation: str
    embedding: str
    classifier: str

    @property
    def name(self) -> str:
        return "/".join(self)


class CellRecord(BaseModel):
    """What the manifest says of one cell."""

    cell: Cell
    key: str = ""  # names the scores file; cells that are one computation share it
    seeds: dict[int, str] = {}  # for a model with several: the name of each one's scores file
    error: str | None = None
    blind: bool = False  # the classifier ignores the text
    titles: dict[str, str] = {}  # by kind
    parameters: dict[str, dict[str, Any]] = {}  # by kind, defaults included
    chosen: dict[str, dict[str, Any]] = {}  # by split: the searched settings' values
    thresholds: dict[str, float] = {}  # the first seed's, by split; none if its decisions stand
    called: str = ""  # how the classifier was called
    definitions: dict[str, str] = {}  # by "kind.name": what the name stood for; empty if unknown
    packages: dict[str, str] = {}  # the versions that it was computed with

    @property
    def score_files(self) -> list[str]:
        """The name of the scores file of each seed, the first one first."""
        return list(self.seeds.values()) or [self.key]


class DataRecord(BaseModel):
    """Where a run's notes came from."""

    dataset: str
    title: str
    citation: str
    version: str
    layout: str
    public: bool
    synthetic: bool
    files: dict[str, str]  # role → fingerprint
    raised: list[str] = []  # synthetic codes made more frequent than in the paper
    standard: bool = False  # whether the run is the published task that `dataset` names

    @property
    def restricted(self) -> bool:
        """Whether these may be real patients' notes, which are not for everyone to see."""
        return not (self.public or self.synthetic)


class Manifest(BaseModel):
    """What a run was asked, and which cells it has."""

    format: int = FORMAT
    identity: str = ""  # the fingerprint of `question()`
    suite: Suite
    data: DataRecord
    transfer: DataRecord | None = None
    vectors: str | None = None  # the vector file's fingerprint
    packages: dict[str, str]  # the versions of the last command that fitted models
    cells: list[CellRecord] = []
    shared_as: str | None = None  # the data set's name, where withheld settings no longer give it
    labels_withheld: int = 0  # how many labels the files beside this manifest leave out
    checksums: dict[str, str] = {}  # of the files written with it, by path within the run

    def question(self) -> dict[str, Any]:
        """What must be equal for two runs' cells to share a folder: data, settings and seed.

        Which models run is no part of it, nor how the user's own are defined.
        """
        lists = {f"{kind}s" for kind in KINDS}
        presentation = {"title", "reference", "planned", "claims", "artefacts"}
        suite = self.suite.model_dump(mode="json", exclude=lists | presentation)
        # Left out at their defaults, so that a run with one seed keeps the name of its folder.
        if self.suite.seeds == 1:
            del suite["seeds"]
        if self.suite.model_seeds[0] == self.suite.seed:
            del suite["model_seed"]
        for kind in KINDS:
            suite[kind] = {
                name: table.arguments
                for name, table in getattr(self.suite, kind).items()
                if table.arguments and name in registered(kind)
            }
        transfer = self.transfer.files if self.transfer else None
        return suite | {
            "files": {"data": self.data.files, "transfer": transfer, "vectors": self.vectors}
        }

    @property
    def restricted(self) -> bool:
        """Whether the data or the transfer data is restricted."""
        return self.data.restricted or bool(self.transfer and self.transfer.restricted)

    @property
    def synthetic(self) -> bool:
        """Whether the data or the transfer data is synthetic."""
        return self.data.synthetic or bool(self.transfer and self.transfer.synthetic)

    @property
    def dataset(self) -> str:
        """The data set's name as results show it, which tells of changed labels and filters."""
        if self.shared_as:
            return self.shared_as
        name = dataset_name(self.data.dataset, self.suite, self.data.layout)
        if self.data.synthetic:
            return f"synthetic-{name}"
        return name if self.data.standard else apart_from_standard(name, self.data.dataset)
