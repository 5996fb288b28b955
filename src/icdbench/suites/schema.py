"""What a suite file may say."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from icdbench.codes.settings import LabelSettings
from icdbench.datasets.settings import CohortSettings, DataSettings
from icdbench.errors import unknown
from icdbench.evaluation.settings import EvaluationSettings, Share
from icdbench.registry import Kind, registered
from icdbench.settings import Settings
from icdbench.text.settings import TextSettings

MAX_SEEDS = 100

Names = Annotated[list[str], Field(min_length=1)]
ModelPair = Annotated[list[str], Field(min_length=2, max_length=2)]


class Open(Settings):
    """A table whose further keys are arguments for the thing that it names."""

    model_config = ConfigDict(frozen=True, extra="allow")

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Component(Open):
    """An aggregation, embedding or classifier."""

    use: str | None = None  # a registered name, module:object, or file.py:object
    title: str | None = None
    on: list[str] | None = None  # a classifier's embeddings, in place of the suite's list
    members: list[str] | None = None  # an ensemble's classifiers
    fit_on: Literal["training", "unlabelled"] | None = None  # an embedding's notes


class Artefact(Open):
    """A table or figure of the report."""

    kind: str


class SearchSettings(Settings):
    metric: str = "auroc_macro"
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)


class StatsSettings(Settings):
    metric: str = "auroc_macro"  # ranks the models
    draws: int = Field(2000, ge=100)
    alpha: Share = 0.05


class SyntheticSettings(Settings):
    """The built-in data of a run without --data."""

    patients: int = Field(600, ge=20)
    notes: int | None = Field(None, ge=20)
    words: int | None = Field(None, ge=5)
    min_positives: int = Field(0, ge=0)
    transfer_patients: int = Field(0, ge=0)


class InterpretSettings(Settings):
    """The linear model behind the important words, false positives and t-SNE."""

    embedding: str = "tfidf"
    classifier: str = "logreg"
    tsne_points: int = Field(10_000, ge=10)


class Selector(Settings):
    """Cells of the grid; a field left out matches anything."""

    cohort: str | None = None
    aggregation: str | None = None
    embedding: str | None = None
    classifier: str | None = None


class Claim(Settings):
    """A paper's claim: cell `a` stands in `relation` to every other cell that `b` matches."""

    text: str
    a: Selector
    relation: Literal["better", "worse", "equivalent"]
    b: Selector
    metric: str = "auroc_macro"
    split: str | None = None  # the run's headline split if left out
    margin: float | None = Field(None, gt=0)  # for "equivalent"


class Suite(Settings):
    """A resolved suite: the file, its data set's presets and the command line, merged."""

    name: str = Field(pattern=r"^\w[\w.+-]*$")
    title: str = ""
    reference: str = ""  # the paper's key in references.bib
    dataset: str
    transfer_dataset: str | None = None
    protocol: Literal["published", "strict"] = "strict"
    seed: int = Field(0, ge=0)  # of the splits, the resamples and the merging of notes
    model_seed: int | None = Field(None, ge=0)  # of the first fit; by default, `seed`
    seeds: int = Field(1, ge=1, le=MAX_SEEDS)  # fits of each model
    quick: bool = False

    aggregations: Names = Field(default_factory=lambda: ["naive"])
    embeddings: Names
    classifiers: Names
    aggregation: dict[str, Component] = Field(default_factory=dict)
    embedding: dict[str, Component] = Field(default_factory=dict)
    classifier: dict[str, Component] = Field(default_factory=dict)

    data: DataSettings = DataSettings()
    transfer_data: dict[str, Any] = Field(default_factory=dict)  # laid over `data`
    cohort: CohortSettings = CohortSettings()
    labels: LabelSettings = LabelSettings()
    text: TextSettings = TextSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    search: SearchSettings = SearchSettings()
    stats: StatsSettings = StatsSettings()
    synthetic: SyntheticSettings = SyntheticSettings()
    interpret: InterpretSettings = InterpretSettings()

    planned: list[ModelPair] = Field(default_factory=list)  # comparisons chosen in advance
    claims: list[Claim] = Field(default_factory=list)
    artefacts: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]*$")], Artefact] = Field(
        default_factory=dict
    )

    def component(self, kind: Kind, name: str) -> Component:
        """The suite's table for `name`, laid over the registered definition that it starts from."""
        tables: dict[str, Component] = getattr(self, kind)
        own = tables[name].model_dump(exclude_none=True) if name in tables else {}
        use = own.pop("use", name)
        if ":" in use:
            return Component.model_validate({"use": use, "title": name.rpartition(":")[2]} | own)
        if use not in registered(kind):
            defined = (key for key, table in tables.items() if table.use and key != name)
            raise unknown(kind, use, {*registered(kind), *defined})
        title = {} if use == name else {"title": name}
        return Component(**registered(kind)[use] | title | own)

    def grid(self) -> list[tuple[str, str, str]]:
        """Each (aggregation, embedding, classifier) that the suite asks for."""
        paired = {name: self.component("classifier", name).on for name in self.classifiers}
        embeddings = [*self.embeddings, *(name for on in paired.values() for name in on or [])]
        return [
            (aggregation, embedding, classifier)
            for aggregation in dict.fromkeys(self.aggregations)
            for embedding in dict.fromkeys(embeddings)
            for classifier, on in paired.items()
            if embedding in (on or self.embeddings)
        ]

    @property
    def model_seeds(self) -> list[int]:
        """The seeds that the models are fitted with."""
        first = self.seed if self.model_seed is None else self.model_seed
        return list(range(first, first + self.seeds))

    @property
    def empty_column(self) -> bool:
        """Whether the `paper_*` metrics count a twentieth, empty label."""
        return self.labels.scheme == "groups"

    def draws_on(self, kind: str) -> bool:
        return any(artefact.kind == kind for artefact in self.artefacts.values())
