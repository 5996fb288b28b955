"""The records that a run folder is made of."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from icdbench.evaluation.scores import CV as CV
from icdbench.evaluation.scores import Scores as Scores
from icdbench.evaluation.scores import belongs as belongs
from icdbench.registry import KINDS, registered
from icdbench.suites.schema import Suite

FORMAT = 1
CELL_COLUMNS = ["cohort", "aggregation", "embedding", "classifier"]
RESULT_COLUMNS = [
    *("dataset", "cohort", "protocol", "aggregation", "embedding", "classifier"),
    *("variant", "resample", "split", "label", "metric", "value"),
]
INTERVAL_COLUMNS = [*CELL_COLUMNS, "split", "label", "metric", "value", "low", "high", "draws"]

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
    cell: Cell
    key: str = ""  # names the scores file; cells that are one computation share it
    error: str | None = None
    blind: bool = False  # the classifier ignores the text
    titles: dict[str, str] = {}  # by kind
    parameters: dict[str, dict[str, Any]] = {}  # by kind, defaults included
    chosen: dict[str, dict[str, Any]] = {}  # by split: the searched settings' values
    definitions: dict[str, str] = {}  # by kind: a fingerprint of the definition; empty if unknown


class DataRecord(BaseModel):
    dataset: str
    title: str
    citation: str
    version: str
    layout: str
    public: bool
    synthetic: bool
    files: dict[str, str]  # role → fingerprint
    raised: list[str] = []  # synthetic codes made more frequent than in the paper


class Manifest(BaseModel):
    format: int = FORMAT
    identity: str = ""  # the fingerprint of `question()`
    suite: Suite
    data: DataRecord
    transfer: DataRecord | None = None
    vectors: str | None = None  # the vector file's fingerprint
    packages: dict[str, str]
    cells: list[CellRecord] = []

    def question(self) -> dict[str, Any]:
        """What must be equal for two runs' cells to share a folder: data, settings and seed.

        Which models run is no part of it, nor how the user's own are defined.
        """
        lists = {f"{kind}s" for kind in KINDS}
        presentation = {"title", "reference", "claims", "artefacts"}
        suite = self.suite.model_dump(mode="json", exclude=lists | presentation)
        for kind in KINDS:
            tables = getattr(self.suite, kind).items()
            suite[kind] = {
                n: t.arguments for n, t in tables if t.arguments and n in registered(kind)
            }
        transfer = self.transfer.files if self.transfer else None
        return suite | {
            "files": {"data": self.data.files, "transfer": transfer, "vectors": self.vectors}
        }

    @property
    def synthetic(self) -> bool:
        return self.data.synthetic or bool(self.transfer and self.transfer.synthetic)

    @property
    def dataset(self) -> str:
        """The data set's name as results show it."""
        return f"synthetic-{self.data.dataset}" if self.data.synthetic else self.data.dataset
