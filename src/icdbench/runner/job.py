"""All the steps of one cell of the grid."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from icdbench.registry import KINDS
from icdbench.runner import costs, fitting, scoring
from icdbench.runner.fingerprints import fingerprint
from icdbench.runner.plan import Model, Plan
from icdbench.runner.search import Search
from icdbench.runner.step import Step
from icdbench.runs.records import Cell, CellRecord, Scores


class Job:
    """Until `choose` is called, searched settings stand at their first values."""

    def __init__(self, cell: Cell, search: Search) -> None:
        self.cell, self.search, self.suite = cell, search, search.suite
        self.model = Model(*cell[1:])
        self.partitions = search.ground.study.partitions[cell.cohort]
        self.trials = [search.trials(self.model, partition) for partition in self.partitions]
        self.chosen = [trials.candidates[0] for trials in self.trials]

    @property
    def search_steps(self) -> list[Step]:
        return [step for trials in self.trials for steps in trials.steps for step in steps]

    def choose(self, result: Callable[[Step], float]) -> None:
        self.chosen = [self.search.best(trials, result) for trials in self.trials]

    @property
    def plan(self) -> Plan:
        """The plan of the first partition, which the report's descriptions are drawn from."""
        return self.search.plan(self.chosen[0])

    def features(self) -> Step:
        return self.plan.features(*self.model[:2], self.partitions[0])

    def fits(self) -> list[Step]:
        pairs = zip(self.chosen, self.partitions, strict=True)
        return [self.search.plan(values).fit(self.model, partition) for values, partition in pairs]

    def outcome(self) -> Step:
        rows = sum(len(partition.test) for partition in self.partitions)
        return Step(
            "metrics and intervals",
            scoring.evaluate,
            costs.evaluation(self.plan.size, rows, self.suite.stats.draws),
            study=self.search.ground.prepared,
            partitions=self.partitions,
            fits=self.fits(),
            empty_column=self.suite.empty_column,
            draws=self.suite.stats.draws,
            seed=self.suite.seed,
        )

    def refits(self) -> Step | None:
        """Training bootstraps, for the first cohort of a hold-out design."""
        resamples, whole = self.suite.evaluation.resamples, self.partitions[0]
        first = self.cell.cohort == next(iter(self.plan.study.partitions))
        ensemble = self.plan.part("classifier", self.model.classifier).component.members
        if not resamples or not first or ensemble or "test" not in whole.scored:
            return None
        partition = replace(whole, scored={"test": whole.scored["test"]})
        cost = self.plan.fit_cost(self.model, partition)
        return Step(
            f"bootstrap: {self.model.embedding} + {self.model.classifier}",
            fitting.refit_on_resamples,
            cost._replace(seconds=cost.seconds * resamples / 2),
            resamples=resamples,
            suite_seed=self.suite.seed,
            **self.plan.fit_arguments(self.model, partition, whole),
        )

    def resample_rows(self) -> Step | None:
        if (refits := self.refits()) is None:
            return None
        shared = {"study": self.search.ground.prepared, "partition": refits.arguments["partition"]}
        return Step("bootstrap metrics", scoring.evaluate_resamples, fits=refits, **shared)

    def search_rows(self, result: Callable[[Step], float]) -> list[tuple[Any, ...]]:
        """Listed once where all cohorts share one search."""
        first = self.cell.cohort == next(iter(self.plan.study.partitions))
        shared = "validation" in self.partitions[0].scored and not first
        return self.search.rows(self.trials, result) if self.search_steps and not shared else []

    @property
    def blind(self) -> bool:
        """Whether the classifier ignores the text."""
        return bool(
            self.plan.part("classifier", self.model.classifier).trait("shares") == "nothing"
        )

    def record(self, scores: dict[str, Scores] | None, error: str | None = None) -> CellRecord:
        model = [self.model.classifier, self.blind or self.model.embedding]
        parts = {kind: self.plan.part(kind, getattr(self.cell, kind)) for kind in KINDS}
        chosen = zip(self.partitions, self.chosen, strict=True)
        return CellRecord(
            cell=self.cell,
            key=fingerprint([model, scores]) if scores else "",
            error=error,
            blind=self.blind,
            titles={kind: str(part.component.title) for kind, part in parts.items()},
            parameters={kind: part.parameters for kind, part in parts.items()},
            chosen={partition.name: values for partition, values in chosen if values and not error},
        )
