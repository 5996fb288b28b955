"""Builds the steps behind one model on one partition, under one setting of the suite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from icdbench.evaluation.splits import Partition, cross_validate
from icdbench.registry import TEXT, Kind, registered
from icdbench.runner import costs, features, fitting, notes
from icdbench.runner.blueprint import Part
from icdbench.runner.sources import Input
from icdbench.runner.step import Cost, Step
from icdbench.runner.study import Study
from icdbench.seeds import seed_for
from icdbench.suites.schema import Suite

# One search serves every k up to this.
SHARED_NEIGHBOURS = 32

Method = TypeVar("Method", bound=Callable[..., Any])


class Model(NamedTuple):
    aggregation: str
    embedding: str
    classifier: str


@dataclass(frozen=True)
class Ground:
    """What every variant of a suite stands on."""

    cohorts: list[Step]
    prepared: Step
    study: Study
    vectors: Input | None
    folders: Sequence[Path]


def remembered(method: Method) -> Method:
    """Build each step once. Keys would merge repeats anyway, but they cost time to make."""

    @wraps(method)
    def lookup(plan: "Plan", *arguments: Any) -> Any:
        key = (method.__name__, *arguments)
        if key not in plan.built:
            plan.built[key] = method(plan, *arguments)
        return plan.built[key]

    return lookup  # type: ignore[return-value]


class Plan:
    def __init__(self, suite: Suite, ground: Ground) -> None:
        self.suite, self.ground, self.study = suite, ground, ground.study
        self.size = ground.study.size
        self.built: dict[tuple[Any, ...], Any] = {}

    @remembered
    def part(self, kind: Kind, name: str) -> Part:
        return Part(self.suite, kind, name, self.ground.folders)

    def seed(self, *names: str) -> int:
        return seed_for(self.suite.seed, *names)

    @cached_property
    def tokens(self) -> Step:
        cohorts, cost = self.ground.cohorts, costs.tokenising(self.size)
        return Step(
            "tokenise", notes.tokenise_notes, cost, cohorts=cohorts, settings=self.suite.text
        )

    def _label_free_scope(self, part: Part, partition: Partition) -> Partition | None:
        """None for one fit on all documents: as the 2019 paper did, or as nothing is learned."""
        if part.trait("learns") is False:
            return None
        if self.suite.protocol == "strict":
            return partition
        return partition if self._folds and partition.name == "test" else self._folds

    @cached_property
    def _folds(self) -> Partition | None:
        """All the folds together, where a test or transfer set has to be kept apart from them."""
        *folds, last = list(self.study.partitions.values())[-1]
        return Partition("folds", last.train, {}) if folds and last.name == "test" else None

    def _fit_rows(self, scope: Partition | None) -> np.ndarray:
        return scope.train if scope else self.study.own

    def merged(self, aggregation: str, partition: Partition) -> Step | None:
        """None where there is nothing to merge, so that all aggregations share their steps."""
        if self.study.one_note_each:
            return None
        part = self.part("aggregation", aggregation)
        return self._merged(aggregation, self._label_free_scope(part, partition))

    @remembered
    def _merged(self, aggregation: str, scope: Partition | None) -> Step:
        return Step(
            f"merge notes: {aggregation}",
            notes.merge,
            costs.merging(self.size),
            blueprint=self.part("aggregation", aggregation).blueprint,
            seed=self.seed("aggregation", aggregation),
            cohorts=self.ground.cohorts,
            tokens=self.tokens,
            fit_rows=self._fit_rows(scope),
        )

    def features(self, aggregation: str, embedding: str, partition: Partition) -> Step:
        merged = self.merged(aggregation, partition)
        if embedding == TEXT:
            return self._plain_text(merged)
        part = self.part("embedding", embedding)
        scope = partition if part.component.fit_on else self._label_free_scope(part, partition)
        return self._features(merged, embedding, scope)

    @remembered
    def _plain_text(self, merged: Step | None) -> Step:
        return Step("join notes", features.plain_text, cohorts=self.ground.cohorts, merged=merged)

    @remembered
    def _features(self, merged: Step | None, embedding: str, scope: Partition | None) -> Step:
        part = self.part("embedding", embedding)
        everything = np.arange(self.size.documents)
        fit_rows, rows = self._fit_rows(scope), scope.rows if scope else everything
        strict = self.suite.protocol == "strict"
        options: dict[str, Any] = {}
        if part.blueprint.ours and "vectors" in part.estimator.get_params():
            options["vectors"] = self._vectors(
                merged, scope, part.estimator.size, part.estimator.epochs
            )
        elif scope and part.component.fit_on == "unlabelled":
            options["unlabelled"] = self._unlabelled(scope)
            if len(options["unlabelled"]) >= features.ENOUGH_UNLABELLED:
                # The training notes play no part, so one model serves both cohorts.
                fit_rows, rows = everything[:0], everything
            else:
                options["remarks"] = ("Too few notes were dropped to train on them alone, so the "
                                      "training notes were added.",)  # fmt: skip
        elif scope and not part.blueprint.ours and (strict or part.component.fit_on):
            options["labels"] = self.study.truth[fit_rows].astype(int)
        fitted = len(fit_rows) + len(options.get("unlabelled", ()))
        return Step(
            f"embed: {embedding}",
            features.embed,
            costs.embedding(
                self.size, part.estimator, fitted, len(rows) if scope and scope.scored else 0
            ),
            blueprint=part.blueprint,
            seed=self.seed("embedding", embedding),
            cohorts=self.ground.cohorts,
            tokens=self.tokens if part.trait("reads_tokens") else None,
            merged=merged,
            fit_rows=fit_rows,
            rows=rows,
            **options,
        )

    def _unlabelled(self, scope: Partition) -> np.ndarray:
        """Dropped notes of the patients whom no cohort holds out alongside `scope`."""
        whole = list(self.study.partitions.values())[-1]
        held_out = [scope.test, *(part.test for part in whole if part.name == scope.name)]
        return self.study.dropped_notes_outside(np.concatenate(held_out))

    @remembered
    def _vectors(
        self, merged: Step | None, scope: Partition | None, size: int, epochs: int
    ) -> Step:
        if file := self.ground.vectors:
            cost = Cost(file.path.stat().st_size / 4e8, 300)
            return Step(
                "read vectors", features.vectors_from_file, cost, file=file, tokens=self.tokens
            )
        fit_rows = self._fit_rows(scope)
        return Step(
            "train word vectors",
            features.vectors_from_notes,
            costs.word_vectors(self.size, len(fit_rows), epochs),
            size=size,
            epochs=epochs,
            seed=self.seed("vectors"),
            cohorts=self.ground.cohorts,
            tokens=self.tokens,
            merged=merged,
            fit_rows=fit_rows,
        )

    @remembered
    def inner(self, partition: Partition) -> list[Partition]:
        """Folds of a partition's training rows."""
        folds, seed = self.suite.evaluation.inner_folds, self.seed("inner", partition.name)
        parts = cross_validate(partition.train, self.study.groups, folds, seed)
        return [Partition(f"{partition.name}, inner {p.name}", p.train, p.scored) for p in parts]

    def fit(self, model: Model, partition: Partition) -> Step:
        return self._fit(model, partition, partition)

    def fit_arguments(self, model: Model, partition: Partition, outer: Partition) -> dict[str, Any]:
        """What any fit needs. The embedding is the one fitted for `outer`."""
        part = self.part("classifier", model.classifier)
        blind = part.trait("shares") == "nothing"
        return {
            "blueprint": part.blueprint,
            "seed": self.seed("classifier", model.classifier, partition.name),
            "study": self.ground.prepared,
            "partition": partition,
            "features": None if blind else self.features(*model[:2], outer),
        }

    def fit_cost(self, model: Model, partition: Partition) -> Cost:
        estimator = self.part("classifier", model.classifier).estimator
        return costs.classifier(self.size, estimator, self._width(model), len(partition.train))

    def _width(self, model: Model) -> float:
        return costs.width(self.size, self.part("embedding", model.embedding).estimator)

    @remembered
    def _fit(self, model: Model, partition: Partition, outer: Partition) -> Step:
        part = self.part("classifier", model.classifier)
        name, cost = f"fit: {model.embedding} + {model.classifier}", self.fit_cost(model, partition)
        arguments = self.fit_arguments(model, partition, outer)
        if members := part.component.members:
            del arguments["features"]
            arguments |= self._members([model._replace(classifier=m) for m in members], part, outer)
            return Step(name, fitting.combine, cost, **arguments)
        if part.blueprint.ours and part.trait("shares") == "distances":
            arguments["distances"] = self._distances(arguments["features"], self._width(model))
        if part.blueprint.ours and part.trait("shares") == "neighbours":
            k = max(SHARED_NEIGHBOURS, part.estimator.k)
            arguments["neighbours"] = self._neighbours(
                arguments["features"], self._width(model), partition, k
            )
        return Step(
            name, fitting.fit, cost, in_sample=self._is_member(model.classifier), **arguments
        )

    def _members(self, members: list[Model], ensemble: Part, outer: Partition) -> dict[str, Any]:
        out_of_fold = ensemble.trait("learns") and self.suite.protocol == "strict"
        inner = self.inner(outer) if out_of_fold else []
        return {
            "members": [self.fit(member, outer) for member in members],
            "inner": inner,
            "inner_fits": [
                [self._fit(member, part, outer) for part in inner] for member in members
            ],
        }

    @remembered
    def _is_member(self, classifier: str) -> bool:
        """Of any ensemble that is defined, listed or not, so that listing one changes no key."""
        defined = (*registered("classifier"), *self.suite.classifier)
        ensembles = (self.suite.component("classifier", name).members for name in defined)
        return any(classifier in (members or ()) for members in ensembles)

    @remembered
    def _distances(self, matrix: Step, width: float) -> Step:
        cost = costs.distances(self.size, width)
        return Step("distances", fitting.distances, cost, True, features=matrix)

    @remembered
    def _neighbours(self, matrix: Step, width: float, partition: Partition, k: int) -> Step:
        return Step(
            "neighbours",
            fitting.neighbours,
            Cost(0.02 + len(partition.train) * len(partition.rows) * 3e-10),
            study=self.ground.prepared,
            partition=partition,
            features=matrix,
            distances=self._distances(matrix, width),
            k=k,
        )
