"""Builds the steps from notes to features, under one setting of the suite."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from icdbench.engine.input_files import InputFile
from icdbench.engine.step import Cost, Step
from icdbench.evaluation.splits import Partition
from icdbench.methods.contract import VectorTraining
from icdbench.methods.loading import Method, MethodLoader
from icdbench.pipeline import costs, features, merging, notes, phrases, vectors
from icdbench.pipeline.suite_methods import load_method
from icdbench.registry import Kind
from icdbench.seeds import seed_for
from icdbench.suites.schema import Suite
from icdbench.tasks.task import Task

# With fewer unlabelled notes than this, an embedding fitted on them also gets the training notes.
ENOUGH_UNLABELLED = 1000
_TOO_FEW = "Too few notes were dropped to train on them alone, so the training notes were added."

Builder = TypeVar("Builder", bound=Callable[..., Any])

_TOKENS_CUT_IN_A_STEP = 3e6


@dataclass(frozen=True)
class PlanInputs:
    """What the plans of a run share, whatever values a search tries.

    Attributes
    ----------
    note_sets : list of Step
        They give the data's notes, and the transfer set's.
    task_step : Step
        It gives `task`.
    task : Task
    vectors : InputFile or None
    loader : MethodLoader
    kept_fits : frozenset of str
        The classifiers whose fits are cached, as later steps may want more from them.
    """

    note_sets: list[Step]
    task_step: Step
    task: Task
    vectors: InputFile | None
    loader: MethodLoader
    kept_fits: frozenset[str] = frozenset()


def remembered(build: Builder) -> Builder:
    """Build each step once. Keys would merge repeats anyway, but they cost time to make."""

    @wraps(build)
    def look_up(plan: Any, *arguments: Any) -> Any:
        request = (build.__name__, arguments)
        if request not in plan.built:
            plan.built[request] = build(plan, *arguments)
        return plan.built[request]

    return cast(Builder, look_up)


class FeaturePlan:
    """The steps that come before a classifier.

    A scope is the partition whose training rows a label-free method is fitted on. None stands for
    one fit on all of the data.

    Parameters
    ----------
    suite : Suite
    inputs : PlanInputs
    save : bool
        Plan for a stored model: aggregations and embeddings also give their fitted state.
    model_seed : int, optional
        One of the suite's; by default, the first.
    """

    def __init__(
        self, suite: Suite, inputs: PlanInputs, save: bool = False, model_seed: int | None = None
    ) -> None:
        self.suite, self.inputs, self.save = suite, inputs, save
        self.model_seed = suite.model_seeds[0] if model_seed is None else model_seed
        self.task, self.size = inputs.task, inputs.task.size
        self.built: dict[tuple[Any, ...], Any] = {}

    @remembered
    def method(self, kind: Kind, name: str) -> Method:
        return load_method(self.suite, self.inputs.loader, kind, name)

    def seed(self, *names: str) -> int:
        """The seed of the work with this name, which is the same for every fit."""
        return seed_for(self.suite.seed, *names)

    def seed_of(self, method: Method, *names: str) -> int:
        """The seed of a method, or of its work with this name.

        Merging makes the documents, so it follows the splits' seed. A method that takes no seed
        always gets the same one, so that its steps are the same for every fit, and are done once.
        """
        seed = self.suite.seed
        if method.kind != "aggregation" and self._takes_seed(method.kind, method.name):
            seed = self.model_seed
        return seed_for(seed, method.kind, method.contract.seed_name or method.name, *names)

    @remembered
    def _takes_seed(self, kind: Kind, name: str) -> bool:
        return self.method(kind, name).takes_seed

    @cached_property
    def tokens(self) -> Step:
        """The tokens of every note."""
        return Step(
            "tokenise",
            notes.tokenise_notes,
            costs.tokenising(self.size),
            note_sets=self.inputs.note_sets,
            settings=self.suite.text,
        )

    def merged(self, aggregation: str, partition: Partition) -> Step | None:
        """None where there is nothing to merge, so that all aggregations share their steps."""
        if self.task.one_note_each and not self.save:
            return None
        learns = self.method("aggregation", aggregation).contract.learns
        return self._merged(aggregation, self.scope(partition) if learns else None)

    def embedded(self, aggregation: str, embedding: str, partition: Partition) -> Step:
        """The embedding's matrix for a partition's documents."""
        if self.suite.component("embedding", embedding).fit_on:
            scope: Partition | None = partition
        else:
            learns = self.method("embedding", embedding).contract.learns
            scope = self.scope(partition) if learns else None
        return self._embedded(self.merged(aggregation, partition), embedding, scope)

    @remembered
    def joined(self, merged: Step | None, as_tokens: bool) -> Step:
        """The documents themselves."""
        tokens = self.tokens if as_tokens else None
        note_sets = self.inputs.note_sets
        return Step(
            "join notes", features.join_notes, note_sets=note_sets, merged=merged, tokens=tokens
        )

    @remembered
    def with_phrases(self, merged: Step | None) -> Step:
        """The documents as text, with their phrases. Cutting them is shared among the workers."""
        tokens, notes = self.size.tokens, {"note_sets": self.inputs.note_sets, "merged": merged}
        parts = int(tokens // _TOKENS_CUT_IN_A_STEP) + 1
        cost = Cost(tokens / parts * 2e-6, 100)
        cuts = [
            Step("cut into phrases", phrases.cut, cost, **notes, part=part, parts=parts)
            for part in range(parts)
        ]
        cost = Cost(tokens * 4e-7, tokens * 4e-5)
        return Step("read phrases", phrases.read, cost, **notes, cuts=cuts)

    def scope(self, partition: Partition) -> Partition | None:
        """The partition itself or, as in the 2019 paper, all but any test set."""
        if self.suite.protocol == "strict" or self.save:
            return partition
        return partition if self._all_folds and partition.name == "test" else self._all_folds

    @cached_property
    def _all_folds(self) -> Partition | None:
        """The folds together, where a test or transfer set has to be kept apart from them."""
        partitions = self.task.whole_cohort
        if len(partitions) > 1 and partitions[-1].name == "test":
            return Partition("folds", partitions[-1].train, {})
        return None

    def _fit_rows(self, scope: Partition | None) -> np.ndarray:
        return scope.train if scope else self.task.own

    @remembered
    def _merged(self, aggregation: str, scope: Partition | None) -> Step:
        method = self.method("aggregation", aggregation)
        return Step(
            f"merge notes: {aggregation}",
            merging.merge,
            method.cost(costs.workload(self.size, self.size.documents)),
            recipe=method.recipe,
            seed=self.seed_of(method),
            note_sets=self.inputs.note_sets,
            tokens=None if method.contract.input == "nothing" else self.tokens,
            fit_rows=self._fit_rows(scope),
            save=self.save,
        )

    @remembered
    def _embedded(self, merged: Step | None, embedding: str, scope: Partition | None) -> Step:
        method = self.method("embedding", embedding)
        contract, fit_on = method.contract, self.suite.component("embedding", embedding).fit_on
        everything = np.arange(self.size.documents)
        fit_rows, rows = self._fit_rows(scope), scope.rows if scope else everything
        options: dict[str, Any] = {}
        if contract.word_vectors:
            options["vectors"] = self.vectors(merged, scope, contract.word_vectors)
        elif scope and fit_on == "unlabelled":
            options["unlabelled"] = self._unlabelled(scope)
            if len(options["unlabelled"]) >= ENOUGH_UNLABELLED:
                # The training notes play no part, so one model serves both cohorts.
                fit_rows, rows = everything[:0], everything
            else:
                options["remarks"] = (_TOO_FEW,)
        may_see_labels = self.suite.protocol == "strict" or fit_on == "training"
        if scope and contract.supervised and may_see_labels and "unlabelled" not in options:
            options["labels"] = self.task.truth[fit_rows].toarray()

        fitted = len(fit_rows) + len(options.get("unlabelled", ()))
        applied = len(rows) if scope and scope.scored else 0
        cost = method.cost(costs.workload(self.size, fitted, applied, contract.columns))
        return Step(
            f"embed: {embedding}",
            features.embed,
            costs.with_tokens(self.size, cost),
            recipe=method.recipe,
            seed=self.seed_of(method),
            note_sets=self.inputs.note_sets,
            tokens=self.tokens if contract.input == "tokens" else None,
            merged=merged,
            fit_rows=fit_rows,
            rows=rows,
            save=self.save,
            **options,
        )

    def _unlabelled(self, scope: Partition) -> np.ndarray:
        """The unlabelled notes of the patients whom no cohort holds out alongside `scope`."""
        alongside = [part.test for part in self.task.whole_cohort if part.name == scope.name]
        return self.task.unlabelled_notes_outside(np.concatenate([scope.test, *alongside]))

    @remembered
    def vectors(
        self, merged: Step | None, scope: Partition | None, training: VectorTraining
    ) -> Step:
        """The run's word vectors, or else ones trained on the scope."""
        file = self.inputs.vectors
        if file:
            cost = Cost(file.path.stat().st_size / 4e8, 300)
            return Step("read vectors", vectors.from_file, cost, file=file, tokens=self.tokens)
        fit_rows = self._fit_rows(scope)
        return Step(
            "train word vectors",
            vectors.from_notes,
            costs.word_vectors(self.size, len(fit_rows), training.epochs),
            training=training,
            seed=seed_for(self.model_seed, "vectors"),
            note_sets=self.inputs.note_sets,
            tokens=self.tokens,
            merged=merged,
            fit_rows=fit_rows,
        )
